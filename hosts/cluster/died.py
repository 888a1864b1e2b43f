"""The result of a job that gave none."""

from msgspec import Struct


class Died(Struct, frozen=True):
    """Its process crashed, or with `is_stall` ran out of time. `message` has its stack."""

    is_stall: bool
    message: str
