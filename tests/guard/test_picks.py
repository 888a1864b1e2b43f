"""Writes through masks and indices reach the column or raise."""

import copy

import numpy as np
import pytest
from guard.planting import assert_stopped, planted, play

import tickwork as tw

TOP = """
import numpy as np
class Tag(tw.Component):
    name: str = "a"
    pair: tuple[float, float] = (0.0, 0.0)
@game.start
def more(world: tw.World):
    world.spawn_many(4, tw.Pos([0, 1, 2, 3], 0), Tag())
"""
QUERY = "pos, tag = world.query(tw.Pos, Tag, write=[tw.Pos, Tag])\nmask = pos.x > 1\n"
LOST = [
    "pos.x[mask][0] = 9  # here",
    "near = pos.x[mask]  # here\nnear += 1",
    "near = pos.x[mask]  # here\npos.x[mask] = near\nnear += 1",
    "np.add(pos.x[mask], 1, out=pos.x[mask])  # here",
    "pos.x[mask].fill(0)  # here",
    "poke = lambda x, n: x[mask].fill(n) or 0  # here\npos.y += 1 + poke(pos.x, 1 + len(pos))",
    "pos.x[[3, 0]].sort()  # here",
    "pos.x[np.where(mask)][:] = 0  # here",
    "pos.x[mask][pos.x[mask] > 2] += 1  # here",
    "np.copyto(pos.x[mask], 7)  # here",
    "pos.x[1:][mask[1:]][0] = 9  # here",
    "tag.pair[mask][:, 0] = 9  # here",
    "tag.pair[:, 0][mask][0] = 9  # here",
    "tag.pair[mask, 1][0] = 9  # here",
    "tag.name[mask][0] = 'b'  # here",
    "world.query(tw.Pos, Tag)[0].y[mask][0] = 9  # here",
    "near = pos.x[mask]  # here\nnear += 1\nnear[near > 3] = 0",
    "near = pos.x[mask]  # here\nnear += 1\nnp.clip(near, 0, 3, out=near)",
    "xs, ys = pos.x[mask], pos.y[mask]  # here\nxs += 1\nheld.value = ys.sum() + ys.max()",
    "def bump(x): x += 1\nnear = pos.x[mask]  # here\nbump(near)",
    "pos.x[mask][0] = 9  # here\nfor _ in range(99): pos.x[mask]",
]
KEPT = [
    "pos.x[mask] += 1",
    "pos.x[[2, 3]] += 1",
    "pos.x[2:][:] += 1",
    "pos.x[..., 2:][0] += 1; pos.x[3] += 1",
    "near = pos.x[mask]; near += 1; pos.x[mask] = near",
    "near = pos.x[mask]; near += 1; np.place(pos.x, mask, near)",
    "near = pos.x[[0, 1, 2, 3]]; near[2:] += 1; pos.x = near",
    "near = pos.x[mask].copy(); near += 1; pos.x[mask] = near * 1",
    "near = pos.x[mask] * 1; near += 1; pos.x[mask] = near * 1",
    "np.add(pos.x, 1, out=pos.x, where=mask)",
    "near = pos.x[mask]\nnear += 1\npos.x[mask] = np.clip(near, 0, 9)",
    "step = pos.y[mask]; step += 1; pos.x[mask] += step",
    "xs, ys = pos.x[mask], pos.y[mask]\nxs += 1\npos.x[mask] = xs + ys",
    "step = pos.y[mask]\nfor _ in 'ab':\n    pos.x[mask] += step\n    step += 1",
    "def more(x): x += 1; return x * 1\nmoved = more(pos.x[mask])\npos.x[mask] = moved",
    "np.add.at(pos.x, [2, 3], 1)",
    "np.copyto(pos.x, pos.x + 1, where=mask)",
    "held.value = pos.x[mask]; pos.x += mask",
]


@pytest.mark.parametrize("body", LOST)
def test_a_write_that_would_vanish_raises(tmp_path, body):
    game = planted(tmp_path, TOP, QUERY + body)
    assert_stopped(lambda: play(game), tmp_path / "planted.py", "[mask] += 1", ".copy()")


@pytest.mark.parametrize("body", KEPT)
def test_a_write_that_can_work_does(tmp_path, body):
    game = planted(tmp_path, TOP, QUERY + body)
    world = play(game)
    assert world.query(tw.Pos, game.types["Tag"])[0].x.tolist() == [0, 1, 3, 4]
    assert world.hash()


def test_what_is_made_from_a_column_is_an_ordinary_array():
    world = tw.World()
    world.spawn_many(3, tw.Pos([3, 1, 2], 0))
    x = world.query(tw.Pos, write=[tw.Pos])[0].x
    made = [
        *(x + 1, -x, x > 1, x[x > 1], x[:2] * 2, x[:, None] - x, x.copy(), copy.deepcopy(x)),
        *(x.astype(int), x.round(), x.clip(0, 1), x.cumsum(), x.argsort(), x.take([0])),
        *(np.sort(x), np.zeros_like(x), np.where(x > 1, x, 0), np.stack([x, x]), np.array(x)),
        *(np.diff(x), np.unique(x), np.roll(x, 1), np.interp(x, x, x), tw.math.sin(x)),
        *(tw.math.clamp(x, 0, 1), np.linalg.norm([x, x], axis=0), *divmod(x, 2), x.nonzero()[0]),
    ]
    assert {type(each) for each in made} == {np.ndarray}
    numbers = (x.sum(), x.max(), np.mean(x), x @ x, x[0], x[np.int64(1)], np.add.reduce(x), *x)
    assert {type(each) for each in numbers} == {np.float32(0).astype(x.dtype).dtype.type}
    assert repr(x) == repr(np.array(x))


def test_a_column_goes_into_numba_and_not_into_a_state(tmp_path):
    top = TOP + "import numba\n@numba.njit\ndef bump(x):\n    x[0] = 7"
    game = planted(tmp_path, top, QUERY + "bump(pos.x); assert pos.x[0] == 7; held.value = pos.x")
    with pytest.raises(tw.WorldError, match="view of a column"):
        play(game).hash()
