"""The two ways to run a consumer's loop: on threads, or as asyncio tasks.

The loops are written once, as coroutines that wait only through a Runtime. Threads does its waiting
by blocking, so there a coroutine never suspends and needs no event loop.
"""

import asyncio
import inspect
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import TypeVar, cast

_T = TypeVar("_T")
Work = Callable[[], Coroutine[None, None, None]]


async def result_of(result: _T | Awaitable[_T]) -> _T:
    """Return the result of a call of either a blocking or an asyncio client."""
    return cast(_T, await result if inspect.isawaitable(result) else result)


def run_blocking(coroutine: Coroutine[None, None, None]) -> None:
    """Run a coroutine that waits only through Threads."""
    with suppress(StopIteration):
        coroutine.send(None)
        raise RuntimeError("an asyncio client was given to a consumer that runs on threads")


class Threads:
    """Runs workers on threads."""

    def __init__(self) -> None:
        self._stopping = threading.Event()

    @property
    def stopping(self) -> bool:
        """Whether stop() has been called."""
        return self._stopping.is_set()

    def stop(self) -> None:
        """Ask the workers to return."""
        self._stopping.set()

    def run(self, work: Work, concurrency: int = 1) -> None:
        """Run workers until one ends or KeyboardInterrupt comes, then stop the rest and wait for them."""
        with ThreadPoolExecutor(concurrency, "dlq-consumer") as pool:
            try:
                workers = [pool.submit(lambda: run_blocking(work())) for _ in range(concurrency)]
                wait(workers, return_when="FIRST_COMPLETED")
            finally:
                self.stop()
        for worker in workers:
            worker.result()

    async def sleep(self, seconds: float) -> None:
        """Wait, even if stopped."""
        time.sleep(seconds)

    async def wait_for_stop(self, seconds: float | None) -> None:
        """Wait, unless stopped."""
        self._stopping.wait(seconds)

    async def attempt(self, handle: Callable[[], object]) -> BaseException | None:
        """Call a handler and return its exception."""
        try:
            if inspect.isawaitable(handle()):
                raise TypeError("the handler returned an awaitable, so its work has not been done")
        except Exception as error:
            return error
        return None

    @contextmanager
    def repeating(self, seconds: float, work: Work) -> Iterator[None]:
        """Repeat some work in the background."""
        done = threading.Event()

        def repeat() -> None:
            while not done.wait(seconds):
                run_blocking(work())

        threading.Thread(target=repeat, daemon=True).start()
        try:
            yield
        finally:
            done.set()


class Tasks:
    """Runs workers as asyncio tasks."""

    def __init__(self) -> None:
        self.stopping = False
        self._stopped = asyncio.Event()
        self._loop: asyncio.AbstractEventLoop | None = None

    def stop(self) -> None:
        """Ask the workers to return. Any thread may call it."""
        self.stopping = True
        if self._loop is not None and not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._stopped.set)

    async def run(self, work: Work, concurrency: int = 1) -> None:
        """Run workers until one ends or this is cancelled, then stop the rest and wait for them.

        A second cancellation cancels the workers too.
        """
        workers = [asyncio.create_task(work()) for _ in range(concurrency)]
        try:
            await asyncio.wait(workers, return_when="FIRST_COMPLETED")
        finally:
            self.stop()
            await asyncio.gather(*workers, return_exceptions=True)
        for worker in workers:
            worker.result()

    async def sleep(self, seconds: float) -> None:
        """Wait, even if stopped."""
        await asyncio.sleep(seconds)

    async def wait_for_stop(self, seconds: float | None) -> None:
        """Wait, unless stopped."""
        self._loop = asyncio.get_running_loop()
        if not self.stopping:
            with suppress(asyncio.TimeoutError):
                await asyncio.wait_for(self._stopped.wait(), seconds)

    async def attempt(self, handle: Callable[[], object]) -> BaseException | None:
        """Call a handler and return its exception.

        It gets a task of its own, so that a CancelledError from within it is a failure and not a shutdown.
        """

        async def call() -> BaseException | None:
            try:
                await result_of(handle())
            except (Exception, asyncio.CancelledError) as error:
                return error
            return None

        task = asyncio.create_task(call())
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()
        return task.result()

    @contextmanager
    def repeating(self, seconds: float, work: Work) -> Iterator[None]:
        """Repeat some work in the background."""

        async def repeat() -> None:
            while True:
                await asyncio.sleep(seconds)
                await work()

        task = asyncio.create_task(repeat())
        try:
            yield
        finally:
            task.cancel()


Runtime = Threads | Tasks
