"""Where a block of code goes: into a new game, into the one so far, or into a function of it."""

import re
import symtable
import tomllib
from pathlib import Path
from textwrap import indent

from manual.files import add

IMPORT = "import tickwork as tw\n"
MANIFEST = Path("game.toml")
# A fragment that reads no input runs once, when physics knows of what the start made.
FRAGMENT_TICK = 2


class PythonGames:
    """A page's one-file games, each named after its game."""

    def __init__(self):
        self.file, self._fragments = None, 0

    def place(self, text, context, name):
        """The game's file. None, for a script that is no part of a game."""
        free = _free_names(text)
        if made := re.search(r'^game = tw\.Game\("([^"]+)"', text, re.M):
            self.file = Path(name or f"{made[1]}.py")
            self.file.unlink(missing_ok=True)
            add(self.file, IMPORT)
        elif context.given or free & {"world", "screen"}:
            text = self._function(f"{context.given}\n{text}")
        elif IMPORT in text or not (self.file or "game" in free or context.top):
            return None
        if self.file is None:
            self.file = Path("example.py")
            add(self.file, f'{IMPORT}game = tw.Game("example")\n')
        add(self.file, f"{context.top}\n{text}\n{context.then}\n")
        return self.file

    def _function(self, body):
        self._fragments += 1
        name = f"fragment_{self._fragments}"
        if "screen" in _free_names(body):
            head = f"@game.draw\ndef {name}(world: tw.World, screen: tw.Screen):\n"
            return head + indent(body, "    ")
        head = f"@game.system\ndef {name}(world: tw.World):\n"
        if "world.input" in body:
            return head + indent(body, "    ")
        return f"{head}    if world.tick == {FRAGMENT_TICK}:\n" + indent(body, "        ")


def _free_names(text):
    symbols = symtable.symtable(text, "block", "exec").get_symbols()
    return {each.get_name() for each in symbols if not (each.is_assigned() or each.is_imported())}


def place_lua(text, context, name):
    """Adds it to its scene, and returns that scene's name."""
    whole = re.search(r"^return (\w+)$", text, re.M)
    tables = list(dict.fromkeys(re.findall(r"^function (\w+)\.", text, re.M)))
    if not (whole or tables or name):
        tables, body = ["main"], f"{context.given}\n{text}"
        if "ui:" in body:
            text = f"function main.render()\n{indent(body, '  ')}end\n"
        else:
            once = f"if world:tick() ~= {FRAGMENT_TICK} then return end\n"
            body = body if "input:" in body else once + body
            text = f"function main.update(dt)\n{indent(body, '  ')}end\n"
    file = Path(name or f"scenes/{whole[1] if whole else tables[0]}.lua")
    if whole:
        file.unlink(missing_ok=True)
    elif not file.exists():
        # Callbacks of several scenes in one block become those of one.
        others = "".join(f"local {table} = {tables[0]}\n" for table in tables[1:])
        add(file, f"local {tables[0]} = {{}}\n{others}return {tables[0]}\n")
    add(file, f"{context.top}\n{text}")
    add(file, f"{context.then}\n")
    return file.stem


def complete_manifest(file, scene):
    """Gives it what the page does not state: a name, and the newest scene to start in."""
    lines = file.read_text("utf-8").splitlines(keepends=True) if file.exists() else []
    text = "".join(line for line in lines if "# assumed" not in line)
    stated = tomllib.loads(text)
    assumed = {"name": "example", "scene": scene}
    missing = [key for key, value in assumed.items() if value and key not in stated]
    file.write_text("".join(f'{key} = "{assumed[key]}"  # assumed\n' for key in missing) + text)
