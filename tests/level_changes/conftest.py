import pytest
from level_changes.vault import write_vault
from live import lab  # noqa: F401


@pytest.fixture
def folder(tmp_path):
    return write_vault(tmp_path / "vault")
