from functools import cache

import pytest

from tickwork.services.render.spatial import studio


@pytest.fixture(scope="session", autouse=True)
def shared_programs():
    """Each scene would compile its own, though a program holds nothing of any scene."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(studio, "Program", cache(studio.Program))
        yield
