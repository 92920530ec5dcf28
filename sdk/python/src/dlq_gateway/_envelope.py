"""Reads and writes the parts of a message that can be text or bytes."""

from dlq import v1


def body_of(message: v1.Message) -> bytes:
    """Return a payload, whether it travels as text or as data. A null body is empty; see message.HasField("body")."""
    return message.data or message.text.encode()


def new_header(name: str, value: bytes | str | None) -> v1.Header:
    """Return a header whose value is text where it can be."""
    try:
        return v1.Header(name=name, text=value.decode() if isinstance(value, bytes) else value)
    except UnicodeDecodeError as error:
        return v1.Header(name=name, data=error.object)
