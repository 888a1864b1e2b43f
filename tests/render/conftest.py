import pytest

from tickwork.services.render.service import Render


@pytest.fixture
def render():
    service = Render()
    yield service
    service.close()
