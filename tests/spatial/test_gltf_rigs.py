"""Poses from the GPU, against those of the reference."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from spatial.rig_reference import WAYS, Puppet

import tickwork as tw
from tickwork.content.files import Content
from tickwork.kernel.systems.extraction import Feed
from tickwork.messages.notices import Notices
from tickwork.messages.protocol import Frame
from tickwork.messages.quality import PRESETS
from tickwork.services.render.gpu import open_gpu
from tickwork.services.render.painter import subscription
from tickwork.services.render.playback import Playback
from tickwork.services.render.spatial.passes import Passes
from tickwork.services.render.spatial.programs import Kernel
from tickwork.services.render.spatial.rigs import rigs
from tickwork.services.render.spatial.rigs.packing import pack_rig
from tickwork.services.render.spatial.sight import Sight
from tickwork.services.render.spatial.studio import Studio

VERTICES = 24
PROBE = Kernel(
    "rigs",
    "probe",
    """
    var<storage, read> probed: array<u32>;
    var<storage, read_write> found: array<vec4f>;
    @compute @workgroup_size(1)
    fn probe(@builtin(global_invocation_id) id: vec3u) {
        if probed[id.y] != 0u {
            let vertex = deform(probed[id.y], id.x);
            found[2u * (24u * id.y + id.x)] = vec4f(vertex.position, 0.0);
            found[2u * (24u * id.y + id.x) + 1u] = vec4f(vertex.normal, 0.0);
        }
    }
    """,
)


class Stage:
    """A world, and the rigs of a renderer that follows it."""

    def __init__(self, **puppets):
        game = tw.Game("stage")
        files = {f"models/{name}.glb": each.gltf().glb() for name, each in puppets.items()}
        game.content = Content(None, files)
        self.world, self._playback = game.world(), Playback(paced=False)
        self._feed = Feed(self.world, "render", subscription(game.info()))
        self.studio = Studio(open_gpu(), None, Notices(), lambda: None, PRESETS["low"])
        self._frame, self.rigs = self.studio.uniform("shared", "frame"), rigs.Rigs(self.studio)
        for name, puppet in puppets.items():
            self.rigs.add(name, pack_rig(puppet.gltf().read()))

    def spawn(self, name, *components):
        entity = self.world.spawn(tw.Transform(), tw.Model(name), *components)
        self.world.step()
        return entity

    def hold(self, entity, **fields):
        """With no speed and an endless fade, the kernel leaves the fields as they are."""
        for name, value in ({"speed": 0, "fade": 1e9} | fields).items():
            setattr(entity[tw.Pose], name, value)

    def posed(self, lag=0.0):
        """Steps. By entity's id: the positions and normals, or None for one that is at rest."""
        self.world.step()
        studio, before = self.studio, self._playback.newest.views
        self._playback.push(Frame(self._feed.changes(), tick=self.world.tick), 0)
        moment = self._playback.newest
        moment = moment._replace(before=before, lag=lag) if lag else moment
        poses, self._frame["lag"] = self.rigs.update(Sight(moment, None, [], 0.0)), lag
        probed = studio.buffer(poses.nbytes)
        found = studio.buffer(len(poses) * VERTICES * 32, "STORAGE|COPY_SRC")
        studio.queue.write_buffer(probed, 0, poses)
        with (passes := Passes(studio)).computing("probe") as work:
            self.rigs.prepare(work)
            work.run(PROBE, (VERTICES, len(poses)), probed=probed, found=found)
        studio.submit(passes.encoder)
        rows = np.frombuffer(studio.queue.read_buffer(found), "f4").reshape(-1, VERTICES, 2, 4)
        every = zip(moment.views["Model"]["id"].tolist(), poses, rows[..., :3], strict=True)
        return {entity: own if pose else None for entity, pose, own in every}


def assert_same(found, wanted):
    assert_allclose(found[:, 0], wanted[:, 0], atol=1e-3 * np.abs(wanted[:, 0]).max())
    # Where joints pull against each other, a normal hangs on the last bit of a weight.
    errors = np.abs(found[:, 1] - wanted[:, 1]).max(axis=1)
    assert np.median(errors) < 1e-3 and errors.max() < 0.05


@pytest.mark.parametrize("seed", range(5))
def test_the_primitives_are_the_pose_at_rest_and_the_bounds_hold_every_clip(seed):
    puppet = Puppet(seed)
    (part,) = (model := puppet.gltf().read()).primitives
    assert_same(np.stack((part.positions, part.normals), axis=1), puppet.posed())
    low, high, radius = bounds = model.moving_bounds
    for name, seconds in puppet.seconds.items():
        for time in np.linspace(0, seconds, 7):
            points = puppet.posed([(name, time, 1)])[:, 0]
            assert (low <= points).all() and (points <= high).all()
            assert np.linalg.norm(points - bounds.center, axis=1).max() <= radius


def test_each_interpolation_moves_skins_nodes_and_morphs():
    # More bones than a workgroup has threads, in one of them.
    puppets = {way: Puppet(n, 8 + 30 * n, [way]) for n, way in enumerate(WAYS)}
    stage, times = Stage(**puppets), [-1, 0, 0.21, 0.6, 1.13, 1.5, 9]
    cast = {(way, time): stage.spawn(way, tw.Pose("a")) for time in times for way in WAYS}
    for (_, time), entity in cast.items():
        stage.hold(entity, time=time, loops=False, playing_loops=False)
    found = stage.posed()
    for (way, time), entity in cast.items():
        assert_same(found[entity.id], puppets[way].posed([("a", time, 1)]))


def test_a_mix_keeps_in_step_under_a_fade_and_morph_weights_add():
    stage, chance = Stage(one=(puppet := Puppet(7))), np.random.default_rng(1)
    cast = [stage.spawn("one", tw.Pose("a", mix="b"), tw.Morph()) for _ in range(12)]
    wanted = {}
    for entity in cast:
        time, old, mixed, faded = chance.uniform(0, [5, 5, 1, 1]).tolist()
        morph = chance.uniform(-1, 1, 3).tolist()
        stage.hold(entity, time=time, mix_share=mixed)
        stage.hold(entity, fading="c", fading_time=old, fading_share=faded)
        entity[tw.Morph].weights = (*morph, 9, 9, 9, 9, 9)
        layers = ("a", time % 1.5, 1), ("b", time % 1.5 / 2, mixed), ("c", old % 2, faded)
        wanted[entity.id] = puppet.posed(layers, morph)
    for entity, found in stage.posed().items():
        assert_same(found, wanted[entity])


def test_a_picture_between_ticks_goes_back_by_its_lag_even_across_the_loop():
    stage = Stage(one=(puppet := Puppet(3, ways=["LINEAR"])))
    entity = stage.spawn("one", tw.Pose("a"))
    for start in (0.25, 1.5 * 40_000 + 0.75):
        stage.hold(entity, time=start, speed=30)
        stage.posed()
        wanted = puppet.posed([("a", (start + 0.625) % 1.5, 1)])
        assert_same(stage.posed(lag=0.75)[entity.id], wanted)


def test_poses_follow_entities_and_models_as_they_come_and_go():
    first, second = Puppet(1), Puppet(2, 12)
    stage = Stage(one=first, two=second)
    gone, still = stage.spawn("one", tw.Pose("a")), stage.spawn("one")
    box, morphed = stage.spawn("tw:box", tw.Pose("a")), stage.spawn("two", tw.Morph((1,) * 8))
    found = stage.posed()
    assert found[still.id] is None and found[box.id] is None and found[gone.id] is not None
    gone.destroy()
    stage.rigs.remove("one")
    assert_same(stage.posed()[morphed.id], second.posed(morph=(1, 1, 1)))
    stage.rigs.add("two", pack_rig(first.gltf().read()))
    assert_same(stage.posed()[morphed.id], first.posed(morph=(1, 1, 1)))


def test_a_clip_that_is_not_there_is_the_rest_pose_and_is_told_once(capsys):
    stage = Stage(one=(puppet := Puppet(4)))
    entity = stage.spawn("one", tw.Pose("aa"))
    for _ in range(2):
        assert_same(stage.posed()[entity.id], puppet.posed())
        stage.spawn("one", tw.Pose("aa"))
    assert capsys.readouterr().err.count("the model 'one' has no clip named 'aa'") == 1


@pytest.mark.filterwarnings("error")
def test_absurd_numbers_give_finite_vertices():
    stage, odd = Stage(one=Puppet(5)), (np.nan, np.inf, -np.inf, 3e38, -1e11)
    cast = [stage.spawn("one", tw.Pose("a", mix="b"), tw.Morph()) for _ in odd]
    stage.posed()
    for entity, value in zip(cast, odd, strict=True):
        names = "time", "speed", "mix_share", "fading_time", "fading_share"
        stage.hold(entity, fading="c", **dict.fromkeys(names, value))
        entity[tw.Morph].weights = (value,) * 8
    assert np.isfinite(list(stage.posed(lag=0.5).values())).all()


def test_past_the_limit_the_rest_stand_still_and_it_is_told(monkeypatch, capsys):
    stage = Stage(one=(puppet := Puppet(6)))
    packed = pack_rig(puppet.gltf().read())
    monkeypatch.setattr(rigs, "BYTES_MAX", (1 + 2 * packed.pose_rows) * 16)
    for _ in range(3):
        stage.spawn("one", tw.Morph())
    stage.rigs.add("two", packed)
    *moving, still = stage.posed().values()
    assert still is None
    assert_same(moving[1], puppet.posed())
    said = capsys.readouterr().err
    assert "the model 'two' stands still" in said and "1 models stand still" in said
