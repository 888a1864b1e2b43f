import pytest
from live import lab  # noqa: F401

from manual.commands import Shell
from manual.following import Reader


@pytest.fixture
def reader_of(lab, tmp_path, monkeypatch, capfd):  # noqa: F811
    """Makes a page's reader, in an empty folder and with none of the user's files or runs."""
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        lab.environment[name] = str(tmp_path / name.lower())
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "TICKWORK_RUN_DIR"):
        monkeypatch.setenv(name, lab.environment[name])
    monkeypatch.chdir(lab.folder)
    return lambda page: Reader(page, Shell(lab), capfd)
