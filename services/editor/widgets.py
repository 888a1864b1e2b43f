"""Widgets that show any text as it is. ImGui itself cuts a label at `##`."""

from collections.abc import Iterable, Sequence

from imgui_bundle import imgui

_FOUND_SHOWN = 14


def em(count: float) -> float:
    return count * imgui.get_font_size()


def text(words: str, color: imgui.ImVec4 | None = None) -> None:
    if color is not None:
        imgui.push_style_color(imgui.Col_.text, color)
    imgui.text_unformatted(words)
    if color is not None:
        imgui.pop_style_color()


def faint(words: str) -> None:
    text(words, imgui.get_style_color_vec4(imgui.Col_.text_disabled))


def hint(words: str) -> None:
    """A tooltip for the last item."""
    if words and imgui.begin_item_tooltip():
        imgui.push_text_wrap_pos(em(28))
        text(words)
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


def one_line(words: str) -> str:
    return " ".join(words.split())


def choice(number: int, words: str, is_chosen: bool = False, aside: str = "") -> bool:
    """A line that can be clicked. `number` tells it from its neighbours."""
    start = imgui.get_cursor_pos_x()
    clicked, _ = imgui.selectable(f"##{number}", is_chosen)
    imgui.same_line(start, 0)
    text(one_line(words))
    if aside:
        imgui.same_line(0, em(0.5))
        faint(one_line(aside))
    return clicked


def begin_choices(key: str, shown: str, flags: int = 0) -> bool:
    """As `imgui.begin_combo`."""
    corner, width = imgui.get_cursor_screen_pos(), imgui.calc_item_width()
    canvas, height = imgui.get_window_draw_list(), imgui.get_frame_height()
    is_open = imgui.begin_combo(f"##{key}", "", flags)
    _write(canvas, corner, width - height, shown)
    return is_open


def heading(words: str, is_open: bool = True, can_remove: bool = False) -> tuple[bool, bool]:
    """A bar that folds. Returns whether it is open, and whether it is to be kept."""
    corner, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    flags = imgui.TreeNodeFlags_.default_open if is_open else 0
    imgui.push_style_color(imgui.Col_.header, imgui.get_style_color_vec4(imgui.Col_.button))
    if can_remove:
        is_open, is_kept = imgui.collapsing_header("##heading", True, flags)
    else:
        is_open, is_kept = imgui.collapsing_header("##heading", flags), True
    imgui.pop_style_color()
    _write(imgui.get_window_draw_list(), corner + imgui.ImVec2(em(1), 0), width - em(2.5), words)
    return is_open, is_kept


def _write(canvas: imgui.ImDrawList, corner: imgui.ImVec2, width: float, words: str) -> None:
    """As the label of a framed widget."""
    box = imgui.ImVec4(corner.x, corner.y, corner.x + width, corner.y + imgui.get_frame_height())
    start, color = corner + imgui.get_style().frame_padding, imgui.get_color_u32(imgui.Col_.text)
    canvas.add_text(imgui.get_font(), em(1), start, color, one_line(words), 0.0, box)


def choose(key: str, shown: str, among: Sequence[str]) -> int | None:
    """A drop-down list. Returns the place of what was chosen just now."""
    if not begin_choices(key, shown):
        return None
    close_on_escape()
    chosen = [place for place, words in enumerate(among) if choice(place, words, words == shown)]
    imgui.end_combo()
    return chosen[0] if chosen else None


def button(label: str, is_enabled: bool = True, tip: str = "", width: float = 0.0) -> bool:
    """`label` is ours, and `tip` may be anyone's."""
    imgui.begin_disabled(not is_enabled)
    clicked = imgui.button(label, (width, 0))
    imgui.end_disabled()
    hint(tip)
    return clicked


def close_on_escape() -> None:
    """Inside a popup."""
    if imgui.is_key_pressed(imgui.Key.escape):
        imgui.close_current_popup()


def search_box(search: str) -> str:
    """At the top of a popup, where it starts empty and has the keys."""
    close_on_escape()
    if imgui.is_window_appearing():
        imgui.set_keyboard_focus_here()
        search = ""
    imgui.set_next_item_width(em(16))
    return imgui.input_text_with_hint("##search", "Search", search)[1]


def find(search: str, among: Iterable[str]) -> tuple[str, int | None]:
    """A popup's list with a search box. Enter takes the first that is left."""
    search = search_box(search)
    part = search.strip().casefold()
    found = [(place, words) for place, words in enumerate(among) if part in words.casefold()]
    chosen = [place for place, _ in found] if imgui.is_key_pressed(imgui.Key.enter) else []
    height = imgui.get_text_line_height_with_spacing() * min(max(len(found), 1), _FOUND_SHOWN)
    if imgui.begin_child("found", (em(16), height)):
        chosen += [place for place, words in found if choice(place, words)]
    imgui.end_child()
    if chosen:
        imgui.close_current_popup()
    return search, chosen[0] if chosen else None
