"""One Lua runtime with the engine's modules in it, and its budgets of memory and time."""

import sys
import time
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from lupa.lua54 import LuaMemoryError, LuaRuntime

from tickwork.messages.errors import GameFault
from tickwork.messages.game import GameInfo
from tickwork.messages.notices import stamped
from tickwork.messages.orders import decode_ref, encode_ref
from tickwork.messages.protocol import ORDERS_PER_MESSAGE_MAX
from tickwork.messages.service import Host
from tickwork.services.script.answers import Answers
from tickwork.services.script.declarations import declarations

MEMORY_BYTES_MAX = 64 * 2**20
OUT_OF_MEMORY = f"the scripts need more than their {MEMORY_BYTES_MAX // 2**20} MB of memory"
_SPARE_BYTES = 64 * 2**10
# Of a tick that is made again, so that what it prints fits in its answer.
_UNPRINTED_MAX, _UNPRINTED_BYTES_MAX = 1000, 8192

_COMPILE = b"""
local name, source = ...
return string.dump(assert(load(source, "=engine/" .. name, "t")))
"""
_BOOT = b"""
local host, modules = ...
package.loaded.host = host
for name, bytecode in pairs(modules) do
  package.preload[name] = assert(load(bytecode, name, "b"))
end
require "buffers"
return (require "main")
"""


@cache
def engine_modules() -> dict[bytes, bytes]:
    """As bytecode. Each load, restart and episode makes a runtime, and parsing is most of that."""
    lua, folder, modules = LuaRuntime(encoding=None), Path(__file__).parent, {}
    for path in sorted((*folder.glob("*.lua"), *folder.glob("api/*.lua"))):
        name = path.relative_to(folder).as_posix().removesuffix(".lua").encode()
        modules[name] = lua.execute(_COMPILE, name, path.read_bytes())
    return modules


def _deny_attribute(_object: object, _name: object, _setting: bool) -> None:
    raise AttributeError("Lua cannot look inside Python objects")


def text_of(message: bytes) -> str:
    return message.decode(errors="backslashreplace")


class Machine:
    """Calls the entries of main.lua, and turns their problems into exceptions."""

    def __init__(self, game: GameInfo, host: Host, seconds_max: float) -> None:
        self.answers = Answers(host)
        self._host = host
        self._seconds_max = seconds_max
        self._deadline = 0.0
        # The tick that prints are of, and whether they have been seen before.
        self.tick, self.is_quiet = 0, False
        self.unprinted: list[str] = []
        self._encode = msgspec.msgpack.Encoder(enc_hook=encode_ref).encode
        self._decode = msgspec.msgpack.Decoder(ext_hook=decode_ref).decode
        self._lua = LuaRuntime(
            encoding=None,
            register_eval=False,
            register_builtins=False,
            attribute_filter=_deny_attribute,
            max_memory=MEMORY_BYTES_MAX,
        )
        modules, host_module = engine_modules(), self._host_module(game)
        host_module[b"bindings"] = b" ".join(name for name in modules if name.startswith(b"api/"))
        main = self._lua.execute(_BOOT, host_module, self._lua.table_from(modules))
        self._entries = {name.decode(): entry for name, entry in main.items()}

    def call(self, entry: str, *arguments: object) -> Any:
        """The entry's results. Strings cross as bytes."""
        try:
            results = self._entries[entry](*arguments)
        except LuaMemoryError:
            raise GameFault(OUT_OF_MEMORY) from None
        if type(results) is not tuple:
            results = (results,)
        problem = results[0]
        if problem is None:
            return results[1:]
        raise problem if isinstance(problem, BaseException) else GameFault(text_of(problem))

    def pack(self, value: object) -> bytes:
        return self.admit(self._encode(value))

    def admit(self, data: bytes) -> bytes:
        """Make sure that `data` fits in Lua: lupa does not survive failing to hand it over."""
        room_bytes = MEMORY_BYTES_MAX - len(data) - _SPARE_BYTES
        if self._lua.get_memory_used() > room_bytes:
            self._lua.gccollect()
            if self._lua.get_memory_used() > room_bytes:
                raise GameFault(OUT_OF_MEMORY)
        return data

    def _host_module(self, game: GameInfo) -> Any:
        out_of_time = f"still running after {self._seconds_max:g} s. Is this loop endless?"
        return self._lua.table_from(
            {
                b"ask": self._ask,
                b"overdue": self._overdue,
                b"print": self._print,
                b"memory_kb_max": MEMORY_BYTES_MAX // 2**10,
                b"packed_game": self.pack(declarations(game)),
                b"orders_max": ORDERS_PER_MESSAGE_MAX,
                b"out_of_memory": OUT_OF_MEMORY.encode(),
                b"out_of_time": out_of_time.encode(),
            }
        )

    def _print(self, line: bytes) -> None:
        if not self.is_quiet:
            print(stamped(self.tick, text_of(line)), file=sys.stderr, flush=True)
        elif len(self.unprinted) < _UNPRINTED_MAX:
            self.unprinted.append(text_of(line[:_UNPRINTED_BYTES_MAX]))

    def _ask(self, question: bytes, arguments: bytes) -> bytes:
        return self.pack(getattr(self.answers, question.decode())(*self._decode(arguments)))

    def _overdue(self, clock_started: bool) -> bool:
        """Called by the count hook. A short request ends before it, and never reads the clock."""
        self._host.beat()
        now = time.monotonic()
        if not clock_started:
            self._deadline = now + self._seconds_max
        return now > self._deadline
