"""`tw.grids`: the world's named grids, and the orders that edit them."""

from tickwork.kernel.systems.grids.held import get, names, put, remove
from tickwork.kernel.systems.grids.maps import from_map, value_of
from tickwork.kernel.systems.grids.orders import (
    ChangeGrid,
    FillGrid,
    GridFromMap,
    MakeGrid,
    PasteGrid,
    RemoveGrid,
    SetCells,
)

__all__ = [
    "ChangeGrid", "FillGrid", "GridFromMap", "MakeGrid", "PasteGrid", "RemoveGrid", "SetCells",
    "from_map", "get", "names", "put", "remove", "value_of",
]  # fmt: skip
