"""Schemathesis hooks that get most generated bodies past validation, so that they reach the handlers.

OpenAPI 2 cannot say that fields exclude each other, or that a string is a duration.
"""

import zlib
from typing import Any

import schemathesis
from hypothesis import strategies

EXCLUSIVE = [
    ("id", "idData"),
    ("key", "keyData"),
    ("name", "nameData"),
    ("text", "data", "integer", "unsigned", "real", "boolean", "time"),
]
DURATIONS = {"wait", "lease", "observe"}
FREE_FILTERS = {"contains", "errorType"}
LETTERS = 20

schemathesis.openapi.format("int64", strategies.integers(-(2**63), 2**63 - 1).map(str))
schemathesis.openapi.format("uint64", strategies.integers(0, 2**64 - 1).map(str))


def tidy(value: Any) -> Any:  # noqa: ANN401
    if isinstance(value, list):
        return [tidy(item) for item in value]
    if not isinstance(value, dict):
        return value
    extra = {name for group in EXCLUSIVE for name in [n for n in group if n in value][1:]}
    return {name: "0.01s" if name in DURATIONS else tidy(item) for name, item in value.items() if name not in extra}


@schemathesis.hook
def map_case(_: schemathesis.HookContext, case: schemathesis.Case) -> schemathesis.Case:
    if not isinstance(case.body, dict):
        return case
    body = tidy(case.body)
    if ("/letters:" in case.path and not case.path.endswith(":import")) or case.path.endswith("/replays"):
        free = {name: text for name, text in body.get("filter", {}).items() if name in FREE_FILTERS}
        body["filter"] = free or {"ids": [str(2 + zlib.crc32(repr(body).encode()) % (LETTERS - 1))]}
        body.pop("expectedCount", None)
    if case.path.endswith(("/failures", ":screen", ":complete", ":publish")):
        name, default = ("message", {}) if case.path.endswith("/failures") else ("messages", [{}])
        body[name] = body.get(name) or default
    case.body = body
    return case
