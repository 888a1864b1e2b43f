import pytest
from live import lab  # noqa: F401


@pytest.fixture(autouse=True)
def own_drafts(lab):  # noqa: F811
    lab.environment["XDG_DATA_HOME"] = str(lab.folder / "data")
