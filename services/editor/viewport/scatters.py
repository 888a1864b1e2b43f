"""A selected recipe's region and counts. The host makes its placements again at each edit."""

import numpy as np

from tickwork.messages.editing import ReadTarget
from tickwork.messages.placements import LAYER_SHIFT, unpacked
from tickwork.messages.scatter import Head, SentScatter
from tickwork.services.editor.bench import Bench
from tickwork.services.editor.viewport import ink
from tickwork.services.editor.viewport.lenses import DeepLens, cut_at_eye
from tickwork.services.editor.viewport.picture import Picture

# As in `tw.scatter.MODEL_PARTS`.
_PARTS = {"scatter", "scatter_layer", "scatter_variant", "scatter_model", "scatter_habitat"}
_LINES_MAX = 12


def selected_scatters(bench: Bench) -> list[SentScatter]:
    """A level does not say which scatter its recipe became, so a part of it stands for them all."""
    scatters = bench.moment.scatters
    record = scatters and bench.selection and bench.read(ReadTarget(bench.selection[-1]))
    if not record:
        return []
    if record.entity in scatters:
        return [scatters[record.entity]]
    return list(scatters.values()) if _PARTS & record.components.keys() else []


def corners_of(head: Head, is_flat: bool) -> np.ndarray:
    left, top, right, bottom = head.recipe.region
    metres = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    corners = metres * (head.scale, -head.scale if head.flip_y else head.scale) + head.at
    return np.asarray(np.insert(corners, 2 if is_flat else 1, 0.0, axis=1))


def counts_of(sent: SentScatter) -> dict[int, int]:
    """By layer. The placements are sorted by id, whose top bits are the layer."""
    ids, layers = unpacked(sent.data).id, sorted(each.id for each in sent.head.recipe.layers)
    starts = ids.searchsorted([layer << LAYER_SHIFT for layer in layers])
    return dict(zip(layers, np.diff(starts, append=len(ids)).tolist(), strict=True))


def draw_regions(picture: Picture, scatters: list[SentScatter]) -> None:
    words, lens = [], picture.lens
    for sent in scatters:
        corners, counts = corners_of(sent.head, picture.is_flat), counts_of(sent)
        edges = np.stack((corners, np.roll(corners, 1, 0)), 1)
        edges = cut_at_eye(lens, edges) if isinstance(lens, DeepLens) else edges
        ink.lines(lens.pixels(edges), ink.REGION)
        words.append(f"{sent.head.room}: {sum(counts.values()):,} placements")
        words += [f"  layer {layer}: {count:,}" for layer, count in counts.items()]
    if words:
        ink.label(np.add(picture.area[:2], 10), "\n".join(words[:_LINES_MAX]), ink.REGION)
