import pytest
from script.rig import Rig, evaluate, scene

from tickwork.messages.errors import GameFault

LITTER = "for i = 1, 2000 do local _ = {i, i} end"


def heap_mb(rig):
    return rig.service._machine._lua.get_memory_used() / 2**20


def heaps(rig, ticks):
    return [rig.tick() and heap_mb(rig) for _ in range(ticks)]


def test_the_calls_give_nothing_back():
    calls = ["gc_step()", "gc_budget(8)", "gc_pause()", "gc_resume()", "gc_collect()"]
    assert evaluate("{" + ", ".join(f"select('#', {call})" for call in calls) + "}") == [0] * 5
    with pytest.raises(GameFault, match=r"^scenes/main\.lua:2: the budget in KB must be from 1"):
        evaluate("gc_budget(0)")


def test_steps_keep_up_with_any_budget():
    sizes = heaps(Rig(scene(LITTER, init="gc_budget(1)")), 200)
    assert max(sizes) < sizes[0] + 12  # of the 35 MB made


@pytest.mark.parametrize(
    "ending", ["gc_resume()", "gc_collect()", "for _ = 1, 999 do gc_step() end"]
)
def test_a_pause_holds_until_it_is_ended(ending):
    sizes = heaps(
        Rig(scene(f"{LITTER} if world:tick() == 50 then {ending} end", init="gc_pause()")), 150
    )
    assert sizes[:49] == sorted(sizes[:49])
    assert min(sizes[49:]) < sizes[48] - 4


def test_a_change_of_scene_collects_everything():
    update = f"{LITTER} if world:tick() == 50 then scene.transition('other') end"
    sizes = heaps(Rig(scene(update, init="gc_pause()"), {"scenes/other.lua": "return {}"}), 53)
    assert sizes[-1] < sizes[0] + 0.5 < sizes[48] - 4


@pytest.mark.parametrize(
    "build",
    [
        "('x'):rep(#big)",
        "big:upper()",
        "('%s.'):format(big)",
        "table.concat{big, '.'}",
        "big:gsub('^x', 'y')",
        "big:gsub('^x', string.upper)",
        "string.pack('s4', big)",
    ],
)
def test_garbage_never_brings_a_script_to_the_cap(build):
    # Each round leaves another amount of garbage in the way of a buffer of 8 MB.
    setup = f"""gc_pause() local big, kept = ('x'):rep(8 << 20), ('y'):rep(20 << 20)
        for round = 1, 6 do
          for i = 1, round do local _ = big .. i end
          assert(#{build} >= #big)
        end"""
    assert evaluate("#kept", setup) == 20 << 20


def test_the_schedule_changes_no_order():
    update = f"""{LITTER} local e = world:spawn{{}}
        game[e], game.last = {{tostring(e), math.random()}}, {{}}
        for key in pairs(game) do if math.random(9) == 1 then game[key] = nil end end"""
    calls = ["", "gc_pause()", "gc_collect()", "gc_budget(1) gc_step()"]
    rigs = [Rig(scene(f"{call} {update} {call}")) for call in calls]
    for _ in range(60):
        assert len({repr(rig.tick()) for rig in rigs}) == 1
