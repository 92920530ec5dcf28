import datetime

from dlq.v1 import explanation_pb2 as _explanation_pb2
from dlq.v1 import letter_pb2 as _letter_pb2
from dlq.v1 import message_pb2 as _message_pb2
from google.api import httpbody_pb2 as _httpbody_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ListLettersRequest(_message.Message):
    __slots__ = ("route", "filter", "page_size", "page_token", "include_payload", "newest_first", "include_total")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    NEWEST_FIRST_FIELD_NUMBER: _ClassVar[int]
    INCLUDE_TOTAL_FIELD_NUMBER: _ClassVar[int]
    route: str
    filter: _letter_pb2.Filter
    page_size: int
    page_token: str
    include_payload: bool
    newest_first: bool
    include_total: bool
    def __init__(self, route: _Optional[str] = ..., filter: _Optional[_Union[_letter_pb2.Filter, _Mapping]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., include_payload: _Optional[bool] = ..., newest_first: _Optional[bool] = ..., include_total: _Optional[bool] = ...) -> None: ...

class ListLettersResponse(_message.Message):
    __slots__ = ("letters", "next_page_token", "unreadable", "total_size", "warnings")
    LETTERS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    UNREADABLE_FIELD_NUMBER: _ClassVar[int]
    TOTAL_SIZE_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    letters: _containers.RepeatedCompositeFieldContainer[_letter_pb2.Letter]
    next_page_token: str
    unreadable: int
    total_size: int
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, letters: _Optional[_Iterable[_Union[_letter_pb2.Letter, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., unreadable: _Optional[int] = ..., total_size: _Optional[int] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class GetLetterRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class GetLetterResponse(_message.Message):
    __slots__ = ("letter",)
    LETTER_FIELD_NUMBER: _ClassVar[int]
    letter: _letter_pb2.Letter
    def __init__(self, letter: _Optional[_Union[_letter_pb2.Letter, _Mapping]] = ...) -> None: ...

class GetPayloadRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class ListGroupsRequest(_message.Message):
    __slots__ = ("route", "filter", "page_size", "page_token", "by", "assignee")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    BY_FIELD_NUMBER: _ClassVar[int]
    ASSIGNEE_FIELD_NUMBER: _ClassVar[int]
    route: str
    filter: _letter_pb2.Filter
    page_size: int
    page_token: str
    by: str
    assignee: str
    def __init__(self, route: _Optional[str] = ..., filter: _Optional[_Union[_letter_pb2.Filter, _Mapping]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., by: _Optional[str] = ..., assignee: _Optional[str] = ...) -> None: ...

class ListGroupsResponse(_message.Message):
    __slots__ = ("groups", "next_page_token", "unreadable", "total_size", "warnings")
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    UNREADABLE_FIELD_NUMBER: _ClassVar[int]
    TOTAL_SIZE_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    groups: _containers.RepeatedCompositeFieldContainer[_letter_pb2.Group]
    next_page_token: str
    unreadable: int
    total_size: int
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, groups: _Optional[_Iterable[_Union[_letter_pb2.Group, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., unreadable: _Optional[int] = ..., total_size: _Optional[int] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class GetSearchProgressRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class GetSearchProgressResponse(_message.Message):
    __slots__ = ("read", "total")
    READ_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    read: int
    total: int
    def __init__(self, read: _Optional[int] = ..., total: _Optional[int] = ...) -> None: ...

class GetExplanationRequest(_message.Message):
    __slots__ = ("route", "filter")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    route: str
    filter: _letter_pb2.Filter
    def __init__(self, route: _Optional[str] = ..., filter: _Optional[_Union[_letter_pb2.Filter, _Mapping]] = ...) -> None: ...

class GetExplanationResponse(_message.Message):
    __slots__ = ("explanation",)
    EXPLANATION_FIELD_NUMBER: _ClassVar[int]
    explanation: _explanation_pb2.Explanation
    def __init__(self, explanation: _Optional[_Union[_explanation_pb2.Explanation, _Mapping]] = ...) -> None: ...

class GetGroupRequest(_message.Message):
    __slots__ = ("route", "id")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    route: str
    id: str
    def __init__(self, route: _Optional[str] = ..., id: _Optional[str] = ...) -> None: ...

class GetGroupResponse(_message.Message):
    __slots__ = ("group",)
    GROUP_FIELD_NUMBER: _ClassVar[int]
    group: _letter_pb2.Group
    def __init__(self, group: _Optional[_Union[_letter_pb2.Group, _Mapping]] = ...) -> None: ...

class UpdateGroupRequest(_message.Message):
    __slots__ = ("route", "id", "assignee", "note", "ticket_url")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    ASSIGNEE_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    TICKET_URL_FIELD_NUMBER: _ClassVar[int]
    route: str
    id: str
    assignee: str
    note: str
    ticket_url: str
    def __init__(self, route: _Optional[str] = ..., id: _Optional[str] = ..., assignee: _Optional[str] = ..., note: _Optional[str] = ..., ticket_url: _Optional[str] = ...) -> None: ...

class UpdateGroupResponse(_message.Message):
    __slots__ = ("group",)
    GROUP_FIELD_NUMBER: _ClassVar[int]
    group: _letter_pb2.Group
    def __init__(self, group: _Optional[_Union[_letter_pb2.Group, _Mapping]] = ...) -> None: ...

class GetSummaryRequest(_message.Message):
    __slots__ = ("route", "owner", "since", "limit")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    route: str
    owner: str
    since: _timestamp_pb2.Timestamp
    limit: int
    def __init__(self, route: _Optional[str] = ..., owner: _Optional[str] = ..., since: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., limit: _Optional[int] = ...) -> None: ...

class GetSummaryResponse(_message.Message):
    __slots__ = ("since", "new_groups", "regressions", "cleared_groups", "oldest_groups")
    SINCE_FIELD_NUMBER: _ClassVar[int]
    NEW_GROUPS_FIELD_NUMBER: _ClassVar[int]
    REGRESSIONS_FIELD_NUMBER: _ClassVar[int]
    CLEARED_GROUPS_FIELD_NUMBER: _ClassVar[int]
    OLDEST_GROUPS_FIELD_NUMBER: _ClassVar[int]
    since: _timestamp_pb2.Timestamp
    new_groups: GroupList
    regressions: GroupList
    cleared_groups: GroupList
    oldest_groups: GroupList
    def __init__(self, since: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., new_groups: _Optional[_Union[GroupList, _Mapping]] = ..., regressions: _Optional[_Union[GroupList, _Mapping]] = ..., cleared_groups: _Optional[_Union[GroupList, _Mapping]] = ..., oldest_groups: _Optional[_Union[GroupList, _Mapping]] = ...) -> None: ...

class GroupList(_message.Message):
    __slots__ = ("groups", "total_size")
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    TOTAL_SIZE_FIELD_NUMBER: _ClassVar[int]
    groups: _containers.RepeatedCompositeFieldContainer[_letter_pb2.Group]
    total_size: int
    def __init__(self, groups: _Optional[_Iterable[_Union[_letter_pb2.Group, _Mapping]]] = ..., total_size: _Optional[int] = ...) -> None: ...

class ReclassifyLettersRequest(_message.Message):
    __slots__ = ("route", "filter", "note", "validate_only", "expected_count")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_ONLY_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_COUNT_FIELD_NUMBER: _ClassVar[int]
    route: str
    filter: _letter_pb2.Filter
    note: str
    validate_only: bool
    expected_count: int
    def __init__(self, route: _Optional[str] = ..., filter: _Optional[_Union[_letter_pb2.Filter, _Mapping]] = ..., note: _Optional[str] = ..., validate_only: _Optional[bool] = ..., expected_count: _Optional[int] = ...) -> None: ...

class ReclassifyLettersResponse(_message.Message):
    __slots__ = ("count", "unreadable", "unchanged", "changes")
    COUNT_FIELD_NUMBER: _ClassVar[int]
    UNREADABLE_FIELD_NUMBER: _ClassVar[int]
    UNCHANGED_FIELD_NUMBER: _ClassVar[int]
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    count: int
    unreadable: int
    unchanged: int
    changes: _containers.RepeatedCompositeFieldContainer[Reclassification]
    def __init__(self, count: _Optional[int] = ..., unreadable: _Optional[int] = ..., unchanged: _Optional[int] = ..., changes: _Optional[_Iterable[_Union[Reclassification, _Mapping]]] = ...) -> None: ...

class Reclassification(_message.Message):
    __slots__ = ("from_reason", "to_reason", "count", "example_letter_id")
    FROM_REASON_FIELD_NUMBER: _ClassVar[int]
    TO_REASON_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    EXAMPLE_LETTER_ID_FIELD_NUMBER: _ClassVar[int]
    from_reason: _message_pb2.Reason
    to_reason: _message_pb2.Reason
    count: int
    example_letter_id: str
    def __init__(self, from_reason: _Optional[_Union[_message_pb2.Reason, str]] = ..., to_reason: _Optional[_Union[_message_pb2.Reason, str]] = ..., count: _Optional[int] = ..., example_letter_id: _Optional[str] = ...) -> None: ...

class DiscardLettersRequest(_message.Message):
    __slots__ = ("route", "filter", "note", "validate_only", "expected_count", "request_id")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_ONLY_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_COUNT_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    route: str
    filter: _letter_pb2.Filter
    note: str
    validate_only: bool
    expected_count: int
    request_id: str
    def __init__(self, route: _Optional[str] = ..., filter: _Optional[_Union[_letter_pb2.Filter, _Mapping]] = ..., note: _Optional[str] = ..., validate_only: _Optional[bool] = ..., expected_count: _Optional[int] = ..., request_id: _Optional[str] = ...) -> None: ...

class DiscardLettersResponse(_message.Message):
    __slots__ = ("count", "unreadable", "approval_reason", "warnings")
    COUNT_FIELD_NUMBER: _ClassVar[int]
    UNREADABLE_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_REASON_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    count: int
    unreadable: int
    approval_reason: str
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, count: _Optional[int] = ..., unreadable: _Optional[int] = ..., approval_reason: _Optional[str] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class RestoreLettersRequest(_message.Message):
    __slots__ = ("route", "filter", "note", "validate_only", "expected_count", "request_id")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_ONLY_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_COUNT_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    route: str
    filter: _letter_pb2.Filter
    note: str
    validate_only: bool
    expected_count: int
    request_id: str
    def __init__(self, route: _Optional[str] = ..., filter: _Optional[_Union[_letter_pb2.Filter, _Mapping]] = ..., note: _Optional[str] = ..., validate_only: _Optional[bool] = ..., expected_count: _Optional[int] = ..., request_id: _Optional[str] = ...) -> None: ...

class RestoreLettersResponse(_message.Message):
    __slots__ = ("count", "unreadable", "warnings")
    COUNT_FIELD_NUMBER: _ClassVar[int]
    UNREADABLE_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    count: int
    unreadable: int
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, count: _Optional[int] = ..., unreadable: _Optional[int] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class ResolveLettersRequest(_message.Message):
    __slots__ = ("route", "filter", "note", "validate_only", "expected_count", "request_id")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_ONLY_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_COUNT_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    route: str
    filter: _letter_pb2.Filter
    note: str
    validate_only: bool
    expected_count: int
    request_id: str
    def __init__(self, route: _Optional[str] = ..., filter: _Optional[_Union[_letter_pb2.Filter, _Mapping]] = ..., note: _Optional[str] = ..., validate_only: _Optional[bool] = ..., expected_count: _Optional[int] = ..., request_id: _Optional[str] = ...) -> None: ...

class ResolveLettersResponse(_message.Message):
    __slots__ = ("count", "unreadable", "approval_reason", "warnings")
    COUNT_FIELD_NUMBER: _ClassVar[int]
    UNREADABLE_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_REASON_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    count: int
    unreadable: int
    approval_reason: str
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, count: _Optional[int] = ..., unreadable: _Optional[int] = ..., approval_reason: _Optional[str] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class PurgeLettersRequest(_message.Message):
    __slots__ = ("route", "filter", "note", "validate_only", "expected_count", "request_id")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_ONLY_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_COUNT_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    route: str
    filter: _letter_pb2.Filter
    note: str
    validate_only: bool
    expected_count: int
    request_id: str
    def __init__(self, route: _Optional[str] = ..., filter: _Optional[_Union[_letter_pb2.Filter, _Mapping]] = ..., note: _Optional[str] = ..., validate_only: _Optional[bool] = ..., expected_count: _Optional[int] = ..., request_id: _Optional[str] = ...) -> None: ...

class PurgeLettersResponse(_message.Message):
    __slots__ = ("count", "unreadable", "open", "approval_reason", "warnings")
    COUNT_FIELD_NUMBER: _ClassVar[int]
    UNREADABLE_FIELD_NUMBER: _ClassVar[int]
    OPEN_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_REASON_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    count: int
    unreadable: int
    open: int
    approval_reason: str
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, count: _Optional[int] = ..., unreadable: _Optional[int] = ..., open: _Optional[int] = ..., approval_reason: _Optional[str] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class EraseLettersRequest(_message.Message):
    __slots__ = ("route", "filter", "note", "validate_only", "expected_count")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_ONLY_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_COUNT_FIELD_NUMBER: _ClassVar[int]
    route: str
    filter: _letter_pb2.Filter
    note: str
    validate_only: bool
    expected_count: int
    def __init__(self, route: _Optional[str] = ..., filter: _Optional[_Union[_letter_pb2.Filter, _Mapping]] = ..., note: _Optional[str] = ..., validate_only: _Optional[bool] = ..., expected_count: _Optional[int] = ...) -> None: ...

class EraseLettersResponse(_message.Message):
    __slots__ = ("count", "unreadable", "approval_reason", "warnings")
    COUNT_FIELD_NUMBER: _ClassVar[int]
    UNREADABLE_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_REASON_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    count: int
    unreadable: int
    approval_reason: str
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, count: _Optional[int] = ..., unreadable: _Optional[int] = ..., approval_reason: _Optional[str] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class ExportLettersRequest(_message.Message):
    __slots__ = ("route", "filter", "page_size", "page_token")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    route: str
    filter: _letter_pb2.Filter
    page_size: int
    page_token: str
    def __init__(self, route: _Optional[str] = ..., filter: _Optional[_Union[_letter_pb2.Filter, _Mapping]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ExportLettersResponse(_message.Message):
    __slots__ = ("letters", "next_page_token", "unreadable", "skipped")
    LETTERS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    UNREADABLE_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    letters: _containers.RepeatedCompositeFieldContainer[_letter_pb2.Letter]
    next_page_token: str
    unreadable: int
    skipped: _containers.RepeatedCompositeFieldContainer[SkippedLetter]
    def __init__(self, letters: _Optional[_Iterable[_Union[_letter_pb2.Letter, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., unreadable: _Optional[int] = ..., skipped: _Optional[_Iterable[_Union[SkippedLetter, _Mapping]]] = ...) -> None: ...

class SkippedLetter(_message.Message):
    __slots__ = ("letter_id", "cause")
    LETTER_ID_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    letter_id: str
    cause: str
    def __init__(self, letter_id: _Optional[str] = ..., cause: _Optional[str] = ...) -> None: ...

class ImportLettersRequest(_message.Message):
    __slots__ = ("route", "letters", "part")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    LETTERS_FIELD_NUMBER: _ClassVar[int]
    PART_FIELD_NUMBER: _ClassVar[int]
    route: str
    letters: _containers.RepeatedCompositeFieldContainer[_letter_pb2.Letter]
    part: PayloadPart
    def __init__(self, route: _Optional[str] = ..., letters: _Optional[_Iterable[_Union[_letter_pb2.Letter, _Mapping]]] = ..., part: _Optional[_Union[PayloadPart, _Mapping]] = ...) -> None: ...

class PayloadPart(_message.Message):
    __slots__ = ("offset", "data")
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    offset: int
    data: bytes
    def __init__(self, offset: _Optional[int] = ..., data: _Optional[bytes] = ...) -> None: ...

class ImportLettersResponse(_message.Message):
    __slots__ = ("count", "existing")
    COUNT_FIELD_NUMBER: _ClassVar[int]
    EXISTING_FIELD_NUMBER: _ClassVar[int]
    count: int
    existing: int
    def __init__(self, count: _Optional[int] = ..., existing: _Optional[int] = ...) -> None: ...
