import datetime

from dlq.v1 import letter_pb2 as _letter_pb2
from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ApprovalAction(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    APPROVAL_ACTION_UNSPECIFIED: _ClassVar[ApprovalAction]
    APPROVAL_ACTION_REPLAY: _ClassVar[ApprovalAction]
    APPROVAL_ACTION_DISCARD: _ClassVar[ApprovalAction]
    APPROVAL_ACTION_RESOLVE: _ClassVar[ApprovalAction]
    APPROVAL_ACTION_PURGE: _ClassVar[ApprovalAction]
    APPROVAL_ACTION_ERASE: _ClassVar[ApprovalAction]

class ApprovalState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    APPROVAL_STATE_UNSPECIFIED: _ClassVar[ApprovalState]
    APPROVAL_STATE_PENDING: _ClassVar[ApprovalState]
    APPROVAL_STATE_APPLYING: _ClassVar[ApprovalState]
    APPROVAL_STATE_APPROVED: _ClassVar[ApprovalState]
    APPROVAL_STATE_REJECTED: _ClassVar[ApprovalState]
    APPROVAL_STATE_EXPIRED: _ClassVar[ApprovalState]
APPROVAL_ACTION_UNSPECIFIED: ApprovalAction
APPROVAL_ACTION_REPLAY: ApprovalAction
APPROVAL_ACTION_DISCARD: ApprovalAction
APPROVAL_ACTION_RESOLVE: ApprovalAction
APPROVAL_ACTION_PURGE: ApprovalAction
APPROVAL_ACTION_ERASE: ApprovalAction
APPROVAL_STATE_UNSPECIFIED: ApprovalState
APPROVAL_STATE_PENDING: ApprovalState
APPROVAL_STATE_APPLYING: ApprovalState
APPROVAL_STATE_APPROVED: ApprovalState
APPROVAL_STATE_REJECTED: ApprovalState
APPROVAL_STATE_EXPIRED: ApprovalState

class Approval(_message.Message):
    __slots__ = ("id", "route", "action", "state", "reason", "count", "filter", "note", "requester", "create_time", "expire_time", "decider", "decide_time", "decision_note", "replay_id", "letter_ids", "changed")
    ID_FIELD_NUMBER: _ClassVar[int]
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    REQUESTER_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    EXPIRE_TIME_FIELD_NUMBER: _ClassVar[int]
    DECIDER_FIELD_NUMBER: _ClassVar[int]
    DECIDE_TIME_FIELD_NUMBER: _ClassVar[int]
    DECISION_NOTE_FIELD_NUMBER: _ClassVar[int]
    REPLAY_ID_FIELD_NUMBER: _ClassVar[int]
    LETTER_IDS_FIELD_NUMBER: _ClassVar[int]
    CHANGED_FIELD_NUMBER: _ClassVar[int]
    id: str
    route: str
    action: ApprovalAction
    state: ApprovalState
    reason: str
    count: int
    filter: _letter_pb2.Filter
    note: str
    requester: str
    create_time: _timestamp_pb2.Timestamp
    expire_time: _timestamp_pb2.Timestamp
    decider: str
    decide_time: _timestamp_pb2.Timestamp
    decision_note: str
    replay_id: str
    letter_ids: _containers.RepeatedScalarFieldContainer[str]
    changed: int
    def __init__(self, id: _Optional[str] = ..., route: _Optional[str] = ..., action: _Optional[_Union[ApprovalAction, str]] = ..., state: _Optional[_Union[ApprovalState, str]] = ..., reason: _Optional[str] = ..., count: _Optional[int] = ..., filter: _Optional[_Union[_letter_pb2.Filter, _Mapping]] = ..., note: _Optional[str] = ..., requester: _Optional[str] = ..., create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., expire_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., decider: _Optional[str] = ..., decide_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., decision_note: _Optional[str] = ..., replay_id: _Optional[str] = ..., letter_ids: _Optional[_Iterable[str]] = ..., changed: _Optional[int] = ...) -> None: ...

class ApprovalPolicy(_message.Message):
    __slots__ = ("over", "window", "expiry")
    OVER_FIELD_NUMBER: _ClassVar[int]
    WINDOW_FIELD_NUMBER: _ClassVar[int]
    EXPIRY_FIELD_NUMBER: _ClassVar[int]
    over: int
    window: _duration_pb2.Duration
    expiry: _duration_pb2.Duration
    def __init__(self, over: _Optional[int] = ..., window: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., expiry: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...
