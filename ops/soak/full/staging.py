"""What a trial's run starts from: a private copy of the game, and a profile."""

import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from zmq.auth.certs import create_certificates

from tickwork.hosts.authoring.game import Game
from tickwork.hosts.authoring.packing import files_of
from tickwork.launch.profile import KERNEL
from tickwork.ops.soak.full.planning import LINK_FAULTS
from tickwork.ops.soak.full.relay import HOST
from tickwork.ops.soak.trial import Trial

# For a trial that waits out a hung kernel. Any other keeps the default.
_KERNEL_SILENCE_S = 5
# A busy machine may cause deaths of its own. What never recovers is found as a stall.
_PATIENT = ("restart_limit = 1000", "ready_s = 180", "healthy_s = 1", "backoff_max_s = 0.5")
_PROBES = {
    "render": "from tickwork.services.render.gpu import open_gpu; open_gpu()",
    "audio": "import tickwork.services.audio.service",
}


def copy_game(game: Game, folder: Path) -> Path:
    """The files that a pack of it would have. Returns the copy's entry."""
    assert game.file
    copy = folder / "game" / game.file.parent.name
    copy.parent.mkdir()
    if game.content.is_packed:
        shutil.copyfile(game.file.parent, copy)
    else:
        for path, data in files_of(game.content, game.file.name, copy).items():
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            (copy / path).write_bytes(data)
    return copy / game.file.name


@cache
def unusable_services() -> frozenset[str]:
    """Those that this machine cannot run. It says so, once."""
    unusable = set()
    for name, probe in _PROBES.items():
        done = subprocess.run([sys.executable, "-P", "-c", probe], capture_output=True, text=True)
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2]
            print(f"Full trials leave out {name}: {cause}", file=sys.stderr)
            unusable.add(name)
    return frozenset(unusable)


def remote_service(trial: Trial) -> str:
    """The one that sits behind the relay, if any."""
    linked = (fault.target for fault in trial.faults if fault.kind in LINK_FAULTS)
    return next((name for name in linked if name not in unusable_services()), "")


def hangs_kernel(trial: Trial) -> bool:
    return any((fault.kind, fault.target) == ("hang", KERNEL) for fault in trial.faults)


def write_profile(game: Game, trial: Trial, rate: int, folder: Path) -> Path:
    """The game's own sources and followers are left out, since they deal with the outside."""
    absent, remote = {*unusable_services(), *game.bridges}, remote_service(trial)
    lines = ['extends = "offscreen"', f"clock.rate = {rate}"]
    lines += [f"kernel.{setting}" for setting in _PATIENT]
    lines += [f"kernel.silence_s = {_KERNEL_SILENCE_S}"] * hangs_kernel(trial)
    lines += [f'services."{name}" = false' for name in sorted(absent)]
    for name in sorted({"audio", "compute", "input", "render", "script"} - absent):
        lines += [f"services.{name}.{setting}" for setting in (*_PATIENT, "answer_s = 60")]
    if "render" not in absent:
        lines += ["services.render.options.frame_rate = 5"]
        lines += ['services.render.options.quality = "low"']
    if remote:
        for name in "hub", "far":
            create_certificates(folder, name)
        lines += [f'services.{remote}.placement = "remote"', "[listen]"]
        lines += [f'address = "tcp://{HOST}:*"', 'key = "hub.key_secret"', 'allow = ["far.key"]']
    path = folder / "profile.toml"
    path.write_text("\n".join(lines))
    return path
