import datetime

from dlq.v1 import approval_pb2 as _approval_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AlertKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ALERT_KIND_UNSPECIFIED: _ClassVar[AlertKind]
    ALERT_KIND_DEPTH: _ClassVar[AlertKind]
    ALERT_KIND_AGE: _ClassVar[AlertKind]
    ALERT_KIND_RATE: _ClassVar[AlertKind]
    ALERT_KIND_NEW_GROUP: _ClassVar[AlertKind]
    ALERT_KIND_EXPIRY: _ClassVar[AlertKind]
    ALERT_KIND_IN_DOUBT: _ClassVar[AlertKind]
    ALERT_KIND_PARKED: _ClassVar[AlertKind]
    ALERT_KIND_CAPTURE_STALLED: _ClassVar[AlertKind]
    ALERT_KIND_ROUTE_REMOVED: _ClassVar[AlertKind]
    ALERT_KIND_AUTO_REPLAY_STOPPED: _ClassVar[AlertKind]
    ALERT_KIND_REGRESSION: _ClassVar[AlertKind]
    ALERT_KIND_APPROVAL: _ClassVar[AlertKind]

class EncryptionState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ENCRYPTION_STATE_UNSPECIFIED: _ClassVar[EncryptionState]
    ENCRYPTION_STATE_OFF: _ClassVar[EncryptionState]
    ENCRYPTION_STATE_WAITING: _ClassVar[EncryptionState]
    ENCRYPTION_STATE_REWRITING: _ClassVar[EncryptionState]
    ENCRYPTION_STATE_ENCRYPTED: _ClassVar[EncryptionState]
ALERT_KIND_UNSPECIFIED: AlertKind
ALERT_KIND_DEPTH: AlertKind
ALERT_KIND_AGE: AlertKind
ALERT_KIND_RATE: AlertKind
ALERT_KIND_NEW_GROUP: AlertKind
ALERT_KIND_EXPIRY: AlertKind
ALERT_KIND_IN_DOUBT: AlertKind
ALERT_KIND_PARKED: AlertKind
ALERT_KIND_CAPTURE_STALLED: AlertKind
ALERT_KIND_ROUTE_REMOVED: AlertKind
ALERT_KIND_AUTO_REPLAY_STOPPED: AlertKind
ALERT_KIND_REGRESSION: AlertKind
ALERT_KIND_APPROVAL: AlertKind
ENCRYPTION_STATE_UNSPECIFIED: EncryptionState
ENCRYPTION_STATE_OFF: EncryptionState
ENCRYPTION_STATE_WAITING: EncryptionState
ENCRYPTION_STATE_REWRITING: EncryptionState
ENCRYPTION_STATE_ENCRYPTED: EncryptionState

class Alert(_message.Message):
    __slots__ = ("id", "route", "owner", "kind", "group_id", "summary", "fire_time", "resolve_time", "url", "runbook", "causes", "approval_id")
    ID_FIELD_NUMBER: _ClassVar[int]
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    GROUP_ID_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    FIRE_TIME_FIELD_NUMBER: _ClassVar[int]
    RESOLVE_TIME_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    RUNBOOK_FIELD_NUMBER: _ClassVar[int]
    CAUSES_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    route: str
    owner: str
    kind: AlertKind
    group_id: str
    summary: str
    fire_time: _timestamp_pb2.Timestamp
    resolve_time: _timestamp_pb2.Timestamp
    url: str
    runbook: str
    causes: _containers.RepeatedScalarFieldContainer[str]
    approval_id: str
    def __init__(self, id: _Optional[str] = ..., route: _Optional[str] = ..., owner: _Optional[str] = ..., kind: _Optional[_Union[AlertKind, str]] = ..., group_id: _Optional[str] = ..., summary: _Optional[str] = ..., fire_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., resolve_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., url: _Optional[str] = ..., runbook: _Optional[str] = ..., causes: _Optional[_Iterable[str]] = ..., approval_id: _Optional[str] = ...) -> None: ...

class AuditEntry(_message.Message):
    __slots__ = ("id", "time", "actor", "action", "route", "target", "count", "note", "detail")
    ID_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    id: str
    time: _timestamp_pb2.Timestamp
    actor: str
    action: str
    route: str
    target: str
    count: int
    note: str
    detail: str
    def __init__(self, id: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., actor: _Optional[str] = ..., action: _Optional[str] = ..., route: _Optional[str] = ..., target: _Optional[str] = ..., count: _Optional[int] = ..., note: _Optional[str] = ..., detail: _Optional[str] = ...) -> None: ...

class ListAlertsRequest(_message.Message):
    __slots__ = ("route", "owner")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    route: str
    owner: str
    def __init__(self, route: _Optional[str] = ..., owner: _Optional[str] = ...) -> None: ...

class ListAlertsResponse(_message.Message):
    __slots__ = ("alerts",)
    ALERTS_FIELD_NUMBER: _ClassVar[int]
    alerts: _containers.RepeatedCompositeFieldContainer[Alert]
    def __init__(self, alerts: _Optional[_Iterable[_Union[Alert, _Mapping]]] = ...) -> None: ...

class ListApprovalsRequest(_message.Message):
    __slots__ = ("route", "state", "page_size", "page_token")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    route: str
    state: _containers.RepeatedScalarFieldContainer[_approval_pb2.ApprovalState]
    page_size: int
    page_token: str
    def __init__(self, route: _Optional[str] = ..., state: _Optional[_Iterable[_Union[_approval_pb2.ApprovalState, str]]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListApprovalsResponse(_message.Message):
    __slots__ = ("approvals", "next_page_token")
    APPROVALS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    approvals: _containers.RepeatedCompositeFieldContainer[_approval_pb2.Approval]
    next_page_token: str
    def __init__(self, approvals: _Optional[_Iterable[_Union[_approval_pb2.Approval, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetApprovalRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class GetApprovalResponse(_message.Message):
    __slots__ = ("approval", "may_decide", "own")
    APPROVAL_FIELD_NUMBER: _ClassVar[int]
    MAY_DECIDE_FIELD_NUMBER: _ClassVar[int]
    OWN_FIELD_NUMBER: _ClassVar[int]
    approval: _approval_pb2.Approval
    may_decide: bool
    own: bool
    def __init__(self, approval: _Optional[_Union[_approval_pb2.Approval, _Mapping]] = ..., may_decide: _Optional[bool] = ..., own: _Optional[bool] = ...) -> None: ...

class ApproveRequest(_message.Message):
    __slots__ = ("id", "note")
    ID_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    id: str
    note: str
    def __init__(self, id: _Optional[str] = ..., note: _Optional[str] = ...) -> None: ...

class ApproveResponse(_message.Message):
    __slots__ = ("approval",)
    APPROVAL_FIELD_NUMBER: _ClassVar[int]
    approval: _approval_pb2.Approval
    def __init__(self, approval: _Optional[_Union[_approval_pb2.Approval, _Mapping]] = ...) -> None: ...

class RejectRequest(_message.Message):
    __slots__ = ("id", "note")
    ID_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    id: str
    note: str
    def __init__(self, id: _Optional[str] = ..., note: _Optional[str] = ...) -> None: ...

class RejectResponse(_message.Message):
    __slots__ = ("approval",)
    APPROVAL_FIELD_NUMBER: _ClassVar[int]
    approval: _approval_pb2.Approval
    def __init__(self, approval: _Optional[_Union[_approval_pb2.Approval, _Mapping]] = ...) -> None: ...

class ListAuditEntriesRequest(_message.Message):
    __slots__ = ("route", "page_size", "page_token", "actor", "action", "note_contains", "since", "until", "include_total", "owner")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    NOTE_CONTAINS_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_TOTAL_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    route: str
    page_size: int
    page_token: str
    actor: str
    action: str
    note_contains: str
    since: _timestamp_pb2.Timestamp
    until: _timestamp_pb2.Timestamp
    include_total: bool
    owner: str
    def __init__(self, route: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., actor: _Optional[str] = ..., action: _Optional[str] = ..., note_contains: _Optional[str] = ..., since: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., include_total: _Optional[bool] = ..., owner: _Optional[str] = ...) -> None: ...

class ListAuditEntriesResponse(_message.Message):
    __slots__ = ("entries", "next_page_token", "total_size")
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    TOTAL_SIZE_FIELD_NUMBER: _ClassVar[int]
    entries: _containers.RepeatedCompositeFieldContainer[AuditEntry]
    next_page_token: str
    total_size: int
    def __init__(self, entries: _Optional[_Iterable[_Union[AuditEntry, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., total_size: _Optional[int] = ...) -> None: ...

class GetEncryptionRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetEncryptionResponse(_message.Message):
    __slots__ = ("state", "detail", "keys", "percent_done")
    STATE_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    KEYS_FIELD_NUMBER: _ClassVar[int]
    PERCENT_DONE_FIELD_NUMBER: _ClassVar[int]
    state: EncryptionState
    detail: str
    keys: _containers.RepeatedCompositeFieldContainer[EncryptionKey]
    percent_done: int
    def __init__(self, state: _Optional[_Union[EncryptionState, str]] = ..., detail: _Optional[str] = ..., keys: _Optional[_Iterable[_Union[EncryptionKey, _Mapping]]] = ..., percent_done: _Optional[int] = ...) -> None: ...

class EncryptionKey(_message.Message):
    __slots__ = ("id", "current", "needed")
    ID_FIELD_NUMBER: _ClassVar[int]
    CURRENT_FIELD_NUMBER: _ClassVar[int]
    NEEDED_FIELD_NUMBER: _ClassVar[int]
    id: str
    current: bool
    needed: bool
    def __init__(self, id: _Optional[str] = ..., current: _Optional[bool] = ..., needed: _Optional[bool] = ...) -> None: ...

class GetCallerRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetCallerResponse(_message.Message):
    __slots__ = ("name", "roles", "version", "route_roles")
    class RouteRolesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    ROLES_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    ROUTE_ROLES_FIELD_NUMBER: _ClassVar[int]
    name: str
    roles: _containers.RepeatedScalarFieldContainer[str]
    version: str
    route_roles: _containers.ScalarMap[str, str]
    def __init__(self, name: _Optional[str] = ..., roles: _Optional[_Iterable[str]] = ..., version: _Optional[str] = ..., route_roles: _Optional[_Mapping[str, str]] = ...) -> None: ...
