"""The list of a level's records or the world's entities. Only the rows on show cost anything."""

from collections.abc import Iterator

from imgui_bundle import imgui

from tickwork.content.worlds.rules import Rules
from tickwork.messages import editing
from tickwork.messages.game import GameInfo
from tickwork.services.editor import actions, widgets
from tickwork.services.editor.bench import Bench, Panel
from tickwork.services.editor.listing import Entities, Line, Records, listing_views
from tickwork.services.editor.schemas import schema_of
from tickwork.services.render.window3d import camera_row

Source = Records | Entities


def shown_lines(bench: Bench, source: Source, search: str) -> Iterator[tuple[int, Line]]:
    """Those that the current window has room for, each with its place. Draw one line for each."""
    clipper = imgui.ListClipper()
    clipper.begin(source.count(bench, search), imgui.get_text_line_height_with_spacing())
    try:
        while clipper.step():
            start, end = clipper.display_start, clipper.display_end
            yield from enumerate(source.lines(bench, search, start, end), start)
    finally:
        clipper.end()


class EntityList(Panel):
    title, dock = "Entities", "left"

    def __init__(self) -> None:
        self._records, self._entities = Records(), Entities()
        self._search = self._kind_search = ""
        # Where a Shift-click's range starts.
        self._anchor = 0
        self._selection: list[editing.Target] = []
        self._selected: set[editing.Target] = set()

    def views(self, game: GameInfo) -> dict[str, list[str]]:
        return listing_views(game)

    def draw(self, bench: Bench) -> None:
        self._draw_buttons(bench)
        find = int(imgui.Key.mod_ctrl) | int(imgui.Key.f)  # Python 3.11.2 cannot join the members
        if imgui.is_key_chord_pressed(find) and not bench.is_playing:
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-1)
        _, self._search = imgui.input_text_with_hint("##search", "Search", self._search)
        source: Source = self._records if bench.shows_records else self._entities
        search = self._search.strip()
        if bench.selection != self._selection:
            self._selection, self._selected = list(bench.selection), set(bench.selection)
        count = source.count(bench, search)
        if imgui.begin_child("rows", (0, -imgui.get_text_line_height_with_spacing())):
            clicked = [
                (place, line.target)
                for place, line in shown_lines(bench, source, search)
                if widgets.choice(place, line.label, line.target in self._selected, line.aside)
            ]
            for place, target in clicked:
                self._select(bench, source, place, target)
        imgui.end_child()
        total = f"{count:,} found" if search else f"{count:,} in all"
        widgets.faint(total + f", {len(bench.selection):,} selected" * bool(bench.selection))

    def _select(self, bench: Bench, source: Source, place: int, target: editing.Target) -> None:
        io = imgui.get_io()
        if io.key_shift and bench.selection:
            start, end = sorted((self._anchor, place))
            bench.selection = source.targets(bench, self._search.strip(), start, end + 1)
            return
        self._anchor = place
        if not io.key_ctrl:
            bench.selection = [target]
        elif target in self._selected:
            bench.selection = [each for each in bench.selection if each != target]
        else:
            bench.selection = [*bench.selection, target]

    def _draw_buttons(self, bench: Bench) -> None:
        if widgets.button("Add", bench.can_edit, "A new entity, in the middle of the view"):
            imgui.open_popup("add")
        for action in actions.DUPLICATE, actions.DELETE:
            imgui.same_line()
            if widgets.button(action.label, bool(action.can(bench)), action.keys):
                action.do(bench)
        if imgui.begin_popup("add"):
            schema = schema_of(bench, bench.shows_records)
            kinds = schema.kinds or _kinds_of(bench, schema)
            self._kind_search, chosen = widgets.find(self._kind_search, map(" + ".join, kinds))
            if chosen is not None:
                components: dict[str, dict[str, object]] = {name: {} for name in kinds[chosen]}
                bench.change(editing.Add(components, at=_middle(bench)))
            imgui.end_popup()


def _kinds_of(bench: Bench, schema: Rules) -> list[list[str]]:
    """Each component with a place in this world. The game's own come first."""
    place = "Pos" if camera_row(bench.moment) is None else "Transform"
    is_alone = place not in schema.components
    names = sorted(schema.components, key=lambda name: (name in bench.game.built_in, name))
    return [[name] if is_alone or name in ("Pos", "Transform") else [place, name] for name in names]


def _middle(bench: Bench) -> list[float]:
    painter = bench.stage.painter
    if painter.framing is None or painter.window3d.scene:
        return []
    eye = painter.framing.shots[0].eye
    return [round(eye.x), round(eye.y)]
