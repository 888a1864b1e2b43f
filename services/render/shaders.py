"""A game's own WGSL, from `shaders/`, joined to the engine's and checked."""

import re
from collections.abc import Callable
from functools import cache, partial

import wgpu

from tickwork.content.assets import asset_paths
from tickwork.messages.documents import decode_text
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.notices import Notices
from tickwork.services.render.canvas import Canvas, Program, wgsl
from tickwork.services.render.loader import Loader

SHADER_BYTES_MAX = 256 * 1024
# What a game's shader may use of ours. The rest is hidden, so that it may have any other name.
_PUBLIC = {"Fragment", "sample", "shade"}
_DECLARED = re.compile(r"^(?:@.* )?(?:fn|const|struct|var(?:<[^>]*>)?) (\w+)", re.MULTILINE)
_HIDING = "_of_the_game"
# The line after the game's code, which is an error unless that code is complete.
_END = "alias EndOfTheGamesCode = u32;"
_WANTED = "A shader defines `fn shade(in: Fragment) -> vec4f`."


def read_shader(path: str, read: Callable[[str], bytes]) -> str:
    data = read(path)
    if len(data) > SHADER_BYTES_MAX:
        raise ContentError(f"{path}: a shader may have {SHADER_BYTES_MAX} bytes. Shorten it.")
    return decode_text(data, path).replace("\r\n", "\n")


def compile_shader(canvas: Canvas, base: Program, path: str, source: str) -> Program:
    """`base` calls `shade`. The game's code comes first, so that its lines keep their numbers."""
    ours = wgsl("fragment.wgsl") + base.code
    hidden = _private(ours).sub(lambda name: name[0] + _HIDING, source)
    program = base._replace(code=f"{hidden}\n{_END}\n{ours}")
    try:
        canvas.pipeline(program, "alpha", "rgba8unorm")
    except wgpu.GPUError as error:
        raise _explained(str(error).replace(_HIDING, ""), path, source) from None
    return program


class Shaders:
    def __init__(self, canvas: Canvas, loader: Loader, notices: Notices) -> None:
        self._canvas, self._loader, self._notices = canvas, loader, notices
        self._paths = asset_paths(loader.files, "shaders")
        self._programs: dict[tuple[str, Program], Program | None] = {}
        self._timed: set[str] = set()
        # Whether a shader that was asked for since this was cleared reads the time.
        self.is_animated = False

    def get(self, name: str, base: Program) -> Program | None:
        """None while it is loading, or if it is missing or wrong, which is reported once."""
        if (name, base) not in self._programs:
            self._programs[name, base] = None
            self._load(name, base)
        self.is_animated |= name in self._timed
        return self._programs[name, base]

    def _load(self, name: str, base: Program) -> None:
        if name in self._paths:
            work = partial(read_shader, self._paths[name])
            self._loader.start(work, partial(self._compile, name, base))
        else:
            remedy = suggest(name, self._paths)
            self._notices.say(f"shaders/: there is no shader {name[:200]!r}. {remedy}")

    def _compile(self, name: str, base: Program, source: str | None) -> None:
        if source is None:
            return
        try:
            self._programs[name, base] = compile_shader(
                self._canvas, base, self._paths[name], source
            )
        except ContentError as error:
            self._notices.say(str(error))
        else:
            self._timed |= {name} if "seconds" in source else set()


@cache
def _private(ours: str) -> re.Pattern[str]:
    names = set(_DECLARED.findall(wgsl("scene.wgsl") + ours)) - _PUBLIC
    return re.compile(rf"(?<![\w@])(?:{'|'.join(sorted(names))})\b")


def _explained(report: str, path: str, source: str) -> ContentError:
    """From the compiler's report, which has a cause, then places in the joined code with notes."""
    causes = map("".join, re.findall(r"error: (.+)|^\s*= (.+)", report, re.MULTILINE))
    notes = re.findall(r"\^ (?!naga)(.+)", report)
    cause = "; ".join(dict.fromkeys([*causes, *notes])) or report.strip()
    marked = [*map(int, re.findall(r"^\s*(\d+) │.*\n[ │]+\^", report, re.MULTILINE))]
    last = source.count("\n") + 1
    if last + 1 in marked:
        return ContentError(f"{path}: line {last}: it ends too soon. Look for a missing }} or ;.")
    if own := [line for line in marked if line <= last]:
        return ContentError(f"{path}: line {own[-1]}: {cause[:500]}")
    return ContentError(f"{path}: {cause[:500].rstrip('.')}. {_WANTED}")
