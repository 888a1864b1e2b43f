"""The entities' `Style`: records for the GPU, and which of them each drawn row has."""

from collections.abc import Sequence
from typing import NamedTuple, get_args

import numpy as np

from tickwork.messages.drawing import Blend
from tickwork.services.render.gpu import Gpu, Instances
from tickwork.services.render.latest import Latest
from tickwork.services.render.playback import Columns, Moment

VIEWS = {"Style": ["Style"]}
# `Style` in entities.wgsl.
RECORD = np.dtype(
    [("params", "f4", 4), ("stretch", "f4", 2), ("pivot", "f4", 2), ("flags", "u4"),
     ("depth", "f4"), ("padding", "u4", 2)]
)  # fmt: skip
_BLENDS: tuple[Blend, ...] = get_args(Blend)
_ADD = _BLENDS.index("add")
_FLIP_Y_FLAG, _ADD_FLAG = 1, 2
_NO_STYLES: Columns = {"id": np.empty(0, np.int64)}


class Material(NamedTuple):
    """What the rows of one draw must share."""

    shader: str = ""
    blend: Blend = "alpha"


class Materials(NamedTuple):
    kinds: list[Material]
    # For each record, its place in `kinds`.
    indices: np.ndarray


class Styles:
    """Record 0 is for the rows that have no style."""

    def __init__(self, gpu: Gpu) -> None:
        self._write = Latest(self._write_records)
        self._find_materials = Latest(_materials)
        self._index = Latest(_index)
        self._ids = _NO_STYLES["id"]
        self.table = Instances(gpu, "STORAGE")
        self._records = self._write(_NO_STYLES)
        self.materials = _materials(None, None, ())

    def update(self, moment: Moment) -> None:
        view = moment.views.get("Style", _NO_STYLES)
        self._ids, self._records = view["id"], self._write(view)
        self.materials = self._find_materials(
            view.get("Style.shader"), view.get("Style.blend"), moment.names
        )

    @property
    def index(self) -> tuple[np.ndarray, np.ndarray] | None:
        """For `records_of`. It stays the same object while the same entities have styles."""
        return self._index(self._ids)

    def below_pos(self, records: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """For y-sorting: the share of each row's height that lies below `Pos`, and its depth."""
        table, rows = self._records, np.zeros(1, np.uint32) if records is None else records
        above = table["pivot"][:, 1]
        below = np.where(table["flags"] & _FLIP_Y_FLAG, above, 1 - above)
        stretch = table["stretch"][:, 1]
        shares = np.maximum(below * stretch, (below - 1) * stretch)
        return shares.take(rows), table["depth"].take(rows)

    def _write_records(self, view: Columns) -> np.ndarray:
        records = np.zeros(len(view["id"]) + 1, RECORD)
        records["stretch"][0], records["pivot"][0] = 1, 0.5
        if len(styled := records[1:]):
            for axis, name in enumerate("xy"):
                styled["stretch"][:, axis] = view[f"Style.stretch_{name}"]
                styled["pivot"][:, axis] = view[f"Style.pivot_{name}"]
            styled["stretch"][view["Style.hidden"]] = 0
            styled["params"], styled["depth"] = view["Style.params"], view["Style.depth"]
            adds = view["Style.blend"] == _ADD
            styled["flags"] = view["Style.flip_y"] * _FLIP_Y_FLAG | adds * _ADD_FLAG
        self.table.write(records)
        return records


def records_of(ids: np.ndarray, index: tuple[np.ndarray, np.ndarray] | None) -> np.ndarray | None:
    """Each entity's record, or None if nothing has a style."""
    if index is None:
        return None
    sorted_ids, records = index
    at = np.minimum(sorted_ids.searchsorted(ids), len(sorted_ids) - 1)
    found: np.ndarray = records.take(at) * (sorted_ids.take(at) == ids)
    return found


def _index(ids: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    order = ids.argsort(kind="stable")
    return (ids.take(order), order.astype(np.uint32) + 1) if len(ids) else None


def _materials(
    shaders: np.ndarray | None, blends: np.ndarray | None, names: Sequence[str]
) -> Materials:
    if shaders is None or blends is None:
        return Materials([Material()], np.zeros(1, np.uint32))
    # Adding is blending with no alpha, so it needs no draw of its own.
    blends = np.where((blends == _ADD) | (blends >= len(_BLENDS)), 0, blends)
    keys, indices = np.unique(shaders.astype(np.int64) * len(_BLENDS) + blends, return_inverse=True)
    found = [
        Material(names[name] if name < len(names) else "", _BLENDS[blend])
        for name, blend in (divmod(key, len(_BLENDS)) for key in keys.tolist())
    ]
    # By name, as the order of the name table depends on the world's history.
    places = {each: place for place, each in enumerate(sorted({Material(), *found}))}
    styled = np.array([places[each] for each in found], np.uint32).take(indices)
    return Materials(list(places), np.concatenate(([np.uint32(0)], styled)))
