"""Converts an aio-pika message to the forms that the gateway's RabbitMQ driver stores.

aio-pika does not tell a number's width, so every integer becomes an int64 and every float a float64.
"""

import base64
import json
from datetime import datetime
from decimal import Decimal
from urllib.parse import quote

from aio_pika.abc import AbstractIncomingMessage

from dlq import v1

_PERSISTENT = 2


def decode(native: AbstractIncomingMessage, queue: str) -> v1.Message:
    """Return a delivery of a queue as the gateway's message."""
    message = v1.Message(
        id=native.message_id or None,
        data=native.body,
        content_type=native.content_type,
        origin=v1.Origin(address=queue),
        properties=_properties(native, queue),
    )
    for name, value in sorted(native.headers.items()):
        if name == "dlq-key" and isinstance(value, str):
            message.key = value
        else:
            message.headers.append(_header(name, value))
    return message


def _header(name: str, value: object) -> v1.Header:
    match value:
        case str():
            return v1.Header(name=name, text=value)
        case bytes():  # A string that is not UTF-8.
            return v1.Header(name=name, data=value, wire_type="string")
        case bytearray():
            return v1.Header(name=name, data=bytes(value))
        case bool():
            return v1.Header(name=name, boolean=value)
        case int():
            return v1.Header(name=name, integer=value)
        case float():
            return v1.Header(name=name, real=value)
        case datetime():
            return v1.Header(name=name, time=value)
        case Decimal():
            return v1.Header(name=name, text=_decimal(value), wire_type="decimal")
        case list() | dict():
            text = json.dumps(_nested(value), separators=(",", ":"), sort_keys=True, ensure_ascii=False)
            return v1.Header(name=name, text=text, wire_type="array" if isinstance(value, list) else "table")
    return v1.Header(name=name)


def _nested(value: object) -> object:
    """Return a value as JSON, in which an object of one key names each type that JSON lacks."""
    match value:
        case bytes():
            return {"string": base64.b64encode(value).decode()}
        case bytearray():
            return {"bytes": base64.b64encode(value).decode()}
        case float():
            return {"float64": repr(value)}
        case datetime():
            return {"timestamp": str(int(value.timestamp()))}
        case Decimal():
            return {"decimal": _decimal(value)}
        case list():
            return [_nested(item) for item in value]
        case dict():
            return {"table": {quote(name, safe=""): _nested(entry) for name, entry in value.items()}}
    return value


def _decimal(value: Decimal) -> str:
    scale = max(0, -int(value.as_tuple().exponent))
    # The client reads the digits as unsigned, and the gateway as signed.
    digits = (int(value.scaleb(scale)) + 2**31) % 2**32 - 2**31
    return f"{digits}e-{scale}"


def _properties(native: AbstractIncomingMessage, queue: str) -> v1.BrokerProperties | None:
    """Pack what Message has no field for, in protobuf wire format. The field numbers are the driver's."""
    exchange, routing_key = native.exchange, native.routing_key
    if not exchange and routing_key == queue:
        routing_key = None  # The origin says the same.
    numbers = {
        1: None if native.delivery_mode == _PERSISTENT else int(native.delivery_mode),
        2: native.priority or None,
        3: None if native.timestamp is None else int(native.timestamp.timestamp()),
    }
    texts = {
        4: native.content_encoding,
        5: native.correlation_id,
        6: native.reply_to,
        7: str(round(native.expiration * 1000)) if isinstance(native.expiration, int | float) else None,
        8: native.type,
        9: native.user_id,
        10: native.app_id,
        12: exchange,
        13: routing_key,
    }
    data = b"".join(_varint(field << 3) + _varint(number) for field, number in numbers.items() if number is not None)
    for field, text in texts.items():
        if text:
            data += _varint(field << 3 | 2) + _varint(len(text.encode())) + text.encode()
    version = 2 if exchange or routing_key else 1
    return v1.BrokerProperties(driver="rabbitmq", version=version, data=data) if data else None


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)
