"""`meshes`: whole frames of moving, shadowed meshes, from the kernel's step until the GPU is done.

If TICKWORK_BENCH_PICTURES names a folder, each side leaves a picture of the same moment there.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from PIL import Image

from tickwork.ops.bench.ballroom import Ballroom
from tickwork.ops.bench.measure import Row, row
from tickwork.ops.bench.watching import WARM_UP_FRAMES, watched
from tickwork.services.render.gpu import open_gpu


def meshes() -> Iterator[Row]:
    """The floor is for a real GPU. A software adapter has none, and draws a smaller scene."""
    folder = os.environ.get("TICKWORK_BENCH_PICTURES")
    if open_gpu().is_software:
        return compare(Ballroom(200, (480, 270)), 3, 2, 0, folder)
    return compare(Ballroom(2000, (1920, 1080)), 7, 240, 20, folder)


def compare(
    room: Ballroom, rounds: int, frames: int, floor: float, folder: str | None
) -> Iterator[Row]:
    from tickwork.ops.bench.meshes_peer import Peer  # pygfx must not be the first to open wgpu

    peers = {"pygfx": Peer(room, False), "pygfx-instanced": Peer(room, True)}
    separate, instanced = peers.values()
    if folder:
        Path(folder).mkdir(parents=True, exist_ok=True)
    with watched(room.game(), rasterises=True) as play:
        times = [
            (play(frames).wall, separate.play(min(frames, 8)), instanced.play(frames))
            for _ in range(rounds)
        ]
        if folder:
            play.photograph(Path(folder, "meshes-tickwork.png"))
    if folder:
        for name, peer in peers.items():
            pixels = peer.picture(WARM_UP_FRAMES + rounds * frames)
            Image.fromarray(pixels).save(Path(folder, f"meshes-{name}.png"))
    ours_ms, separate_ms, instanced_ms = map(median, zip(*times, strict=True))
    yield row("meshes", ours_ms, "pygfx", separate_ms, speedup=floor)
    yield row("meshes-against-instanced", ours_ms, "pygfx", instanced_ms)
