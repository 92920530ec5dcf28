"""The connection to a gateway, with its service clients and pagination."""

import copy
from collections.abc import Callable, Iterator
from typing import Protocol, TypeVar

import grpc
from google.protobuf.message import Message

from dlq import v1
from dlq_gateway._errors import from_rpc_error

CHANNEL_OPTIONS = [
    # A letter is as large as whatever its broker held.
    ("grpc.max_receive_message_length", 1 << 30),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 5_000),
    ("grpc.keepalive_time_ms", 30_000),
]


class _PageRequest(Protocol):
    page_token: str


class _Page(Protocol):
    next_page_token: str


RequestT = TypeVar("RequestT", bound=_PageRequest)
PageT = TypeVar("PageT", bound=_Page)
ResponseT = TypeVar("ResponseT", bound=Message)
_ClientT = TypeVar("_ClientT", bound="Client")


class Client:
    """Calls the gRPC API of one gateway, from any thread. A failed call raises GatewayError and is not retried.

    The token is a bearer token, or a function that returns the current one.
    For TLS, pass the result of grpc.ssl_channel_credentials().
    """

    def __init__(
        self,
        address: str = "127.0.0.1:8081",
        *,
        token: str | Callable[[], str] | None = None,
        tls: grpc.ChannelCredentials | None = None,
    ) -> None:
        self._token = token
        if tls is None:
            self._channel = grpc.insecure_channel(address, CHANNEL_OPTIONS)
        else:
            self._channel = grpc.secure_channel(address, tls, CHANNEL_OPTIONS)
        self.messages = v1.MessageServiceClient(self._call)
        self.letters = v1.LetterServiceClient(self._call)
        self.replays = v1.ReplayServiceClient(self._call)
        self.routes = v1.RouteServiceClient(self._call)
        self.platform = v1.PlatformServiceClient(self._call)

    def close(self) -> None:
        """End the connection. Stop consumers first."""
        self._channel.close()

    def __enter__(self: _ClientT) -> _ClientT:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def all_letters(self, request: v1.ListLettersRequest) -> Iterator[v1.Letter]:
        """Iterate over every page of list_letters."""
        for page in _pages(self.letters.list_letters, request):
            yield from page.letters

    def all_groups(self, request: v1.ListGroupsRequest) -> Iterator[v1.Group]:
        """Iterate over every page of list_groups."""
        for page in _pages(self.letters.list_groups, request):
            yield from page.groups

    def all_exported_letters(self, request: v1.ExportLettersRequest) -> Iterator[v1.Letter]:
        """Iterate over every page of export_letters."""
        for page in _pages(self.letters.export_letters, request):
            yield from page.letters

    def all_replays(self, request: v1.ListReplaysRequest) -> Iterator[v1.Replay]:
        """Iterate over every page of list_replays."""
        for page in _pages(self.replays.list_replays, request):
            yield from page.replays

    def all_replay_items(self, request: v1.ListReplayItemsRequest) -> Iterator[v1.ReplayItem]:
        """Iterate over every page of list_replay_items."""
        for page in _pages(self.replays.list_replay_items, request):
            yield from page.items

    def all_audit_entries(self, request: v1.ListAuditEntriesRequest) -> Iterator[v1.AuditEntry]:
        """Iterate over every page of list_audit_entries."""
        for page in _pages(self.platform.list_audit_entries, request):
            yield from page.entries

    def all_approvals(self, request: v1.ListApprovalsRequest) -> Iterator[v1.Approval]:
        """Iterate over every page of list_approvals."""
        for page in _pages(self.platform.list_approvals, request):
            yield from page.approvals

    def _call(self, method: str, request: Message, response: type[ResponseT], timeout: float | None) -> ResponseT:
        metadata = bearer(self._token() if callable(self._token) else self._token)
        try:
            answer = self._channel.unary_unary(method)(request.SerializeToString(), timeout=timeout, metadata=metadata)
        except grpc.RpcError as error:
            raise from_rpc_error(error) from None
        return response.FromString(answer)


def bearer(token: str | None) -> tuple[tuple[str, str], ...]:
    """Return the metadata of a call."""
    return (("authorization", f"Bearer {token.strip()}"),) if token else ()


def _pages(fetch: Callable[[RequestT], PageT], first: RequestT) -> Iterator[PageT]:
    request = copy.deepcopy(first)
    while True:
        page = fetch(request)
        yield page
        if not page.next_page_token:
            return
        request.page_token = page.next_page_token
