"""The editor's colours, type and spacing."""

from font_source_sans_pro import font_files_ttf
from imgui_bundle import imgui

_TEXT_PX = 17.0


def _color(rgb: int, alpha: float = 1.0) -> imgui.ImVec4:
    red, green, blue = rgb.to_bytes(3)
    return imgui.ImVec4(red / 255, green / 255, blue / 255, alpha)


ACCENT, WARNING, REFUSAL, GOOD = map(_color, (0x6AA9FF, 0xF2C261, 0xFF8A80, 0x7FD69A))
_COLORS = {
    0xDDE2EB: "text",
    0x8891A3: "text_disabled",
    0x1C1F27: "window_bg tab_selected tab_dimmed_selected table_row_bg",
    0x232733: "popup_bg table_header_bg",
    0x13151B: "menu_bar_bg title_bg title_bg_active title_bg_collapsed tab tab_dimmed "
    "docking_empty_bg",
    0x2A2F3D: "frame_bg border separator table_border_light table_border_strong",
    0x313848: "button scrollbar_grab",
    0x3B4458: "frame_bg_hovered button_hovered header_hovered tab_hovered scrollbar_grab_hovered",
    0x2F4468: "header",
    0x3A5A92: "frame_bg_active button_active header_active text_selected_bg",
    0x6AA9FF: "check_mark slider_grab slider_grab_active separator_hovered separator_active "
    "tab_selected_overline scrollbar_grab_active nav_cursor",
}


def apply_theme(density: float) -> None:
    imgui.get_io().fonts.add_font_from_file_ttf(font_files_ttf["SourceSansPro"], _TEXT_PX)
    imgui.style_colors_dark()
    style = imgui.get_style()
    for rgb, names in _COLORS.items():
        for name in names.split():
            style.set_color_(getattr(imgui.Col_, name), _color(rgb))
    style.set_color_(imgui.Col_.scrollbar_bg, _color(0, 0.0))
    style.set_color_(imgui.Col_.modal_window_dim_bg, _color(0, 0.55))
    style.window_padding, style.frame_padding = imgui.ImVec2(8, 8), imgui.ImVec2(7, 3)
    style.item_spacing, style.cell_padding = imgui.ImVec2(6, 5), imgui.ImVec2(4, 2)
    style.frame_rounding = style.grab_rounding = style.tab_rounding = 3.0
    style.popup_rounding = style.window_rounding = 5.0
    style.window_border_size, style.scrollbar_size = 0.0, 12.0
    style.window_menu_button_position = imgui.Dir.none
    style.scale_all_sizes(density)
    style.font_scale_dpi = density
