from struct import pack

import pytest
from script.rig import Rig, evaluate, scene

from tickwork.messages.drawing import Image, Rect, Text
from tickwork.messages.errors import GameFault
from tickwork.messages.orders import (
    AddComponent,
    Destroy,
    Emit,
    Event,
    Outcome,
    Ref,
    RemoveComponent,
    Spawn,
    WriteColumns,
)
from tickwork.messages.protocol import ControlState

FIRST_ID = 2**32 + 1


def with_guards(update):
    rig = Rig(scene(update))
    rig.world.entities = {id: {"Guard": {}, "Pos": {"x": 1.0, "y": 2.0}} for id in (7, 2**62 + 5)}
    return rig


def test_spawns_take_the_lease_in_order_and_borrow_more():
    reply = Rig(scene("for i = 1, 200 do world:spawn{Health = {points = i * 1.0}} end")).tick()
    assert reply.ids_used == 200
    assert repr(reply.orders[:200]) == repr(
        [Spawn({"Health": {"points": n + 1}}, FIRST_ID + n) for n in range(200)]
    )


def test_writes_to_a_new_entity_fold_into_its_spawn():
    update = """local e = world:spawn{Pos = {x = 1}, Guard = {}}
        e:set('Pos', {y = 2}) e:remove('Guard')
        e:add('Look', {color = 'red', target = e, size = {2, 3}, blob = 'a', mood = 'angry'})"""
    look = {"color": 0xFF0000FF, "target": Ref(FIRST_ID), "size": [2.0, 3.0], "blob": b"a"}
    components = {"Pos": {"x": 1.0, "y": 2.0}, "Look": look | {"mood": "angry"}}
    assert Rig(scene(update)).orders() == [Spawn(components, FIRST_ID)]


def test_orders_on_entities_that_exist():
    rig = with_guards(
        """local a, b = table.unpack(world:each('Guard', 'Pos'))
        a:set_position(3, 4) a:add('Look') a:set('Look', {target = false}) a:remove('Guard')
        b:destroy()"""
    )
    assert rig.orders() == [
        AddComponent(7, "Look", {"target": None}),
        RemoveComponent(7, "Guard"),
        Destroy(2**62 + 5),
        WriteColumns(pack("<q", 7), {"Pos.x": pack("<f", 3), "Pos.y": pack("<f", 4)}),
    ]


def test_a_script_reads_its_own_writes():
    rig = with_guards(
        """local a, b = table.unpack(world:each('Guard'))
        a:get('Pos').y = 99 a:set('Pos', {x = 0.1}) a:remove('Guard') b:destroy()
        local c = world:spawn{Guard = {}, Look = {}}
        world:emit('seen', {
          pos = a:get('Pos'), guards = world:each('Guard'), placed = world:count('Pos'),
          look = c:get('Look'), flags = {a:has('Guard'), b:alive(), c:alive()},
          nobody = world:find('Health'),
        })"""
    )
    assert rig.orders()[-2].data == {
        "pos": {"x": 0.10000000149011612, "y": 2.0},
        "guards": [Ref(FIRST_ID)],
        "placed": 1,
        "look": {"color": 0xFFFFFFFF, "mood": "calm", "size": [1.0, 1.0], "blob": ""},
        "flags": [False, False, True],
    }


def test_a_handle_goes_stale():
    rig = with_guards("game.e = game.e or world:find('Guard') game.e:get('Pos')")
    rig.tick()
    del rig.world.entities[7]
    with pytest.raises(GameFault, match=r"^scenes/main\.lua:2: stale entity handle"):
        rig.tick()


def test_a_state_is_read_as_a_copy():
    code = """local match = world:state('Match') match.score[2] = 3
        world:emit('seen', {score = world:state('Match').score})"""
    assert Rig(scene(code)).orders() == [Emit("seen", {"score": [0, 0]})]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("world:spawn{Poss = {}}", "no component named 'Poss'. Did you mean 'Pos'"),
        ("world:spawn{Health = {point = 1}}", "Did you mean 'points'"),
        ("world:spawn{Health = {}}", "Health needs a value for its field 'points'"),
        ("world:spawn{Health = {points = 1.5}}", "Health.points must be a whole number, not 1.5"),
        ("world:spawn{Health = {points = 1e6}}", "from -32768 to 32767"),
        ("world:spawn{Pos = {x = '1'}}", "Pos.x must be a number"),
        ("world:spawn{Pos = {1, 2}}", "must be a string, not 1"),
        ("world:spawn{Look = {mood = 'angy'}}", "Did you mean 'angry'"),
        ("world:spawn{Look = {color = 'rde'}}", "Did you mean 'red'"),
        ("world:spawn{Look = {target = 7}}", "must be an entity"),
        ("world:spawn{Look = {size = {1}}}", "a list of 2 values, not 1"),
        ("world:spawn{}:get('Pos')", "has no Pos"),
        ("local e = world:spawn{} e:destroy() e:has('Pos')", "stale entity handle"),
        ("world:spawn{}.get('Pos')", "with a colon"),
        ("world.spawn{}", "with a colon"),
        ("world:each()", "must be a string, not nil"),
        ("world:state('Mach')", "Did you mean 'Match'"),
        ("world:emit('x', {f = print})", "a function cannot be sent"),
        ("local t = {} t.t = t world:emit('x', t)", "holds itself"),
        ("world:emit('x', {1})", "string keys"),
        ("input:is_held('jmup')", "Did you mean 'jump'"),
        ("input:axis('move', 2)", "from 0 to 1"),
        ("audio:play('hitt')", "Did you mean 'hit'"),
        ("audio:play('hit', {gian = 1})", "Did you mean 'gain'"),
        ("scene.transition('mian')", "Did you mean 'main'"),
        ("timer.after('bell', 1)", "must be a finite number"),
        ("math.random(2, 1)", "not 2 to 1"),
        ("ui:text('a', 0, 0)", "only for render"),
        ("print(ui.paused)", "only for render"),
    ],
)
def test_a_bad_call_names_its_line(code, message):
    with pytest.raises(GameFault, match=f"^scenes/main.lua:2: .*{message}"):
        Rig(scene(code)).tick()


def test_input():
    rig = Rig(
        scene(
            """world:emit('seen', {values = {
              input:is_pressed('jump'), input:is_held('jump'), input:is_released('jump'),
              input:axis('move'), input:axis('move', 1), input:is_held('move', 1),
            }})"""
        )
    )
    tap, lean = ControlState(0.0, True, True), ControlState(-0.5, False, False)
    values = rig.orders(input=[{"jump": tap}, {"move": lean}])[0].data["values"]
    assert values == [True, False, True, 0.0, -0.5, True]
    assert not any(rig.orders()[0].data["values"])


def test_sounds():
    assert Rig(scene("audio:play('hit', {pan = -1}) audio:beep(440, 0.5)")).orders() == [
        Emit("sound", {"name": "hit", "gain": 1.0, "pitch": 1.0, "pan": -1.0}),
        Emit("sound", {"hertz": 440.0, "seconds": 0.5, "gain": 1.0, "pitch": 1.0, "pan": 0.0}),
    ]


def test_events_come_before_update_and_keep_their_data():
    rig = Rig(scene("world:emit('update')", on_event="world:emit(name, data)"))
    data = {
        "who": Ref(2**63 + 1),
        "numbers": [-1, -200, 300, -70000, 2**40, 1.0, *range(20)],
        "nested": {"raw": b"\xff", "text": "é" * 40, "flags": [True, False]},
    }
    events = [Event("sound", {}, 0, 0), Event("hit", data, 0, 1)]
    assert rig.orders(events=events) == [Emit("hit", data), Emit("update")]


def test_events_are_subscribed_only_if_some_scene_listens():
    assert Rig(scene()).subscription.events == []
    assert Rig(scene(), {"scenes/b.lua": scene(on_timer="")}).subscription.events == ["*"]


def rings(rig, ticks):
    """The (tick, name) of each event that the script emits."""
    return [
        (rig.world.tick, order.name)
        for _ in range(ticks)
        for order in rig.orders()
        if type(order) is Emit
    ]


def test_timers_ring_on_the_exact_tick():
    rig = Rig(
        scene(
            "if world:tick() == 8 then timer.cancel('beat') end",
            init="timer.after(0, 'now') timer.after(0.5, 'late') timer.every(0.05, 'beat')",
            on_timer="world:emit(name)",
        )
    )
    assert rings(rig, 40) == [(2, "now"), (4, "beat"), (7, "beat"), (31, "late")]


def test_a_cancelled_timer_that_is_on_its_way_does_not_ring():
    rig = Rig(
        scene(
            init="timer.after(0, 'a') timer.after(0, 'b')",
            on_timer="""world:emit(name)
            if name == 'a' then timer.cancel('b') timer.after(0.05, 'b') end""",
        )
    )
    assert rings(rig, 8) == [(2, "a"), (5, "b")]


def test_a_transition():
    first = scene(
        "scene.transition('second') world:emit('update')",
        init="game.n, state.n = 1, 1 timer.every(0, 'old') world:emit('init')",
        unload="world:emit('unload' .. state.n)",
    )
    second = scene(
        "world:emit('second')",
        init="world:emit('fresh' .. game.n .. tostring(state.n))",
        on_timer="world:emit(name)",
    )
    rig = Rig(first, {"scenes/second.lua": second})
    assert [name for _, name in rings(rig, 1)] == ["init", "update", "unload1", "fresh1nil"]
    assert rig.world.timers == []
    rig.restart()
    assert rings(rig, 1) == [(2, "second")]


def test_endless_transitions_are_a_fault():
    with pytest.raises(GameFault, match="64 times"):
        Rig(scene(init="scene.transition('main')")).tick()


def test_update_gets_the_ticks_length():
    assert evaluate("dt") == 1 / 60


def test_render_draws():
    render = """ui:text(game.n, 1, 2) ui:rect(0, 0, ui.width, ui.height, {color = {1, 2, 3}})
        ui:image('bat', world:tick(), world:count('Pos'), {scale = 2, anchor = 'center'})
        if ui.paused then ui:text('é', 0, 0, {size = 8, color = '#f00'}) end"""
    rig = Rig(scene("game.n = 7 world:spawn{Pos = {}}", render=render))
    assert rig.draw() == []
    rig.tick()
    shapes = [
        Text(1, 2, "7"),
        Rect(0, 0, 640, 360, 0x010203FF),
        Image(1, 1, "bat", 2, anchor="center"),
    ]
    assert rig.draw() == shapes
    rig.restart()
    assert rig.draw(paused=True) == [*shapes, Text(0, 0, "é", 8, 0xFF0000FF)]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("game.n = 1", "in render"),
        ("table.insert(state, 1)", "in render"),
        ("math.random()", "in render"),
        ("world:spawn{}", "in render"),
        ("world:emit('x')", "in render"),
        ("world:set_state('Match', {})", "in render"),
        ("game.e:destroy()", "in render"),
        ("game.e:set_position(0, 0)", "in render"),
        ("audio:beep(440)", "in render"),
        ("timer.after(1, 'x')", "in render"),
        ("timer.cancel('x')", "in render"),
        ("scene.transition('main')", "in render"),
        ("ui:text('\\xff', 0, 0)", "UTF-8"),
        ("ui:text('a', 0 / 0, 0)", "finite"),
        ("ui:text('a', 0, 0, {size = 2000})", "to 1024"),
        ("ui:rect(0, 0, 1, 1, {anchor = 'centre'})", "Did you mean 'center'"),
        ("ui:image('bta', 0, 0)", "Did you mean 'bat'"),
    ],
)
def test_what_render_may_not_do(code, message):
    rig = Rig(scene("game.e = world:spawn{Pos = {}}", render=code))
    rig.tick()
    with pytest.raises(GameFault, match=f"^scenes/main.lua:3: .*{message}"):
        rig.draw()


def test_print_and_refusals_go_to_stderr(capsys):
    Rig(scene("print('a', 1, nil, {})")).tick(outcomes=[Outcome(), Outcome(refused="it is gone")])
    assert capsys.readouterr() == (
        "",
        "an order from Lua was refused on tick 0: it is gone\n[tick 1] a\t1\tnil\ttable\n",
    )
