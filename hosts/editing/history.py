"""The steps that can be undone and redone."""

from msgspec import Struct

from tickwork.hosts.editing.subject import Changes, Step


class Did(Struct, tag=True, array_like=True):
    """None calls off the step that it replaces."""

    step: Step | None
    replaces: bool = False


class Undid(Struct, tag=True, array_like=True):
    pass


class Redid(Struct, tag=True, array_like=True):
    pass


Move = Did | Undid | Redid


class History:
    def __init__(self) -> None:
        self.done: list[Step] = []
        self.undone: list[Step] = []
        # The gesture of the last step, while another of that gesture would replace it.
        self.gesture = 0

    def note(self, move: Move) -> Changes:
        """Returns the records as that leaves them."""
        self.gesture = 0
        if isinstance(move, Undid):
            self.undone.append(step := self.done.pop())
            return step.before
        if isinstance(move, Redid):
            self.done.append(step := self.undone.pop())
            return step.after
        replaced = self.done.pop().before if move.replaces else {}
        if move.step is None:
            return replaced
        self.done.append(move.step)
        self.undone, self.gesture = [], move.step.gesture
        return replaced | move.step.after
