import pytest


@pytest.fixture(scope="session", autouse=True)
def private_user_folder(tmp_path_factory):
    """Saves, fault recordings and bindings go here, and never among the user's own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        yield
