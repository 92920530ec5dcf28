"""Fails in many ways. See ../README.md."""
# ruff: noqa: D101, D102, D103, SIM115

import datetime
import decimal
import enum
import http.server
import ipaddress
import json
import sqlite3
import sys
import threading
import urllib.parse
import urllib.request
import uuid
from collections.abc import Callable
from typing import NoReturn


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(int(self.path.split("/")[1]))
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
client = urllib.request.build_opener(urllib.request.ProxyHandler({}))
db = sqlite3.connect(":memory:")
db.execute("create table users (email unique, phone unique, age check (age >= 0), region not null default 'eu')")
Currency = enum.Enum("Currency", {"EUR": "EUR"})


def fail(error: Exception) -> NoReturn:
    raise error


def causes(
    name: str, word: str, bad: str, id_: str, number: str, sentence: str, city: str
) -> dict[str, Callable[[], object]]:
    order = {"id": id_}
    found: dict[str, Callable[[], object]] = {
        "int": lambda: int(bad),
        "float": lambda: float(bad),
        "decimal": lambda: decimal.Decimal(bad),
        "date": lambda: datetime.datetime.strptime(bad, "%Y-%m-%d"),
        "isoformat": lambda: datetime.date.fromisoformat(sentence),
        "uuid": lambda: uuid.UUID(word),
        "address": lambda: ipaddress.ip_address(bad),
        "enum": lambda: Currency(word.upper()),
        "json": lambda: json.loads('{"id": "' + id_ + '", "n": }'),
        "file": lambda: open(f"/nonexistent/{city}/{name}/{word}.csv"),
        "bytes": lambda: (name.encode() + b"\xff").decode(),
        "none": lambda: order.get("name").upper(),
        "add": lambda: number + 1,
        "unique email": lambda: db.executemany("insert into users (email) values (?)", [(id_,), (id_,)]),
        "unique phone": lambda: db.executemany("insert into users (phone) values (?)", [(id_,), (id_,)]),
        "check": lambda: db.execute("insert into users (age) values (-1)"),
        "not null": lambda: db.execute("insert into users (region) values (null)"),
        "lookup by name": lambda: order[name],
        "customer": lambda: fail(LookupError(f"customer {name} not found")),
        "warehouse": lambda: fail(LookupError(f"no warehouse serves {city}")),
        "two names": lambda: fail(RuntimeError(f"{name} has no address that we can deliver to in {city}")),
        "note": lambda: fail(RuntimeError(f"the note {sentence!r} is too long")),
        "dict": lambda: fail(RuntimeError(f"rejected order { {'customer': name, 'total': int(number)} }")),
    }
    for key in ["discount", "currency", "amount", "sku", "line1", "line2", "customer_id"]:
        found[f"missing {key}"] = lambda key=key: order[key]
    for status in [400, 401, 403, 404, 429, 500, 503]:
        url = f"http://127.0.0.1:{server.server_port}/{status}/{urllib.parse.quote(name)}"
        found[f"status {status}"] = lambda url=url: client.open(url, timeout=60)
    return found


for line in sys.stdin:
    for cause, run in causes(*line.rstrip("\n").split("\t")).items():
        try:
            run()
        except Exception as error:
            print(cause, type(error).__name__, " ".join(str(error).splitlines()), sep="\t")
