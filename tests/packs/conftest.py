import pytest
from live import lab  # noqa: F401


@pytest.fixture(autouse=True)
def new_user(tmp_path, monkeypatch):
    """Returns a function that changes to a user who has no mods, and knows nobody's code."""

    def change(name):
        monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / name))

    change("author")
    return change
