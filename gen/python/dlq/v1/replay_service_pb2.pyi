import datetime

from dlq.v1 import letter_pb2 as _letter_pb2
from dlq.v1 import message_pb2 as _message_pb2
from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ReplayState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    REPLAY_STATE_UNSPECIFIED: _ClassVar[ReplayState]
    REPLAY_STATE_RUNNING: _ClassVar[ReplayState]
    REPLAY_STATE_PAUSED: _ClassVar[ReplayState]
    REPLAY_STATE_DONE: _ClassVar[ReplayState]
    REPLAY_STATE_CANCELLED: _ClassVar[ReplayState]
    REPLAY_STATE_FAILED: _ClassVar[ReplayState]
    REPLAY_STATE_AWAITING_APPROVAL: _ClassVar[ReplayState]

class Skip(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SKIP_UNSPECIFIED: _ClassVar[Skip]
    SKIP_ALREADY_PROCESSED: _ClassVar[Skip]
    SKIP_DUPLICATE: _ClassVar[Skip]
    SKIP_KEY_CONFLICT: _ClassVar[Skip]
    SKIP_SUPERSEDED: _ClassVar[Skip]
    SKIP_STILL_INVALID: _ClassVar[Skip]
    SKIP_REPLAY_LIMIT: _ClassVar[Skip]
    SKIP_IN_DOUBT: _ClassVar[Skip]
    SKIP_WRONG_STATE: _ClassVar[Skip]
    SKIP_NO_PAYLOAD: _ClassVar[Skip]
    SKIP_NO_DESTINATION: _ClassVar[Skip]
    SKIP_KEY_HELD: _ClassVar[Skip]
    SKIP_PATCH_FAILED: _ClassVar[Skip]
    SKIP_ALREADY_SENT: _ClassVar[Skip]
    SKIP_IN_ANOTHER_REPLAY: _ClassVar[Skip]
    SKIP_WOULD_BE_DROPPED: _ClassVar[Skip]
    SKIP_NO_WAY_BACK: _ClassVar[Skip]
    SKIP_UNREADABLE: _ClassVar[Skip]
    SKIP_NOT_A_MESSAGE: _ClassVar[Skip]
    SKIP_REPAIR_FAILED: _ClassVar[Skip]

class ItemState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ITEM_STATE_UNSPECIFIED: _ClassVar[ItemState]
    ITEM_STATE_PENDING: _ClassVar[ItemState]
    ITEM_STATE_SENT: _ClassVar[ItemState]
    ITEM_STATE_SKIPPED: _ClassVar[ItemState]
    ITEM_STATE_FAILED: _ClassVar[ItemState]
    ITEM_STATE_IN_DOUBT: _ClassVar[ItemState]
    ITEM_STATE_RETURNED: _ClassVar[ItemState]
    ITEM_STATE_RESOLVED: _ClassVar[ItemState]

class AutoReplayState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    AUTO_REPLAY_STATE_UNSPECIFIED: _ClassVar[AutoReplayState]
    AUTO_REPLAY_STATE_ACTIVE: _ClassVar[AutoReplayState]
    AUTO_REPLAY_STATE_PAUSED: _ClassVar[AutoReplayState]
    AUTO_REPLAY_STATE_STOPPED: _ClassVar[AutoReplayState]
REPLAY_STATE_UNSPECIFIED: ReplayState
REPLAY_STATE_RUNNING: ReplayState
REPLAY_STATE_PAUSED: ReplayState
REPLAY_STATE_DONE: ReplayState
REPLAY_STATE_CANCELLED: ReplayState
REPLAY_STATE_FAILED: ReplayState
REPLAY_STATE_AWAITING_APPROVAL: ReplayState
SKIP_UNSPECIFIED: Skip
SKIP_ALREADY_PROCESSED: Skip
SKIP_DUPLICATE: Skip
SKIP_KEY_CONFLICT: Skip
SKIP_SUPERSEDED: Skip
SKIP_STILL_INVALID: Skip
SKIP_REPLAY_LIMIT: Skip
SKIP_IN_DOUBT: Skip
SKIP_WRONG_STATE: Skip
SKIP_NO_PAYLOAD: Skip
SKIP_NO_DESTINATION: Skip
SKIP_KEY_HELD: Skip
SKIP_PATCH_FAILED: Skip
SKIP_ALREADY_SENT: Skip
SKIP_IN_ANOTHER_REPLAY: Skip
SKIP_WOULD_BE_DROPPED: Skip
SKIP_NO_WAY_BACK: Skip
SKIP_UNREADABLE: Skip
SKIP_NOT_A_MESSAGE: Skip
SKIP_REPAIR_FAILED: Skip
ITEM_STATE_UNSPECIFIED: ItemState
ITEM_STATE_PENDING: ItemState
ITEM_STATE_SENT: ItemState
ITEM_STATE_SKIPPED: ItemState
ITEM_STATE_FAILED: ItemState
ITEM_STATE_IN_DOUBT: ItemState
ITEM_STATE_RETURNED: ItemState
ITEM_STATE_RESOLVED: ItemState
AUTO_REPLAY_STATE_UNSPECIFIED: AutoReplayState
AUTO_REPLAY_STATE_ACTIVE: AutoReplayState
AUTO_REPLAY_STATE_PAUSED: AutoReplayState
AUTO_REPLAY_STATE_STOPPED: AutoReplayState

class Replay(_message.Message):
    __slots__ = ("id", "route", "state", "state_detail", "counts", "skips", "warnings", "filter", "rate", "force", "patch", "destination", "canary", "max_return_ratio", "request_id", "note", "creator", "create_time", "end_time", "estimated_duration", "previews", "unreadable", "return_delay", "watch_end_time", "redo_of", "skip_examples", "repair", "suggested_repair", "suggested_repair_fixes", "rest_of", "approval_id", "approval_reason")
    ID_FIELD_NUMBER: _ClassVar[int]
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    STATE_DETAIL_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    SKIPS_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    RATE_FIELD_NUMBER: _ClassVar[int]
    FORCE_FIELD_NUMBER: _ClassVar[int]
    PATCH_FIELD_NUMBER: _ClassVar[int]
    DESTINATION_FIELD_NUMBER: _ClassVar[int]
    CANARY_FIELD_NUMBER: _ClassVar[int]
    MAX_RETURN_RATIO_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    CREATOR_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    ESTIMATED_DURATION_FIELD_NUMBER: _ClassVar[int]
    PREVIEWS_FIELD_NUMBER: _ClassVar[int]
    UNREADABLE_FIELD_NUMBER: _ClassVar[int]
    RETURN_DELAY_FIELD_NUMBER: _ClassVar[int]
    WATCH_END_TIME_FIELD_NUMBER: _ClassVar[int]
    REDO_OF_FIELD_NUMBER: _ClassVar[int]
    SKIP_EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    REPAIR_FIELD_NUMBER: _ClassVar[int]
    SUGGESTED_REPAIR_FIELD_NUMBER: _ClassVar[int]
    SUGGESTED_REPAIR_FIXES_FIELD_NUMBER: _ClassVar[int]
    REST_OF_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_ID_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_REASON_FIELD_NUMBER: _ClassVar[int]
    id: str
    route: str
    state: ReplayState
    state_detail: str
    counts: ReplayCounts
    skips: _containers.RepeatedCompositeFieldContainer[SkipCount]
    warnings: _containers.RepeatedScalarFieldContainer[str]
    filter: _letter_pb2.Filter
    rate: float
    force: _containers.RepeatedScalarFieldContainer[Skip]
    patch: str
    destination: str
    canary: Canary
    max_return_ratio: float
    request_id: str
    note: str
    creator: str
    create_time: _timestamp_pb2.Timestamp
    end_time: _timestamp_pb2.Timestamp
    estimated_duration: _duration_pb2.Duration
    previews: _containers.RepeatedCompositeFieldContainer[PatchPreview]
    unreadable: int
    return_delay: _duration_pb2.Duration
    watch_end_time: _timestamp_pb2.Timestamp
    redo_of: str
    skip_examples: _containers.RepeatedCompositeFieldContainer[ReplayItem]
    repair: _containers.RepeatedCompositeFieldContainer[RepairStep]
    suggested_repair: _containers.RepeatedCompositeFieldContainer[RepairStep]
    suggested_repair_fixes: int
    rest_of: str
    approval_id: str
    approval_reason: str
    def __init__(self, id: _Optional[str] = ..., route: _Optional[str] = ..., state: _Optional[_Union[ReplayState, str]] = ..., state_detail: _Optional[str] = ..., counts: _Optional[_Union[ReplayCounts, _Mapping]] = ..., skips: _Optional[_Iterable[_Union[SkipCount, _Mapping]]] = ..., warnings: _Optional[_Iterable[str]] = ..., filter: _Optional[_Union[_letter_pb2.Filter, _Mapping]] = ..., rate: _Optional[float] = ..., force: _Optional[_Iterable[_Union[Skip, str]]] = ..., patch: _Optional[str] = ..., destination: _Optional[str] = ..., canary: _Optional[_Union[Canary, _Mapping]] = ..., max_return_ratio: _Optional[float] = ..., request_id: _Optional[str] = ..., note: _Optional[str] = ..., creator: _Optional[str] = ..., create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., estimated_duration: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., previews: _Optional[_Iterable[_Union[PatchPreview, _Mapping]]] = ..., unreadable: _Optional[int] = ..., return_delay: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., watch_end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., redo_of: _Optional[str] = ..., skip_examples: _Optional[_Iterable[_Union[ReplayItem, _Mapping]]] = ..., repair: _Optional[_Iterable[_Union[RepairStep, _Mapping]]] = ..., suggested_repair: _Optional[_Iterable[_Union[RepairStep, _Mapping]]] = ..., suggested_repair_fixes: _Optional[int] = ..., rest_of: _Optional[str] = ..., approval_id: _Optional[str] = ..., approval_reason: _Optional[str] = ...) -> None: ...

class ReplayCounts(_message.Message):
    __slots__ = ("selected", "pending", "sent", "skipped", "failed", "in_doubt", "returned", "resolved")
    SELECTED_FIELD_NUMBER: _ClassVar[int]
    PENDING_FIELD_NUMBER: _ClassVar[int]
    SENT_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    IN_DOUBT_FIELD_NUMBER: _ClassVar[int]
    RETURNED_FIELD_NUMBER: _ClassVar[int]
    RESOLVED_FIELD_NUMBER: _ClassVar[int]
    selected: int
    pending: int
    sent: int
    skipped: int
    failed: int
    in_doubt: int
    returned: int
    resolved: int
    def __init__(self, selected: _Optional[int] = ..., pending: _Optional[int] = ..., sent: _Optional[int] = ..., skipped: _Optional[int] = ..., failed: _Optional[int] = ..., in_doubt: _Optional[int] = ..., returned: _Optional[int] = ..., resolved: _Optional[int] = ...) -> None: ...

class SkipCount(_message.Message):
    __slots__ = ("cause", "count")
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    cause: Skip
    count: int
    def __init__(self, cause: _Optional[_Union[Skip, str]] = ..., count: _Optional[int] = ...) -> None: ...

class Canary(_message.Message):
    __slots__ = ("size", "observe")
    SIZE_FIELD_NUMBER: _ClassVar[int]
    OBSERVE_FIELD_NUMBER: _ClassVar[int]
    size: int
    observe: _duration_pb2.Duration
    def __init__(self, size: _Optional[int] = ..., observe: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class RepairStep(_message.Message):
    __slots__ = ("rename", "set", "remove", "to", "value")
    RENAME_FIELD_NUMBER: _ClassVar[int]
    SET_FIELD_NUMBER: _ClassVar[int]
    REMOVE_FIELD_NUMBER: _ClassVar[int]
    TO_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    rename: str
    set: str
    remove: str
    to: str
    value: str
    def __init__(self, rename: _Optional[str] = ..., set: _Optional[str] = ..., remove: _Optional[str] = ..., to: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...

class HeaderChange(_message.Message):
    __slots__ = ("name", "before", "after")
    NAME_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    name: str
    before: str
    after: str
    def __init__(self, name: _Optional[str] = ..., before: _Optional[str] = ..., after: _Optional[str] = ...) -> None: ...

class PatchPreview(_message.Message):
    __slots__ = ("letter_id", "before", "after", "violations", "problem", "header_changes")
    LETTER_ID_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    VIOLATIONS_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    HEADER_CHANGES_FIELD_NUMBER: _ClassVar[int]
    letter_id: str
    before: str
    after: str
    violations: _containers.RepeatedCompositeFieldContainer[_message_pb2.Violation]
    problem: str
    header_changes: _containers.RepeatedCompositeFieldContainer[HeaderChange]
    def __init__(self, letter_id: _Optional[str] = ..., before: _Optional[str] = ..., after: _Optional[str] = ..., violations: _Optional[_Iterable[_Union[_message_pb2.Violation, _Mapping]]] = ..., problem: _Optional[str] = ..., header_changes: _Optional[_Iterable[_Union[HeaderChange, _Mapping]]] = ...) -> None: ...

class ReplayItem(_message.Message):
    __slots__ = ("letter_id", "state", "skip", "detail", "reason", "error")
    LETTER_ID_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    SKIP_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    letter_id: str
    state: ItemState
    skip: Skip
    detail: str
    reason: _message_pb2.Reason
    error: _message_pb2.Error
    def __init__(self, letter_id: _Optional[str] = ..., state: _Optional[_Union[ItemState, str]] = ..., skip: _Optional[_Union[Skip, str]] = ..., detail: _Optional[str] = ..., reason: _Optional[_Union[_message_pb2.Reason, str]] = ..., error: _Optional[_Union[_message_pb2.Error, _Mapping]] = ...) -> None: ...

class AutoReplay(_message.Message):
    __slots__ = ("route", "name", "where", "after", "schedule", "time_zone", "state", "state_detail", "next_run_time", "last_replay_id", "last_replay_time")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    WHERE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    SCHEDULE_FIELD_NUMBER: _ClassVar[int]
    TIME_ZONE_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    STATE_DETAIL_FIELD_NUMBER: _ClassVar[int]
    NEXT_RUN_TIME_FIELD_NUMBER: _ClassVar[int]
    LAST_REPLAY_ID_FIELD_NUMBER: _ClassVar[int]
    LAST_REPLAY_TIME_FIELD_NUMBER: _ClassVar[int]
    route: str
    name: str
    where: str
    after: _duration_pb2.Duration
    schedule: str
    time_zone: str
    state: AutoReplayState
    state_detail: str
    next_run_time: _timestamp_pb2.Timestamp
    last_replay_id: str
    last_replay_time: _timestamp_pb2.Timestamp
    def __init__(self, route: _Optional[str] = ..., name: _Optional[str] = ..., where: _Optional[str] = ..., after: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., schedule: _Optional[str] = ..., time_zone: _Optional[str] = ..., state: _Optional[_Union[AutoReplayState, str]] = ..., state_detail: _Optional[str] = ..., next_run_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., last_replay_id: _Optional[str] = ..., last_replay_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ListAutoReplaysRequest(_message.Message):
    __slots__ = ("route",)
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    route: str
    def __init__(self, route: _Optional[str] = ...) -> None: ...

class ListAutoReplaysResponse(_message.Message):
    __slots__ = ("auto_replays",)
    AUTO_REPLAYS_FIELD_NUMBER: _ClassVar[int]
    auto_replays: _containers.RepeatedCompositeFieldContainer[AutoReplay]
    def __init__(self, auto_replays: _Optional[_Iterable[_Union[AutoReplay, _Mapping]]] = ...) -> None: ...

class PauseAutoReplayRequest(_message.Message):
    __slots__ = ("route", "name", "note")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    route: str
    name: str
    note: str
    def __init__(self, route: _Optional[str] = ..., name: _Optional[str] = ..., note: _Optional[str] = ...) -> None: ...

class PauseAutoReplayResponse(_message.Message):
    __slots__ = ("auto_replay",)
    AUTO_REPLAY_FIELD_NUMBER: _ClassVar[int]
    auto_replay: AutoReplay
    def __init__(self, auto_replay: _Optional[_Union[AutoReplay, _Mapping]] = ...) -> None: ...

class ResumeAutoReplayRequest(_message.Message):
    __slots__ = ("route", "name", "note")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    route: str
    name: str
    note: str
    def __init__(self, route: _Optional[str] = ..., name: _Optional[str] = ..., note: _Optional[str] = ...) -> None: ...

class ResumeAutoReplayResponse(_message.Message):
    __slots__ = ("auto_replay",)
    AUTO_REPLAY_FIELD_NUMBER: _ClassVar[int]
    auto_replay: AutoReplay
    def __init__(self, auto_replay: _Optional[_Union[AutoReplay, _Mapping]] = ...) -> None: ...

class CreateReplayRequest(_message.Message):
    __slots__ = ("route", "filter", "rate", "request_id", "validate_only", "force", "patch", "destination", "canary", "max_return_ratio", "note", "expected_count", "redo_of", "repair", "rest_of")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    RATE_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_ONLY_FIELD_NUMBER: _ClassVar[int]
    FORCE_FIELD_NUMBER: _ClassVar[int]
    PATCH_FIELD_NUMBER: _ClassVar[int]
    DESTINATION_FIELD_NUMBER: _ClassVar[int]
    CANARY_FIELD_NUMBER: _ClassVar[int]
    MAX_RETURN_RATIO_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_COUNT_FIELD_NUMBER: _ClassVar[int]
    REDO_OF_FIELD_NUMBER: _ClassVar[int]
    REPAIR_FIELD_NUMBER: _ClassVar[int]
    REST_OF_FIELD_NUMBER: _ClassVar[int]
    route: str
    filter: _letter_pb2.Filter
    rate: float
    request_id: str
    validate_only: bool
    force: _containers.RepeatedScalarFieldContainer[Skip]
    patch: str
    destination: str
    canary: Canary
    max_return_ratio: float
    note: str
    expected_count: int
    redo_of: str
    repair: _containers.RepeatedCompositeFieldContainer[RepairStep]
    rest_of: str
    def __init__(self, route: _Optional[str] = ..., filter: _Optional[_Union[_letter_pb2.Filter, _Mapping]] = ..., rate: _Optional[float] = ..., request_id: _Optional[str] = ..., validate_only: _Optional[bool] = ..., force: _Optional[_Iterable[_Union[Skip, str]]] = ..., patch: _Optional[str] = ..., destination: _Optional[str] = ..., canary: _Optional[_Union[Canary, _Mapping]] = ..., max_return_ratio: _Optional[float] = ..., note: _Optional[str] = ..., expected_count: _Optional[int] = ..., redo_of: _Optional[str] = ..., repair: _Optional[_Iterable[_Union[RepairStep, _Mapping]]] = ..., rest_of: _Optional[str] = ...) -> None: ...

class CreateReplayResponse(_message.Message):
    __slots__ = ("replay",)
    REPLAY_FIELD_NUMBER: _ClassVar[int]
    replay: Replay
    def __init__(self, replay: _Optional[_Union[Replay, _Mapping]] = ...) -> None: ...

class ListReplaysRequest(_message.Message):
    __slots__ = ("route", "state", "page_size", "page_token")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    route: str
    state: _containers.RepeatedScalarFieldContainer[ReplayState]
    page_size: int
    page_token: str
    def __init__(self, route: _Optional[str] = ..., state: _Optional[_Iterable[_Union[ReplayState, str]]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListReplaysResponse(_message.Message):
    __slots__ = ("replays", "next_page_token", "total_size")
    REPLAYS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    TOTAL_SIZE_FIELD_NUMBER: _ClassVar[int]
    replays: _containers.RepeatedCompositeFieldContainer[Replay]
    next_page_token: str
    total_size: int
    def __init__(self, replays: _Optional[_Iterable[_Union[Replay, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., total_size: _Optional[int] = ...) -> None: ...

class GetReplayRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class GetReplayResponse(_message.Message):
    __slots__ = ("replay",)
    REPLAY_FIELD_NUMBER: _ClassVar[int]
    replay: Replay
    def __init__(self, replay: _Optional[_Union[Replay, _Mapping]] = ...) -> None: ...

class ListReplayItemsRequest(_message.Message):
    __slots__ = ("id", "state", "page_size", "page_token")
    ID_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    id: str
    state: ItemState
    page_size: int
    page_token: str
    def __init__(self, id: _Optional[str] = ..., state: _Optional[_Union[ItemState, str]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListReplayItemsResponse(_message.Message):
    __slots__ = ("items", "next_page_token")
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    items: _containers.RepeatedCompositeFieldContainer[ReplayItem]
    next_page_token: str
    def __init__(self, items: _Optional[_Iterable[_Union[ReplayItem, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class PauseReplayRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class PauseReplayResponse(_message.Message):
    __slots__ = ("replay",)
    REPLAY_FIELD_NUMBER: _ClassVar[int]
    replay: Replay
    def __init__(self, replay: _Optional[_Union[Replay, _Mapping]] = ...) -> None: ...

class ResumeReplayRequest(_message.Message):
    __slots__ = ("id", "skip_returned")
    ID_FIELD_NUMBER: _ClassVar[int]
    SKIP_RETURNED_FIELD_NUMBER: _ClassVar[int]
    id: str
    skip_returned: bool
    def __init__(self, id: _Optional[str] = ..., skip_returned: _Optional[bool] = ...) -> None: ...

class ResumeReplayResponse(_message.Message):
    __slots__ = ("replay",)
    REPLAY_FIELD_NUMBER: _ClassVar[int]
    replay: Replay
    def __init__(self, replay: _Optional[_Union[Replay, _Mapping]] = ...) -> None: ...

class CancelReplayRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class CancelReplayResponse(_message.Message):
    __slots__ = ("replay",)
    REPLAY_FIELD_NUMBER: _ClassVar[int]
    replay: Replay
    def __init__(self, replay: _Optional[_Union[Replay, _Mapping]] = ...) -> None: ...

class ApproveReplayRequest(_message.Message):
    __slots__ = ("id", "note")
    ID_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    id: str
    note: str
    def __init__(self, id: _Optional[str] = ..., note: _Optional[str] = ...) -> None: ...

class ApproveReplayResponse(_message.Message):
    __slots__ = ("replay",)
    REPLAY_FIELD_NUMBER: _ClassVar[int]
    replay: Replay
    def __init__(self, replay: _Optional[_Union[Replay, _Mapping]] = ...) -> None: ...

class RejectReplayRequest(_message.Message):
    __slots__ = ("id", "note")
    ID_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    id: str
    note: str
    def __init__(self, id: _Optional[str] = ..., note: _Optional[str] = ...) -> None: ...

class RejectReplayResponse(_message.Message):
    __slots__ = ("replay",)
    REPLAY_FIELD_NUMBER: _ClassVar[int]
    replay: Replay
    def __init__(self, replay: _Optional[_Union[Replay, _Mapping]] = ...) -> None: ...

class UpdateReplayRequest(_message.Message):
    __slots__ = ("id", "rate")
    ID_FIELD_NUMBER: _ClassVar[int]
    RATE_FIELD_NUMBER: _ClassVar[int]
    id: str
    rate: float
    def __init__(self, id: _Optional[str] = ..., rate: _Optional[float] = ...) -> None: ...

class UpdateReplayResponse(_message.Message):
    __slots__ = ("replay",)
    REPLAY_FIELD_NUMBER: _ClassVar[int]
    replay: Replay
    def __init__(self, replay: _Optional[_Union[Replay, _Mapping]] = ...) -> None: ...
