"""What a test does to the game that it plays."""

import re
import sys
from collections.abc import Callable, Iterable, MutableMapping
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tickwork.hosts.authoring import loading
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.authoring.screen import Screen
from tickwork.hosts.outside.kept import Profile, Settings
from tickwork.hosts.playtest.errors import runs_game
from tickwork.hosts.playtest.hands import Hands
from tickwork.hosts.playtest.invariants import check_invariants
from tickwork.hosts.playtest.observed import Heard, Observed
from tickwork.hosts.playtest.unsupervised import open_session
from tickwork.hosts.saves.asked import AskedSaves
from tickwork.hosts.saves.files import read_file, write_save
from tickwork.hosts.saves.fitting import world_from
from tickwork.hosts.saves.save import Save
from tickwork.hosts.ticking.inbox import outcomes_of
from tickwork.hosts.ticking.piloting import device_orders
from tickwork.hosts.turns.motion import only_motion
from tickwork.hosts.turns.resting import Resting
from tickwork.kernel import declared
from tickwork.kernel.component import State
from tickwork.kernel.errors import WorldError
from tickwork.kernel.journal import Entry
from tickwork.kernel.systems.controls import is_typing
from tickwork.kernel.systems.saves.orders import QUICK_SLOT, Saved
from tickwork.kernel.systems.turns.clock import clock_of
from tickwork.kernel.world import World
from tickwork.messages.game import TICKS_PER_SECOND, GameInfo
from tickwork.messages.menus import Edits, Effect, Value
from tickwork.messages.orders import Order, Outcome
from tickwork.messages.protocol import Drawing

if TYPE_CHECKING:
    from tickwork.hosts.kit.hands import KitHands

_SOURCE = "playtest"


class Playtest(Observed):
    """A game played by a test: no process, no window, and none of the user's files.

    `game` is a `tw.Game`, a file, a folder or a sample's name. The game's own exception comes out
    as itself. While `autopilot` is true, the game's own scripted player has the controls.
    `states`, such as a profile, are in place before the start functions run. `level`, a name or a
    file, takes the place of the game's first.
    """

    @runs_game
    def __init__(
        self,
        game: Game | str | Path,
        seed: int = 0,
        *,
        autopilot: bool = False,
        states: Iterable[State] = (),
        settings: Settings | None = None,
        level: str | Path | None = None,
    ) -> None:
        game = game if isinstance(game, Game) else loading.load(game)
        if level is not None:
            from tickwork.hosts.levels import given

            given.start_in(game := given.apart(game), str(level), seed)
        world = game.world(seed, states=states)
        super().__init__(open_session(game, world, describe=self._describe), settings)
        self.autopilot, self._seed = autopilot, seed
        self._hands = Hands(game, self._simulation.info)
        self._waiting: list[Order] = []
        self._asked = AskedSaves(
            self._session, {}, self._load_slot, partial(print, file=sys.stderr)
        )
        self._resting = Resting(self._session)
        self.has_quit = False

    @property
    def kit(self) -> "KitHands":
        """Works the ability bars of `tw.kit`, as the devices do."""
        from tickwork.hosts.kit.hands import KitHands

        return KitHands(self)

    @property
    def slots(self) -> MutableMapping[str, bytes]:
        """What the game and its menus have saved, by slot. A test may put its own there."""
        self._asked.list_again()
        return self._asked.slots

    @slots.setter
    def slots(self, slots: MutableMapping[str, bytes]) -> None:
        self._asked.slots = slots
        self._asked.list_again()

    @runs_game
    def step(self, ticks: int = 1, *, seconds: float | None = None) -> None:
        """Take so many ticks, or the nearest to so many seconds of play.

        While a turn-based game waits, their time passes and no tick runs.
        """
        for _ in range(count_of(ticks, seconds)):
            self._pass_time()

    @property
    @runs_game
    def waits(self) -> bool:
        """Whether a turn-based game has no use for a tick until it is given an order."""
        return not self._why_not_waiting()

    @runs_game
    def settle(self, *, seconds: float = 60) -> int:
        """Step until a turn-based game waits, and return the ticks that it took."""
        limit, taken = count_of(0, seconds), 0
        while reason := self._why_not_waiting():
            if taken == limit:
                raise AssertionError(f"it does not wait after {seconds:g} s: {reason}.\n{self}")
            self._advance()
            taken += 1
        return taken

    @runs_game
    def until(self, condition: Callable[[], object], *, seconds: float = 60) -> int:
        """Step until `condition()` is true, and return the ticks that it took.

        Raises `AssertionError` if it is still false after `seconds` of play.
        """
        limit = count_of(0, seconds)
        for taken in range(limit + 1):
            if condition():
                return taken
            if taken < limit:
                self._pass_time()
        why = ", and the game waits for an order" * self.waits
        raise AssertionError(
            f"{source_of(condition)} is still false after {seconds:g} s{why}.\n{self}"
        )

    @runs_game
    def hold(self, name: str, value: float = 1, *, player: int = 0) -> None:
        """Hold a control, or a key, from the next tick on. An axis takes -1 to 1."""
        if name in self.game.controls:
            self.world.input[player].check(name, value)
        self._queue(self._hands.move(name, value, player))

    @runs_game
    def release(self, name: str | None = None, *, player: int = 0) -> None:
        """Let go on the next tick: of one control or key, or of all."""
        if name is None:
            self._queue(self._hands.let_go(self.world, self._waiting))
        else:
            self.hold(name, 0, player=player)

    @runs_game
    def press(
        self,
        name: str,
        value: float = 1,
        *,
        player: int = 0,
        ticks: int = 1,
        seconds: float | None = None,
    ) -> None:
        """Hold, take a tick or as long as is given, and release."""
        self.hold(name, value, player=player)
        self.step(ticks, seconds=seconds)
        self.release(name, player=player)

    @runs_game
    def point(
        self, x: float, y: float, *, screen: tuple[float, float] | None = None, player: int = 0
    ) -> None:
        """Move the pointer on the next tick. `screen` is its place in the picture, if other."""
        self._use_device(player, pointer=(x, y, *(screen or ())))

    @runs_game
    def click(
        self,
        x: float,
        y: float,
        button: str = "mouse_left",
        *,
        screen: tuple[float, float] | None = None,
    ) -> None:
        """Point there and press a mouse button, which takes a tick."""
        self.point(x, y, screen=screen)
        self.press(button)

    @runs_game
    def scroll(self, up: float, right: float = 0, *, player: int = 0) -> None:
        """Turn the wheel by so many notches, which takes a tick."""
        self._use_device(player, wheel=(right, up))
        self._advance()

    @runs_game
    def type(self, text: str, *, player: int = 0) -> None:
        """Type, taking a tick for each line. "\\n" is Enter, and "\\b" Backspace."""
        for line in re.findall(r"[^\n]*\n|[^\n]+", text):
            if not is_typing(self.world, player):
                raise WorldError(f"{line!r} cannot be typed: the game is not taking text just now")
            self._use_device(player, text=line)
            self._advance()

    @runs_game
    def give(self, order: declared.Order | Order, *, player: int = 0) -> Outcome:
        """Take a tick with this order. The outcome's `refused` is the reason, or is empty."""
        given = [self.world.call_of(order, player) if isinstance(order, declared.Order) else order]
        self._queue(given)
        return outcomes_of(given, self._advance())[0]

    @runs_game
    def choose(self, label: str | int, value: Value | None = None, *, player: int = 0) -> Outcome:
        """Choose a menu's item, or give it a value. If it has orders, that takes a tick.

        The outcome is that of the first order to be refused, or else of the last.
        """
        from tickwork.hosts.menus.choosing import choose

        kept = dict(self._entered.get(player, {}))
        effect = choose(lambda edits: self._menus(player, edits), label, value, player, kept)
        self._entered[player] = kept
        self._queue([*effect.orders])
        outcomes = outcomes_of(effect.orders, self._advance()) if effect.orders else [Outcome()]
        outcome = next((each for each in outcomes if each.refused), outcomes[-1])
        if not outcome.refused:
            self._act(effect)
        return outcome

    @runs_game
    def save(self, path: str | Path | None = None) -> bytes:
        """The world as a save file has it. With a `path`, that file is written."""
        data = self._simulation.save().encode()
        if path is not None:
            write_save(Path(path), data)
        return data

    @runs_game
    def load(self, save: bytes | str | Path) -> None:
        """Carry on from what `save` gave, or from a file. The events so far are forgotten."""
        name = "the save" if isinstance(save, bytes) else save
        data = save if isinstance(save, bytes) else read_file(Path(save))
        self._jump(world_from(Save.decode(data, name), self.game, name, states=self._profile()))

    def _describe(self, game: Game) -> GameInfo:
        return game.info()

    def _load_slot(self, data: bytes, slot: str) -> None:
        place = f"the slot {slot!r}"
        world = world_from(Save.decode(data, place), self.game, place, states=self._profile())
        with self._asked.loading(slot):
            self._jump(world)

    def _draw(self, player: int, edits: Edits | None = None) -> tuple[Screen, Drawing]:
        if not (kept := self._entered.get(player)):
            return super()._draw(player, edits)
        from tickwork.hosts.menus.choosing import still_held

        screen, scripted = super()._draw(player, edits or Edits(dict(kept)))
        self._entered[player] = still_held(kept, screen.menus + scripted.menus)
        return screen, scripted

    def _profile(self) -> list[State]:
        """As in a run, it outlasts a load and a restart."""
        return [deepcopy(self.world[kind]) for kind in self.game.named(Profile).values()]

    def _jump(self, world: World) -> None:
        # A script may have been cut off in the middle of a tick.
        self._session.hub.dismiss()
        self._session.restore(world.snapshot(), "load")
        self._session.hub.recall()
        self._session.await_services()
        self._waiting, self._heard, self._entered, self._motion = [], Heard(), {}, None
        self._hands.forget()
        for viewer in self._viewers.values():
            if viewer.console:
                viewer.console.jumped(self.world, False, self._session.inbox)

    def _act(self, effect: Effect) -> None:
        slot = effect.slot.lower() or QUICK_SLOT
        match effect.action:
            case "save":
                self.slots[slot] = self.save()
                self._asked.note(Saved.NAME, slot)
            case "load" if slot not in self.slots:
                raise WorldError(f"nothing is saved in the slot {slot!r}")
            case "load":
                self._load_slot(self.slots[slot], slot)
            case "restart":
                self._jump(self.game.world(self._seed, states=self._profile()))
                self.paused = False
            case "pause" | "resume":
                self.paused = effect.action == "pause"
            case "quit":
                self.has_quit = True

    def _use_device(self, player: int, **devices: object) -> None:
        self._queue(list(device_orders(self.world, player, devices)))

    def _queue(self, orders: list[Order]) -> None:
        for order in orders:
            order.by = _SOURCE
        self._waiting += orders

    def _why_not_waiting(self) -> str:
        if not self.game.takes_turns:
            return "it takes no turns"
        if reason := self._resting.why_not():
            return reason
        if only_motion(self.world, self._waiting) is None or self._asked.has_orders():
            return "it has an order to take"
        is_piloted = self.autopilot and self._resting.pilot_has_orders()
        return "the autopilot has an order to give" * is_piloted

    def _pass_time(self) -> None:
        if self._why_not_waiting():
            self._advance()
        else:
            self._motion = only_motion(self.world, self._waiting)
            clock_of(self.world).wait(self.world.dt)

    def _advance(self) -> Entry:
        self._motion = None
        orders, self._waiting = self._asked.orders() + self._waiting, []
        if self.autopilot:
            orders += self._session.autopilot_orders()
        entry = self._session.advance(orders)
        self._heard.add(entry.events)
        check_invariants(self._session)
        for player in [player for player, kept in self._entered.items() if kept]:
            self._draw(player)  # to notice a menu that closes
        self._asked.carry_out()
        return entry


def count_of(ticks: int, seconds: float | None) -> int:
    if seconds is not None:
        if not 0 <= seconds < float("inf"):
            raise WorldError(f"{seconds} is not a time to play for")
        return round(seconds * TICKS_PER_SECOND)
    if type(ticks) is not int or ticks < 0:
        raise WorldError(f"ticks are whole numbers from 0, not {ticks!r}. Try seconds={ticks!r}.")
    return ticks


def source_of(condition: Callable[[], object]) -> str:
    name = getattr(condition, "__name__", "<lambda>")
    return "the condition" if name == "<lambda>" else f"{name}()"
