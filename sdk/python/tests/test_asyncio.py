"""What is particular to asyncio. The table of scenarios covers the rest."""

import asyncio
from collections.abc import Awaitable, Callable

import grpc
import pytest
from bed import ORDER, PATIENCE, Route, post

from dlq import v1
from dlq_gateway import AsyncClient, AsyncConsumer, AsyncDelivery, Consumer, GatewayError


def run(route: Route, test: Callable[[AsyncClient], Awaitable[None]]) -> None:
    async def token() -> str:
        return route.token

    async def main() -> None:
        async with AsyncClient(route.address, token=token) as client:
            await asyncio.wait_for(test(client), PATIENCE)

    asyncio.run(main())


def test_a_cancellation_lets_the_handlers_finish(route: Route) -> None:
    async def test(client: AsyncClient) -> None:
        started: asyncio.Queue[None] = asyncio.Queue()
        release = asyncio.Event()

        async def handle(_: AsyncDelivery) -> None:
            started.put_nowait(None)
            await release.wait()

        running = asyncio.create_task(AsyncConsumer(client, route.name, handle, concurrency=3, wait=0.1).run())
        for _ in range(3):
            await started.get()
        running.cancel()
        await client.routes.list_routes(v1.ListRoutesRequest())
        assert not running.done()
        release.set()
        with pytest.raises(asyncio.CancelledError):
            await running

    route.publish(ORDER, ORDER, ORDER)
    run(route, test)
    route.assert_all_handled()


def test_a_second_cancellation_ends_the_handler_and_settles_nothing(route: Route) -> None:
    async def test(client: AsyncClient) -> None:
        started, ended = asyncio.Event(), asyncio.Event()

        async def handle(_: AsyncDelivery) -> None:
            started.set()
            try:
                await asyncio.Event().wait()
            finally:
                ended.set()

        running = asyncio.create_task(AsyncConsumer(client, route.name, handle, lease=3600).run())
        await started.wait()
        for _ in range(2):
            running.cancel()
            await client.routes.list_routes(v1.ListRoutesRequest())
        with pytest.raises(asyncio.CancelledError):
            await running
        await ended.wait()

    route.publish(ORDER)
    run(route, test)
    assert not route.bed("drained")
    assert route.letters() == []


def test_a_timeout_or_a_cancellation_within_a_handler_is_a_failure(route: Route) -> None:
    async def test(client: AsyncClient) -> None:
        async def handle(delivery: AsyncDelivery) -> None:
            if delivery.body == ORDER.encode():
                await asyncio.wait_for(asyncio.Event().wait(), 0.01)
            consumer.stop()
            cancelled: asyncio.Future[None] = asyncio.Future()
            cancelled.cancel()
            await cancelled

        consumer = AsyncConsumer(client, route.name, handle, wait=0.1)
        await consumer.run()
        letters = client.all_letters(v1.ListLettersRequest(route=route.name, page_size=1))
        assert [(letter.error.type, letter.reason) async for letter in letters] == [
            ("TimeoutError", v1.REASON_TIMEOUT),
            ("CancelledError", v1.REASON_HANDLER_ERROR),
        ]

    route.publish(ORDER, '{"order_id":2}')
    run(route, test)


def test_errors_are_typed_and_clients_are_not_mixed_up(route: Route) -> None:
    async def test(client: AsyncClient) -> None:
        with pytest.raises(GatewayError) as refusal:
            await client.letters.list_letters(v1.ListLettersRequest(route=route.name, page_size=-1))
        assert [violation.field for violation in refusal.value.violations] == ["pageSize"]
        with pytest.raises(TypeError, match="needs a Client"):
            Consumer(client, route.name, print)  # type: ignore[arg-type]
        with pytest.raises(TypeError, match="needs an AsyncClient"):
            AsyncConsumer(route.client, route.name, print)  # type: ignore[arg-type]

    run(route, test)


def test_mutual_tls() -> None:
    gateway = post("/tls")
    tls = grpc.ssl_channel_credentials(*(gateway[name].encode() for name in ("ca", "key", "cert")))

    async def main() -> None:
        async with AsyncClient(gateway["address"], tls=tls) as client:
            assert list((await client.routes.list_routes(v1.ListRoutesRequest())).routes) == []

    asyncio.run(main())
