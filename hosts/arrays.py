"""Named arrays as an .npz file."""

from collections.abc import Mapping
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np


def as_npz(arrays: Mapping[str, np.ndarray], compress: bool = False) -> bytes:
    """Not `savez`, whose own keywords would clash with an array named `file`."""
    with ZipFile(data := BytesIO(), "w", ZIP_DEFLATED if compress else ZIP_STORED) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)
    return data.getvalue()
