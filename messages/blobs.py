"""A drawing's blobs cross to a viewer once, and not again while its drawings go on having them."""

from collections.abc import Mapping, Sequence

from tickwork.messages.drawing import AnyShape, Blob


def abridged(drawing: list[AnyShape], before: Sequence[AnyShape] | None) -> list[AnyShape]:
    """What to send to a viewer whose last drawing was `before`."""
    if Blob not in map(type, drawing):
        return drawing
    had = {shape.key for shape in before or () if type(shape) is Blob}
    shapes = list(drawing)
    for place, shape in enumerate(drawing):
        if type(shape) is Blob:
            if shape.key in had:
                shapes[place] = Blob(0.0, 0.0, shape.key)
            had.add(shape.key)
    return shapes


def blobs_after(drawing: Sequence[AnyShape], before: Mapping[int, bytes]) -> Mapping[int, bytes]:
    """The bytes of each key of an abridged drawing."""
    blobs: dict[int, bytes] = {}
    if Blob in map(type, drawing):
        for shape in drawing:
            if type(shape) is Blob and (data := shape.data or before.get(shape.key)):
                blobs[shape.key] = data
    return blobs
