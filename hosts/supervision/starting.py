"""The command and environment that each process of a run starts with."""

import os
import sys
from base64 import b64encode

import msgspec

from tickwork.hosts.supervision.children import Child, Janitor
from tickwork.hosts.supervision.plan import Plan
from tickwork.launch.profile import KERNEL, ServiceSpec
from tickwork.messages.errors import ContentError

# A pool of threads for numpy in every process would only slow each one's start.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": os.environ.get("OPENBLAS_NUM_THREADS", "1")}
# The module of the services that run a game's own sources and followers.
BRIDGES = "tickwork.hosts.outside.service"


def python_module(module: str, *arguments: str) -> list[str]:
    # -P, so that a file in the working folder cannot stand in for one of the engine's imports.
    return [sys.executable, "-P", "-u", "-m", module, *arguments]


def start_kernel(plan: Plan, janitor: Janitor) -> Child:
    # Not JSON, which has no way to write a limit of `inf`.
    packed = b64encode(msgspec.msgpack.encode(plan)).decode()
    command = python_module("tickwork.hosts.ticking.kernel_process")
    environment = {**_ENVIRONMENT, "TICKWORK_PLAN": packed}
    return Child(KERNEL, command, environment, janitor, keep_stdout=not plan.log_mark)


def start_service(
    name: str, instance: int, spec: ServiceSpec, address: str, janitor: Janitor
) -> Child:
    environment = {
        **_ENVIRONMENT,
        "TICKWORK_ADDRESS": address,
        "TICKWORK_NAME": name,
        "TICKWORK_INSTANCE": str(instance),
    }
    command, directory = spec.command, spec.directory
    if spec.placement == "process":
        loop = (
            "hosts.outside.process" if spec.handler.startswith(f"{BRIDGES}:") else "messages.loop"
        )
        command, directory = python_module(f"tickwork.{loop}", spec.handler), ""
    try:
        return Child(name, command, environment, janitor, directory)
    except (OSError, ValueError) as error:
        place = f" in {directory}" if directory else ""
        cause = getattr(error, "strerror", error)
        raise ContentError(f"{name}: cannot run {command[0]}{place}: {cause}") from None
