"""The cases of `bench scaling` are found, and one of each module runs. Nothing is timed."""

from tickwork.ops.bench.scaling.sweep import cases
from tickwork.ops.cli import main


def test_each_interface_has_cases_and_the_first_of_each_module_runs():
    found = list(cases())
    assert len({each.name for each in found}) == len(found)
    firsts = {tuple(each.name.split("-")[:2]): each for each in reversed(found)}
    assert {interface for interface, _ in firsts} == {"commands", "lua", "python"}
    for each in firsts.values():
        with each.prepared(each.size) as work:
            work()


def test_a_name_that_no_case_has_is_refused(capsys, monkeypatch):
    monkeypatch.setenv("TICKWORK_GUARD", "on")  # or `bench` would turn it off for later tests
    assert main(["bench", "scaling-python-core-rowz"]) == 2
    assert "python-core-rows" in capsys.readouterr().err
