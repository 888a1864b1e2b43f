import pytest
from live import lab  # noqa: F401

from tickwork.ops.bench.browser import chromium


@pytest.fixture(scope="module")
def program():
    with chromium() as launched:
        yield launched
