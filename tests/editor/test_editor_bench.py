"""The benchmark `editor` finds its way through the editor's real layout."""

from tickwork.ops.bench.editor import editor


def test_it_drags_searches_and_plays_with_no_display(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    names = [row.name for row in editor(count=50, frames=3)]
    assert names == ["editor-drag", "editor-list-level", "editor-play", "editor-list-world"]
