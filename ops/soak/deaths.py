"""The failure of a trial whose process hung or crashed, and so gave no verdict."""

import re
from pathlib import Path

from tickwork.ops.soak.planning import storable
from tickwork.ops.soak.trial import Failure

HUNG, CRASHED = "its process hung", "its process crashed"
_THREAD = re.compile(r"^(?:Current t|T)hread 0x.*$", re.MULTILINE)
_FRAME = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)
_FRAMES_MAX = 12


def death(is_stall: bool, message: str, folder: Path) -> Failure:
    """`message` ends with faulthandler's stacks, if any. `folder` is the game's.

    A hang is caught at any line, so the place is the outermost of the game's own functions.
    """
    told, *threads = _THREAD.split(message)
    frames = _FRAME.findall(threads[-1]) if threads else []  # the main thread's come last
    own = [
        index
        for index, (file, _, _) in enumerate(frames)
        if Path(file).is_relative_to(folder)
        and not {"site-packages", "bin"} & {*Path(file).relative_to(folder).parts}
    ]
    place = HUNG if is_stall else CRASHED
    if own:
        frames = frames[: own[-1] + 1]
        place += f" in {frames[-1][2]}, {Path(frames[-1][0]).name}"
    lines = [
        f'  File "{file}", line {line}, in {name}' for file, line, name in frames[:_FRAMES_MAX]
    ]
    stack = ["Stack (most recent call last):", *reversed(lines)] * bool(lines)
    return storable(Failure("stall", 0, "\n".join([told.strip(), *stack]), place))
