"""Tests of the installed wheel against the real gateway. `go test ./tests/sdk` provides both."""

import json
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from bed import ORDER, PATIENCE, Route, eventually, post

from dlq import v1
from dlq_gateway import Client, Consumer, Delivery, GatewayError, PermanentError, check_verdict


class DiscountNotFoundError(PermanentError):
    """A user's own kind of permanent failure."""


@pytest.mark.parametrize(
    ("error", "attempts", "reason", "message"),
    [
        (TimeoutError("the database is down"), [1, 2, 3], v1.REASON_TIMEOUT, "the database is down"),
        (DiscountNotFoundError("gone", v1.REASON_MISSING_ENTITY), [1], v1.REASON_MISSING_ENTITY, "gone"),
        (PermanentError("late", v1.REASON_TIMEOUT), [1], v1.REASON_REJECTED, "late"),
        (ValueError("bad \udcff byte"), [1, 2, 3], v1.REASON_HANDLER_ERROR, "bad ? byte"),
    ],
    ids=["timeout", "permanent", "permanent with a transient reason", "not UTF-8"],
)
def test_a_failure_becomes_a_letter(
    route: Route, error: Exception, attempts: list[int], reason: v1.Reason, message: str
) -> None:
    seen = []

    def fail(delivery: Delivery) -> None:
        seen.append(delivery.attempt)
        raise error

    route.publish(ORDER)
    route.consume_once(fail)

    assert seen == attempts
    assert route.bed("drained")
    [listed] = route.letters()
    letter = route.client.letters.get_letter(v1.GetLetterRequest(id=listed.id)).letter
    assert (letter.state, letter.reason) == (v1.STATE_DEAD, reason)
    assert (letter.error.type, letter.error.message) == (type(error).__name__, message)
    assert "in fail" in letter.error.stack


def test_an_inline_retry_that_succeeds_leaves_no_letter(route: Route) -> None:
    route.publish(ORDER)
    route.consume_once(lambda delivery: 1 / (delivery.attempt - 1))
    route.assert_all_handled()


@pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")
def test_an_async_handler_is_never_taken_for_done(route: Route) -> None:
    async def handle(_: Delivery) -> None:
        pass

    with pytest.raises(TypeError, match="async"):
        Consumer(route.client, route.name, handle)
    route.publish(ORDER)
    route.consume_once(handle)
    assert [letter.error.type for letter in route.letters()] == ["TypeError"]


def test_a_handler_outlasts_its_lease_and_an_interrupt(route: Route) -> None:
    def handle(_: Delivery) -> None:
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(4)

    route.publish(ORDER)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job starts with it ignored.
    with pytest.raises(KeyboardInterrupt):
        Consumer(route.client, route.name, handle, lease=3, wait=0.1).run()
    route.assert_all_handled()


def test_handlers_run_side_by_side(route: Route) -> None:
    together = threading.Barrier(3, timeout=PATIENCE)
    route.publish(ORDER, ORDER, ORDER)
    route.consume_once(lambda _: together.wait(), concurrency=3)
    route.assert_all_handled()


def test_the_largest_message_goes_both_ways(route: Route) -> None:
    body, unchanged = ORDER.ljust(16 << 20), []
    route.publish(body)
    route.consume_once(lambda delivery: unchanged.append(delivery.body == body.encode()))
    assert unchanged == [True]


def test_receive_and_ack_wait_for_the_gateway(route: Route, caplog: pytest.LogCaptureFixture) -> None:
    handled = []

    def handle(delivery: Delivery) -> None:
        route.bed("cut")
        handled.append(delivery.body)

    def wait_out_an_outage() -> None:
        caplog.clear()
        eventually(lambda: caplog.text.count("the gateway is unavailable") >= 2)
        assert not route.bed("drained")
        route.bed("restore")

    route.publish(ORDER)
    route.bed("cut")
    consumer = Consumer(route.client, route.name, handle, lease=3600, wait=0.1)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(consumer.run)
        try:
            wait_out_an_outage()
            eventually(lambda: handled)
            wait_out_an_outage()
            eventually(lambda: route.bed("drained"))
        finally:
            consumer.stop()
    running.result()
    assert handled == [ORDER.encode()]
    route.assert_all_handled()


def test_a_long_poll_outlasts_a_restart(route: Route) -> None:
    consumer: Consumer = Consumer(route.client, route.name, lambda _: consumer.stop(), wait=60)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(consumer.run)
        try:
            post("/restart")
            route.bed("send")
            running.result(PATIENCE)
        finally:
            consumer.stop()
    route.assert_all_handled()


def test_mutual_tls() -> None:
    gateway = post("/tls")
    ca, key, cert = (gateway[name].encode() for name in ("ca", "key", "cert"))
    with Client(gateway["address"], tls=grpc.ssl_channel_credentials(ca, key, cert)) as client:
        assert list(client.routes.list_routes(v1.ListRoutesRequest()).routes) == []
    untrusting = Client(gateway["address"], tls=grpc.ssl_channel_credentials(None, key, cert))
    with untrusting, pytest.raises(GatewayError, match="UNAVAILABLE"):
        untrusting.routes.list_routes(v1.ListRoutesRequest())


def test_a_stop_during_an_outage_leaves_the_message_with_the_broker(route: Route) -> None:
    route.publish(ORDER)
    route.consume_once(lambda _: route.bed("cut"), lease=3600)
    assert not route.bed("drained")


def test_a_handler_hears_that_its_lease_is_lost(route: Route) -> None:
    heard = []

    def handle(delivery: Delivery) -> None:
        route.bed("cut")
        eventually(lambda: route.bed("drained"))
        route.bed("restore")
        heard.append(delivery.lease_lost.wait(PATIENCE))

    route.publish(ORDER)
    route.consume_once(handle, lease=1)
    assert heard == [True]
    assert [(letter.state, letter.reason) for letter in route.letters()] == [(v1.STATE_DEAD, v1.REASON_TIMEOUT)]


def test_a_refusal_ends_the_consumer(route: Route) -> None:
    cases: list[tuple[str | Callable[[], str], str, grpc.StatusCode]] = [
        ("wrong", route.name, grpc.StatusCode.UNAUTHENTICATED),
        (lambda: route.token + "\r\n", "no-such-route", grpc.StatusCode.NOT_FOUND),
    ]
    for token, name, code in cases:
        with Client(route.address, token=token) as client, pytest.raises(GatewayError) as refusal:
            Consumer(client, name, print, concurrency=2).run()
        assert refusal.value.code == code


def test_errors_name_their_fields(route: Route) -> None:
    with pytest.raises(GatewayError, match="INVALID_ARGUMENT: pageSize") as refusal:
        route.client.letters.list_letters(v1.ListLettersRequest(route=route.name, page_size=-1))
    assert [violation.field for violation in refusal.value.violations] == ["pageSize"]
    assert not refusal.value.transient

    failures = [v1.Failure(message=v1.Message(text=ORDER)), v1.Failure()]
    batch = v1.BatchReportFailuresRequest(route=route.name, failures=failures)
    good, bad = route.client.messages.batch_report_failures(batch).verdicts
    assert check_verdict(good).ack
    with pytest.raises(GatewayError, match="INVALID_ARGUMENT") as refusal:
        check_verdict(bad)
    assert len(refusal.value.violations) == 1


def test_iterators_cross_pages(route: Route) -> None:
    client, name, kinds = route.client, route.name, list("ABCDE")
    for order_id, kind in enumerate(kinds):
        message = v1.Message(text=json.dumps({"order_id": order_id}))
        client.messages.report_failure(v1.ReportFailureRequest(route=name, message=message, error=v1.Error(type=kind)))

    request = v1.ListLettersRequest(route=name, page_size=2)
    assert [letter.error.type for letter in client.all_letters(request)] == kinds
    assert not request.page_token
    assert len(list(client.all_groups(v1.ListGroupsRequest(route=name, page_size=2)))) == 5
    assert len(list(client.all_exported_letters(v1.ExportLettersRequest(route=name, page_size=2)))) == 5

    job = client.replays.create_replay(v1.CreateReplayRequest(route=name, filter=v1.Filter(all=True))).replay
    assert [replay.id for replay in client.all_replays(v1.ListReplaysRequest(route=name))] == [job.id]
    assert len(list(client.all_replay_items(v1.ListReplayItemsRequest(id=job.id, page_size=2)))) == 5
    assert len(list(client.all_audit_entries(v1.ListAuditEntriesRequest(route=name, page_size=1)))) > 1
