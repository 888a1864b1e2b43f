import pytest
from live import new_lab


@pytest.fixture
def lab():
    """With user folders of its own, which start empty."""
    with new_lab() as made:
        made.environment["XDG_DATA_HOME"] = str(made.folder / "data")
        made.environment["XDG_CONFIG_HOME"] = str(made.folder / "config")
        made.write(
            "apart.toml", 'extends = "server"\npersonal = true\nkernel.placement = "process"'
        )
        yield made
