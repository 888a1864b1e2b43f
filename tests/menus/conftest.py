import pytest
from live import lab  # noqa: F401
from menus.seat import sitting


@pytest.fixture
def sit(tmp_path, monkeypatch):
    """Makes a `Seat` at a game, or at the tavern with that menu on show."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    with sitting(monkeypatch) as make:
        yield make
