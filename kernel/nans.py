"""One NaN for the hash. Where a sum has no answer, x86 makes a negative one and ARM a positive."""

import numpy as np

# As msgpack has them.
_NEGATIVE, _POSITIVE = (bytes.fromhex(f"cb {top}f8 0000 0000 0000") for top in ("ff", "7f"))


def with_one_nan(values: np.ndarray) -> np.ndarray:
    """`values` itself, unless it holds a NaN. `argmax` stops at one, and is the quickest test."""
    if values.dtype.kind != "f" or not values.size:
        return values
    most = values.item(values.argmax())
    return values if most == most else np.where(values == values, values, np.nan)


def packed_with_one_nan(packed: bytes) -> bytes:
    """Only to be hashed, since those bytes could also be part of some other value."""
    return packed.replace(_NEGATIVE, _POSITIVE) if _NEGATIVE[:3] in packed else packed
