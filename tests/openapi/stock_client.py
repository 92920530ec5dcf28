"""Reports, lists and replays with a client that OpenAPI Generator made. Its arguments are a URL and a token."""

import json
import sys

import openapi_client as api

ROUTE = "orders"

configuration = api.Configuration(host=sys.argv[1], api_key={"bearer": f"Bearer {sys.argv[2]}"})
with api.ApiClient(configuration) as client:
    messages, letters, replays = (
        api.MessageServiceApi(client),
        api.LetterServiceApi(client),
        api.ReplayServiceApi(client),
    )

    for number, reason in enumerate(
        [api.Reason.REASON_REJECTED, api.Reason.REASON_EXPIRED, api.Reason.REASON_REJECTED]
    ):
        message = api.Message(text=json.dumps({"order_id": number}), headers=[api.Header(name="tenant", text="acmé")])
        report = api.ReportFailureBody(message=message, reason=reason, error=api.Error(type="NoDiscount"))
        print("reported", messages.message_service_report_failure(ROUTE, report).verdict.action.value)

    token = None
    while token != "":
        page = letters.letter_service_list_letters(
            ROUTE, filter_reason=["REASON_REJECTED"], include_payload=True, page_size=1, page_token=token
        )
        for letter in page.letters or []:
            print("listed", letter.message.text, letter.state.value, letter.create_time.year > 2000)
            last = letter
        token = page.next_page_token or ""
    print("payload", bytes(letters.letter_service_get_payload(last.id)).decode())

    rejected = api.Filter(reason=[api.Reason.REASON_REJECTED])
    print(
        "replay",
        replays.replay_service_create_replay(ROUTE, api.CreateReplayBody(filter=rejected)).replay.counts.selected,
    )
    print("replays", len(replays.replay_service_list_replays().replays))

    try:
        letters.letter_service_list_letters(ROUTE, page_size=-1)
    except api.ApiException as error:
        print("refused", error.status, error.data.code)
