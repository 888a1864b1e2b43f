"""Checking a script's kernels. A file may name one as it loads, when there is no world to ask."""

from collections.abc import Mapping

from tickwork.content.kernels.arguments import pick_kernel
from tickwork.content.kernels.compiler import compile_source
from tickwork.content.kernels.sources import UNFILED, kernel_path
from tickwork.content.spelling import plain_source
from tickwork.messages.errors import ContentError
from tickwork.messages.protocol import ReadFile
from tickwork.messages.service import Host


def checked(
    host: Host, files: Mapping[str, str], program: Mapping[str, str], must_pick: bool
) -> dict[str, str]:
    """Its `file` and `name` as its handle spells them, or else the `problem`."""
    try:
        if "file" in program:
            path = kernel_path(files, program["file"])
            text = host.ask(ReadFile(files[path])).decode(errors="replace")
        else:
            path, text = "", program["source"]
        host.beat()
        kernels = compile_source(plain_source(text), path or UNFILED)
        is_one = must_pick or len(kernels) == 1
        name = pick_kernel(kernels, program.get("name")).name if is_one else ""
    except ContentError as error:
        return {"problem": str(error)}
    return {"file": path, "name": name}
