"""From a fresh checkout: `python3 ops/dev.py play`, `test` or `bench`.

Each first installs what it lacks. This file uses only the standard library.
"""

from __future__ import annotations

import argparse
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
CONSTRAINTS = ROOT / "ops" / "constraints.txt"
GAME = "platformer"

_TO_PLAY = (
    "libportaudio2", "libvulkan1", "mesa-vulkan-drivers",
    "libx11-6", "libxcursor1", "libxi6", "libxinerama1", "libxrandr2",
)  # fmt: skip
_TO_TEST = (
    *_TO_PLAY,
    "binutils", "libpython3-dev",  # PyInstaller needs objdump, and Python as a shared library
    "chromium", "fonts-dejavu-core", "g++", "git", "imagemagick", "openbox", "procps", "xauth",
    "xdotool", "xvfb",
    "bubblewrap", "iproute2", "openssl", "sudo", "systemd",  # for the manual's servers and clusters
    # Debian's would clash with a Node from elsewhere.
    *(() if shutil.which("node") and shutil.which("npm") else ("nodejs", "npm")),
)  # fmt: skip


def call(*command: object) -> int:
    return subprocess.call([str(word) for word in command], cwd=ROOT)


def must(*command: object) -> None:
    if status := call(*command):
        sys.exit(status)


def tool(name: str) -> Path:
    if sys.platform == "win32":
        return ENVIRONMENT / "Scripts" / f"{name}.exe"
    return ENVIRONMENT / "bin" / name


def _is_installed(package: str) -> bool:
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ", package]
    return "installed" in subprocess.run(query, capture_output=True, text=True).stdout.split()


def _can_sudo() -> bool:
    ask = ["sudo", "-n", "true"]
    return bool(shutil.which("sudo")) and not subprocess.run(ask, capture_output=True).returncode


def install_system_packages(packages: list[str]) -> bool:
    """Whether they are all there now. Away from Debian, they are the user's to provide."""
    if sys.platform != "linux":
        return True
    if not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return True
    missing = [package for package in packages if not _is_installed(package)]
    if not missing:
        return True
    prefix = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if prefix and not _can_sudo():
        print("Some system packages are missing. To install them, run:", file=sys.stderr)
        print(f"sudo apt-get update && sudo apt-get install {' '.join(missing)}", file=sys.stderr)
        return False
    print(f"Installing {', '.join(missing)}", flush=True)
    apt = [*prefix, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    call(*apt, "update")
    return call(*apt, "install", "-y", "--no-install-recommends", *missing) == 0


def install_environment(extras: str) -> None:
    """Does nothing while the requirements and the checkout's place are what they were."""
    wanted = bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes()
    stamp = ENVIRONMENT / f".installed-{hashlib.sha256(wanted + extras.encode()).hexdigest()[:16]}"
    if stamp.exists():
        return
    print(f"Installing Python packages in {ENVIRONMENT}", flush=True)
    if not tool("pip").exists():
        must(sys.executable, "-m", "venv", ENVIRONMENT)
    must(tool("python"), "-m", "pip", "install", "-q", "-c", CONSTRAINTS, "-e", f".{extras}")
    stamp.touch()


def prepare(packages: tuple[str, ...], extras: str, insist: bool) -> None:
    # Debian ships Python without the part of it that makes environments.
    no_venv = importlib.util.find_spec("ensurepip") is None
    complete = install_system_packages([*packages, *["python3-venv"] * no_venv])
    if not complete and (insist or no_venv):
        sys.exit(1)
    install_environment(extras)


def has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def play(arguments: list[str]) -> int:
    # Another maker's graphics driver may serve, so play is tried whatever is missing.
    prepare(_TO_PLAY, "", insist=False)
    if has_display():
        return call(tool("tickwork"), "run", GAME, *arguments)
    picture = ROOT / "out" / f"{GAME}.png"
    picture.parent.mkdir(exist_ok=True)
    print(f"There is no display, so {GAME} plays itself offscreen, to {picture}", flush=True)
    offscreen = ["--profile", "offscreen", "--autopilot", "--unpaced", "--ticks", "330"]
    return call(tool("tickwork"), "run", GAME, *offscreen, "--screenshot", picture, *arguments)


# In one cache, each platform would push the other out.
_CHECKS = ("mypy", "mypy --platform win32 --cache-dir .mypy_cache/win32", "lint-imports")


def _check(line: str) -> subprocess.CompletedProcess[str]:
    name, *words = line.split()
    command = [str(tool(name)), *words]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, errors="replace")


def test(arguments: list[str]) -> int:
    prepare(_TO_TEST, "[dev]", insist=True)
    must(tool("ruff"), "check", ".")
    must(tool("ruff"), "format", "--check", ".")
    # These follow the links in tickwork/, which Git for Windows leaves out unless it is asked.
    checks = _CHECKS if (ROOT / "tickwork" / "kernel").is_dir() else ()
    if sys.platform != "linux":
        print("The whole suite needs Linux. These are the tests for any system.", flush=True)
        arguments = ["tests/platforms", *arguments]
    with ThreadPoolExecutor(1) as beside:
        checked = beside.map(_check, checks)
        # More workers than two cores have room for, since many tests wait on a clock or a process.
        status = call(tool("pytest"), "-q", "--numprocesses=3", "--dist=worksteal", *arguments)
        for done in checked:
            print(done.stdout + done.stderr if done.returncode else done.stdout.splitlines()[-1])
            status = status or done.returncode
    return status


def bench(arguments: list[str]) -> int:
    if sys.platform != "linux":
        sys.exit("The benchmarks need Linux.")
    prepare(_TO_TEST, "[bench]", insist=True)
    display = [] if has_display() else ["xvfb-run", "--auto-servernum"]
    return call(*display, tool("tickwork"), "bench", *arguments)


def main() -> int:
    commands = {"play": play, "test": test, "bench": bench}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=commands)
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="for tickwork, or for pytest")
    flags = parser.parse_args()
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Tickwork needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    try:
        return commands[flags.command](flags.arguments)
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
