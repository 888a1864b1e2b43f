"""A glTF file, as a `Model` with one primitive for each material and level of detail."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import numpy as np

from tickwork.content.models.gltf.accessors import Accessors
from tickwork.content.models.gltf.clips import Clips
from tickwork.content.models.gltf.document import Document
from tickwork.content.models.gltf.nodes import LEVELS_MAX, read_cameras, read_tree
from tickwork.content.models.gltf.placing import Placed, Placing
from tickwork.content.models.model import Floats, Indices, Model, Morphs, Primitive, Rig, Skin
from tickwork.content.reading import Flaw, Place, Read, Source


@contextmanager
def _opened(path: str, read: Read, place: Place) -> Iterator[Document]:
    source = Source(path, read, place)
    # Huge numbers overflow on their way to the check that refuses them.
    with source.blamed(), np.errstate(all="ignore"):
        yield Document(source)


def read_gltf(path: str, read: Read, place: Place = str) -> Model:
    with _opened(path, read, place) as document:
        accessors, tree = Accessors(document), read_tree(document)
        placing = Placing(document, accessors, tree)
        clips = Clips(document, accessors).read(tree.places, placing.weights_of)
        groups = _grouped(placing.placed)
        primitives = tuple(_merged(group, level) for group, level in groups)
        in_order = [placed for group, _ in groups for placed in group]
        rig = _rig(placing, in_order) if in_order and (clips or placing.weights) else None
        cameras, notes = read_cameras(document, tree), tuple(document.notes)
        return Model(str(place(path)), primitives, tree.nodes, clips, rig, cameras, notes)


def clip_seconds(path: str, read: Read, place: Place = str) -> dict[str, float]:
    """The length of each clip, by its name. No mesh or image is read."""
    with _opened(path, read, place) as document:
        return Clips(document, Accessors(document)).lengths()


def read_references(path: str, read: Read) -> None:
    """Asks `read` for each file that the model names, and passes over those that it lacks."""
    with _opened(path, read, str) as document:
        uris = [buffer.uri for buffer in document.gltf.buffers]
        for uri in dict.fromkeys(uris + [image.uri for image in document.gltf.images]):
            if uri and not uri.startswith("data:"):
                with suppress(Flaw):
                    document.fetch(uri)


def _grouped(placed: list[Placed]) -> list[tuple[list[Placed], int | None]]:
    levels = sorted({each.level for each in placed if each.level is not None})
    if len(levels) > LEVELS_MAX:
        cause = f"there are {len(levels)} levels of detail, and the limit is {LEVELS_MAX}"
        raise Flaw(f"{cause}. Remove some.", "nodes")
    groups: dict[tuple[int, int | None], list[Placed]] = {}
    for each in placed:
        level = None if each.level is None else levels.index(each.level)
        groups.setdefault((id(each.at_rest.material), level), []).append(each)
    return [(group, level) for (_, level), group in groups.items()]


def _joined(things: Sequence[object], *names: str) -> list[Floats]:
    return [np.concatenate([getattr(thing, name) for thing in things]) for name in names]


def _merged(group: list[Placed], level: int | None) -> Primitive:
    pieces = [each.at_rest for each in group]
    starts = np.cumsum([0, *(len(piece.positions) for piece in pieces[:-1])], dtype=np.uint32)
    triangles = np.concatenate([p.triangles + n for p, n in zip(pieces, starts, strict=True)])
    positions, normals, tangents, uvs, colors = _joined(
        pieces, "positions", "normals", "tangents", "uvs", "colors"
    )
    return Primitive(
        positions, normals, tangents, uvs, colors, triangles, pieces[0].material, level
    )


def _rig(placing: Placing, placed: list[Placed]) -> Rig:
    joints, weights = map(np.concatenate, zip(*map(_influences, placed), strict=True))
    nodes, binds = np.array(placing.joint_nodes, np.uint32), np.concatenate(placing.inverse_binds)
    unposed = [each.unposed for each in placed]
    positions, normals, tangents = _joined(unposed, "positions", "normals", "tangents")
    skin = Skin(nodes, binds, joints, weights)
    return Rig(positions, normals, tangents, skin, _morphs(placing, placed))


def _influences(placed: Placed) -> tuple[Indices, Floats]:
    piece, first = placed.unposed, np.uint32(placed.first_joint)
    if placed.is_skinned:
        assert piece.joints is not None and piece.weights is not None
        return piece.joints + first, piece.weights
    count = len(piece.positions)
    return np.full((count, 4), first), np.tile(np.array([1, 0, 0, 0], np.float32), (count, 1))


def _morphs(placing: Placing, placed: list[Placed]) -> Morphs:
    counts, weight_of, offsets = [np.zeros(1, np.int64)], [], []
    for each in placed:
        moves = np.asarray(each.unposed.offsets.any(axis=(2, 3)))
        counts.append(moves.sum(axis=1))
        weight_of.append(moves.nonzero()[1] + each.first_weight)
        offsets.append(each.unposed.offsets[moves])
    names = {name: number for number, name in enumerate(dict.fromkeys(placing.weight_names))}
    return Morphs(
        tuple(names),
        np.array(placing.weights, np.float32),
        np.array([names[name] for name in placing.weight_names], np.uint32),
        np.concatenate(counts).cumsum(dtype=np.uint32),
        np.concatenate(weight_of).astype(np.uint32),
        np.concatenate(offsets),
    )
