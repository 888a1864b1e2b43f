from menus.conftest import sit  # noqa: F401
from outside.conftest import lab  # noqa: F401
