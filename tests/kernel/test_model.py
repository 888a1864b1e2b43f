"""Random histories, held to a model made of dicts."""

import copy

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import tickwork as tw
from tickwork.kernel.systems.extraction import Feed, find_entities, read_entity
from tickwork.messages import orders
from tickwork.messages.protocol import Subscription


class A(tw.Component):
    n: int = 0


class B(tw.Component):
    n: tw.i32 = 0
    label: tw.Name = ""
    text: str = ""


class Tag(tw.Component):
    pass


KINDS = {"A": A, "B": B, "Tag": Tag}
numbers = st.integers(0, 99)
kinds = st.sampled_from(list(KINDS))
bundles = st.lists(kinds, unique=True)
counted = st.sampled_from("AB")
filters = st.lists(kinds, max_size=1)
actions = st.one_of(
    st.tuples(st.just("spawn"), bundles, numbers),
    st.tuples(st.just("spawn_many"), bundles, st.integers(0, 20)),
    st.tuples(st.just("destroy"), numbers),
    st.tuples(st.just("destroy_many"), st.lists(numbers, max_size=6)),
    st.tuples(st.just("add"), numbers, kinds, numbers),
    st.tuples(st.just("remove"), numbers, kinds),
    st.tuples(st.just("write_row"), numbers, counted, numbers),
    st.tuples(st.just("write_rows"), counted, filters),
    st.tuples(st.just("write_columns"), counted, filters, st.integers(0, 2)),
    st.tuples(st.just("write_both"), counted, filters),
)
requests = st.tuples(st.sampled_from(["spawn", "destroy", "set", "add", "remove"]), numbers, kinds)
systems = st.lists(actions, max_size=6)
ticks = st.tuples(st.lists(requests, max_size=3), systems, systems)


def fields(kind, n):
    return {"A": {"n": n}, "B": {"n": n, "label": f"l{n % 5}", "text": str(n)}, "Tag": {}}[kind]


class Rig:
    """Does each action to a world and to the model, from inside two systems."""

    def __init__(self):
        self.game = tw.Game("model", guard=False)  # its systems keep the model in step
        self.game.system(lambda world: self.act(0))
        self.game.system(lambda world: self.act(1))
        self.game.draw(self.look)
        self.world, self.model, self.issued = self.game.world(), {}, set()

    def look(self, a: tw.Read[A], world: tw.World):
        assert sorted(a.n) == sorted(row.n for row in world.each(A))

    def tick(self, wanted, *script):
        self.script, self.new, self.doomed, self.refits = script, set(), set(), []
        self.spawns = []
        expected = [self.order(*request) for request in wanted]
        entry = self.world.step(order for order, _ in expected)
        assert [not outcome.refused for outcome in entry.outcomes] == [ok for _, ok in expected]
        assert list(entry.orders) == [order for order, _ in expected]
        for entity, kind, values in self.refits:
            self.model[entity].pop(kind, None)
            self.model[entity] |= {} if values is None else {kind: values}
        for entity in self.doomed:
            del self.model[entity]
        self.check()

    def order(self, verb, n, kind):
        if verb == "spawn":
            lent = self.world.storage.registry.peek(len(self.spawns) + 1)[-1]
            self.spawns.append((int(lent), {kind: fields(kind, n)}))
            return orders.Spawn({kind: fields(kind, n)}), True
        entity = sorted(self.issued | {0})[n % (len(self.issued) + 1)]
        exists = entity in self.model
        if verb == "set":
            fits = exists and entity not in self.doomed and kind in self.model[entity]
            if fits:
                self.model[entity][kind] = fields(kind, n)
            return orders.SetFields(entity, kind, fields(kind, n)), fits
        if verb == "destroy":
            self.doomed |= {entity} if exists else set()
            return orders.Destroy(entity), exists
        if exists:
            self.refits.append((entity, kind, fields(kind, n) if verb == "add" else None))
        if verb == "add":
            return orders.AddComponent(entity, kind, fields(kind, n)), exists
        return orders.RemoveComponent(entity, kind), exists

    def act(self, system):
        while self.spawns:
            self.born(*self.spawns.pop())
        self.dropped = set(self.doomed)
        for verb, *arguments in self.script[system]:
            if self.model or verb.startswith("spawn"):
                getattr(self, verb)(*arguments)

    def born(self, entity, components):
        assert entity not in self.issued
        self.issued.add(entity)
        self.new.add(entity)
        self.model[entity] = components

    def pick(self, n):
        return self.world.entity(sorted(self.model)[n % len(self.model)])

    def seen(self, having, hidden):
        return [
            entity
            for entity, has in self.model.items()
            if entity not in self.new | hidden and has.keys() >= set(having)
        ]

    def spawn(self, bundle, n):
        entity = self.world.spawn(*(KINDS[kind](**fields(kind, n)) for kind in bundle))
        self.born(entity.id, {kind: fields(kind, n) for kind in bundle})

    def spawn_many(self, bundle, count):
        def columns(kind):
            return {key: [fields(kind, n)[key] for n in range(count)] for key in fields(kind, 0)}

        made = self.world.spawn_many(count, *(KINDS[kind](**columns(kind)) for kind in bundle))
        for n, entity in enumerate(made):
            self.born(entity.id, {kind: fields(kind, n) for kind in bundle})

    def destroy(self, n):
        self.pick(n).destroy()
        self.doomed.add(self.pick(n).id)

    def destroy_many(self, picks):
        ids = [self.pick(n).id for n in picks]
        self.world.destroy(tw.Entities(self.world, ids))
        self.doomed.update(ids)

    def add(self, n, kind, value):
        self.pick(n).add(KINDS[kind](**fields(kind, value)))
        self.refits.append((self.pick(n).id, kind, fields(kind, value)))

    def remove(self, n, kind):
        self.pick(n).remove(KINDS[kind])
        self.refits.append((self.pick(n).id, kind, None))

    def write_row(self, n, kind, value):
        entity = self.pick(n)
        assert entity.has(KINDS[kind]) == (kind in self.model[entity.id])
        if entity.has(KINDS[kind]):
            assert entity[KINDS[kind]].n == self.model[entity.id][kind]["n"]
            self.model[entity.id][kind] = fields(kind, value)
            for key, item in fields(kind, value).items():
                setattr(entity[KINDS[kind]], key, item)

    def write_rows(self, kind, also, between=lambda: None):
        visited = []
        for entity, row, *_ in self.world.each(tw.Entity, *map(KINDS.get, (kind, *also))):
            if not visited:
                between()
            assert row.n == self.model[entity.id][kind]["n"]
            row.n += 1
            self.model[entity.id][kind]["n"] += 1
            visited.append(entity.id)
        assert sorted(visited) == sorted(self.seen((kind, *also), self.doomed))
        assert self.world.count(*map(KINDS.get, (kind, *also))) == len(visited)

    def write_columns(self, kind, also, style):
        columns = self.world.query(*map(KINDS.get, (kind, *also)), write=[KINDS[kind]])[0]
        ids = columns.entities().ids.tolist()
        assert sorted(ids) == sorted(self.seen((kind, *also), self.dropped))
        assert columns.n.tolist() == [self.model[entity][kind]["n"] for entity in ids]
        if style == 0:
            columns.n += 3
        elif style == 1:
            columns.n = columns.n + 3
        else:
            columns.n[:] += 3
        for entity in ids:
            self.model[entity][kind]["n"] += 3

    def write_both(self, kind, also):
        self.write_rows(kind, [], lambda: self.write_columns(kind, also, len(also)))

    def check(self):
        assert {e: read_entity(self.world, e) for e in find_entities(self.world, [])} == self.model
        assert {e for e in self.issued if self.world.entity(e).alive} == self.model.keys()

    def save(self):
        return self.world.snapshot(), copy.deepcopy((self.model, self.issued))

    def load(self, saved):
        self.world.restore(saved[0])
        self.model, self.issued = copy.deepcopy(saved[1])
        self.check()


histories = st.lists(ticks, min_size=1, max_size=5)
quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)


def populated():
    rig = Rig()
    bundles = (["A"], ["A", "B"], ["A", "Tag"], ["B", "Tag"], ["A", "B", "Tag"])
    rig.tick([], [("spawn_many", bundle, 3) for bundle in bundles], [])
    return rig


def play(rig, history):
    hashes = []
    for tick in history:
        rig.tick(*tick)
        hashes.append(rig.world.hash())
    return hashes


@quick
@given(histories, histories, histories)
def test_a_misprediction_leaves_no_trace_here_or_in_a_fresh_world(past, wrong, future):
    straight, rolled, fresh = populated(), populated(), Rig()
    expected = play(straight, past + future)[len(past) - 1 :]
    play(rolled, past)
    saved = rolled.save()
    play(rolled, wrong)
    for rig in (rolled, fresh, rolled):
        rig.load(saved)
        assert [rig.world.hash(), *play(rig, future)] == expected


@quick
@given(histories, st.lists(st.booleans(), min_size=5, max_size=5))
def test_a_mirror_follows_the_world_and_looking_changes_nothing(history, rollbacks):
    unseen, seen, mirror = populated(), populated(), tw.Mirror()
    feed = Feed(seen.world, "viewer", Subscription(views={"b": ["B"], "tagged": ["A.n", "Tag"]}))
    for tick, rollback in zip(history, rollbacks, strict=False):
        unseen.tick(*tick)
        saved = seen.save()
        if rollback:
            seen.tick(*history[-1])
            mirror.apply(feed.changes())
            seen.load(saved)
        seen.tick(*tick)
        seen.world.hash()
        seen.game.screen(seen.world)
        mirror.apply(feed.changes())
        assert_mirrored(mirror, seen.model)
    assert seen.world.hash() == unseen.world.hash()


def assert_mirrored(mirror, model):
    b, tagged = mirror.views["b"], mirror.views["tagged"]
    labels = np.array(mirror.names)[b["B.label"]]
    rows = zip(b["id"], b["B.n"], labels, mirror.lists["b"]["B.text"], strict=True)
    assert {e: {"n": n, "label": label, "text": text} for e, n, label, text in rows} == {
        e: has["B"] for e, has in model.items() if "B" in has
    }
    assert dict(zip(tagged["id"], tagged["A.n"], strict=True)) == {
        e: has["A"]["n"] for e, has in model.items() if has.keys() >= {"A", "Tag"}
    }
