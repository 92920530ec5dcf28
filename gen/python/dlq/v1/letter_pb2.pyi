import datetime

from dlq.v1 import message_pb2 as _message_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STATE_UNSPECIFIED: _ClassVar[State]
    STATE_RETRYING: _ClassVar[State]
    STATE_PARKED: _ClassVar[State]
    STATE_DEAD: _ClassVar[State]
    STATE_SENDING: _ClassVar[State]
    STATE_IN_DOUBT: _ClassVar[State]
    STATE_SENT: _ClassVar[State]
    STATE_RESOLVED: _ClassVar[State]
    STATE_DISCARDED: _ClassVar[State]

class PayloadState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PAYLOAD_STATE_UNSPECIFIED: _ClassVar[PayloadState]
    PAYLOAD_STATE_PRESENT: _ClassVar[PayloadState]
    PAYLOAD_STATE_NULL: _ClassVar[PayloadState]
    PAYLOAD_STATE_MISSING: _ClassVar[PayloadState]
    PAYLOAD_STATE_OMITTED: _ClassVar[PayloadState]
    PAYLOAD_STATE_REDACTED: _ClassVar[PayloadState]
    PAYLOAD_STATE_UNREADABLE: _ClassVar[PayloadState]

class EventKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    EVENT_KIND_UNSPECIFIED: _ClassVar[EventKind]
    EVENT_KIND_CAPTURED: _ClassVar[EventKind]
    EVENT_KIND_REPORTED: _ClassVar[EventKind]
    EVENT_KIND_SCREENED: _ClassVar[EventKind]
    EVENT_KIND_PARKED: _ClassVar[EventKind]
    EVENT_KIND_SENDING: _ClassVar[EventKind]
    EVENT_KIND_SENT: _ClassVar[EventKind]
    EVENT_KIND_REFUSED: _ClassVar[EventKind]
    EVENT_KIND_IN_DOUBT: _ClassVar[EventKind]
    EVENT_KIND_SKIPPED: _ClassVar[EventKind]
    EVENT_KIND_RESOLVED: _ClassVar[EventKind]
    EVENT_KIND_DISCARDED: _ClassVar[EventKind]
    EVENT_KIND_RESTORED: _ClassVar[EventKind]
    EVENT_KIND_RECLASSIFIED: _ClassVar[EventKind]
STATE_UNSPECIFIED: State
STATE_RETRYING: State
STATE_PARKED: State
STATE_DEAD: State
STATE_SENDING: State
STATE_IN_DOUBT: State
STATE_SENT: State
STATE_RESOLVED: State
STATE_DISCARDED: State
PAYLOAD_STATE_UNSPECIFIED: PayloadState
PAYLOAD_STATE_PRESENT: PayloadState
PAYLOAD_STATE_NULL: PayloadState
PAYLOAD_STATE_MISSING: PayloadState
PAYLOAD_STATE_OMITTED: PayloadState
PAYLOAD_STATE_REDACTED: PayloadState
PAYLOAD_STATE_UNREADABLE: PayloadState
EVENT_KIND_UNSPECIFIED: EventKind
EVENT_KIND_CAPTURED: EventKind
EVENT_KIND_REPORTED: EventKind
EVENT_KIND_SCREENED: EventKind
EVENT_KIND_PARKED: EventKind
EVENT_KIND_SENDING: EventKind
EVENT_KIND_SENT: EventKind
EVENT_KIND_REFUSED: EventKind
EVENT_KIND_IN_DOUBT: EventKind
EVENT_KIND_SKIPPED: EventKind
EVENT_KIND_RESOLVED: EventKind
EVENT_KIND_DISCARDED: EventKind
EVENT_KIND_RESTORED: EventKind
EVENT_KIND_RECLASSIFIED: EventKind

class Letter(_message.Message):
    __slots__ = ("id", "route", "state", "state_detail", "group_id", "message", "payload_state", "payload_size", "decoded_payload", "reason", "failure_class", "native_reason", "error", "violations", "attempts", "replay_count", "idempotency_key", "ordering_key", "possible_duplicate", "first_failure_time", "last_failure_time", "create_time", "state_time", "retry_time", "expire_time", "history", "custody", "envelopes", "broker_properties", "payload_problem", "blocked_by")
    class BrokerPropertiesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    STATE_DETAIL_FIELD_NUMBER: _ClassVar[int]
    GROUP_ID_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_STATE_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_SIZE_FIELD_NUMBER: _ClassVar[int]
    DECODED_PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    FAILURE_CLASS_FIELD_NUMBER: _ClassVar[int]
    NATIVE_REASON_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    VIOLATIONS_FIELD_NUMBER: _ClassVar[int]
    ATTEMPTS_FIELD_NUMBER: _ClassVar[int]
    REPLAY_COUNT_FIELD_NUMBER: _ClassVar[int]
    IDEMPOTENCY_KEY_FIELD_NUMBER: _ClassVar[int]
    ORDERING_KEY_FIELD_NUMBER: _ClassVar[int]
    POSSIBLE_DUPLICATE_FIELD_NUMBER: _ClassVar[int]
    FIRST_FAILURE_TIME_FIELD_NUMBER: _ClassVar[int]
    LAST_FAILURE_TIME_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    STATE_TIME_FIELD_NUMBER: _ClassVar[int]
    RETRY_TIME_FIELD_NUMBER: _ClassVar[int]
    EXPIRE_TIME_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    CUSTODY_FIELD_NUMBER: _ClassVar[int]
    ENVELOPES_FIELD_NUMBER: _ClassVar[int]
    BROKER_PROPERTIES_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_PROBLEM_FIELD_NUMBER: _ClassVar[int]
    BLOCKED_BY_FIELD_NUMBER: _ClassVar[int]
    id: str
    route: str
    state: State
    state_detail: str
    group_id: str
    message: _message_pb2.Message
    payload_state: PayloadState
    payload_size: int
    decoded_payload: str
    reason: _message_pb2.Reason
    failure_class: _message_pb2.FailureClass
    native_reason: str
    error: _message_pb2.Error
    violations: _containers.RepeatedCompositeFieldContainer[_message_pb2.Violation]
    attempts: int
    replay_count: int
    idempotency_key: str
    ordering_key: str
    possible_duplicate: bool
    first_failure_time: _timestamp_pb2.Timestamp
    last_failure_time: _timestamp_pb2.Timestamp
    create_time: _timestamp_pb2.Timestamp
    state_time: _timestamp_pb2.Timestamp
    retry_time: _timestamp_pb2.Timestamp
    expire_time: _timestamp_pb2.Timestamp
    history: _containers.RepeatedCompositeFieldContainer[Event]
    custody: Custody
    envelopes: _containers.RepeatedScalarFieldContainer[str]
    broker_properties: _containers.ScalarMap[str, str]
    payload_problem: str
    blocked_by: str
    def __init__(self, id: _Optional[str] = ..., route: _Optional[str] = ..., state: _Optional[_Union[State, str]] = ..., state_detail: _Optional[str] = ..., group_id: _Optional[str] = ..., message: _Optional[_Union[_message_pb2.Message, _Mapping]] = ..., payload_state: _Optional[_Union[PayloadState, str]] = ..., payload_size: _Optional[int] = ..., decoded_payload: _Optional[str] = ..., reason: _Optional[_Union[_message_pb2.Reason, str]] = ..., failure_class: _Optional[_Union[_message_pb2.FailureClass, str]] = ..., native_reason: _Optional[str] = ..., error: _Optional[_Union[_message_pb2.Error, _Mapping]] = ..., violations: _Optional[_Iterable[_Union[_message_pb2.Violation, _Mapping]]] = ..., attempts: _Optional[int] = ..., replay_count: _Optional[int] = ..., idempotency_key: _Optional[str] = ..., ordering_key: _Optional[str] = ..., possible_duplicate: _Optional[bool] = ..., first_failure_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., last_failure_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., state_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., retry_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., expire_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., history: _Optional[_Iterable[_Union[Event, _Mapping]]] = ..., custody: _Optional[_Union[Custody, _Mapping]] = ..., envelopes: _Optional[_Iterable[str]] = ..., broker_properties: _Optional[_Mapping[str, str]] = ..., payload_problem: _Optional[str] = ..., blocked_by: _Optional[str] = ...) -> None: ...

class Event(_message.Message):
    __slots__ = ("kind", "time", "send", "reason", "native_reason", "error", "violations", "attempts", "detail", "actor", "replay_id", "destination", "given_reason")
    KIND_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    SEND_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    NATIVE_REASON_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    VIOLATIONS_FIELD_NUMBER: _ClassVar[int]
    ATTEMPTS_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    REPLAY_ID_FIELD_NUMBER: _ClassVar[int]
    DESTINATION_FIELD_NUMBER: _ClassVar[int]
    GIVEN_REASON_FIELD_NUMBER: _ClassVar[int]
    kind: EventKind
    time: _timestamp_pb2.Timestamp
    send: int
    reason: _message_pb2.Reason
    native_reason: str
    error: _message_pb2.Error
    violations: _containers.RepeatedCompositeFieldContainer[_message_pb2.Violation]
    attempts: int
    detail: str
    actor: str
    replay_id: str
    destination: str
    given_reason: _message_pb2.Reason
    def __init__(self, kind: _Optional[_Union[EventKind, str]] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., send: _Optional[int] = ..., reason: _Optional[_Union[_message_pb2.Reason, str]] = ..., native_reason: _Optional[str] = ..., error: _Optional[_Union[_message_pb2.Error, _Mapping]] = ..., violations: _Optional[_Iterable[_Union[_message_pb2.Violation, _Mapping]]] = ..., attempts: _Optional[int] = ..., detail: _Optional[str] = ..., actor: _Optional[str] = ..., replay_id: _Optional[str] = ..., destination: _Optional[str] = ..., given_reason: _Optional[_Union[_message_pb2.Reason, str]] = ...) -> None: ...

class Custody(_message.Message):
    __slots__ = ("version", "data")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    version: int
    data: bytes
    def __init__(self, version: _Optional[int] = ..., data: _Optional[bytes] = ...) -> None: ...

class Filter(_message.Message):
    __slots__ = ("ids", "state", "reason", "group_id", "error_type", "since", "until", "contains", "where", "all", "failed_since", "failed_until", "max_id", "blocking", "expiring", "expression", "equals")
    IDS_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    GROUP_ID_FIELD_NUMBER: _ClassVar[int]
    ERROR_TYPE_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    CONTAINS_FIELD_NUMBER: _ClassVar[int]
    WHERE_FIELD_NUMBER: _ClassVar[int]
    ALL_FIELD_NUMBER: _ClassVar[int]
    FAILED_SINCE_FIELD_NUMBER: _ClassVar[int]
    FAILED_UNTIL_FIELD_NUMBER: _ClassVar[int]
    MAX_ID_FIELD_NUMBER: _ClassVar[int]
    BLOCKING_FIELD_NUMBER: _ClassVar[int]
    EXPIRING_FIELD_NUMBER: _ClassVar[int]
    EXPRESSION_FIELD_NUMBER: _ClassVar[int]
    EQUALS_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[str]
    state: _containers.RepeatedScalarFieldContainer[State]
    reason: _containers.RepeatedScalarFieldContainer[_message_pb2.Reason]
    group_id: str
    error_type: str
    since: _timestamp_pb2.Timestamp
    until: _timestamp_pb2.Timestamp
    contains: str
    where: str
    all: bool
    failed_since: _timestamp_pb2.Timestamp
    failed_until: _timestamp_pb2.Timestamp
    max_id: str
    blocking: bool
    expiring: bool
    expression: str
    equals: str
    def __init__(self, ids: _Optional[_Iterable[str]] = ..., state: _Optional[_Iterable[_Union[State, str]]] = ..., reason: _Optional[_Iterable[_Union[_message_pb2.Reason, str]]] = ..., group_id: _Optional[str] = ..., error_type: _Optional[str] = ..., since: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., contains: _Optional[str] = ..., where: _Optional[str] = ..., all: _Optional[bool] = ..., failed_since: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., failed_until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., max_id: _Optional[str] = ..., blocking: _Optional[bool] = ..., expiring: _Optional[bool] = ..., expression: _Optional[str] = ..., equals: _Optional[str] = ...) -> None: ...

class Group(_message.Message):
    __slots__ = ("id", "route", "count", "reason", "failure_class", "error_type", "path", "pattern", "first_seen_time", "last_seen_time", "trend", "filter", "masked", "assignee", "note", "ticket_url", "regression", "clear_time", "owner", "oldest_time")
    ID_FIELD_NUMBER: _ClassVar[int]
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    FAILURE_CLASS_FIELD_NUMBER: _ClassVar[int]
    ERROR_TYPE_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    PATTERN_FIELD_NUMBER: _ClassVar[int]
    FIRST_SEEN_TIME_FIELD_NUMBER: _ClassVar[int]
    LAST_SEEN_TIME_FIELD_NUMBER: _ClassVar[int]
    TREND_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    MASKED_FIELD_NUMBER: _ClassVar[int]
    ASSIGNEE_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    TICKET_URL_FIELD_NUMBER: _ClassVar[int]
    REGRESSION_FIELD_NUMBER: _ClassVar[int]
    CLEAR_TIME_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    OLDEST_TIME_FIELD_NUMBER: _ClassVar[int]
    id: str
    route: str
    count: int
    reason: _message_pb2.Reason
    failure_class: _message_pb2.FailureClass
    error_type: str
    path: str
    pattern: str
    first_seen_time: _timestamp_pb2.Timestamp
    last_seen_time: _timestamp_pb2.Timestamp
    trend: _containers.RepeatedScalarFieldContainer[int]
    filter: Filter
    masked: _containers.RepeatedCompositeFieldContainer[MaskedPart]
    assignee: str
    note: str
    ticket_url: str
    regression: bool
    clear_time: _timestamp_pb2.Timestamp
    owner: str
    oldest_time: _timestamp_pb2.Timestamp
    def __init__(self, id: _Optional[str] = ..., route: _Optional[str] = ..., count: _Optional[int] = ..., reason: _Optional[_Union[_message_pb2.Reason, str]] = ..., failure_class: _Optional[_Union[_message_pb2.FailureClass, str]] = ..., error_type: _Optional[str] = ..., path: _Optional[str] = ..., pattern: _Optional[str] = ..., first_seen_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., last_seen_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., trend: _Optional[_Iterable[int]] = ..., filter: _Optional[_Union[Filter, _Mapping]] = ..., masked: _Optional[_Iterable[_Union[MaskedPart, _Mapping]]] = ..., assignee: _Optional[str] = ..., note: _Optional[str] = ..., ticket_url: _Optional[str] = ..., regression: _Optional[bool] = ..., clear_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., owner: _Optional[str] = ..., oldest_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class MaskedPart(_message.Message):
    __slots__ = ("position", "values", "sampled", "distinct")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    SAMPLED_FIELD_NUMBER: _ClassVar[int]
    DISTINCT_FIELD_NUMBER: _ClassVar[int]
    position: int
    values: _containers.RepeatedCompositeFieldContainer[ValueCount]
    sampled: int
    distinct: int
    def __init__(self, position: _Optional[int] = ..., values: _Optional[_Iterable[_Union[ValueCount, _Mapping]]] = ..., sampled: _Optional[int] = ..., distinct: _Optional[int] = ...) -> None: ...

class ValueCount(_message.Message):
    __slots__ = ("value", "count")
    VALUE_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    value: str
    count: int
    def __init__(self, value: _Optional[str] = ..., count: _Optional[int] = ...) -> None: ...
