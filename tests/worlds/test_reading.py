import json
import random
import re
from decimal import Decimal, localcontext

import numpy as np
import pytest
from worlds.kit import Foe, Hero, Misc, Mood, Setup, game, hash_of, strict_tree, text_of

import tickwork as tw

worlds = tw.worlds
Part, Rule, Schema = worlds.Part, worlds.Rule, worlds.Schema
STRICT = text_of(strict_tree())
UUIDS = [f"abcdef00-0000-4000-8000-00000000000{n}" for n in range(4)]


def refusal(text, of=game):
    with pytest.raises(tw.ContentError) as caught:
        worlds.parse(of, text, "a.world.json")
    assert str(caught.value).startswith("a.world.json: ")
    return str(caught.value)


def lone(components):
    return f'{{"version": 1, "entities": [{{"id": "a", "components": {components}}}]}}'


def second_version():
    tree = strict_tree() | {"version": 2, "document": UUIDS[3]}
    for entity, uuid in zip(tree["entities"], UUIDS, strict=False):
        entity |= {"uuid": uuid, "label": entity.pop("id")}
    tree["entities"][1]["components"]["foe"]["target"] = UUIDS[2]
    return text_of(tree)


def test_a_named_schema_spawns_its_classes():
    document, world = worlds.parse(game, STRICT), game.world()
    made = worlds.spawn(world, document, tw.Circle(2))
    foe = made["guard"][Foe]
    assert (foe.health, foe.mood, foe.cooldown, foe.target) == (2, Mood.calm, 7, made["hero"])
    assert made["hero"].has(Hero) and not made["setup"].has(Setup)
    assert made["guard"][worlds.Authored].name == "Guard"
    assert world.count(tw.Circle) == 3
    assert document.one("setup")["seed"] == str(2**64 - 1)
    assert document.one("foe")["mood"] == "calm" and "mood" not in document.one("foe")


def test_an_error_names_file_line_entity_path_cause_and_remedy():
    text = STRICT.replace('"target": "hero"', '"target": "her0"')
    line = text[: text.index("her0")].count("\n") + 1
    assert refusal(text) == (
        f"a.world.json: line {line}: entity 'guard': entities[1].components.foe.target: "
        "there is no entity 'her0'. Did you mean 'hero'?"
    )


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('"version": 1', '"version": 3', "version: it is of version 3.*later Tickwork"),
        ('"version": 1', '"version": "1"', "without quotes"),
        ('"version": 1', '"version": true', "version: it is true"),
        ('"version": 1', '"version": 2', "'document' is missing"),
        ('"version": 1,', "", "not a world file"),
        ('"version": 1', '"version": 1, "note": 1', "no field 'note'. Remove it"),
        ('"version": 1', '"version": 1, "document": ""', "belongs to version 2"),
        ("kit.v1", "kit.v2", "schema: .*Did you mean 'kit.v1'"),
        ('"health": 2', '"health": 2,\n"health": 2', "line 26: entity 'guard'.*given twice"),
        ('"health": 2', '"helth": 2', "foe.helth: .*Did you mean 'health'"),
        ('"health": 2', '"health": 2, "cooldown": 1', "no field 'cooldown'"),
        ('"speed": 0.1,', "", "foe: the field 'speed' is missing"),
        ('"name": "Guard",', "", "entity 'guard'.*'name' is missing"),
        ('"name": "Guard"', '"name": "\\ud800"', "surrogate"),
        ('"health": 2', '"health": 256', "from 0 to 255"),
        ('"health": 2', '"health": 1e999999', "from 0 to 255"),
        ('"health": 2', '"health": 2.5', "not whole"),
        ('"health": 2', '"health": 2, "mood": "angri"', "Did you mean 'angry'"),
        ('"speed": 0.1', '"speed": 0.09', "from 0.1 to 9"),
        ('"x": 3', '"x": 1001', "from -1000 to 1000"),
        ('"x": 3', '"x": NaN', "at.x: it cannot be NaN"),
        ('"x": 3', '"x": -Infinity', "cannot be -Infinity"),
        ('"x": 3', '"x": null', "it is null. Write a number"),
        ('"x": 3', '"x": 0', "line 21: entity 'guard'.*at.x: it stands at home"),
        ('"x": 3', '"x": 1e99999999999999999999999', "exponent"),
        ('"18446744073709551615"', '"18446744073709551616"', "from 0 to 18446744073709551615"),
        ('"18446744073709551615"', "12", "in double quotes"),
        ('"18446744073709551615"', '"-1"', "setup.seed"),
        ('"day"', '"nite"', "Did you mean 'night'"),
        ('"id": "guard"', '"id": "Guard"', "matches"),
        ('"id": "guard"', '"id": 5', r"entities\[1\].id: it is 5"),
        ('"id": "guard"', '"id": "setup"', r"entities\[1\].id: entities\[0\] has this id too"),
        ('"target": "hero"', '"target": "guard"', "'guard' has no 'hero'. Use one of: hero"),
        ('"target": "hero"', '"target": null', "Write an entity's id"),
        ('"foe"', '"Foe"', "no component 'Foe'. Did you mean 'foe'"),
        ('"hero": {}', '"hero": true', "hero: it is true. Write an object"),
        ('"hero": {}', '"hero": {}, "foe": {}', "'hero' cannot go with 'foe'"),
        ('"hero": {}', '"hero": {}, "setup": {}', "no entity may be made of at . hero . setup"),
        ('"hero": {}', '"hero": {},', "line 40, column 7: .*a comma stands before }"),
        ('"hero": {}', '"hero": {} // ours', "no comments"),
        ('"hero": {}', '"hero": ' + "[" * 99, "nests deeper"),
    ],
)
def test_mistakes_are_refused(old, new, expected):
    assert old in STRICT
    assert re.search(expected, refusal(STRICT.replace(old, new)))


@pytest.mark.parametrize(
    ("keep", "expected"),
    [
        ([0], "0 have 'hero', and at least 1 must"),
        ([0, 2, 2], "entity 'hero-2'.*at most 1 may"),
        ([0, 2, 0], "entity 'setup-2'.*slot: 'setup' has 1 too"),
    ],
)
def test_counts_and_unique_fields(keep, expected):
    tree = strict_tree()
    tree["entities"] = [dict(tree["entities"][n]) for n in keep]
    tree["entities"][-1]["id"] += "-2"
    assert re.search(expected, refusal(text_of(tree)))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (f'"uuid": "{UUIDS[1]}"', f'"uuid": "{UUIDS[0].upper()}"', "'setup' has this UUID too"),
        (f'"uuid": "{UUIDS[1]}"', f'"uuid": "{UUIDS[3]}"', "the document has this UUID"),
        (f'"uuid": "{UUIDS[1]}"', '"uuid": "abc"', "not a UUID"),
        (f'"document": "{UUIDS[3]}"', '"document": ""', "not a UUID"),
        (f'"target": "{UUIDS[2]}"', '"target": "hero"', f"by its UUID. Write '{UUIDS[2]}'"),
        ('"label": "guard"', '"id": "guard"', "belongs to version 1"),
        ('"label": "guard"', '"label": "setup"', "has this label too"),
    ],
)
def test_mistakes_of_version_2(old, new, expected):
    assert re.search(expected, refusal(second_version().replace(old, new)))


@pytest.mark.parametrize(
    ("components", "expected"),
    [
        ('{"Pso": {}}', "Did you mean 'Pos'"),
        ('{"Authored": {"id": "b"}}', "no component 'Authored'"),
        ('{"Body": {}}', "needs physics"),
        ('{"Pos": {"x": 1e39}}', "out of range"),
        ('{"Misc": {"weight": 1e309}}', "out of range"),
        ('{"Misc": {"lit": 1}}', "true or false"),
        ('{"Misc": {"tint": "rde"}}', "tint: .*'red'"),
        ('{"Misc": {"tint": [1, 0.5, 0]}}', "not whole"),
        ('{"Misc": {"blob": "!"}}', "base64"),
        ('{"Misc": {"pair": [1]}}', "a list of 2"),
        ('{"Misc": {"path": ["a", "b"]}}', r"path\[1\]: there is no entity 'b'"),
        ('{"Sprite": {"image": "nobody"}}', "there is no image 'nobody'"),
        ('{"Animator": {"clip": "run"}}', "there is no clip 'run'"),
        ('{"Child": {"parent": "a"}}', "its own ancestor"),
        ("[]", "components: it is a list"),
    ],
)
def test_mistakes_against_a_games_own_components(components, expected):
    assert re.search(expected, refusal(lone(components)))


@pytest.mark.parametrize(
    ("components", "expected"),
    [
        ('{"Body": {}}', "needs 'Pos' too"),
        ('{"Pos": {}, "Body": {"mass": -1}}', "mass: it is negative"),
        ('{"Pos": {}, "Collider": {"width": 2}}', "a box needs a height"),
        ('{"Pos": {}, "Collider": {"shape": "polygon", "points": [0,0,1,1,2,2]}}', "one line"),
        ('{"Pos": {}, "Body": {}, "Collider": {"shape": "chain", "points": [0,0,9,9]}}', "no mass"),
        ('{"Pos": {}, "Collider": {"shape": "terrain"}}', "data: .*damaged"),
        ('{"Joint": {"kind": "weld", "a": "a", "b": "a"}}', "two different ends"),
    ],
)
def test_mistakes_that_physics_would_find_in_a_tick(components, expected):
    physical = tw.Game("physical")
    physical.physics()
    assert re.search(expected, refusal(lone(components), physical))
    sound = '{"Pos": {}, "Body": {"mass": "inf"}, "Collider": {"shape": "circle", "radius": 2}}'
    assert b'"mass": "inf"' in worlds.encode(physical, worlds.parse(physical, lone(sound)))


def test_bytes_that_are_no_document():
    assert "it is empty" in refusal(b"")
    assert "ends too soon" in refusal(STRICT[:-1])
    assert "Save it as UTF-8" in refusal(STRICT.encode("utf-16"))
    assert "not a world file" in refusal("[]")
    assert "Markdown" in refusal(f"```json\n{STRICT}\n```")
    assert "line break" in refusal(lone("{}").replace('"a"', '"a\\n"'))


def test_files_as_people_save_them_read_as_clean():
    clean = worlds.parse(game, second_version())
    text = re.sub("abcdef[-0-9]+", lambda found: found[0].upper(), second_version())
    text = re.sub(r": (\d)(?=[,\n])", r": \1.0", text).replace("\n", "\r\n")
    assert worlds.parse(game, text.encode("utf-8-sig")) == clean
    assert hash_of(clean) == hash_of(worlds.parse(game, STRICT))


def test_no_damage_raises_anything_but_a_content_error():
    draw, odd = random.Random(3), [None, True, -1, 0.5, "", "x", [], [[]], {}, {"x": {}}]

    def places(value):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            if isinstance(value[key], dict | list):
                yield from places(value[key])

    full = json.loads(worlds.encode(game, worlds.parse(game, lone('{"Misc": {}}'))))
    fields = worlds.describe(game)["components"]["Misc"]["fields"]
    full["entities"][0]["components"]["Misc"] = {k: v["default"] for k, v in fields.items()}
    refused = 0
    for _ in range(400):
        tree = json.loads(draw.choice([STRICT, second_version(), json.dumps(full)]))
        holder, key = draw.choice(list(places(tree)))
        holder[key] = draw.choice(odd)
        try:
            hash_of(worlds.parse(game, json.dumps(tree)))
        except tw.ContentError:
            refused += 1
    assert 300 < refused < 400


def test_digits_are_rounded_once_to_float32():
    """Just off the middle of two floats, which a float64 on the way would land on."""
    lows = np.random.default_rng(1).integers(0, 0x7F7FFFFF, 300, np.uint32)
    lows[:2] = 0, 0x7F7FFFFE
    with localcontext(prec=200):
        for bits in lows.tolist():
            low, high = np.array([bits, bits + 1], np.uint32).view(np.float32).tolist()
            middle = (Decimal(low) + Decimal(high)) / 2
            nudge = middle / 10**30
            digits = f"[{middle - nudge}, {middle}, {middle + nudge}, {-middle - nudge}]"
            document = worlds.parse(game, lone(f'{{"Misc": {{"steps": {digits}}}}}'))
            assert document.one("Misc")["steps"] == (low, high if bits % 2 else low, high, -high)


def test_whole_numbers_keep_every_digit():
    document = worlds.parse(game, lone('{"Misc": {"count": 9007199254740993.0}}'))
    assert document.one("Misc")["count"] == 2**53 + 1


def test_a_spawn_that_cannot_be_finished_changes_nothing():
    world = game.world()
    for n in range(2**16 - 2):
        world.names.intern(str(n))
    before = world.hash()
    records = [worlds.Record("a", {"Pos": {}}), worlds.Record("b", {"Misc": {"words": ["x"]}})]
    with pytest.raises(tw.WorldError, match="names"):
        worlds.spawn(world, worlds.Document(records))
    with pytest.raises(tw.WorldError, match="have a Misc already"):
        worlds.spawn(world, worlds.Document(records), Misc(kind=""))
    assert world.hash() == before


def test_a_schema_is_listed_as_data():
    described = worlds.describe(game, "kit.v1")
    assert json.loads(json.dumps(described)) == described
    foe = described["components"]["foe"]
    assert (foe["type"], foe["doc"]) == ("Foe", "It follows its target.")
    assert list(foe["fields"]) == ["health", "speed", "mood", "target"]
    speed, mood = foe["fields"]["speed"], foe["fields"]["mood"]
    assert (speed["min"], speed["max"], speed["required"]) == (0.1, 9, True)
    assert (mood["choices"], mood["default"]) == (["calm", "angry"], "calm")
    assert described["components"]["at"]["fields"]["x"]["max"] == 1000


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        (Part(Foe, fields={"sped": Rule()}), "Did you mean 'speed'"),
        (Part(Foe, fields={"speed": Rule(uint64=True)}), "uint64 is for"),
        (Part(Foe, fields={"health": Rule(hidden=True)}), "Give it a default"),
        (Part(Foe, fields={"mood": Rule(choices=["sad"])}), "cannot be 'sad'"),
        (Part(Foe, fields={"target": Rule(target="hero")}), "no component 'hero'"),
        (Part(Setup, fields={"sky": Rule(pattern="(")}), "no regular expression"),
        (Part(Foe, needs="at"), "takes a list"),
        (Part(tw.Pos), "both spawn Pos"),
    ],
)
def test_mistakes_in_a_schema(part, expected):
    with pytest.raises(tw.ContentError, match=expected):
        Schema("bad", {"at": tw.Pos, "it": part})


def test_a_record_is_found_in_any_order():
    for ids in ("abcde", "dbeac", ""):
        document = worlds.Document([worlds.Record(id, {}) for id in ids])
        assert [document.get(id).id for id in ids] == list(ids) and document.get("bb") is None
