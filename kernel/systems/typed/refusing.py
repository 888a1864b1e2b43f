"""How the engine's own handlers turn an order down."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from tickwork.kernel.errors import Refusal, WorldError
from tickwork.messages.errors import ContentError


@contextmanager
def refusing(*others: type[Exception]) -> Iterator[None]:
    """Each call under this checks everything before it changes anything."""
    caught: tuple[type[Exception], ...] = (WorldError, *others)
    try:
        yield
    except caught as error:
        raise Refusal(str(error)) from None


# For handlers that read files or index cells.
refusing_data = partial(refusing, ContentError, IndexError)
