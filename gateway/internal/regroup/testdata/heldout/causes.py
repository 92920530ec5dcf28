"""Fails in many ways. See ../README.md."""
# ruff: noqa: D101, D103

import base64
import configparser
import dataclasses
import datetime
import email.headerregistry
import fractions
import importlib
import io
import os
import re
import shutil
import sqlite3
import struct
import subprocess
import sys
import xml.etree.ElementTree
import zipfile
import zoneinfo
from collections.abc import Callable
from typing import NoReturn

import tomllib

db = sqlite3.connect(":memory:")
db.execute("create table orders (id)")


@dataclasses.dataclass
class Order:
    sku: str
    total: int


def fail(error: Exception) -> NoReturn:
    raise error


def causes(
    name: str, word: str, bad: str, id_: str, number: str, sentence: str, city: str
) -> dict[str, Callable[[], object]]:
    return {
        "fraction": lambda: fractions.Fraction(bad),
        "hex": lambda: bytes.fromhex(word + "z"),
        "base64": lambda: base64.b64decode("A" * (4 * int(number) + 1)),
        "zone": lambda: zoneinfo.ZoneInfo(f"Mars/{word}"),
        "codec": lambda: name.encode(word),
        "ascii": lambda: (name + "é").encode("ascii"),
        "section": lambda: configparser.ConfigParser().get(word, "url"),
        "list": lambda: ["x"].index(name),
        "struct": lambda: struct.unpack("i", b"12345" + name.encode()),
        "xml": lambda: xml.etree.ElementTree.fromstring(f"<a>{sentence}</b>"),
        "toml": lambda: tomllib.loads(f"{word} = "),
        "regex": lambda: re.compile(f"{word}("),
        "zip": lambda: zipfile.ZipFile(io.BytesIO(name.encode())),
        "copy": lambda: shutil.copy(f"/nonexistent/{id_}.pdf", f"/nonexistent/{word}"),
        "rename": lambda: os.rename(f"nonexistent-{word}", f"nonexistent-{id_}"),
        "process": lambda: subprocess.run(["false", word, id_], check=True),
        "month": lambda: datetime.date(2026, 13 + int(number), 1),
        "address": lambda: email.headerregistry.Address(addr_spec=f"{word}@"),
        "no sku": lambda: Order(total=int(number)),
        "no total": lambda: Order(sku=id_),
        "no column": lambda: db.execute("select discount from orders"),
        "no other column": lambda: db.execute("select vat from orders"),
        "no table": lambda: db.execute("select 1 from invoices"),
        "module": lambda: importlib.import_module("billing_v2"),
        "stock": lambda: fail(RuntimeError(f"Only {number} left in {city} for order {id_}")),
        "signer": lambda: fail(PermissionError(f"{name} may not sign for account {word}")),
        "moderation": lambda: fail(ValueError(f"review was flagged: {sentence}")),
        "weight": lambda: fail(ValueError(f"weight {bad!r} is not in kilograms")),
    }


for line in sys.stdin:
    for cause, run in causes(*line.rstrip("\n").split("\t")).items():
        try:
            run()
        except Exception as error:
            print(cause, type(error).__name__, " ".join(str(error).splitlines()), sep="\t")
