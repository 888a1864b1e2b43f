"""Following a page from top to bottom, in a folder of its own, as a reader would."""

import os
import re
import shutil
import socket
import sys
from pathlib import Path

import yaml

import tickwork as tw
from manual import props
from manual.commands import call
from manual.contexts import CONTEXTS, BlockContext, PageContext
from manual.files import SUFFIXES, add, named_file
from manual.marks import marked, marks_in, without_marks
from manual.pages import ROOT, commands_in, path_of, snippets
from manual.placing import MANIFEST, PythonGames, complete_manifest, place_lua

# Where a block goes if nothing names its file. It is a mistake for any other kind to have no name.
USUAL_FILES = {
    "toml": "game.toml",
    "rules": "rules/example.rules",
    "play": "plays/{line}.play",
    "c": "kernels/example.cu",
}
LOOKS_RUNNABLE = re.compile(
    r"^(\$ |tickwork [a-z]|(pip|python3?|pytest|sudo|npm|node|import) |@game\.|function \w+\.)",
    re.M,
)


class Reader:
    """Code is played when the next code or command comes, so that data may follow it."""

    def __init__(self, page, shell, capfd):
        self.page, self.shell, self._capfd = page, shell, capfd
        self.context = CONTEXTS.get(page, PageContext())
        self.port = _free_port()
        # What was printed, and the marks that were put into code.
        self.heard, self._owed = "", set()
        self._games, self._scene, self._script = PythonGames(), "", {"__name__": "page"}
        self._unplayed, self._unchecked = None, {}

    def follow(self, page_blocks):
        self._furnish()
        for block, context in self._in_context(page_blocks):
            try:
                self._take(block._replace(text=self.filled(block.text)), context)
            except BaseException as error:
                error.add_note(f"at or before the block at {block}")
                raise
        self._settle()

    def lines_not_run(self):
        self.listen()
        return sorted(self._owed - marks_in(self.heard + self.shell.logs()))

    def listen(self):
        """What has been printed since the last call."""
        self.heard += (news := "".join(self._capfd.readouterr()))
        return without_marks(news)

    def run(self, line, status=0, stays=()):
        """One command, which must end with `status`. Returns what it printed."""
        self.listen()
        (words,) = commands_in(line) if isinstance(line, str) else [line]
        found = self.shell.run(words, " ".join(words).startswith(tuple(stays)))
        said = self.listen()
        assert found in (status, None) or status is None, f"{words} gave {found}:\n{said}"
        return said

    def filled(self, text):
        everywhere = {
            "~/.local/share": os.environ["XDG_DATA_HOME"],
            "~/.config": os.environ["XDG_CONFIG_HOME"],
            "/var/lib/": "./state-of-",
        }
        for words, filling in (self.context.fill | everywhere).items():
            text = text.replace(words, filling.format(port=self.port, python=sys.executable))
        return text

    def _furnish(self):
        if self.context.sample:
            shutil.copytree(ROOT / "content/games" / self.context.sample, ".", dirs_exist_ok=True)
        _write(self.context)

    def _in_context(self, page_blocks):
        contexts, runnable = {}, [each for each in page_blocks if each.language != "text"]
        for words, context in self.context.at.items():
            having = [each for each in runnable if words in each.text]
            assert len(having) == 1, f"contexts.toml: {len(having)} blocks have {words!r}"
            contexts[having[0]] = context
        return [(block, contexts.get(block, BlockContext())) for block in page_blocks]

    def _take(self, block, context):
        if block.language in ("python", "lua"):
            if block.lead or not self._is_new_file(block):
                self._settle(only_after_code=True)
            _write(context)
            self._take_code(block, context)
        elif block.language in SUFFIXES:
            self._take_data(block, context)
        elif block.language in ("sh", "console"):
            self._settle()
            self._take_commands(block, context)
        else:
            assert block.language == "text", f"nothing runs a block labelled {block.language!r}"
            assert not LOOKS_RUNNABLE.search(block.text), "code or commands are labelled as text"

    def _is_new_file(self, block):
        """With no words before it, such a block is part of the same step."""
        return (name := named_file(block)) and not Path(name).exists()

    def _take_code(self, block, context):
        text, name = marked(block), context.file or named_file(block)
        self._owed |= marks_in(text)
        if block.language == "lua":
            self._scene = place_lua(text, context, name)
            self._unplayed = MANIFEST
        elif name and "tw.Game(" not in text and Path(name) != self._games.file:
            add(Path(name), f"{context.top}\n{text}{context.then}\n")
            self._unplayed = MANIFEST if "tw.Plugin(" in text else self._unplayed
        elif file := self._games.place(text, context, name):
            self._unplayed = file
        else:
            code = "\n" * (block.line - 1) + text + context.then
            exec(compile(code, path_of(self.page), "exec"), self._script)

    def _take_data(self, block, context):
        name = context.file or named_file(block) or USUAL_FILES.get(block.language)
        assert name, "name its file in the paragraph above it"
        file = Path(self.filled(name.replace("{line}", str(block.line))))
        if file == MANIFEST and self._unplayed != MANIFEST:  # another game begins
            self._settle(only_after_code=True)
        if block.language == "json" or re.match(r"(#.*\n)?name = ", block.text):
            file.unlink(missing_ok=True)
            add(file, self.context.files.get(name, "") + "\n")
        _write(context)
        add(file, f"{context.top}{block.text}{context.then}")
        self._unchecked[file] = None

    def _take_commands(self, block, context):
        for words in commands_in(self.filled(context.given)):
            self.run(words, stays=context.stays)
        if block.text.startswith("umask"):  # a script, rather than a list of commands
            assert call("sh", "-ec", block.text) == 0
        elif block.language == "sh":
            for words in commands_in(block.text):
                self.run(words, stays=context.stays)
        else:
            for line, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block.text, re.M):
                said = self.run(line, None if shown else 0)
                assert not shown or _lines_of(said) == _lines_of(shown), said

    def _settle(self, only_after_code=False):
        if only_after_code and not self._unplayed:
            return
        if self._unplayed == MANIFEST:
            complete_manifest(MANIFEST, self._scene)
        for file in self._unchecked:
            self._check(file)
        if self._unplayed:
            play_a_little(self._unplayed)
        self._unplayed, self._unchecked = None, {}

    def _check(self, file):
        """Through the reader that a run would use."""
        match file.name:
            case "game.toml":
                complete_manifest(file, self._scene if file == MANIFEST else "")
                tw.Playtest(file)
            case "controls.toml":
                self.run(["tickwork", "controls", "."])
            case "settings.toml":
                said = self.run(f"tickwork run {file.parent.name}.py --user default")
                assert "settings.toml" not in said, said
            case "identity-migration.json":
                self.run("tickwork world migrate levels")
            case name if name.endswith(".yml"):  # Prometheus is not here to judge it
                yaml.safe_load(file.read_text("utf-8"))
            case _:
                self.run(["tickwork", "check", str(file)])


def play_a_little(file):
    """Steps, presses each control, draws, pauses, flies the autopilot, saves and loads."""
    game = tw.load(file)
    play = tw.Playtest(game)
    play.step(4)
    play.shapes()
    for control in game.controls:
        play.press(control)
        play.step()
        play.shapes()
    play.paused = True
    play.shapes()
    play.paused, play.autopilot = False, game.pilot is not None
    play.load(play.save())
    play.step(4)
    for name, test in list(game.namespaces[0].items() if game.namespaces else ()):
        if name.startswith("test_"):
            test()


def _write(context):
    for name, text in context.files.items():
        borrowed = re.fullmatch(r"first (\w+) of (\S+)", text)
        Path(name).unlink(missing_ok=True)
        add(Path(name), snippets(borrowed[2], borrowed[1])[0] if borrowed else f"{text}\n")
    for name in context.props:
        props.make(Path(name))


def _lines_of(output):
    """In any order, as two streams are read apart. Less addresses, and what --ticks adds."""
    output = re.sub(r"^tick \d+, hash \w+\n", "", output, flags=re.M)
    return sorted(re.sub(r"http://\S+", "http://", output).splitlines())


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]
