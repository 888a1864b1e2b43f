"""The samples' pins, with those of the tests' own scenes and of the stored recordings.

As a program it checks them all, or those that are named. If a hash changes and its scene has not,
SIMULATION_VERSION must rise.
"""

import io
import json
import sys
import tempfile
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

from manual.pages import snippets
from physics import pinned
from pins import edges
from saves.kit import FIXTURES
from spatial import test_land_heights, test_walking_determinism

import tickwork as tw
from tickwork.hosts.authoring.hash_seed import pin_hashes
from tickwork.ops.cli import main
from tickwork.ops.pins import PINS, Pin, check


def hunt():
    """The manual's program for paths."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "hunt.py").write_text(snippets("paths", "python")[0])
        world = tw.load(Path(folder, "hunt.py")).world()
    for _ in range(600):
        world.step()
    return world.hash()


def replayed(file):
    """It holds its own pins: a hash for each tick."""
    with redirect_stdout(io.StringIO()) as output:
        status = main(["replay", str(file), "--trust", "--json"])
    result = json.loads(output.getvalue().splitlines()[-1])
    return "verified" if not status and result["verified"] else "unverified"


SCENES = {
    "pyramid": Pin("01c4fde65508ff42", pinned.pyramid),
    "walkers": Pin("ca030c8ff1b4c42a", pinned.walkers),
    "edits": Pin("f4840292cd0b4d3e", pinned.edits),
    "hunt": Pin("ab0701001c16f948", hunt),
    "trail": Pin("fb6d87bd705cf0c8", test_walking_determinism.final_hash),
    "land": Pin("e7433126a616 e54c72d88181 61a8b71921ba 0c3962a42e4d", test_land_heights.digests),
    "nans": Pin("e095c942c5db2645", edges.nans),
    "zeros": Pin("e027d0c1ecbb4409", edges.zeros),
    "absurd": Pin("c9e717be2124afca", edges.absurd),
    "crowd": Pin("9f125921a13e5ff0", edges.crowd),
    "lua": Pin("d480098ef5c2100a", edges.lua),
    "kernel": Pin("af5cdb1856e5f6cb", edges.kernel),
}
RECORDINGS = {
    file.name: Pin("verified", partial(replayed, file))
    for file in sorted(FIXTURES.rglob("*.twrec"))
}

if __name__ == "__main__":
    pin_hashes()
    sys.exit(check(PINS | SCENES | RECORDINGS, sys.argv[1:]))
