"""Carries a message's W3C trace context into its handler."""

import functools
import importlib.util
from collections.abc import Iterator
from contextlib import contextmanager

from dlq import v1

_HEADERS = {"traceparent", "tracestate", "baggage"}


def trace_headers(message: v1.Message) -> dict[str, str]:
    """Return a message's trace headers, under lower-case names."""
    return {
        header.name.lower(): header.text or header.data.decode(errors="replace")
        for header in message.headers
        if header.name.lower() in _HEADERS
    }


@contextmanager
def traced(message: v1.Message) -> Iterator[None]:
    """Make a message's trace context the current one, if OpenTelemetry is installed."""
    headers = trace_headers(message)
    if not headers or not _has_opentelemetry():
        yield
        return

    from opentelemetry import context, propagate, trace

    extracted = propagate.extract(headers, context.get_current())
    current = trace.get_current_span()
    # A span that is already in the message's trace is the nearer parent.
    if current.get_span_context().trace_id == trace.get_current_span(extracted).get_span_context().trace_id:
        extracted = trace.set_span_in_context(current, extracted)
    token = context.attach(extracted)
    try:
        yield
    finally:
        context.detach(token)


@functools.cache
def _has_opentelemetry() -> bool:
    return all(importlib.util.find_spec(name) for name in ("opentelemetry", "opentelemetry.propagate"))
