import datetime

from dlq.v1 import letter_pb2 as _letter_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Explanation(_message.Message):
    __slots__ = ("letters", "unreadable", "baseline", "segments", "summary", "unexplained", "shared")
    LETTERS_FIELD_NUMBER: _ClassVar[int]
    UNREADABLE_FIELD_NUMBER: _ClassVar[int]
    BASELINE_FIELD_NUMBER: _ClassVar[int]
    SEGMENTS_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    UNEXPLAINED_FIELD_NUMBER: _ClassVar[int]
    SHARED_FIELD_NUMBER: _ClassVar[int]
    letters: int
    unreadable: int
    baseline: int
    segments: _containers.RepeatedCompositeFieldContainer[Segment]
    summary: str
    unexplained: int
    shared: _containers.RepeatedCompositeFieldContainer[Segment]
    def __init__(self, letters: _Optional[int] = ..., unreadable: _Optional[int] = ..., baseline: _Optional[int] = ..., segments: _Optional[_Iterable[_Union[Segment, _Mapping]]] = ..., summary: _Optional[str] = ..., unexplained: _Optional[int] = ..., shared: _Optional[_Iterable[_Union[Segment, _Mapping]]] = ...) -> None: ...

class Segment(_message.Message):
    __slots__ = ("where", "count", "share", "baseline_share", "summary", "first_failure_time", "filter")
    WHERE_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    SHARE_FIELD_NUMBER: _ClassVar[int]
    BASELINE_SHARE_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    FIRST_FAILURE_TIME_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    where: str
    count: int
    share: float
    baseline_share: float
    summary: str
    first_failure_time: _timestamp_pb2.Timestamp
    filter: _letter_pb2.Filter
    def __init__(self, where: _Optional[str] = ..., count: _Optional[int] = ..., share: _Optional[float] = ..., baseline_share: _Optional[float] = ..., summary: _Optional[str] = ..., first_failure_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., filter: _Optional[_Union[_letter_pb2.Filter, _Mapping]] = ...) -> None: ...
