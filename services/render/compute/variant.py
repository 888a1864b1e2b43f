"""All that a kernel's WGSL depends on, besides the kernel."""

from dataclasses import dataclass
from typing import NamedTuple

from tickwork.messages.compute import Size
from tickwork.services.render.gpu import Gpu

# Of all one thread's loops together. Windows resets a GPU that is busy for two seconds.
TURNS_MAX = 2**20
# Mesa's software adapter silently ends every loop once neighbouring threads have had this many.
SOFTWARE_TURNS_MAX = 65535
# Of a thread's arrays together. With 16 KiB, NVIDIA's driver fails and the device is lost.
LOCAL_BYTES_MAX = 4096


@dataclass(frozen=True, slots=True)
class Abilities:
    """Of an adapter. The defaults are those of a desktop graphics card."""

    doubles: bool = True
    float_atomics: bool = True
    double_atomics: bool = True
    immediate_bytes: int = 128
    # Hardware may be a few bits out in `/` and `sqrt`, even where the result is a whole number.
    rough: bool = True
    # The failings of Mesa's software adapter. It takes minutes to compile a long local array.
    local_items_max: int = LOCAL_BYTES_MAX
    cuts_loops: bool = False
    leaves_shared_dirty: bool = False


class Variant(NamedTuple):
    """Of a launch."""

    block: Size = (256, 1, 1)
    shared_bytes: int = 0
    # Whether the grid is too large for the device, so that its blocks are numbered instead.
    folded: bool = False
    # Whether bad indices and zero divisors are reported. Either way they harm nothing else.
    checked: bool = False
    # Each parameter that was given the same buffer as an earlier one, and the first of those.
    aliases: tuple[tuple[str, str], ...] = ()
    # The parameters whose buffers are empty, since a binding cannot be.
    empty: tuple[str, ...] = ()


def abilities_of(gpu: Gpu) -> Abilities:
    has = gpu.device.features
    is_mesa_software = gpu.adapter.info["vendor"] == "llvmpipe"
    return Abilities(
        doubles={"shader-f64", "shader-int64"} <= has,
        float_atomics="shader-float32-atomic" in has,
        double_atomics="shader-int64-atomic-all-ops" in has,
        immediate_bytes=gpu.device.limits["max-immediate-size"] if "immediates" in has else 0,
        rough=not gpu.is_software,
        local_items_max=256 if is_mesa_software else LOCAL_BYTES_MAX,
        cuts_loops=is_mesa_software,
        leaves_shared_dirty=is_mesa_software,
    )
