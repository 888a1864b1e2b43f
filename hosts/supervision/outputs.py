"""The flags that say where a run's output goes: its files, its window and its page."""

import argparse
from pathlib import Path

from tickwork.hosts.saves.replacing import check_replaceable
from tickwork.hosts.supervision.plan import Settings
from tickwork.launch.profile import Profile
from tickwork.messages.errors import ContentError


def direct_outputs(settings: Settings, profile: Profile, flags: argparse.Namespace) -> None:
    settings.ticks, settings.save = flags.ticks, output_path("save", flags.save)
    _direct_output(profile, "render", "screenshot", flags.screenshot)
    _direct_output(profile, "audio", "wav", flags.wav)
    _set_window_option(profile, "fullscreen", flags.fullscreen)
    _set_window_option(profile, "frame_rate", flags.frame_rate)
    _set_window_option(profile, "quality", flags.quality)
    _set_address(profile, getattr(flags, "listen", None))
    _check_distinct(settings, flags)
    check_replaceable(settings.save, "save")
    check_replaceable(settings.record, "recording")


def output_path(flag: str, path: str | None) -> str:
    """Checked now, so that a long run does not end with nowhere to write."""
    if path is None:
        return ""
    file = Path(path).absolute()
    if file.is_dir() or not file.parent.is_dir():
        raise ContentError(f"--{flag} {path}: name a file in a folder that exists")
    return str(file)


def _direct_output(profile: Profile, service: str, option: str, path: str | None) -> None:
    if path is None:
        return
    if service not in profile.services:
        raise ContentError(f"--{option} needs the {service} service. Use --profile offscreen.")
    spec = profile.services[service]
    spec.options, spec.optional = {**spec.options, option: output_path(option, path)}, False


def _set_address(profile: Profile, address: tuple[str, int] | None) -> None:
    if address is None:
        return
    spec = profile.services.get("render")
    if spec is None or spec.options.get("target") != "browser":
        raise ContentError("--listen says where a page is served. Use --profile browser.")
    spec.options = {**spec.options, "host": address[0], "port": address[1]}


def _set_window_option(profile: Profile, option: str, value: int | str | None) -> None:
    if not value:
        return
    if "render" not in profile.services:
        flag = option.replace("_", "-")
        raise ContentError(f"--{flag} needs the render service. Use --profile desktop.")
    spec = profile.services["render"]
    spec.options = {**spec.options, option: value}


def _check_distinct(settings: Settings, flags: argparse.Namespace) -> None:
    """An output must not overwrite another, or an input. A save may replace the one loaded."""
    outputs = [path for path in (settings.record, flags.screenshot, flags.wav, flags.trace) if path]
    level = settings.level if Path(settings.level).is_absolute() else ""
    pack = str(Path(settings.game).parent)
    others = [path for path in (settings.replay, settings.game, pack, level) if path]
    for save in (settings.save, settings.load):
        paths = [Path(path).resolve() for path in (*outputs, *others, save) if path]
        if twice := [path for path in paths if paths.count(path) > 1]:
            raise ContentError(f"{twice[0]}: it is named twice, and one use would overwrite it")
