"""`buffer` and `kernel` in Lua, on a real world."""

import gc
import re
import signal
import weakref

import pytest
from live import new_lab
from manual.pages import snippets

import tickwork as tw

MANIFEST = """
name = "sums"
scene = "main"
[components.Drop]
speed = { type = "f32" }
[components.Held]
"""
KERNELS = """
__global__ void vadd(const float* a, const float* b, float* c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}
__global__ void bump(int* v) { v[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
__global__ void place(int* v) { v[threadIdx.x + 2 * threadIdx.y + 4 * blockIdx.z] = blockIdx.z; }
__global__ void fall(float* y, const float* speed, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += speed[i];
}
"""
# The nth function is the update of tick n. `say` reports to the test.
SCENE = """\
local vadd, bump = kernel.load("sums", "vadd"), kernel.load("sums", "bump")
local fall, place = kernel.load("kernels/sums.cu", "fall"), kernel.load("sums", "place")
local function say(value) world:emit("said", { value = value }) end
local steps = {{
{steps}
}}
local main = {{}}
function main.update() game.n = (game.n or 0) + 1; (steps[game.n] or steps.rest or type)(0) end
function main.on_event(name, data) if name == "done" then say(data.ticket == game.t) end end
function main.render() {render} end
return main
""".replace("{ value = value }", "{{ value = value }}")
FIRST_LINE = 5


def files(*steps, render="", rest=""):
    listed = "\n".join(f"function() {' '.join(step.split())} end," for step in steps)
    listed += f"rest = function() {rest} end"
    return {
        "game.toml": MANIFEST,
        "kernels/sums.cu": KERNELS,
        "scenes/main.lua": SCENE.format(steps=listed, render=render),
    }


@pytest.fixture
def start(tmp_path):
    def start(*steps, more=None, **parts):
        for name, text in (files(*steps, **parts) | (more or {})).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        return tw.Playtest(tmp_path)

    return start


def said(play, ticks=0):
    play.step(ticks) if ticks else None
    return [event.get("value") for event in play.events("said")]


def test_compiled_source_adds_and_is_read_on_the_next_update(start):
    play = start(
        """local k = kernel.load(kernel.compile([[__global__ void add(const float* a, float* c) {
            c[threadIdx.x] += a[threadIdx.x]; }]]))
        local a = buffer.create(3); game.c = buffer.create { 10, 20, 30.5 }
        buffer.upload(a, { 1, 2, 3 }); say(buffer.download(a))
        kernel.dispatch(k, 1, 3, a, game.c); say(buffer.is_pending(game.c))
        say((select(2, pcall(buffer.download, game.c))))""",
        "say(buffer.download(game.c)); say(buffer.is_pending(game.c))",
    )
    uploaded, pending, early, *landed = said(play, 2)
    assert (uploaded, pending, landed) == ([1, 2, 3], True, [[11, 22, 33.5], False])
    assert re.match(rf"scenes/main.lua:{FIRST_LINE}: cannot read .* lands on tick 2", early)


@pytest.mark.parametrize(
    ("dtype", "values", "expected"),
    [
        ("float32", "0.1, 2", [0.10000000149011612, 2.0]),
        ("float64", "0.1, -1e300", [0.1, -1e300]),
        ("int32", "-2147483648, 3.0", [-(2**31), 3]),
        ("uint32", "4294967295, 0", [2**32 - 1, 0]),
        ("bool", "true, false", [True, False]),
    ],
)
def test_each_dtype_comes_back_as_it_is_held(start, dtype, values, expected):
    made = f"local b = buffer.create({{ {values} }}, '{dtype}')"
    got, *rest = said(start(f"{made} say(buffer.download(b)) say(buffer.dtype(b))"), 1)
    assert (got, list(map(type, got)), rest) == (expected, list(map(type, expected)), [dtype])


def test_parts_fills_and_lists_however_they_were_built(start):
    play = start(
        """local b, backwards = buffer.create(5, "int32"), {}
        for i = 5, 1, -1 do backwards[i] = i end
        buffer.upload(b, backwards); say(buffer.download(b))
        game.kept = { 8, 9 }; buffer.upload(b, game.kept, 3); say(buffer.download(b, { at = 2 }))
        buffer.fill(b, 7); say(buffer.download(b, { count = 2 })); say(buffer.length(b))
        say(buffer.download(buffer.create {}))
        local far = buffer.create(1); buffer.fill(far, math.huge); say(buffer.download(far))"""
    )
    assert said(play, 1) == [[1, 2, 3, 4, 5], [3, 8, 9], [7, 7], 5, [], [float("inf")]]


def test_a_large_list_goes_in_whole_and_one_too_large_comes_out_in_parts(start):
    play = start(
        """local t = {}; for i = 1, 300000 do t[i] = i end
        game.b = buffer.create(300000, "int32"); kernel.dispatch(bump, 1, 1, game.b)
        buffer.upload(game.b, t); kernel.dispatch(bump, 3000, 100, game.b)
        game.huge = buffer.create(8000000)""",
        """local t, wrong = buffer.download(game.b), 0
        for i = 1, 300000 do wrong = wrong + (t[i] == i + 1 and 0 or 1) end
        say(wrong); say(buffer.download(game.huge, { at = 7999998 }))
        say((select(2, pcall(buffer.download, game.huge))))""",
    )
    wrong, end, refusal = said(play, 2)
    assert (wrong, end) == (0, [0, 0]) and "Download a part" in refusal


def test_launches_in_three_dimensions_by_threads_by_name_and_in_a_chain(start):
    play = start(
        """game.v, game.c = buffer.create(8, "int32"), buffer.create(2)
        kernel.dispatch(place, { 1, 1, 2 }, { 2, 2 }, game.v); kernel.dispatch(bump, 1, 8, game.v)
        kernel.dispatch(vadd, { threads = 2 }, { 1, 2 }, { b = { 3, 4 }, c = game.c, n = 2 })""",
        "say(buffer.download(game.v)); say(buffer.download(game.c))",
    )
    assert said(play, 2) == [[1, 1, 1, 1, 2, 2, 2, 2], [4, 6]]


def test_a_later_landing_its_event_and_a_cancel(start):
    play = start(
        """game.a, game.b = buffer.create(1, "int32"), buffer.create(1, "int32")
        game.t = kernel.dispatch(bump, { grid = 1, block = 1, delay = 2, event = "done" }, game.a)
        game.u = kernel.dispatch(bump, { grid = 1, block = 1, delay = 2 }, game.b)
        say(kernel.lands_on(game.t))""",
        """say(buffer.download(game.a, { stale = true })); say(kernel.cancel(game.u))
        say(buffer.download(game.b))""",
        """say(kernel.is_pending(game.t)); say(kernel.cancel(game.t)); say(kernel.cancel(game.u))
        say(buffer.download(game.a)); say(buffer.download(game.b))""",
    )
    assert said(play, 4) == [3, [0], True, [0], False, False, False, [1], [0], True]


def test_columns_move_and_a_frozen_scenes_do_not(start):
    fall = 'kernel.dispatch(fall, { without = "Held" }, "Pos.y", "Drop.speed", "rows")'
    over = f"""local fall = kernel.load("sums", "fall")
        return {{ init = function() world:spawn {{ Pos = {{ x = 3 }}, Drop = {{ speed = 1 }} }} end,
                  update = function() {fall} end }}"""
    play = start(
        """world:spawn { Pos = { x = 1 }, Drop = { speed = 2 } }
        world:spawn { Pos = { x = 2 }, Drop = { speed = 2 }, Held = {} }""",
        fall,
        fall,
        'scene.push("over")',
        more={"scenes/over.lua": over},
    )
    play.step(4)
    drops = list(play.world.each(tw.Entity, tw.Pos))
    drops = [entity for entity, _ in drops]
    play.step(5)
    assert sorted((e[tw.Pos].x, e[tw.Pos].y) for e in drops) == [(1, 4), (2, 0)]
    assert [pos.y for pos in play.world.each(tw.Pos) if pos.x == 3] == [3]


def test_a_buffer_ends_with_its_scene_unless_it_is_kept(start):
    other = """return { init = function()
        world:emit("said", { value = buffer.download(game.kept) })
        world:emit("said", { value = select(2, pcall(buffer.download, game.lost)) })
    end }"""
    play = start(
        """game.kept, game.lost = scene.keep(buffer.create { 5 }), buffer.create(1)
        scene.transition("other")""",
        more={"scenes/other.lua": other},
    )
    kept, lost = said(play, 3)
    assert kept == [5] and "stale buffer handle" in lost
    assert play.world.count(play.game.type_named("ComputeBuffer")) == 1


def test_render_reads_what_has_landed_and_cannot_write(start):
    render = """ui:text(tostring(buffer.download(game.b)[1]), 0, 0)
        for _, call in ipairs { buffer.create, buffer.upload, buffer.free, kernel.dispatch } do
          ui:text(select(2, pcall(call, game.b, { 1 })), 0, 0)
        end"""
    play = start(
        "game.b = buffer.create(1, 'int32')",
        rest="kernel.dispatch(bump, 1, 1, game.b)",
        render=render,
    )
    play.step(4)
    shown, *refusals = play.texts()
    assert shown == "2" and len(refusals) == 4
    assert all("in render(), which only reads and draws" in text for text in refusals)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("buffer.create(-1)", "has 0 to"),
        ("buffer.create(1 << 40)", "has 0 to"),
        ("buffer.create(1.5)", "length must be a whole number"),
        ("buffer.create(1, 'flaot32')", "Did you mean 'float32'"),
        ("buffer.create({ 1.5 }, 'int32')", "cannot hold 1.5"),
        ("buffer.upload(b, { 1 })", "has 2 elements, and was given 1"),
        ("buffer.upload(b, { 1, 2 }, 1)", "do not fit"),
        ("buffer.upload(b, { 1, '2' })", "value 2 must be a number, not a string"),
        ("buffer.create { 1, 2, nil, 4, 5 }", "value 3 must be a number, not nil"),
        ("buffer.upload(b, { [0] = 9, 1, 2 })", "has an element 0"),
        ("kernel.dispatch(vadd, 1, 1, { [0] = 9, 1 }, b, b, 1)", "has an element 0"),
        ("kernel.load('__global__ void f() {}')", "Use kernel.compile"),
        ("buffer.upload(b, { x = 1 })", "must be a list"),
        ("buffer.upload({ 1, 2 }, b)", "must be a table"),
        ("buffer.fill(b, 'x')", "must be a number"),
        ("buffer.download(b, { at = 1, count = 2 })", "are not in a buffer of 2"),
        ("buffer.download(b, { cuont = 2 })", "Did you mean 'count'"),
        ("buffer.download(world:spawn { Pos = {} })", "is not a buffer"),
        ("buffer.download(nil)", "must be what buffer.create gave, not nil"),
        ("buffer.free(b); buffer.download(b)", "stale buffer handle"),
        ("b:destroy(); kernel.dispatch(bump, 1, 1, b)", "stale buffer handle"),
        ("kernel.load('smus')", "Did you mean 'sums'"),
        ("kernel.load('sums')", "several kernels"),
        ("kernel.load('sums', 'vdad')", "Did you mean 'vadd'"),
        ("kernel.load(b)", "a file's name, or what kernel.compile gave"),
        ("kernel.dispatch('bump', 1, 1, b)", "must be what kernel.load gave"),
        ("kernel.dispatch(bump, 1)", "the block must be"),
        ("kernel.dispatch(bump, 1, 2048, b)", "over the limit"),
        ("kernel.dispatch(bump, 1, 1, b)", "was given float32"),
        ("kernel.dispatch(bump, 1, 1, { 1 })", "it writes 'v'"),
        ("kernel.dispatch(vadd, 1, 1, b, b, b)", "needs an argument for 'n'"),
        ("kernel.dispatch(vadd, 1, 1, b, b, b, 1.5)", "cannot hold 1.5"),
        ("kernel.dispatch(vadd, 1, 1, b, nil, b, 1)", "argument 2 must be"),
        ("kernel.dispatch(vadd, { threds = 1 }, b, b, b, 1)", "Did you mean 'threads'"),
        ("kernel.dispatch(fall, {}, 'Pos.yy', 'Drop.speed', 'rows')", "Did you mean"),
    ],
)
def test_a_mistake_raises_at_its_line_and_leaves_the_tick_sound(start, call, message, capsys):
    play = start(
        f"""local b = buffer.create(2); say((select(2, pcall(function() {call}; return 0 end))))
        game.after = buffer.create {{ 4 }}""",
        "say(buffer.download(game.after))",
    )
    problem, after = said(play, 2)
    assert problem.startswith(f"scenes/main.lua:{FIRST_LINE}: ") and message in problem
    assert after == [4] and "refused" not in capsys.readouterr().err


def test_a_compile_error_has_both_places_and_a_caret(start):
    play = start(r'kernel.compile("__global__ void f(float* a) {\n a[0] = b;\n}")')
    with pytest.raises(tw.GameFault) as caught:
        play.step()
    first, line, caret, *_ = str(caught.value).splitlines()
    assert first.startswith(f"script: scenes/main.lua:{FIRST_LINE}: <kernel>:2:9: ")
    assert line[caret.index("^")] == "b"


def test_a_kernels_fault_names_the_line_that_dispatched_it(start):
    play = start("kernel.dispatch(bump, 1, 3, buffer.create(2, 'int32'))")
    with pytest.raises(tw.GameFault, match=rf"(?s)sums.cu:6.*scenes/main.lua:{FIRST_LINE}"):
        play.step(2)


def test_a_game_may_have_its_own_buffer_and_kernel(start):
    own = """buffer = { 1 }
        function kernel() return 2 end
        local sum = buffer[1] + kernel() + require "other"
        return { init = function() world:emit("said", { value = sum }) end }
    """
    old = {"scenes/main.lua": own, "scripts/other.lua": "local kernel = 4 return kernel"}
    with pytest.raises((tw.GameFault, tw.ContentError), match="cannot set the global `buffer`"):
        start(more=old)
    old["scenes/main.lua"] = "local " + own.replace("function kernel", "local function kernel")
    assert said(start(more=old), 1) == [7]


COUNTING = files(
    """game.k = kernel.compile("__global__ void f(int* v) { v[threadIdx.x] += threadIdx.x; }")
    state.b = buffer.create(4, "int32")""",
    rest="game.sum = buffer.download(state.b)[4]; kernel.dispatch(game.k, 1, 4, state.b)",
)


def test_handles_outlast_a_save_and_a_fresh_service_on_every_tick(start):
    play, cold = start(more=COUNTING), start(more=COUNTING)
    for tick in range(6):
        cold._session.hub.dismiss()
        cold._session.hub.recall()
        cold._session.await_services()
        play.step(), cold.step()
        assert cold.world.hash() == play.world.hash(), tick
    loaded = start(more=COUNTING)
    loaded.load(play.save())
    play.step(3), loaded.step(3)
    assert loaded.world.hash() == play.world.hash()


def test_a_draft_does_not_keep_its_world(start):
    play = start(more=COUNTING)
    play.step(3)
    world = weakref.ref(play.world)
    del play
    gc.collect()
    assert world() is None


def test_killing_the_script_and_compute_processes_changes_nothing(start, tmp_path):
    unharmed = start(more=COUNTING)
    unharmed.step(30)
    placed = "".join(f'services.{name}.placement = "process"\n' for name in ("script", "compute"))
    with new_lab() as lab:
        lab.write("p.toml", f'extends = "server"\n{placed}')
        run = lab.run_paused(tmp_path, "p.toml", at=10)
        for tick, name in ((10, "script"), (20, "compute")):
            run.step_to(tick)
            run.signal(name, signal.SIGKILL)
            run.until_restarted(name, 1)
        assert run.step_to(30).hash == unharmed.world.hash()


def test_the_manuals_program_runs(start):
    play = start(more={"scenes/main.lua": snippets("compute", "lua")[0]})
    play.step(4)
    assert play.texts() == ["3.0 6.0 9.0"]
