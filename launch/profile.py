"""A profile: which services run, where each is placed, and how it is restarted."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct, field, msgpack, structs

from tickwork.messages.documents import convert, read_toml
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.protocol import Kind, ServiceName
from tickwork.messages.system.terminal import split_command

_HERE = Path(__file__).parent
_EXTENDS_DEPTH_MAX = 8
SERVICES_MAX = 32
KERNEL = "kernel"
# The services of our own profiles that show the game to someone.
VIEWERS = frozenset(("render", "editor"))
# The last two sign the orders that the host itself gives.
RESERVED_NAMES = (KERNEL, "host", "autopilot")
_NAME_PATTERN = get_args(ServiceName)[1].pattern
COMPUTE_HANDLER = "tickwork.services.compute.service:Compute"
_DEFINING = ("kind", "handler", "command")

Placement = Literal["process", "inline", "remote", "command"]
Seconds = Annotated[float, Meta(gt=0)]


class Restarts(Struct, kw_only=True, forbid_unknown_fields=True):
    """How a process is watched, and brought back."""

    # Silence for this long is a hang.
    silence_s: Annotated[float, Meta(ge=0.5)] = 2.0
    ready_s: Seconds = 20.0
    # The run gives up after this many deaths in a row. Serving for `healthy_s` ends a row.
    restart_limit: Annotated[int, Meta(ge=0)] = 8
    healthy_s: Seconds = 5.0
    # The first restart is at once. The next waits this long, and each further one twice as long.
    backoff_s: Annotated[float, Meta(ge=0)] = 0.05
    backoff_max_s: Seconds = 2.0


class KernelSpec(Restarts):
    placement: Literal["process", "inline"] = "process"
    silence_s: Annotated[float, Meta(ge=0.5)] = 30.0
    ready_s: Seconds = 120.0
    restart_limit: Annotated[int, Meta(ge=0)] = 5


class ServiceSpec(Restarts, kw_only=True):
    kind: Kind
    placement: Placement = "process"
    # `package.module:Class` or `file.py:Class`, for `process` and `inline`.
    handler: str = ""
    command: list[str] = []
    # Where the command runs: by default, the folder of the profile that names it.
    directory: str = ""
    options: dict[str, Any] = {}
    # A request left unanswered for this long is a hang, heartbeats or not.
    answer_s: Seconds = 10.0
    # Whether the run goes on without it, once it is past its restart limit.
    optional: bool = False
    # Whether the run begins and ends without waiting for it to be there.
    background: bool = False
    # Whether it runs the world's kernels, and so gets `Jobs` in place of a request for each tick.
    computes: bool = False

    def __post_init__(self) -> None:
        self.computes |= self.handler == COMPUTE_HANDLER
        if self.computes and self.kind != "lockstep":
            raise ValueError('a service that computes must be of the kind "lockstep"')
        if self.placement == "command" and not self.command:
            raise ValueError('the placement "command" needs `command = ["program", ...]`')
        if self.placement in ("process", "inline") and ":" not in self.handler:
            raise ValueError(f'the placement "{self.placement}" needs `handler = "module:Class"`')
        if (self.optional or self.background) and self.kind == "lockstep":
            raise ValueError("a lockstep service cannot be optional, as the outcome depends on it")
        try:
            msgpack.encode(self.options)
        except OverflowError:
            raise ValueError("`options` has a whole number that does not fit in 64 bits") from None


class Listen(Struct, forbid_unknown_fields=True):
    """A TCP endpoint for remote services: the kernel's secret key, and their public ones."""

    address: Annotated[str, Meta(pattern="^tcp://")]
    key: str
    allow: Annotated[list[str], Meta(min_length=1)]


class Clock(Struct, frozen=True, forbid_unknown_fields=True):
    """Another `rate` changes the speed of play, never the length of a step."""

    rate: Annotated[int, Meta(ge=1, le=100_000)] = 60
    clamp_ms: Annotated[int, Meta(ge=1, le=60_000)] = 250
    catch_up_ticks: Annotated[int, Meta(ge=1, le=100_000)] = 4


class Amendment(Struct):
    """A table under `[services]` that names no kind or program, and so is for one of the game's."""

    path: str
    # None removes the service.
    changes: dict[str, Any] | None


class Profile(Struct, forbid_unknown_fields=True):
    kernel: KernelSpec = field(default_factory=KernelSpec)
    services: Annotated[dict[str, ServiceSpec], Meta(max_length=SERVICES_MAX)] = {}
    listen: Listen | None = None
    clock: Clock = Clock()
    # Whether the run is one person's, and so uses their settings and progress.
    personal: bool = True
    amendments: dict[str, Amendment] = {}


def built_in_profiles() -> list[str]:
    return sorted(path.stem for path in _HERE.glob("*.toml"))


def load_profile(name: str) -> Profile:
    """A built-in profile by name, or a file."""
    path = _find(name, Path.cwd())
    document = _read(path, 0)
    if "amendments" in document:
        raise ContentError(f"{path}: there is no setting 'amendments'. Did you mean 'services'?")
    amendments = _take_amendments(document.get("services"), path)
    profile = convert(document, Profile, path)
    profile.amendments = amendments
    for service, spec in profile.services.items():
        if service in RESERVED_NAMES:
            raise ContentError(f"{path}: services.{service}: that name is taken. Choose another.")
        if not re.match(_NAME_PATTERN, service):
            raise ContentError(
                f"{path}: services.{service}: a name is up to 32 of a-z, 0-9, _ and -, and starts "
                "with a letter."
            )
        if spec.placement == "remote" and profile.listen is None:
            raise ContentError(
                f"{path}: services.{service}: a remote service needs a [listen] table with "
                "`address`, `key` and `allow`."
            )
    computing = [service for service, spec in profile.services.items() if spec.computes]
    if len(computing) > 1:
        raise ContentError(
            f"{path}: services.{computing[1]}: {computing[0]} runs the kernels already. Keep one, "
            f"as with `services.{computing[0]} = false`."
        )
    return profile


def _take_amendments(services: object, path: Path) -> dict[str, Amendment]:
    """Only the game can say whether it has these. Removing one that is not there is no mistake."""
    taken = {}
    for name, spec in list(services.items()) if isinstance(services, dict) else ():
        if spec is False or (isinstance(spec, dict) and spec.keys().isdisjoint(_DEFINING)):
            assert isinstance(services, dict)
            del services[name]
            taken[name] = Amendment(str(path), spec if isinstance(spec, dict) else None)
            amended(ServiceSpec(kind="source", handler=":"), name, taken[name])
    return taken


def amended(spec: ServiceSpec, name: str, amendment: Amendment) -> ServiceSpec | None:
    if amendment.changes is None:
        return None
    changed = _merged(structs.asdict(spec), amendment.changes)
    return convert(changed, ServiceSpec, amendment.path, f"services.{name}")


def _find(name: str, folder: Path, place: str = "") -> Path:
    if name.lower() in built_in_profiles():
        return _HERE / f"{name.lower()}.toml"
    if not os.path.isfile(folder / name):
        remedy = suggest(name, built_in_profiles())
        raise ContentError(f"{place}{name}: no such profile or file. {remedy}")
    return folder / name


def _read(path: Path, depth: int) -> dict[str, Any]:
    """A file's tables over those of the profile that it extends, with its paths made whole."""
    document = read_toml(path)
    folder = path.parent.resolve()
    services, listen = document.get("services"), document.get("listen")
    for spec in services.values() if isinstance(services, dict) else ():
        if isinstance(spec, dict):
            _complete(spec, folder, path)
    if listen is not None:
        given = convert(listen, Listen, path, "listen")
        listen.update(key=str(folder / given.key), allow=[str(folder / key) for key in given.allow])
    base = convert(document.pop("extends", ""), str, path, "extends")
    if base and depth == _EXTENDS_DEPTH_MAX:
        raise ContentError(f"{path}: extends: profiles extend one another in a circle")
    inherited = _read(_find(base, folder, f"{path}: extends: "), depth + 1) if base else {}
    _make_way(inherited.get("services"), services)
    merged = _merged(inherited, document)
    if isinstance(services, dict):  # a removal stays, as it may be of one of the game's own
        merged["services"] |= {name: spec for name, spec in services.items() if spec is False}
    return merged


def _make_way(inherited: Any, services: Any) -> None:
    """A table with a `kind` of its own is another service, though it has compute's name."""
    if isinstance(inherited, dict) and isinstance(services, dict):
        for name, spec in services.items():
            is_whole = isinstance(spec, dict) and "kind" in spec and "computes" not in spec
            if is_whole and spec.keys() & {"handler", "command"} and _computes(inherited.get(name)):
                del inherited[name]


def _computes(spec: object) -> bool:
    return isinstance(spec, dict) and spec.get("computes") is True


def _complete(spec: dict[str, Any], folder: Path, place: object) -> None:
    if isinstance(directory := spec.get("directory", ""), str):
        folder = folder / directory
        if directory or "command" in spec:
            spec["directory"] = str(folder)
    source, _, name = str(spec.get("handler")).rpartition(":")
    if source.endswith(".py"):
        spec["handler"] = f"{folder / source}:{name}"
    if "command" in spec:
        spec.setdefault("placement", "command")
        if isinstance(spec["command"], str):
            spec["command"] = _split(spec["command"], place)


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Tables merge, and `false` in place of a table removes it."""
    merged = dict(base)
    for key, value in changes.items():
        if isinstance(merged.get(key), dict) and value is False:
            del merged[key]
        elif isinstance(merged.get(key), dict) and isinstance(value, dict):
            merged[key] = _merged(merged[key], value)
        else:
            merged[key] = value
    return merged


def _split(command: str, place: object) -> list[str]:
    try:
        return split_command(command)
    except ValueError as error:
        raise ContentError(f"{place}: {command}: {error}") from None


def respecified(spec: ServiceSpec, words: list[str], folder: Path) -> ServiceSpec:
    """`spec` as `tickwork swap` changes it: to a placement, a handler, a TOML file or a command."""
    if len(words) == 1 and not os.path.isfile(folder / words[0]):
        words = _split(words[0], "the command")
    only = words[0] if len(words) == 1 else ""
    changes: dict[str, Any] = {"command": words}
    if only in ("process", "inline"):
        changes = {"placement": only}
    elif only.endswith(".toml"):
        changes, folder = read_toml(folder / only), (folder / only).parent
    elif ":" in only:
        changes = {"handler": only}
    if "handler" in changes and spec.placement != "inline":
        changes.setdefault("placement", "process")
    _complete(changes, folder, only)
    changed = convert(_merged(structs.asdict(spec), changes), ServiceSpec, only or "the command")
    if changed.kind != spec.kind or changed.placement == "remote":
        raise ContentError(f"{only}: a swap cannot change a service's kind, or make it remote")
    return changed
