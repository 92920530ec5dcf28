"""Fixtures of the tests."""

from collections.abc import Iterator

import pytest
from bed import Route


@pytest.fixture
def route() -> Iterator[Route]:
    fresh = Route()
    with fresh.client:
        yield fresh
