"""`Kit`: the widgets of one pass, for one side."""

import math
from collections.abc import Callable, Mapping, Sequence

from tickwork.hosts.authoring.screen import Screen, Viewer
from tickwork.hosts.authoring.shape_arguments import point
from tickwork.hosts.kit import bar_painting, cue_painting
from tickwork.hosts.kit.bar import Bar, Hand
from tickwork.hosts.kit.brush import Brush, box_at
from tickwork.hosts.kit.console import Console
from tickwork.hosts.kit.cues import Cue, Playing
from tickwork.hosts.kit.gauges import Gauges
from tickwork.hosts.kit.readings import Readings
from tickwork.hosts.kit.rows import Aim, Fill, Keys, Row, prompted
from tickwork.hosts.kit.sight import Sees
from tickwork.hosts.kit.stage import Stage
from tickwork.hosts.menus.layout import Point
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.messages.drawing import Anchor, ColorLike
from tickwork.messages.menus import Theme

_DEFAULT_THEME = Theme()


class Kit(Gauges):
    """It shows only what `side` may be told, which is by default that of `player`'s seat.

    `colors` and `icons` go by the name of a pool, an ability, an effect or a tag. `zoom` is the
    picture's units to one of the world's, if the camera does not say.
    """

    def __init__(
        self,
        screen: Screen,
        *,
        player: int | None = None,
        side: Entity | None = None,
        sees: Sees = None,
        theme: Theme = _DEFAULT_THEME,
        colors: Mapping[str, ColorLike] | None = None,
        icons: Mapping[str, str] | None = None,
        zoom: float | None = None,
    ) -> None:
        if not isinstance(screen, Screen) or screen._world is None:
            raise WorldError(f"a Kit takes a draw function's tw.Screen, not {screen!r:.80}")
        if not isinstance(theme, Theme):
            raise WorldError(f"theme= takes a tw.Theme, not {theme!r:.80}")
        viewer = screen._viewer = screen._viewer or Viewer()
        console = viewer.console = viewer.console or Console()
        read = Readings(screen._world, side, screen.player if player is None else player, sees)
        stage = Stage(screen, read, console.declaring(screen).boxes, _length(zoom, "zoom"))
        super().__init__(console, Brush(screen, theme, colors or {}, icons or {}), stage)

    def target(
        self, actor: Entity | None, at: Point, size: Point, anchor: Anchor = "top_left"
    ) -> None:
        """Say where the picture shows an actor: for clicks, cues and what is drawn over it."""
        if actor is not None and self.read.sees(actor):
            self._stage.boxes[actor.id] = box_at(at, size, anchor)

    def ability_bar(
        self,
        actor: Entity | None,
        at: Point | None = None,
        anchor: Anchor | None = None,
        *,
        abilities: Sequence[str] | None = None,
        source: Entity | None = None,
        only: Callable[[Row], object] | None = None,
        keys: Keys = None,
        pads: Keys = None,
        aim: Aim = None,
        fill: Fill = None,
        hand: Hand | None = None,
        choices: bool | None = None,
        buttons: bool = True,
        pick: float | None = None,
        tile: Point | None = None,
        prompts: Keys = None,
        merge: bool = False,
    ) -> Bar:
        """A row for each of the actor's grants, if it is the side's own."""
        rows = self.read.rows(actor, abilities, source, only, keys, pads, aim, fill, merge)
        bar = self._new_bar(actor, rows, hand, pick)
        if buttons and rows:
            bar.prompts = prompted(rows, prompts)
            bar_painting.paint_bar(bar, at, anchor or ("top_left" if at else "bottom"), _tile(tile))
        if buttons if choices is None else choices:
            self.choices(actor, fill=fill, hand=hand, pick=pick)
        if buttons:
            bar.overlay()
        return bar

    def choices(
        self,
        actor: Entity | None,
        at: Point | None = None,
        anchor: Anchor = "top",
        *,
        fill: Fill = None,
        hand: Hand | None = None,
        buttons: bool = True,
        pick: float | None = None,
    ) -> Bar | None:
        """Its oldest open choice, if any, whose keys come before a bar's."""
        if not (found := self.read.choices(actor, fill)):
            return None
        bar = self._new_bar(actor, list(found[0].rows), hand, pick)
        bar.choice = found[0]
        if buttons and bar.aiming:  # the panel would be in the way
            bar_painting.paint_bar(bar, (self._brush.screen.width / 2, self._brush.m.pad), "top")
        elif buttons:
            bar_painting.paint_choice(bar, found[0], at, anchor)
        if buttons:
            bar.overlay()
        return bar

    def cues(self, cues: Sequence[Cue]) -> list[Playing]:
        """Play them for the journal's rows that the side is told. It gives those playing now."""
        kept = self._console.cues_for(self._brush.screen)
        playing = kept.follow(self.read, cues)
        cue_painting.sound_cues(self._console, kept)
        cue_painting.paint_cues(self._brush, self._stage, self._console, playing)
        return playing

    def _new_bar(
        self, actor: Entity | None, rows: list[Row], hand: Hand | None, pick: float | None
    ) -> Bar:
        bar = Bar(self._console, self._brush, self._stage, actor, rows)
        bar.hand, bar.pick = hand, _length(pick, "pick")
        return bar


def _tile(size: Point | None) -> Point | None:
    if size is not None and not all(8 <= side < math.inf for side in point(size)):
        raise WorldError(f"a tile's width and height are finite and at least 8, not {size!r:.80}")
    return size and point(size)


def _length(given: float | None, name: str) -> float | None:
    if given is not None and not 0 < given < math.inf:
        raise WorldError(f"{name} is a finite number above 0, not {given!r:.80}")
    return given
