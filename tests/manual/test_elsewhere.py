"""No command can slip between a page's reader and the test that is to run it."""

import subprocess
from contextlib import nullcontext

import pytest

from manual import elsewhere
from manual.elsewhere import documented, is_run_elsewhere, runs


@pytest.mark.parametrize(
    ("pattern", "takes", "starts", "complaint"),
    [
        ("true *", True, ["env", "true", "--more", "--now", "here"], ""),
        ("true *", True, ["true", "--now"], "was not run"),
        ("true *", True, ["echo", "--now", "here"], "was not run"),
        ("true *", False, ["true", "--now", "PLACE"], "was not run"),
        ("false *", False, ["false"], "has no command like"),
    ],
)
def test_a_marked_test_must_start_what_it_names(monkeypatch, pattern, takes, starts, complaint):
    monkeypatch.setattr(elsewhere, "_commands", lambda: [("true", "--now", "PLACE")])

    @runs(pattern)
    def test():
        if takes:
            assert documented(pattern, {"PLACE": "here"}) == ["true", "--now", "here"]
        subprocess.run(starts, capture_output=True)

    with pytest.raises(AssertionError, match=complaint) if complaint else nullcontext():
        test()


def test_only_a_mark_on_a_test_excuses_a_command():
    assert is_run_elsewhere(["npm", "install"])
    assert not is_run_elsewhere(["true", "--now"]) and not is_run_elsewhere(["tickwork", "edit"])
    marked = '@runs(\n    "a *",\n    "b",\n)\ndef test_it(): ...'
    assert elsewhere.patterns_in(marked) == ["a *", "b"]
    assert not elsewhere.patterns_in(marked.replace("test_it", "helper"))
    assert not elsewhere.patterns_in(f"@pytest.mark.skip\n{marked}")
