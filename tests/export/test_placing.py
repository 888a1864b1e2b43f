import pytest

from tickwork import ContentError
from tickwork.ops.export.placing import replacing


def export(out, **files):
    with replacing(out) as folder:
        folder.mkdir()
        for name, text in files.items():
            (folder / name).write_text(text)


def held(out):
    return {file.name: file.read_text() for file in out.iterdir() if file.suffix != ".json"}


def test_only_an_earlier_exports_own_files_are_replaced(tmp_path):
    export(tmp_path, game="1", stale="1")
    (tmp_path / "notes").write_text("mine")
    export(tmp_path, game="2")
    assert held(tmp_path) == {"game": "2", "notes": "mine"}
    with pytest.raises(ContentError, match="would replace it"):
        export(tmp_path, notes="3")
    assert held(tmp_path) == {"game": "2", "notes": "mine"}


def test_another_folder_or_a_file_is_refused(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(ContentError, match="not an earlier export"):
        export(tmp_path, game="1")
    with pytest.raises(ContentError, match="not a folder"):
        export(tmp_path / "notes", game="1")
    assert held(tmp_path) == {"notes": "mine"}


def test_a_failed_build_changes_nothing(tmp_path):
    export(tmp_path / "old", game="1")
    for out in (tmp_path / "old", tmp_path / "new"):
        with pytest.raises(KeyboardInterrupt), replacing(out) as folder:
            folder.mkdir()
            (folder / "game").write_text("half")
            raise KeyboardInterrupt
    assert held(tmp_path / "old") == {"game": "1"} and not (tmp_path / "new").exists()
