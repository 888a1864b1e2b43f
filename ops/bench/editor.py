"""`editor`: the editor's whole frames, as the guest of a real run with 100,000 entities."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np

from tickwork.messages.loop import Connection
from tickwork.messages.protocol import Hello
from tickwork.ops.bench.commands import live_run
from tickwork.ops.bench.measure import LimitRow
from tickwork.ops.bench.swarm import places
from tickwork.services.render.gpu import open_gpu

COUNT, FRAMES = 100_000, 120


def _write_game(folder: Path, count: int) -> None:
    shutil.copy(Path(__file__).with_name("crowd.py"), folder / "main.py")
    box = {"width": 4, "height": 4}
    records = [
        {
            "id": f"box-{n}",
            "components": {"Pos": {"x": x, "y": y}, "Velocity": {"x": vx, "y": vy}, "Box": box},
        }
        for n, (x, y, vx, vy) in enumerate(np.round(places(count).T.astype(float), 1).tolist())
    ]
    (folder / "levels").mkdir()
    level = msgspec.json.encode({"version": 1, "entities": records})
    (folder / "levels" / "crowd.world.json").write_bytes(level)


def editor(count: int = COUNT, frames: int = FRAMES) -> Iterator[LimitRow]:
    if not find_spec("imgui_bundle"):
        print('editor: left out, as it needs Dear ImGui: pip install "tickwork[editor]"')
        return
    from tickwork.ops.bench.editor_cases import play_through
    from tickwork.ops.bench.puppet import Puppet

    if open_gpu().is_software:
        print("editor: this is a software adapter, so rasterising is left out")
    rows: list[LimitRow] = []
    puppet = Puppet(partial(play_through, frames=frames, report=rows.append))
    with TemporaryDirectory() as folder:
        (game := Path(folder, "crowd")).mkdir()
        _write_game(game, count)
        # The draft of the edits goes with the folder.
        run = live_run(str(game), "--profile", "server", XDG_DATA_HOME=folder)
        with run as live, suppress(SystemExit):
            Connection(puppet, Hello("editor", "source"), live.kernel_address).run()
    yield from rows
