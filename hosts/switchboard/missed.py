"""The GPU dispatches of the frames that a slow viewer skips, which go with its next one."""

from collections.abc import Sequence

from msgspec.structs import replace

from tickwork.messages.drawing import AnyShape, Blob, Compute, Keep, Sent

# Any more between two frames are lost.
MISSED_MAX = 64


class Missed:
    """A viewer makes up by itself for what each drawing asks, so only the rest are kept."""

    def __init__(self) -> None:
        self._dispatches: list[Compute] = []
        self._blobs: dict[int, Blob] = {}
        # The identities in the last drawing that was sent, and in the last that was made.
        self._sent: set[tuple[object, ...]] = set()
        self._drawn: set[tuple[object, ...]] = set()
        self._tick = -1
        self._uses_gpu = False

    def wants(self, tick: int) -> bool:
        """Whether that tick is worth drawing, though it is not shown."""
        return self._uses_gpu and tick != self._tick and len(self._dispatches) < MISSED_MAX

    def skip(self, drawing: Sequence[AnyShape], tick: int) -> None:
        blobs = {shape.key: shape for shape in drawing if type(shape) is Blob}
        asked = [shape for shape in drawing if type(shape) is Compute]
        for shape in asked:
            is_new = shape.identity not in self._drawn
            is_lost = is_new or not (shape.once or shape.identity in self._sent)
            if is_lost and len(self._dispatches) < MISSED_MAX:
                self._dispatches.append(replace(shape, missed=True))
                self._blobs |= {key: blobs[key] for key in _blob_keys(shape) if key in blobs}
        self._drawn, self._tick = {shape.identity for shape in asked}, tick

    def added_to(self, drawing: list[AnyShape], tick: int) -> list[AnyShape]:
        """`drawing`, which is about to be sent, and what it would not make up for."""
        self._uses_gpu = not {Keep, Compute}.isdisjoint(map(type, drawing))
        if not (self._uses_gpu or self._drawn or self._dispatches):
            return drawing
        asked = {shape.identity for shape in drawing if type(shape) is Compute}
        # The viewer runs what is new `once`, and the others for each tick since its last frame.
        run_once, caught_up = asked - self._sent, asked & self._sent
        # That stands in for the last that was skipped, if it has been asked for ever since.
        lasts = {d.identity: d for d in self._dispatches if d.once and d.identity in self._drawn}
        made_up = {id(d) for identity, d in lasts.items() if identity in run_once}
        lost = [
            d
            for d in self._dispatches
            if (id(d) not in made_up if d.once else d.identity not in caught_up)
        ]
        blobs = [self._blobs[key] for d in lost for key in _blob_keys(d) if key in self._blobs]
        self._dispatches, self._blobs = [], {}
        self._sent, self._drawn, self._tick = asked, asked, tick
        return [*drawing, *blobs, *lost] if lost else drawing


def _blob_keys(shape: Compute) -> list[int]:
    return [shape.source, *(each.key for each in shape.arguments if type(each) is Sent)]
