"""A service's copy of what it subscribed to."""

from typing import Any

import numpy as np

from tickwork.messages.orders import Fields
from tickwork.messages.protocol import Changes


class Mirror:
    """Apply each `Changes` in turn. A column that did not change stays the same object."""

    def __init__(self) -> None:
        self.views: dict[str, dict[str, np.ndarray]] = {}
        """Each view's columns, by name."""
        self.lists: dict[str, dict[str, list[Any]]] = {}
        self.names: list[str] = []
        self.states: dict[str, Fields] = {}
        """Each state's fields, by the state's name."""

    def apply(self, changes: Changes | None) -> None:
        """Take in a frame's changes. A keyframe replaces all that came before."""
        if changes is None:
            return
        if changes.keyframe:
            self.views, self.lists, self.names, self.states = {}, {}, [], {}
        for view, columns in changes.views.items():
            self.views.setdefault(view, {}).update(columns)
        for view, lists in changes.lists.items():
            self.lists.setdefault(view, {}).update(lists)
        if changes.names:
            self.names[changes.names_from :] = changes.names
        self.states.update(changes.states)
