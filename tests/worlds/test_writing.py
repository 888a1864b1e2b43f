import json
import os
import random
import struct

import pytest
from worlds.kit import Foe, Misc, Mood, game, hash_of, strict_tree, text_of

import tickwork as tw

worlds = tw.worlds
Document, Record = worlds.Document, worlds.Record


def random_document(draw):
    ids = list(
        {"".join(draw.choices('ab-1"é\u200d\\', k=3)): 0 for _ in range(draw.randint(1, 12))}
    )

    def real(code):
        value = struct.unpack(code, draw.randbytes(struct.calcsize(code)))[0]
        return draw.choice([value if value - value == 0 else 1.0, -0.0, draw.random(), 3])

    def link():
        return draw.choice([*ids, None])

    def word():
        return "".join(draw.choices('xy\n"\0𝄞', k=draw.randint(0, 3)))

    def some(make):
        return [make() for _ in range(draw.randint(0, 3))]

    def chosen(table):
        return {key: table[key] for key in draw.sample(list(table), draw.randint(0, len(table)))}

    def record(id):
        foe = {"speed": real("f"), "mood": draw.choice([Mood.angry, "calm"]), "target": link()}
        misc = {
            "weight": real("d"),
            "count": draw.randint(-(2**63), 2**63 - 1),
            "lit": draw.random() < 0.5,
            "text": word(),
            "kind": word(),
            "tint": draw.choice(["Red", "#ABC", [1, 2, 3], (1, 2, 3, 4), draw.getrandbits(32)]),
            "blob": draw.randbytes(draw.randint(0, 5)),
            "pair": (real("f"), real("f")),
            "ends": [link(), link()],
            "path": some(link),
            "moods": some(lambda: draw.choice(list(Mood))),
            "words": some(word),
            "steps": some(lambda: real("f")),
        }
        components = {
            "Pos": chosen({"x": real("f"), "y": real("f")}),
            "Foe": chosen(foe) | {"health": draw.randrange(256)},
            "Misc": chosen(misc),
            "Hero": {},
        }
        return Record(id, chosen(components), word())

    return Document([record(id) for id in ids])


@pytest.mark.parametrize("seed", range(30))
def test_round_trips(seed, tmp_path):
    draw = random.Random(seed)
    built = random_document(draw)
    data, expected = worlds.encode(game, built), hash_of(built)
    read = worlds.parse(game, data)
    assert read == worlds.check(game, built)
    assert worlds.encode(game, read) == data
    assert hash_of(read) == expected

    tree = json.loads(data)
    draw.shuffle(tree["entities"])
    assert worlds.encode(game, worlds.parse(game, json.dumps(tree))) == data

    identities = worlds.Identities(tmp_path / "ids.json")
    second = worlds.parse(game, worlds.encode(game, identities.migrate(read, "a")))
    assert second.version == 2 and hash_of(second) == expected
    assert worlds.encode(game, identities.migrate(second, "a", 1)) == data

    world = game.world()
    worlds.spawn(world, read)
    assert hash_of(worlds.parse(game, worlds.encode(game, worlds.capture(world)))) == expected


def test_every_kind_of_field_reaches_the_world():
    misc = {"tint": "#f00", "blob": "AAE=", "ends": [None, "b"], "path": ["b", "a"]}
    misc |= {"moods": ["angry"], "words": ["x", "y"], "pair": [1, 2], "kind": "k"}
    world = game.world()
    world.spawn_many(3)
    world.destroy(world.spawn())
    made = worlds.spawn(world, Document([Record("b", {"Pos": {}}), Record("a", {"Misc": misc})]))
    row, a, b = made["a"][Misc], made["a"], made["b"]
    assert (row.tint, row.blob, row.ends, row.path) == (0xFF0000FF, b"\0\1", (None, b), (b, a))
    assert (row.moods, row.words, row.pair, row.kind) == ((Mood.angry,), ("x", "y"), (1, 2), "k")


def test_floats_are_shortest_and_defaults_stay_as_written():
    steps = [0.1, 1 / 3, 16777216, 1e-45, 3.4028235e38, -0.0]
    data = worlds.encode(game, Document([Record("a", {"Misc": {"steps": steps, "count": 0}})]))
    spelled = "[0.1, 0.33333334, 16777216.0, 1e-45, 3.4028235e+38, -0.0]"
    assert f'"Misc": {{"count": 0, "steps": {spelled}}}' in data.decode()


def test_a_plan_spawns_as_the_world_itself_would():
    misc = {"kind": "k", "words": ["w", "k"], "moods": ["angry"], "steps": [0.1], "text": "t"}
    plan = worlds.prepare(game, Document([Record("a", {"Misc": misc})]))
    planned, by_hand = game.world(), game.world()
    for _ in range(2):
        plan.spawn(planned, Foe(2))[0][Misc].count += 1
        by_hand.spawn(Misc(count=1, **misc), Foe(2), worlds.Authored("a"))
    assert planned.hash() == by_hand.hash()


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "levels" / "a.world.json"
    worlds.write(game, Document([Record("a")]), path)
    before = path.read_bytes()
    with pytest.raises(tw.ContentError, match=r"entity 'b'.*Pos.x: it cannot be nan"):
        worlds.write(game, Document([Record("b", {"Pos": {"x": float("nan")}})]), path)

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(tw.ContentError, match="No space"):
        worlds.write(game, Document(), path)
    assert path.read_bytes() == before and os.listdir(path.parent) == [path.name]


def test_capture_names_entities_and_refuses_to_cut_a_reference():
    world = game.world()
    gone, hero = world.spawn(tw.Pos()), world.spawn(tw.Pos(1, 0))
    foes = [world.spawn(Foe(1, target=each)) for each in (hero, gone)]
    gone.destroy()
    assert worlds.capture(world).entities == [
        Record("entity-1", {"Pos": {"x": 1.0}}),
        Record("entity-2", {"Foe": {"health": 1, "target": "entity-1"}}),
        Record("entity-3", {"Foe": {"health": 1}}),
    ]
    with pytest.raises(tw.WorldError, match="not captured"):
        worlds.capture(world, foes)


def test_capture_over_a_base_keeps_what_no_world_holds(tmp_path):
    first = worlds.parse(game, text_of(strict_tree()))
    base, world = worlds.Identities(tmp_path / "ids.json").migrate(first, "a"), game.world()
    made = worlds.spawn(world, base)
    assert worlds.capture(world, base=base) == base
    made["guard"][tw.Pos].x = 9
    world.spawn(tw.Pos(1, 1), Foe(1, target=made["hero"]), tw.Circle(1))
    edited = worlds.capture(world, base=base)
    assert edited.get("guard").components["at"]["x"] == 9
    assert edited.get("guard").uuid == base.get("guard").uuid
    assert edited.get("entity-1").uuid and set(edited.get("entity-1").components) == {"at", "foe"}
