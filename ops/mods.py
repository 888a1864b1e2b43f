"""`tickwork mods`: where a game's mods go, and what became of those that are there."""

import argparse
import json
import sys
from contextlib import redirect_stdout

from tickwork.content.assets import rules_paths
from tickwork.content.images import decode_image
from tickwork.content.mods import is_mod, user_mod_folder
from tickwork.content.user_files import make_folders
from tickwork.content.worldgen.definitions import Frame, Level
from tickwork.content.worldgen.loading import library_of
from tickwork.hosts.authoring.loading import load_with
from tickwork.hosts.authoring.modding import chosen_mods, problems_of, takes_none
from tickwork.messages.errors import ContentError
from tickwork.messages.wording import fit_for


def run(flags: argparse.Namespace) -> int:
    with redirect_stdout(sys.stderr):  # a game may print as it loads
        game = load_with(flags.game, chosen_mods(flags), flags.trust)
    content, folder = game.content, user_mod_folder(game.name)
    if not content.takes_mods:
        raise ContentError(takes_none(content))
    try:
        make_folders(folder)
    except OSError as error:
        raise ContentError(f"{folder}: cannot make it: {error.strerror}") from None
    library = library_of(content)
    defined: list[Frame | Level] = [*library.frames, *library.levels]
    loaded = [
        {
            "kind": type(each).__name__.lower(),
            "name": each.name,
            "uuid": each.uuid,
            "file": str(content.place(each.path)),
        }
        for each in sorted(defined, key=lambda each: each.path)
        if is_mod(each.path)
    ]
    if rules_paths(content.hashes):
        from tickwork.content.rules.loading import load_rules

        loaded += [
            {"kind": "rules", "name": path.rpartition("/")[2], "file": str(content.place(path))}
            for path in load_rules(content).sources
            if is_mod(path)
        ]
    problems = problems_of(content)
    for path in content.hashes:
        if is_mod(path) and path.startswith("images/"):
            file = str(content.place(path))
            try:
                decode_image(file, content.read(path))
            except ContentError as error:
                problems.append(str(error))
            else:
                loaded.append({"kind": "image", "name": path.rpartition("/")[2], "file": file})
    if flags.json:
        print(json.dumps({"folder": str(folder), "loaded": loaded, "problems": problems}))
        return 0
    lines = [f"Your mods for {game.name} go in {folder}"]
    lines += [f"loaded {each['file']}: {each['kind']} {each['name']!r}" for each in loaded]
    lines += [*problems, f"{len(loaded)} loaded, {len(problems)} with problems"]
    print(fit_for(sys.stdout, "\n".join(lines)))
    return 0
