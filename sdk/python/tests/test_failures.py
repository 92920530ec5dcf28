"""What a letter says about a handler's exception, and what a handler learns of its trace."""

import errno
import json
import socket
from collections.abc import Callable

import pytest
from bed import ORDER, Route

from dlq import v1
from dlq_gateway import Client, Consumer, Delivery, PermanentError, TransientError


class UnprintableError(Exception):
    """An exception whose text cannot be had."""

    def __str__(self) -> str:
        raise ValueError


def caused(error: Exception, cause: Exception) -> Exception:
    error.__cause__ = cause
    return error


def during(error: Exception, earlier: Exception) -> Exception:
    error.__context__ = earlier
    return error


def raising(error: Exception) -> Callable[[], None]:
    def fail() -> None:
        raise error

    return fail


def test_a_letter_has_the_causes_and_their_reason(route: Route) -> None:
    import urllib3

    cycle = ValueError("outer")
    caused(cycle, caused(ValueError("inner"), cycle))
    hidden = during(ValueError("bill"), ConnectionResetError("reset"))
    hidden.__suppress_context__ = True
    gone = caused(PermanentError("gone", v1.REASON_MISSING_ENTITY), TimeoutError("late"))
    unknown, unavailable = v1.REASON_HANDLER_ERROR, v1.REASON_DEPENDENCY_UNAVAILABLE
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        cases: list[tuple[Callable[[], object], v1.Reason, str | None]] = [
            (raising(cycle), unknown, "outer: inner"),
            (raising(hidden), unknown, "bill"),
            (raising(caused(ValueError("bill: inner"), ValueError("inner"))), unknown, "bill: inner"),
            (raising(caused(ValueError("bill"), TimeoutError())), v1.REASON_TIMEOUT, "bill: TimeoutError"),
            (raising(during(ValueError("bill"), ConnectionResetError("reset"))), unavailable, "bill: reset"),
            (raising(during(ValueError("cleanup"), PermanentError("gone"))), unknown, "cleanup: gone"),
            (raising(gone), v1.REASON_MISSING_ENTITY, "gone: late"),
            (raising(caused(TransientError("not now", v1.REASON_REJECTED), gone)), unavailable, "not now: gone: late"),
            (raising(OSError(errno.EHOSTUNREACH, "no route")), unavailable, None),
            (raising(FileNotFoundError("no file")), unknown, "no file"),
            (raising(UnprintableError()), unknown, ""),
            (raising(StopIteration("empty")), unknown, "empty"),
            (lambda: urllib3.request("GET", f"http://{address}", retries=False), unavailable, None),
            (lambda: Client(address).routes.list_routes(v1.ListRoutesRequest()), unavailable, None),
        ]

        def handle(delivery: Delivery) -> None:
            index = json.loads(delivery.body)["order_id"]
            if index == len(cases) - 1:
                consumer.stop()
            cases[index][0]()

        route.publish(*(json.dumps({"order_id": index}) for index in range(len(cases))))
        consumer = Consumer(route.client, route.name, handle, wait=0.1)
        consumer.run()

    for letter, (_, reason, message) in zip(route.letters(), cases, strict=True):
        assert letter.reason == reason, letter.error
        assert message is None or letter.error.message == message


def test_a_delivery_gives_its_trace_headers(route: Route) -> None:
    traceparent, seen = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01", []
    headers = [v1.Header(name="Traceparent", text=traceparent), v1.Header(name="tenant", text="acme")]
    route.client.messages.publish(
        v1.PublishRequest(route=route.name, messages=[v1.Message(text=ORDER, headers=headers)])
    )
    route.consume_once(lambda delivery: seen.append(delivery.trace_context))
    assert seen == [{"traceparent": traceparent}]


def test_an_sqs_message_without_its_attributes_is_refused(route: Route) -> None:
    from dlq_gateway.sqs import Middleware

    with pytest.raises(ValueError, match="MessageSystemAttributeNames"):
        Middleware(route.client, route.name, None, "", print).handle({"Body": ORDER})  # type: ignore[arg-type]
