"""Which of the devices' doings go to the viewer's menus, and which to the game."""

from collections.abc import Callable, Iterable, Mapping

from tickwork.messages.game import Binding, HostAction
from tickwork.messages.keys import FUNCTION_KEYS, MOUSE_BUTTONS, PAD_STICKS, WHEEL_KEYS
from tickwork.messages.menus import KEY_MEANINGS, PAD_MEANINGS, Grab, Hold, Stroke
from tickwork.messages.window import WindowEvent
from tickwork.services.input.controls import KEYBOARD, PRESS_LEVEL, Switch, switch_of
from tickwork.services.input.text_entry import printable

REPEAT_DELAY_NS, REPEAT_EVERY_NS = 400 * 10**6, 80 * 10**6
# Presses this close together are mashing.
RAPID_NS = 400 * 10**6
# Below the press level, so that a trembling stick steps once.
_RELEASE_LEVEL = 0.3
_REPEATING = {name for name, does in PAD_MEANINGS.items() if does not in ("accept", "cancel")} | {
    "x"
}
_PAUSING = ("pause", "resume", "toggle_pause", "step")


class MenuGate:
    def __init__(self, send: Callable[[Stroke], None]) -> None:
        self._send = send
        self._grab: Grab | None = None
        self._holds: dict[int, Hold] = {}
        self._bindings: dict[Switch, list[Binding]] = {}
        self._pressed_ns: dict[Switch, int] = {}
        # The keys that are down, and whether a menu had the press.
        self._down: dict[str, bool] = {}
        # Whose menu had the last key, and so has the text that it types.
        self._typist: int | None = None
        self._place, self._turned = (0.0, 0.0), 0.0
        # The pads' pressed inputs, with their signs, and for each player the one to repeat.
        self._pushed: dict[Switch, str] = {}
        self._repeats: dict[int, tuple[str, int]] = {}
        # The inputs that went down for an ability bar, which hears them come up too.
        self._for_bars: set[Switch] = set()
        self._world: tuple[float, float] | None = None

    def rebind(self, bindings: Iterable[Binding]) -> None:
        self._bindings = {}
        for binding in bindings:
            self._bindings.setdefault(switch_of(binding), []).append(binding)

    def follow(self, grab: Grab | None) -> bool:
        """Whether what is taken has changed, so that controls may have to be let go."""
        before, self._grab = (self._holds, self.wants_pads), grab
        self._holds = {hold.player: hold for hold in grab.holds} if grab else {}
        self._repeats = {n: each for n, each in self._repeats.items() if n in self._holds}
        return (self._holds, self.wants_pads) != before

    @property
    def wants_pads(self) -> bool:
        return bool(self._holds or (self._grab and self._grab.pads))

    def holder(self, switch: Switch) -> Hold | None:
        """The hold that takes this key or pad input from the game."""
        device, name = switch
        bindings, first = self._bindings.get(switch, ()), self._holds.get(0)
        is_typed = device == KEYBOARD and name not in FUNCTION_KEYS and name != "escape"
        if is_typed and first and first.types:
            return first
        # A shared keyboard's keys are theirs whose controls they work.
        players = [each.player for each in bindings] or [max(device, 0)]
        hold = next((self._holds[player] for player in players if player in self._holds), None)
        kept = hold and any(each.control in hold.keep for each in bindings)
        return None if hold and kept and not _has_use(hold, switch) else hold

    def takes(self, event: WindowEvent, host_keys: Mapping[str, HostAction]) -> bool:
        """Whether the game is not to hear of it. It hears every release, so that nothing sticks."""
        if event.what == "blur":
            self._down.clear()
            self._for_bars = {each for each in self._for_bars if each[0] != KEYBOARD}
            self._send_if_shown(Stroke("leave", 0, event.at_ns))
            return False
        if event.what == "text":
            if self._typist in self._holds and (text := printable(event.key)):
                self._send(Stroke("text", self._typist or 0, event.at_ns, text))
            return False
        if event.key and event.key not in MOUSE_BUTTONS:
            return self._takes_key(event, host_keys.get(event.key))
        return self._takes_pointer(event)

    def passed(self, event: WindowEvent) -> None:
        """Note an event that something else had first."""
        self._typist = None
        if event.what == "up":
            self._down.pop(event.key, None)
            self._lift((KEYBOARD, event.key), event.at_ns)
        elif event.what == "down":
            self._down[event.key] = False
            self._is_rapid((KEYBOARD, event.key), event.at_ns)

    def _takes_key(self, event: WindowEvent, action: HostAction | None) -> bool:
        key, switch = event.key, (KEYBOARD, event.key)
        if event.what == "up":
            self._down.pop(key, None)
            self._lift(switch, event.at_ns)
            return False
        hold = self.holder(switch)
        if not hold and (switch in self._for_bars or self._is_for_bars(key)):
            if event.what == "down":
                self._strike(switch, event.at_ns, self._is_rapid(switch, event.at_ns))
            self._typist = None
            return True
        if hold and action and not _has_use(hold, switch):
            is_free = key == "escape" or (action in _PAUSING and not hold.types)
            hold = None if is_free or key in FUNCTION_KEYS else hold
        rapid = event.what == "down" and self._is_rapid(switch, event.at_ns)
        if event.what == "down":
            self._down[key] = hold is not None
        self._typist = hold.player if hold and self._down.get(key) else None
        if self._typist is not None:
            shift, control = (
                f"left_{name}" in self._down or f"right_{name}" in self._down
                for name in ("shift", "control")
            )
            flags = event.what == "repeat", rapid, shift, control
            self._send(Stroke("key", self._typist, event.at_ns, key, (0.0, 0.0), 0.0, *flags))
        return hold is not None

    def _takes_pointer(self, event: WindowEvent) -> bool:
        before, world_before, at_ns = self._place, self._world, event.at_ns
        rapid = event.what == "down" and self._is_rapid((KEYBOARD, event.key), at_ns)
        if event.what in ("up", "lift"):
            self._lift((KEYBOARD, event.key or "mouse_left"), at_ns)
        if self._grab is None:
            return False
        if event.place:
            inside = event.place.inside or event.what != "point" or "mouse_left" in self._down
            self._place = (event.place.screen_x, event.place.screen_y) if inside else (-1e6, -1e6)
            self._world = (event.place.x, event.place.y) if inside else None
        (x, y), finger = self._place, f"finger {event.finger}"
        is_over = self._grab.covers(x, y)
        is_taken = 0 in self._holds or is_over
        name = finger if event.what in ("touch", "lift") else event.key
        if event.what in ("up", "lift"):
            if self._down.pop(name, False) and name in ("mouse_left", finger):
                self._send(Stroke("release", 0, at_ns, place=self._place))
            return False
        if event.what == "down" or (event.what == "touch" and name not in self._down):
            is_taken = is_over or self.holder((KEYBOARD, name)) is not None
            self._down[name] = is_taken
            if is_taken and name in ("mouse_left", finger):
                self._send(Stroke("press", 0, at_ns, place=self._place, rapid=rapid))
            button = event.key or "mouse_left"
            if not (is_taken and button == "mouse_left") and self._is_for_bars(button):
                self._strike((KEYBOARD, button), at_ns)
                return True
            return is_taken
        if event.what == "wheel":
            self._turned = self._turned + event.wheel[1] if is_taken else 0.0
            if abs(self._turned) >= 1 / 3:
                self._send(
                    Stroke(
                        "wheel", 0, at_ns, place=self._place, turn=min(max(self._turned, -99), 99)
                    )
                )
                self._turned = 0.0
            return is_taken
        if self._place != before:  # not when only the world has moved under it
            self._send(Stroke("point", 0, at_ns, place=self._place, world=self._world))
        elif self._world != world_before and self._grab.keys:
            self._send(Stroke("drift", 0, at_ns, place=self._place, world=self._world))
        return self._down.get(name, False)

    def takes_pad(self, switch: Switch, level: float, at_ns: int, heard: bool) -> bool:
        """Unless it is `heard`, as it is not during a capture, the menu is told nothing."""
        (player, name), hold = switch, self.holder(switch)
        signed, pushed = "-" * (level < 0) + name, self._pushed.get(switch)
        if pushed and (pushed != signed or abs(level) < _RELEASE_LEVEL):
            del self._pushed[switch]
            self._lift(switch, at_ns)
            if self._repeats.get(player, ("", 0))[0] == pushed:
                del self._repeats[player]
        if switch not in self._pushed and abs(level) >= PRESS_LEVEL:
            # A stick pushed at a slant steps one way, not two.
            other = (player, name[:-1] + ("x" if name.endswith("y") else "y"))
            if not (name in PAD_STICKS and other in self._pushed):
                self._pushed[switch], rapid = signed, self._is_rapid(switch, at_ns)
                if hold and heard:
                    self._send(Stroke("pad", player, at_ns, signed, rapid=rapid))
                if hold and heard and signed in _REPEATING:
                    self._repeats[player] = signed, at_ns + REPEAT_DELAY_NS
                if heard and not hold and self._grab and switch in self._grab.pads:
                    self._strike(switch, at_ns)
        return hold is not None or switch in self._for_bars

    def repeat_pads(self, now_ns: int) -> None:
        for player, (name, due_ns) in self._repeats.items():
            if now_ns >= due_ns:
                self._repeats[player] = name, now_ns + REPEAT_EVERY_NS
                self._send(Stroke("pad", player, now_ns, name, repeat=True))

    def _is_for_bars(self, key: str) -> bool:
        return bool(self._grab and key in self._grab.keys and 0 not in self._holds)

    def _strike(self, switch: Switch, at_ns: int, rapid: bool = False) -> None:
        self._for_bars.add(switch)
        device, name = switch
        if device == KEYBOARD:
            self._send(
                Stroke("key_down", 0, at_ns, name, self._place, rapid=rapid, world=self._world)
            )
        else:
            self._send(Stroke("pad_down", device, at_ns, name))

    def _lift(self, switch: Switch, at_ns: int) -> None:
        if switch in self._for_bars:
            self._for_bars.remove(switch)
            device, name = switch
            self._send(
                Stroke("key_up" if device == KEYBOARD else "pad_up", max(device, 0), at_ns, name)
            )

    def _is_rapid(self, switch: Switch, at_ns: int) -> bool:
        last_ns, self._pressed_ns[switch] = self._pressed_ns.get(switch), at_ns
        return last_ns is not None and at_ns - last_ns < RAPID_NS

    def _send_if_shown(self, stroke: Stroke) -> None:
        if self._grab:
            self._send(stroke)


def _has_use(hold: Hold, switch: Switch) -> bool:
    device, name = switch
    if device == KEYBOARD and (name == "mouse_left" or name in WHEEL_KEYS):
        return True
    meaning = (KEY_MEANINGS if device == KEYBOARD else PAD_MEANINGS).get(name)
    if meaning == "cancel":
        return hold.cancels
    # Start ends the typing on a pad's keyboard.
    return meaning is not None or (name == "start" and hold.on_board)
