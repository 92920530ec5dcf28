import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Reason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    REASON_UNSPECIFIED: _ClassVar[Reason]
    REASON_MALFORMED_PAYLOAD: _ClassVar[Reason]
    REASON_SCHEMA_VIOLATION: _ClassVar[Reason]
    REASON_UNKNOWN_SCHEMA: _ClassVar[Reason]
    REASON_MISSING_ENTITY: _ClassVar[Reason]
    REASON_REJECTED: _ClassVar[Reason]
    REASON_TOO_LARGE: _ClassVar[Reason]
    REASON_UNROUTABLE: _ClassVar[Reason]
    REASON_EXPIRED: _ClassVar[Reason]
    REASON_TIMEOUT: _ClassVar[Reason]
    REASON_DEPENDENCY_UNAVAILABLE: _ClassVar[Reason]
    REASON_RATE_LIMITED: _ClassVar[Reason]
    REASON_QUEUE_OVERFLOW: _ClassVar[Reason]
    REASON_HANDLER_ERROR: _ClassVar[Reason]
    REASON_DELIVERY_LIMIT: _ClassVar[Reason]

class FailureClass(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FAILURE_CLASS_UNSPECIFIED: _ClassVar[FailureClass]
    FAILURE_CLASS_PERMANENT: _ClassVar[FailureClass]
    FAILURE_CLASS_TRANSIENT: _ClassVar[FailureClass]
    FAILURE_CLASS_UNKNOWN: _ClassVar[FailureClass]
REASON_UNSPECIFIED: Reason
REASON_MALFORMED_PAYLOAD: Reason
REASON_SCHEMA_VIOLATION: Reason
REASON_UNKNOWN_SCHEMA: Reason
REASON_MISSING_ENTITY: Reason
REASON_REJECTED: Reason
REASON_TOO_LARGE: Reason
REASON_UNROUTABLE: Reason
REASON_EXPIRED: Reason
REASON_TIMEOUT: Reason
REASON_DEPENDENCY_UNAVAILABLE: Reason
REASON_RATE_LIMITED: Reason
REASON_QUEUE_OVERFLOW: Reason
REASON_HANDLER_ERROR: Reason
REASON_DELIVERY_LIMIT: Reason
FAILURE_CLASS_UNSPECIFIED: FailureClass
FAILURE_CLASS_PERMANENT: FailureClass
FAILURE_CLASS_TRANSIENT: FailureClass
FAILURE_CLASS_UNKNOWN: FailureClass

class Message(_message.Message):
    __slots__ = ("id", "id_data", "key", "key_data", "content_type", "text", "data", "headers", "origin", "properties")
    ID_FIELD_NUMBER: _ClassVar[int]
    ID_DATA_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    KEY_DATA_FIELD_NUMBER: _ClassVar[int]
    CONTENT_TYPE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    HEADERS_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    PROPERTIES_FIELD_NUMBER: _ClassVar[int]
    id: str
    id_data: bytes
    key: str
    key_data: bytes
    content_type: str
    text: str
    data: bytes
    headers: _containers.RepeatedCompositeFieldContainer[Header]
    origin: Origin
    properties: BrokerProperties
    def __init__(self, id: _Optional[str] = ..., id_data: _Optional[bytes] = ..., key: _Optional[str] = ..., key_data: _Optional[bytes] = ..., content_type: _Optional[str] = ..., text: _Optional[str] = ..., data: _Optional[bytes] = ..., headers: _Optional[_Iterable[_Union[Header, _Mapping]]] = ..., origin: _Optional[_Union[Origin, _Mapping]] = ..., properties: _Optional[_Union[BrokerProperties, _Mapping]] = ...) -> None: ...

class Header(_message.Message):
    __slots__ = ("name", "name_data", "text", "data", "integer", "unsigned", "real", "boolean", "time", "wire_type")
    NAME_FIELD_NUMBER: _ClassVar[int]
    NAME_DATA_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    INTEGER_FIELD_NUMBER: _ClassVar[int]
    UNSIGNED_FIELD_NUMBER: _ClassVar[int]
    REAL_FIELD_NUMBER: _ClassVar[int]
    BOOLEAN_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    WIRE_TYPE_FIELD_NUMBER: _ClassVar[int]
    name: str
    name_data: bytes
    text: str
    data: bytes
    integer: int
    unsigned: int
    real: float
    boolean: bool
    time: _timestamp_pb2.Timestamp
    wire_type: str
    def __init__(self, name: _Optional[str] = ..., name_data: _Optional[bytes] = ..., text: _Optional[str] = ..., data: _Optional[bytes] = ..., integer: _Optional[int] = ..., unsigned: _Optional[int] = ..., real: _Optional[float] = ..., boolean: _Optional[bool] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., wire_type: _Optional[str] = ...) -> None: ...

class Origin(_message.Message):
    __slots__ = ("address", "partition", "position", "consumer", "stream", "incarnation")
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    PARTITION_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    CONSUMER_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    address: str
    partition: int
    position: str
    consumer: str
    stream: str
    incarnation: str
    def __init__(self, address: _Optional[str] = ..., partition: _Optional[int] = ..., position: _Optional[str] = ..., consumer: _Optional[str] = ..., stream: _Optional[str] = ..., incarnation: _Optional[str] = ...) -> None: ...

class BrokerProperties(_message.Message):
    __slots__ = ("driver", "version", "data")
    DRIVER_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    driver: str
    version: int
    data: bytes
    def __init__(self, driver: _Optional[str] = ..., version: _Optional[int] = ..., data: _Optional[bytes] = ...) -> None: ...

class Error(_message.Message):
    __slots__ = ("type", "message", "stack")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    STACK_FIELD_NUMBER: _ClassVar[int]
    type: str
    message: str
    stack: str
    def __init__(self, type: _Optional[str] = ..., message: _Optional[str] = ..., stack: _Optional[str] = ...) -> None: ...

class Violation(_message.Message):
    __slots__ = ("path", "message")
    PATH_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    path: str
    message: str
    def __init__(self, path: _Optional[str] = ..., message: _Optional[str] = ...) -> None: ...
