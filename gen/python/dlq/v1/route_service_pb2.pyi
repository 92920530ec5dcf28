import datetime

from dlq.v1 import approval_pb2 as _approval_pb2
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

class HealthState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    HEALTH_STATE_UNSPECIFIED: _ClassVar[HealthState]
    HEALTH_STATE_OK: _ClassVar[HealthState]
    HEALTH_STATE_CONNECTING: _ClassVar[HealthState]
    HEALTH_STATE_BROKER_DOWN: _ClassVar[HealthState]
    HEALTH_STATE_INTAKE_STOPPED: _ClassVar[HealthState]
    HEALTH_STATE_CAPTURE_PAUSED: _ClassVar[HealthState]
    HEALTH_STATE_PROBING: _ClassVar[HealthState]
    HEALTH_STATE_REMOVED: _ClassVar[HealthState]
    HEALTH_STATE_NOT_FOUND: _ClassVar[HealthState]
    HEALTH_STATE_STALLED: _ClassVar[HealthState]

class Severity(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SEVERITY_UNSPECIFIED: _ClassVar[Severity]
    SEVERITY_INFO: _ClassVar[Severity]
    SEVERITY_UNKNOWN: _ClassVar[Severity]
    SEVERITY_WARNING: _ClassVar[Severity]
    SEVERITY_DANGER: _ClassVar[Severity]
HEALTH_STATE_UNSPECIFIED: HealthState
HEALTH_STATE_OK: HealthState
HEALTH_STATE_CONNECTING: HealthState
HEALTH_STATE_BROKER_DOWN: HealthState
HEALTH_STATE_INTAKE_STOPPED: HealthState
HEALTH_STATE_CAPTURE_PAUSED: HealthState
HEALTH_STATE_PROBING: HealthState
HEALTH_STATE_REMOVED: HealthState
HEALTH_STATE_NOT_FOUND: HealthState
HEALTH_STATE_STALLED: HealthState
SEVERITY_UNSPECIFIED: Severity
SEVERITY_INFO: Severity
SEVERITY_UNKNOWN: Severity
SEVERITY_WARNING: Severity
SEVERITY_DANGER: Severity

class Route(_message.Message):
    __slots__ = ("name", "broker", "driver", "source", "dead_letters", "owner", "paused", "removed", "health", "counts", "oldest_dead_time", "stored_bytes", "policy", "pause_detail", "backlog", "runbook")
    NAME_FIELD_NUMBER: _ClassVar[int]
    BROKER_FIELD_NUMBER: _ClassVar[int]
    DRIVER_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    DEAD_LETTERS_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    PAUSED_FIELD_NUMBER: _ClassVar[int]
    REMOVED_FIELD_NUMBER: _ClassVar[int]
    HEALTH_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    OLDEST_DEAD_TIME_FIELD_NUMBER: _ClassVar[int]
    STORED_BYTES_FIELD_NUMBER: _ClassVar[int]
    POLICY_FIELD_NUMBER: _ClassVar[int]
    PAUSE_DETAIL_FIELD_NUMBER: _ClassVar[int]
    BACKLOG_FIELD_NUMBER: _ClassVar[int]
    RUNBOOK_FIELD_NUMBER: _ClassVar[int]
    name: str
    broker: str
    driver: str
    source: str
    dead_letters: str
    owner: str
    paused: bool
    removed: bool
    health: Health
    counts: Counts
    oldest_dead_time: _timestamp_pb2.Timestamp
    stored_bytes: int
    policy: RoutePolicy
    pause_detail: str
    backlog: int
    runbook: str
    def __init__(self, name: _Optional[str] = ..., broker: _Optional[str] = ..., driver: _Optional[str] = ..., source: _Optional[str] = ..., dead_letters: _Optional[str] = ..., owner: _Optional[str] = ..., paused: _Optional[bool] = ..., removed: _Optional[bool] = ..., health: _Optional[_Union[Health, _Mapping]] = ..., counts: _Optional[_Union[Counts, _Mapping]] = ..., oldest_dead_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., stored_bytes: _Optional[int] = ..., policy: _Optional[_Union[RoutePolicy, _Mapping]] = ..., pause_detail: _Optional[str] = ..., backlog: _Optional[int] = ..., runbook: _Optional[str] = ...) -> None: ...

class Health(_message.Message):
    __slots__ = ("state", "message", "dangers")
    STATE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    DANGERS_FIELD_NUMBER: _ClassVar[int]
    state: HealthState
    message: str
    dangers: _containers.RepeatedCompositeFieldContainer[Finding]
    def __init__(self, state: _Optional[_Union[HealthState, str]] = ..., message: _Optional[str] = ..., dangers: _Optional[_Iterable[_Union[Finding, _Mapping]]] = ...) -> None: ...

class Counts(_message.Message):
    __slots__ = ("received", "retrying", "parked", "dead", "sending", "in_doubt", "sent", "resolved", "discarded", "purged")
    RECEIVED_FIELD_NUMBER: _ClassVar[int]
    RETRYING_FIELD_NUMBER: _ClassVar[int]
    PARKED_FIELD_NUMBER: _ClassVar[int]
    DEAD_FIELD_NUMBER: _ClassVar[int]
    SENDING_FIELD_NUMBER: _ClassVar[int]
    IN_DOUBT_FIELD_NUMBER: _ClassVar[int]
    SENT_FIELD_NUMBER: _ClassVar[int]
    RESOLVED_FIELD_NUMBER: _ClassVar[int]
    DISCARDED_FIELD_NUMBER: _ClassVar[int]
    PURGED_FIELD_NUMBER: _ClassVar[int]
    received: int
    retrying: int
    parked: int
    dead: int
    sending: int
    in_doubt: int
    sent: int
    resolved: int
    discarded: int
    purged: int
    def __init__(self, received: _Optional[int] = ..., retrying: _Optional[int] = ..., parked: _Optional[int] = ..., dead: _Optional[int] = ..., sending: _Optional[int] = ..., in_doubt: _Optional[int] = ..., sent: _Optional[int] = ..., resolved: _Optional[int] = ..., discarded: _Optional[int] = ..., purged: _Optional[int] = ...) -> None: ...

class RoutePolicy(_message.Message):
    __slots__ = ("replay_to", "confirms", "has_schema", "idempotency_key", "ordering_mode", "ordering_key", "inline_retries", "delayed_retries", "replay_rate", "max_per_letter", "dead_retention", "closed_retention", "audit_retention", "redact", "reason_retention", "expiry_warning", "capture", "alerts", "rules", "unwrap", "confirm_timeout", "idempotency_window", "retry_captured", "probe_interval", "outage_limit", "resend_in_doubt", "allow_fan_out", "max_in_flight", "approval", "group_by")
    REPLAY_TO_FIELD_NUMBER: _ClassVar[int]
    CONFIRMS_FIELD_NUMBER: _ClassVar[int]
    HAS_SCHEMA_FIELD_NUMBER: _ClassVar[int]
    IDEMPOTENCY_KEY_FIELD_NUMBER: _ClassVar[int]
    ORDERING_MODE_FIELD_NUMBER: _ClassVar[int]
    ORDERING_KEY_FIELD_NUMBER: _ClassVar[int]
    INLINE_RETRIES_FIELD_NUMBER: _ClassVar[int]
    DELAYED_RETRIES_FIELD_NUMBER: _ClassVar[int]
    REPLAY_RATE_FIELD_NUMBER: _ClassVar[int]
    MAX_PER_LETTER_FIELD_NUMBER: _ClassVar[int]
    DEAD_RETENTION_FIELD_NUMBER: _ClassVar[int]
    CLOSED_RETENTION_FIELD_NUMBER: _ClassVar[int]
    AUDIT_RETENTION_FIELD_NUMBER: _ClassVar[int]
    REDACT_FIELD_NUMBER: _ClassVar[int]
    REASON_RETENTION_FIELD_NUMBER: _ClassVar[int]
    EXPIRY_WARNING_FIELD_NUMBER: _ClassVar[int]
    CAPTURE_FIELD_NUMBER: _ClassVar[int]
    ALERTS_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    UNWRAP_FIELD_NUMBER: _ClassVar[int]
    CONFIRM_TIMEOUT_FIELD_NUMBER: _ClassVar[int]
    IDEMPOTENCY_WINDOW_FIELD_NUMBER: _ClassVar[int]
    RETRY_CAPTURED_FIELD_NUMBER: _ClassVar[int]
    PROBE_INTERVAL_FIELD_NUMBER: _ClassVar[int]
    OUTAGE_LIMIT_FIELD_NUMBER: _ClassVar[int]
    RESEND_IN_DOUBT_FIELD_NUMBER: _ClassVar[int]
    ALLOW_FAN_OUT_FIELD_NUMBER: _ClassVar[int]
    MAX_IN_FLIGHT_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_FIELD_NUMBER: _ClassVar[int]
    GROUP_BY_FIELD_NUMBER: _ClassVar[int]
    replay_to: str
    confirms: bool
    has_schema: bool
    idempotency_key: str
    ordering_mode: str
    ordering_key: str
    inline_retries: _containers.RepeatedCompositeFieldContainer[_duration_pb2.Duration]
    delayed_retries: _containers.RepeatedCompositeFieldContainer[_duration_pb2.Duration]
    replay_rate: float
    max_per_letter: int
    dead_retention: _duration_pb2.Duration
    closed_retention: _duration_pb2.Duration
    audit_retention: _duration_pb2.Duration
    redact: _containers.RepeatedScalarFieldContainer[str]
    reason_retention: _containers.RepeatedCompositeFieldContainer[ReasonRetention]
    expiry_warning: _duration_pb2.Duration
    capture: CapturePolicy
    alerts: AlertPolicy
    rules: _containers.RepeatedCompositeFieldContainer[ReasonRule]
    unwrap: _containers.RepeatedScalarFieldContainer[str]
    confirm_timeout: _duration_pb2.Duration
    idempotency_window: _duration_pb2.Duration
    retry_captured: bool
    probe_interval: _duration_pb2.Duration
    outage_limit: _duration_pb2.Duration
    resend_in_doubt: bool
    allow_fan_out: bool
    max_in_flight: int
    approval: _approval_pb2.ApprovalPolicy
    group_by: str
    def __init__(self, replay_to: _Optional[str] = ..., confirms: _Optional[bool] = ..., has_schema: _Optional[bool] = ..., idempotency_key: _Optional[str] = ..., ordering_mode: _Optional[str] = ..., ordering_key: _Optional[str] = ..., inline_retries: _Optional[_Iterable[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]]] = ..., delayed_retries: _Optional[_Iterable[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]]] = ..., replay_rate: _Optional[float] = ..., max_per_letter: _Optional[int] = ..., dead_retention: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., closed_retention: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., audit_retention: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., redact: _Optional[_Iterable[str]] = ..., reason_retention: _Optional[_Iterable[_Union[ReasonRetention, _Mapping]]] = ..., expiry_warning: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., capture: _Optional[_Union[CapturePolicy, _Mapping]] = ..., alerts: _Optional[_Union[AlertPolicy, _Mapping]] = ..., rules: _Optional[_Iterable[_Union[ReasonRule, _Mapping]]] = ..., unwrap: _Optional[_Iterable[str]] = ..., confirm_timeout: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., idempotency_window: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., retry_captured: _Optional[bool] = ..., probe_interval: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., outage_limit: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., resend_in_doubt: _Optional[bool] = ..., allow_fan_out: _Optional[bool] = ..., max_in_flight: _Optional[int] = ..., approval: _Optional[_Union[_approval_pb2.ApprovalPolicy, _Mapping]] = ..., group_by: _Optional[str] = ...) -> None: ...

class ReasonRetention(_message.Message):
    __slots__ = ("reason", "keep")
    REASON_FIELD_NUMBER: _ClassVar[int]
    KEEP_FIELD_NUMBER: _ClassVar[int]
    reason: _message_pb2.Reason
    keep: _duration_pb2.Duration
    def __init__(self, reason: _Optional[_Union[_message_pb2.Reason, str]] = ..., keep: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class ReasonRule(_message.Message):
    __slots__ = ("when", "reason")
    WHEN_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    when: str
    reason: _message_pb2.Reason
    def __init__(self, when: _Optional[str] = ..., reason: _Optional[_Union[_message_pb2.Reason, str]] = ...) -> None: ...

class CapturePolicy(_message.Message):
    __slots__ = ("paused", "payload", "threshold", "max_letters", "max_bytes", "catch_all")
    PAUSED_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    MAX_LETTERS_FIELD_NUMBER: _ClassVar[int]
    MAX_BYTES_FIELD_NUMBER: _ClassVar[int]
    CATCH_ALL_FIELD_NUMBER: _ClassVar[int]
    paused: bool
    payload: str
    threshold: int
    max_letters: int
    max_bytes: int
    catch_all: bool
    def __init__(self, paused: _Optional[bool] = ..., payload: _Optional[str] = ..., threshold: _Optional[int] = ..., max_letters: _Optional[int] = ..., max_bytes: _Optional[int] = ..., catch_all: _Optional[bool] = ...) -> None: ...

class AlertPolicy(_message.Message):
    __slots__ = ("depth", "age", "rate_count", "rate_window", "new_group", "in_doubt", "parked", "stalled", "webhooks", "regression")
    DEPTH_FIELD_NUMBER: _ClassVar[int]
    AGE_FIELD_NUMBER: _ClassVar[int]
    RATE_COUNT_FIELD_NUMBER: _ClassVar[int]
    RATE_WINDOW_FIELD_NUMBER: _ClassVar[int]
    NEW_GROUP_FIELD_NUMBER: _ClassVar[int]
    IN_DOUBT_FIELD_NUMBER: _ClassVar[int]
    PARKED_FIELD_NUMBER: _ClassVar[int]
    STALLED_FIELD_NUMBER: _ClassVar[int]
    WEBHOOKS_FIELD_NUMBER: _ClassVar[int]
    REGRESSION_FIELD_NUMBER: _ClassVar[int]
    depth: int
    age: _duration_pb2.Duration
    rate_count: int
    rate_window: _duration_pb2.Duration
    new_group: _duration_pb2.Duration
    in_doubt: bool
    parked: _duration_pb2.Duration
    stalled: _duration_pb2.Duration
    webhooks: int
    regression: bool
    def __init__(self, depth: _Optional[int] = ..., age: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., rate_count: _Optional[int] = ..., rate_window: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., new_group: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., in_doubt: _Optional[bool] = ..., parked: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., stalled: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., webhooks: _Optional[int] = ..., regression: _Optional[bool] = ...) -> None: ...

class Schema(_message.Message):
    __slots__ = ("version", "format", "definition", "message")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    DEFINITION_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    version: str
    format: str
    definition: str
    message: str
    def __init__(self, version: _Optional[str] = ..., format: _Optional[str] = ..., definition: _Optional[str] = ..., message: _Optional[str] = ...) -> None: ...

class Activity(_message.Message):
    __slots__ = ("route", "start_time", "step", "failures")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    route: str
    start_time: _timestamp_pb2.Timestamp
    step: _duration_pb2.Duration
    failures: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, route: _Optional[str] = ..., start_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., step: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., failures: _Optional[_Iterable[int]] = ...) -> None: ...

class Finding(_message.Message):
    __slots__ = ("severity", "code", "message", "fix", "route")
    SEVERITY_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    FIX_FIELD_NUMBER: _ClassVar[int]
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    severity: Severity
    code: str
    message: str
    fix: str
    route: str
    def __init__(self, severity: _Optional[_Union[Severity, str]] = ..., code: _Optional[str] = ..., message: _Optional[str] = ..., fix: _Optional[str] = ..., route: _Optional[str] = ...) -> None: ...

class ListRoutesRequest(_message.Message):
    __slots__ = ("owner",)
    OWNER_FIELD_NUMBER: _ClassVar[int]
    owner: str
    def __init__(self, owner: _Optional[str] = ...) -> None: ...

class ListRoutesResponse(_message.Message):
    __slots__ = ("routes",)
    ROUTES_FIELD_NUMBER: _ClassVar[int]
    routes: _containers.RepeatedCompositeFieldContainer[Route]
    def __init__(self, routes: _Optional[_Iterable[_Union[Route, _Mapping]]] = ...) -> None: ...

class GetRouteRequest(_message.Message):
    __slots__ = ("route",)
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    route: str
    def __init__(self, route: _Optional[str] = ...) -> None: ...

class GetRouteResponse(_message.Message):
    __slots__ = ("route",)
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    route: Route
    def __init__(self, route: _Optional[_Union[Route, _Mapping]] = ...) -> None: ...

class GetSchemaRequest(_message.Message):
    __slots__ = ("route",)
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    route: str
    def __init__(self, route: _Optional[str] = ...) -> None: ...

class GetSchemaResponse(_message.Message):
    __slots__ = ("schemas",)
    SCHEMAS_FIELD_NUMBER: _ClassVar[int]
    schemas: _containers.RepeatedCompositeFieldContainer[Schema]
    def __init__(self, schemas: _Optional[_Iterable[_Union[Schema, _Mapping]]] = ...) -> None: ...

class TestSchemaRequest(_message.Message):
    __slots__ = ("route", "schema", "files", "filter")
    class FilesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    route: str
    schema: Schema
    files: _containers.ScalarMap[str, str]
    filter: _letter_pb2.Filter
    def __init__(self, route: _Optional[str] = ..., schema: _Optional[_Union[Schema, _Mapping]] = ..., files: _Optional[_Mapping[str, str]] = ..., filter: _Optional[_Union[_letter_pb2.Filter, _Mapping]] = ...) -> None: ...

class TestSchemaResponse(_message.Message):
    __slots__ = ("letters", "healthy")
    LETTERS_FIELD_NUMBER: _ClassVar[int]
    HEALTHY_FIELD_NUMBER: _ClassVar[int]
    letters: SchemaOutcome
    healthy: SchemaOutcome
    def __init__(self, letters: _Optional[_Union[SchemaOutcome, _Mapping]] = ..., healthy: _Optional[_Union[SchemaOutcome, _Mapping]] = ...) -> None: ...

class SchemaOutcome(_message.Message):
    __slots__ = ("total", "valid", "invalid", "unreadable", "newly_valid", "newly_invalid", "violations")
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    VALID_FIELD_NUMBER: _ClassVar[int]
    INVALID_FIELD_NUMBER: _ClassVar[int]
    UNREADABLE_FIELD_NUMBER: _ClassVar[int]
    NEWLY_VALID_FIELD_NUMBER: _ClassVar[int]
    NEWLY_INVALID_FIELD_NUMBER: _ClassVar[int]
    VIOLATIONS_FIELD_NUMBER: _ClassVar[int]
    total: int
    valid: int
    invalid: int
    unreadable: int
    newly_valid: int
    newly_invalid: int
    violations: _containers.RepeatedCompositeFieldContainer[ViolationCount]
    def __init__(self, total: _Optional[int] = ..., valid: _Optional[int] = ..., invalid: _Optional[int] = ..., unreadable: _Optional[int] = ..., newly_valid: _Optional[int] = ..., newly_invalid: _Optional[int] = ..., violations: _Optional[_Iterable[_Union[ViolationCount, _Mapping]]] = ...) -> None: ...

class ViolationCount(_message.Message):
    __slots__ = ("path", "message", "count", "letter_id")
    PATH_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    LETTER_ID_FIELD_NUMBER: _ClassVar[int]
    path: str
    message: str
    count: int
    letter_id: str
    def __init__(self, path: _Optional[str] = ..., message: _Optional[str] = ..., count: _Optional[int] = ..., letter_id: _Optional[str] = ...) -> None: ...

class GetActivityRequest(_message.Message):
    __slots__ = ("route", "window", "buckets")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    WINDOW_FIELD_NUMBER: _ClassVar[int]
    BUCKETS_FIELD_NUMBER: _ClassVar[int]
    route: str
    window: _duration_pb2.Duration
    buckets: int
    def __init__(self, route: _Optional[str] = ..., window: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., buckets: _Optional[int] = ...) -> None: ...

class GetActivityResponse(_message.Message):
    __slots__ = ("activity",)
    ACTIVITY_FIELD_NUMBER: _ClassVar[int]
    activity: _containers.RepeatedCompositeFieldContainer[Activity]
    def __init__(self, activity: _Optional[_Iterable[_Union[Activity, _Mapping]]] = ...) -> None: ...

class PauseRouteRequest(_message.Message):
    __slots__ = ("route", "note")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    route: str
    note: str
    def __init__(self, route: _Optional[str] = ..., note: _Optional[str] = ...) -> None: ...

class PauseRouteResponse(_message.Message):
    __slots__ = ("route",)
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    route: Route
    def __init__(self, route: _Optional[_Union[Route, _Mapping]] = ...) -> None: ...

class ResumeRouteRequest(_message.Message):
    __slots__ = ("route", "note")
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    route: str
    note: str
    def __init__(self, route: _Optional[str] = ..., note: _Optional[str] = ...) -> None: ...

class ResumeRouteResponse(_message.Message):
    __slots__ = ("route",)
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    route: Route
    def __init__(self, route: _Optional[_Union[Route, _Mapping]] = ...) -> None: ...

class CheckRouteRequest(_message.Message):
    __slots__ = ("route",)
    ROUTE_FIELD_NUMBER: _ClassVar[int]
    route: str
    def __init__(self, route: _Optional[str] = ...) -> None: ...

class CheckRouteResponse(_message.Message):
    __slots__ = ("findings",)
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    findings: _containers.RepeatedCompositeFieldContainer[Finding]
    def __init__(self, findings: _Optional[_Iterable[_Union[Finding, _Mapping]]] = ...) -> None: ...
