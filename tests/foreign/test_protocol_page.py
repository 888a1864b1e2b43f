"""docs/protocol.md is enough to write a service from."""

import json
import re
import signal
import sys
from pathlib import Path
from typing import get_args

import pytest
from hosts.outfit import YARD, profile
from manual.pages import text_of
from msgspec import structs

from tickwork.messages import drawing, draws, game, orders, protocol

RAIN = Path(__file__).with_name("rain.py")
PAGE = text_of("protocol")
UNIONS = protocol.FromService | protocol.ToService | protocol.AnyQuery | orders.AnyOrder


def test_a_service_with_nothing_of_ours_takes_part_and_can_be_killed(lab):
    assert "tickwork" not in RAIN.read_text()
    command = json.dumps([sys.executable, str(RAIN)])
    chosen = profile(lab, f'[services.rain]\nkind = "lockstep"\ncommand = {command}')
    run = lab.run_paused(YARD, chosen, "--seed", 5, at=105)
    run.signal("rain", signal.SIGKILL)
    stepped = run.step_to(200)
    guest = run.guest(views={"crates": ["Crate", "Pos"]})
    guest.follow(lambda: True)
    crates = guest.mirror.views["crates"]
    last = [draws.draw(draws.stream_key(5, "service/rain"), n) for n in range(15, 20)]
    assert sorted(zip(crates["Crate.weight"], crates["Pos.y"], strict=True)) == sorted(
        (draws.unit(bits), draws.below(bits, 64)) for bits in last
    )
    flags = ("--profile", chosen, "--seed", 5, "--ticks", 200, "--unpaced", "--json")
    assert lab.call("run", YARD, *flags).result["hash"] == stepped.hash


def named(text):
    return set(re.findall(r"`(\w+)(?: = [^`]*)?`", text))


@pytest.mark.parametrize("shape", get_args(UNIONS | drawing.AnyShape), ids=lambda s: s.__name__)
def test_every_type_has_a_row_with_its_fields(shape):
    row = re.search(rf"^\| `{shape.__name__}` \|.*", PAGE, re.MULTILINE)[0]
    shared = {*shape.__base__.__struct_fields__, "color", "anchor"}
    for field in structs.fields(shape):
        if field.name not in shared:
            assert f"`{field.name}`" in row if field.required else f"`{field.name} = " in row


def test_every_field_of_the_inner_maps_is_named():
    maps = [protocol.Message, protocol.Subscription, protocol.Changes, orders.Event, orders.Outcome]
    for shape in (*maps, game.GameInfo, game.Binding, game.FieldInfo):
        assert set(shape.__struct_fields__) <= named(PAGE)
