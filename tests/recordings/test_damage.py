"""Recordings that are cut, damaged, or from another release."""

import struct
from zlib import crc32

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from live import new_lab
from saves.kit import end_of, flip_each_bit, play, replay, source

import tickwork as tw
from tickwork.hosts.recordings import records
from tickwork.hosts.recordings.reader import Recording

TICKS = 12
GAME = """
game.axis("move")

@game.autopilot
def pilot(world: tw.World):
    return {"move": world.tick % 3 / 3}
"""


@pytest.fixture(scope="module")
def recorded():
    """The file's bytes, and the result of its run."""
    with new_lab() as lab:
        game = lab.write("small.py", source(GAME))
        result = play(lab, game, TICKS, "--autopilot", "--record=a.twrec")
        return (lab.folder / "a.twrec").read_bytes(), result


def framed(data):
    """Each record's tag, start and end, by docs/formats.md and none of the engine's code."""
    at = 17
    while at < len(data):
        long = data[at] & 0x80
        end = at + (13 + struct.unpack_from("<I", data, at + 1)[0] if long else 6 + data[at + 1])
        yield data[at] & 0x7F, at, end
        at = end


def sealed(data):
    return data + struct.pack("<I", crc32(data))


def with_header(data, version=1, simulation=1):
    return sealed(data[:8] + struct.pack("<HH", version, simulation) + data[12:13]) + data[17:]


def test_every_flipped_bit_is_refused(recorded, tmp_path):
    path = tmp_path / "a.twrec"
    path.write_bytes(recorded[0])
    for _ in flip_each_bit(path):
        with pytest.raises(tw.ContentError, match=r"a\.twrec: .*damaged"):
            Recording(path)


@pytest.mark.parametrize("unwritten", [b"", bytes(300)], ids=["cut", "zeros"])
def test_every_truncation_is_refused_or_keeps_each_whole_tick(recorded, tmp_path, unwritten):
    data, path = recorded[0], tmp_path / "a.twrec"
    begun = next(end for tag, _, end in framed(data) if tag == records.KEYFRAME)
    tick_ends = [end for tag, _, end in framed(data) if tag == records.TICK]
    for size in range(len(data)):
        path.write_bytes(cut := data[:size] + unwritten)
        if not cut.startswith(data[:begun]):
            with pytest.raises(tw.ContentError, match=r"a\.twrec: .*damaged"):
                Recording(path)
        else:
            opened = Recording(path)
            assert opened.length == sum(cut.startswith(data[:end]) for end in tick_ends)
            assert opened.closed == cut.startswith(data)


def test_a_cut_recording_replays_and_says_so_and_a_damaged_one_is_refused(lab, recorded):
    data = recorded[0]
    end = [end for tag, _, end in framed(data) if tag == records.TICK][8]
    (lab.folder / "cut.twrec").write_bytes(data[: end - 1])
    run = lab.call("replay", "cut.twrec", "--json")
    assert (run.status, run.result["verified"], run.result["closed"]) == (0, 8, False)
    assert "ends at its last whole tick, 8" in run.log
    (lab.folder / "bad.twrec").write_bytes(data[: end - 1] + data[end:])
    run = lab.call("replay", "bad.twrec")
    assert (run.status, run.log.count("\n")) == (2, 1) and "damaged" in run.log


def test_unknown_records_are_skipped_wherever_they_are(lab, recorded):
    data, unknown = recorded[0], sealed(b"\x7f\x03new")
    padded = b"".join(data[start:end] + unknown for _, start, end in framed(data))
    (lab.folder / "a.twrec").write_bytes(data[:17] + unknown + padded)
    result = replay(lab, "a.twrec")
    assert (end_of(result), result["closed"]) == (end_of(recorded[1]), True)


def test_a_newer_format_is_refused(lab, recorded):
    (lab.folder / "a.twrec").write_bytes(with_header(recorded[0], version=2))
    run = lab.call("replay", "a.twrec")
    assert run.status == 2 and "has version 2" in run.log and "Upgrade" in run.log


@pytest.mark.parametrize("flags", [(), ("--seek=3", "--ticks=2")])
def test_one_from_another_simulation_opens_at_its_keyframes_unverified(lab, recorded, flags):
    """Its orders may be of kinds that are gone."""
    data, foreign = recorded[0], sealed(b"\x05\x0a" + bytes(8) + b"\xff\xc1")
    parts = (foreign if tag == records.TICK else data[a:b] for tag, a, b in framed(data))
    (lab.folder / "a.twrec").write_bytes(with_header(data[:17] + b"".join(parts), simulation=0))
    run = lab.call("replay", "a.twrec", "--save=end.twsave", *flags)
    assert run.status == 1 and "opens at its keyframes and cannot be verified" in run.log
    lab.write("small.py", source(GAME))
    assert end_of(play(lab, "small.py", 0, "--load=end.twsave")) == end_of(recorded[1])


CONTROLS = [("input", 0, "move"), ("autopilot", 1, "move")]
LEVELS = st.floats(-2, 2) | st.integers(-64, 64).map(lambda steps: steps / 64)
ORDERS = st.builds(tw.orders.ReleaseControls, st.just(0)) | st.builds(
    tw.orders.SetControl,
    st.integers(0, 1),
    st.just("move"),
    LEVELS,
    by=st.sampled_from(["input", "autopilot"]),
)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(ORDERS, max_size=5))
def test_orders_come_back_exactly_whichever_form_they_take(orders):
    packed = records.pack_orders(orders, {control: n for n, control in enumerate(CONTROLS)})
    assert records.unpack_orders(memoryview(packed), CONTROLS) == orders
