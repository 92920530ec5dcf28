"""The asyncio connection to a gateway, with its service clients and pagination."""

import copy
import inspect
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TypeVar

import grpc
from google.protobuf.message import Message

from dlq import v1
from dlq_gateway._client import CHANNEL_OPTIONS, PageT, RequestT, ResponseT, bearer
from dlq_gateway._errors import from_rpc_error

_ClientT = TypeVar("_ClientT", bound="AsyncClient")


class AsyncClient:
    """Client, for asyncio. It belongs to the event loop of its first call. The token's function can be async."""

    def __init__(
        self,
        address: str = "127.0.0.1:8081",
        *,
        token: str | Callable[[], str | Awaitable[str]] | None = None,
        tls: grpc.ChannelCredentials | None = None,
    ) -> None:
        self._address = address
        self._token = token
        self._tls = tls
        self._channel: grpc.aio.Channel | None = None
        self.messages = v1.AsyncMessageServiceClient(self._call)
        self.letters = v1.AsyncLetterServiceClient(self._call)
        self.replays = v1.AsyncReplayServiceClient(self._call)
        self.routes = v1.AsyncRouteServiceClient(self._call)
        self.platform = v1.AsyncPlatformServiceClient(self._call)

    async def close(self) -> None:
        """End the connection. Stop consumers first."""
        if self._channel is not None:
            await self._channel.close()

    async def __aenter__(self: _ClientT) -> _ClientT:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def all_letters(self, request: v1.ListLettersRequest) -> AsyncIterator[v1.Letter]:
        """Iterate over every page of list_letters."""
        async for page in _pages(self.letters.list_letters, request):
            for item in page.letters:
                yield item

    async def all_groups(self, request: v1.ListGroupsRequest) -> AsyncIterator[v1.Group]:
        """Iterate over every page of list_groups."""
        async for page in _pages(self.letters.list_groups, request):
            for item in page.groups:
                yield item

    async def all_exported_letters(self, request: v1.ExportLettersRequest) -> AsyncIterator[v1.Letter]:
        """Iterate over every page of export_letters."""
        async for page in _pages(self.letters.export_letters, request):
            for item in page.letters:
                yield item

    async def all_replays(self, request: v1.ListReplaysRequest) -> AsyncIterator[v1.Replay]:
        """Iterate over every page of list_replays."""
        async for page in _pages(self.replays.list_replays, request):
            for item in page.replays:
                yield item

    async def all_replay_items(self, request: v1.ListReplayItemsRequest) -> AsyncIterator[v1.ReplayItem]:
        """Iterate over every page of list_replay_items."""
        async for page in _pages(self.replays.list_replay_items, request):
            for item in page.items:
                yield item

    async def all_audit_entries(self, request: v1.ListAuditEntriesRequest) -> AsyncIterator[v1.AuditEntry]:
        """Iterate over every page of list_audit_entries."""
        async for page in _pages(self.platform.list_audit_entries, request):
            for item in page.entries:
                yield item

    async def all_approvals(self, request: v1.ListApprovalsRequest) -> AsyncIterator[v1.Approval]:
        """Iterate over every page of list_approvals."""
        async for page in _pages(self.platform.list_approvals, request):
            for item in page.approvals:
                yield item

    def _connect(self) -> grpc.aio.Channel:
        # A channel binds to the current event loop, and a client is often made before its loop runs.
        if self._channel is None and self._tls is None:
            self._channel = grpc.aio.insecure_channel(self._address, CHANNEL_OPTIONS)
        elif self._channel is None:
            self._channel = grpc.aio.secure_channel(self._address, self._tls, CHANNEL_OPTIONS)
        return self._channel

    async def _call(self, method: str, request: Message, response: type[ResponseT], timeout: float | None) -> ResponseT:
        token = self._token() if callable(self._token) else self._token
        metadata = bearer(await token if inspect.isawaitable(token) else token)
        invoke = self._connect().unary_unary(method)
        try:
            answer = await invoke(request.SerializeToString(), timeout=timeout, metadata=metadata)
        except grpc.RpcError as error:
            raise from_rpc_error(error) from None
        return response.FromString(answer)


async def _pages(fetch: Callable[[RequestT], Awaitable[PageT]], first: RequestT) -> AsyncIterator[PageT]:
    request = copy.deepcopy(first)
    while True:
        page = await fetch(request)
        yield page
        if not page.next_page_token:
            return
        request.page_token = page.next_page_token
