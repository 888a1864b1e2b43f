"""The `tickwork` command. Each subcommand imports what it needs, so that all of them start fast."""

import os
import sys
from collections.abc import Sequence

from tickwork.hosts.authoring.hash_seed import pin_hashes
from tickwork.hosts.monitoring.stopping import exit_on_sigterm
from tickwork.messages.collector import import_for_good
from tickwork.messages.errors import ContentError, TickworkError
from tickwork.messages.system.terminal import prepare_terminal

# The commands that may step a world in their own process.
_STEPPING = (
    "run", "replay", "synctest", "pins", "diff", "service", "serve", "join", "soak", "batch",
)  # fmt: skip


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None and sys.argv[1:2] and sys.argv[1] in _STEPPING:
        pin_hashes()
    prepare_terminal()
    if arguments is None and sys.argv[1:2] in (["run"], ["serve"]):
        exit_on_sigterm()
    # Only now, as a process that `pin_hashes` replaces would load it for nothing.
    from tickwork.ops.arguments import shared_parser

    flags = shared_parser().parse_args(arguments)
    # Starting a thread for each core is a good part of the time that numpy takes to import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    module, _, function = flags.handler.partition(":")
    try:
        status: int = getattr(import_for_good(f"tickwork.{module}"), function)(flags)
    except TickworkError as error:
        print(f"tickwork: {error}", file=sys.stderr)
        return 2 if isinstance(error, ContentError) else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as under `head`. Or Python would meet it again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status


if __name__ == "__main__":
    sys.exit(main())
