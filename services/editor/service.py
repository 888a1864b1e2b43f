"""The editor service: the render service, with panels around its picture."""

import time
from collections.abc import Sequence
from contextlib import suppress

from imgui_bundle import imgui
from msgspec.structs import replace

from tickwork.messages.editing import ReadStatus
from tickwork.messages.errors import ContentError, ProtocolError
from tickwork.messages.protocol import (
    Command,
    Edit,
    Frame,
    Message,
    Outcomes,
    Subscription,
    Viewing,
    Welcome,
)
from tickwork.messages.service import Host
from tickwork.services.editor.bench import Bench, Panel
from tickwork.services.editor.panels import standard_panels
from tickwork.services.editor.shell import Shell
from tickwork.services.editor.stage import Stage
from tickwork.services.editor.window import EditorWindow
from tickwork.services.render.gpu import Texture
from tickwork.services.render.pacing import picture_rate
from tickwork.services.render.service import Options, Render
from tickwork.services.render.submitting import await_software
from tickwork.services.render.target import Target
from tickwork.services.render.viewport import expanded_size

# ImGui takes a few pictures to settle after a change, as its layout comes from the one before.
_SETTLING_PICTURES = 3
_PASSES_MAX = 4
# With nothing happening, for tooltips, the caret and what the host has not announced.
_IDLE_NS = 400_000_000
# In play, panels ask again this often. Each question may wait for a tick to end.
_REREAD_NS = 100_000_000


class Editor(Render):
    kind = "source"  # type: ignore[assignment]
    bench: Bench
    _window: EditorWindow

    def panels(self) -> list[Panel]:
        return standard_panels()

    def leave(self) -> None:
        """The user has quit. A guest leaves the run as it is."""
        raise SystemExit

    def start(self, welcome: Welcome, host: Host) -> Subscription:
        if welcome.inline:
            raise ContentError("the editor needs a process of its own")
        wanted, last = super().start(welcome, host), getattr(self, "bench", None)
        stage = Stage(self._gpu, self._painter, self._window.backend)
        self.bench = Bench(welcome.game, host, stage, self._playback.newest)
        if last:
            last.stage.close()
            self.bench.status, self.bench.selection = last.status, last.selection
        self.shell = Shell(self.panels())
        self._pictures_owed, self._revised_ns = _SETTLING_PICTURES, 0
        self._has_heard = self._is_catching_up = False
        self._viewing: Viewing | None = None
        self._told: Viewing | None = None
        views = dict(wanted.views)
        for panel in self.shell.panels:
            views |= panel.views(welcome.game)
        return replace(wanted, views=views, hides_pause=True)

    def handle(self, message: Message) -> Sequence[Message]:
        replies, bench = super().handle(message), self.bench
        if isinstance(message, Frame):
            bench.moment, bench.paused = self._playback.newest, message.paused
            if message.paused or time.monotonic_ns() - self._revised_ns > _REREAD_NS:
                self._revise()
        elif isinstance(message, Outcomes):
            bench.hear_outcomes(message)
        for panel in self.shell.panels:
            panel.hear(bench, message)
        self._pictures_owed, self._has_heard = _SETTLING_PICTURES, True
        return [*replies, *bench.take_outbox()]

    def poll(self, now_ns: int) -> Sequence[Message]:
        bench = self.bench
        for message in super().poll(now_ns):
            if isinstance(message, Viewing):
                self._viewing = message
            elif isinstance(message, Command):  # the window's own button
                self.shell.dialogs.leave(bench)
                self._pictures_owed = _SETTLING_PICTURES
            else:
                bench.send(message)
        if now_ns - self._revised_ns > _IDLE_NS:
            self._pictures_owed = max(self._pictures_owed, 1)
            self._revise()
        self._tell_size()
        if self.shell.dialogs.has_left:
            self.shell.dialogs.has_left = False
            self.leave()
        return bench.take_outbox()

    def _revise(self) -> None:
        self._revised_ns = time.monotonic_ns()
        self.bench.revise()

    def _tell_size(self) -> None:
        """The game's picture is the viewport, and not the window."""
        if self._viewing and (framing := self._painter.framing):
            size = expanded_size(self._game, framing.viewport.target)
            if (viewing := replace(self._viewing, size=size)) != self._told:
                self._told = replace(viewing)  # the one that is sent gets stamps
                self.bench.send(viewing)

    def _open_target(self, options: Options, welcome: Welcome) -> Target:
        if self.target is None:
            self._window = EditorWindow(self._gpu, welcome.game, welcome.window)
        self._window.attach(welcome.game, self._host.beat, pauses=False)
        self._window.set_title(welcome.game.name)
        return self._window

    def _is_stale(self, target: Target) -> bool:
        if not self._has_frame:
            return False
        is_moving = self.bench.is_animated or not self._is_shown(self._playback.newest)
        return target.damaged or is_moving or self._pictures_owed > 0 or self._window.has_input

    def _draw(self, target: Target, now_ns: int) -> None:
        if self._lags_edit():
            return
        rate_hz = picture_rate(target.refresh_hz, self._options.frame_rate, vsync=True)
        moment = self._playback.at(self._pacer.take_slot(now_ns, rate_hz))
        if self._is_loading(target, moment) or (texture := target.acquire()) is None:
            return
        bench = self.bench
        if target.damaged:
            bench.stage.damage()
        bench.stage.moment = moment
        self._shown, target.damaged = moment, False
        owed = _SETTLING_PICTURES if self._window.has_input else self._pictures_owed - 1
        self._pictures_owed = max(owed, 0)
        # Input must not queue up behind slow pictures, so it gets passes that are not painted.
        for _ in range(_PASSES_MAX):
            self._pass_over(texture)
            if not self._window.has_input:
                break
        while self.shell.is_settling:
            self._pass_over(texture)
        await_software(self._gpu, self._host.beat)
        self._window.paint(texture)
        target.present()
        status = bench.status
        name = " - ".join(filter(None, [status.level, self._game.name, "Tickwork"]))
        self._window.set_title("* " * status.unsaved + name)
        self.frames_made += 1
        if self._gpu.is_software:
            self._began_ns = now_ns
            self._look_at_gpu(now_ns, time.monotonic_ns())

    def _lags_edit(self) -> bool:
        """Whether an edit's frames are still to be taken in, so a picture would be out of date."""
        bench = self.bench
        if bench.has_changed and bench.paused:
            with suppress(ProtocolError):
                bench.ask(Edit(ReadStatus()))  # they come before its answer
            self._is_catching_up = True
        else:
            self._is_catching_up &= self._has_heard and bench.paused
        bench.has_changed = self._has_heard = False
        return self._is_catching_up

    def _pass_over(self, texture: Texture) -> None:
        self.bench.stage.is_hovered = self.bench.is_animated = False
        with self._window.widgets(texture):
            self.shell.draw(self.bench, self._game_has_keys)
            self._share_input()

    @property
    def _game_has_keys(self) -> bool:
        return self._window.listener.game_has_keys

    def _share_input(self) -> None:
        bench, listener = self.bench, self._window.listener
        is_busy = imgui.get_io().want_text_input or imgui.is_popup_open(
            "", imgui.PopupFlags_.any_popup
        )
        plays = bench.is_playing and not is_busy
        listener.corner = bench.stage.corner
        listener.share(keys=plays, pointer=plays and bench.stage.is_hovered)
