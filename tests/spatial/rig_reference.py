"""A random animated model, and what glTF's rules make of it, worked out one vertex at a time."""

import numpy as np
from spatial.gltf_kit import Gltf

WAYS = "STEP", "LINEAR", "CUBICSPLINE"
_VERTICES, _TARGETS = 12, 3


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def matrix(translation, rotation, scale):
    axis, w = unit(rotation)[:3], unit(rotation)[3]
    cross, whole = np.cross(np.eye(3), axis), np.eye(4)
    whole[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * scale
    whole[:3, 3] = translation
    return whole


def between(path, first, second, share):
    if path != "rotation":
        return first + (second - first) * share
    first, second = unit(first), unit(second) * np.sign(first @ second)
    angle = max(np.arccos(min(first @ second, 1)), 1e-9)
    return (np.sin((1 - share) * angle) * first + np.sin(share * angle) * second) / np.sin(angle)


def sampled(path, way, times, values, time):
    levels = values[1::3] if way == "CUBICSPLINE" else values
    if not times[0] < time < times[-1]:
        return levels[0 if time <= times[0] else -1]
    key = np.searchsorted(times, time, "right") - 1
    gap = times[key + 1] - times[key]
    t = (time - times[key]) / gap
    if way != "CUBICSPLINE":
        return between(path, levels[key], levels[key + 1], t * (way == "LINEAR"))
    shares = 2 * t**3 - 3 * t**2 + 1, gap * (t**3 - 2 * t**2 + t), gap * (t**3 - t**2)
    return np.array([*shares, 3 * t**2 - 2 * t**3]) @ values[3 * key + 1 : 3 * key + 5]


class Puppet:
    """Node 0 has a skinned mesh, and the last a rigid one. Both have morph targets."""

    def __init__(self, seed, node_count=8, ways=WAYS):
        self._chance = chance = np.random.default_rng(seed)
        self._parents = [-1, -1] + [chance.integers(1, node) for node in range(2, node_count)]
        paths = "translation", "rotation", "scale"
        self._rest = {(n, path): self._value(path) for n in range(node_count) for path in paths}
        self._meshes = {node: self._mesh(node_count - 1) for node in (0, node_count - 1)}
        self._rest |= {(node, "weights"): self._value("weights") for node in self._meshes}
        self._joints = chance.permutation(range(1, node_count)).tolist()
        self._binds = [matrix(*map(self._value, paths)) for _ in self._joints]
        self.seconds = {"a": 1.5, "b": 0.75, "c": 2.0}
        self._clips = {name: self._clip(length, ways) for name, length in self.seconds.items()}

    def _value(self, path):
        if path == "rotation":
            return unit(self._chance.normal(size=4))
        return self._chance.uniform(*((0.7, 1.3) if path == "scale" else (-1, 1)), 3)

    def _mesh(self, joint_count):
        chance, shape = self._chance, (_VERTICES, 3)
        weights = chance.random((_VERTICES, 4)) * (chance.random((_VERTICES, 4)) < 0.6)
        weights[:, 2] += 0.1
        is_moved = chance.random((_TARGETS, _VERTICES, 1)) < 0.6
        return {
            "POSITION": chance.normal(size=shape),
            "NORMAL": unit(chance.normal(size=shape)),
            "JOINTS_0": chance.integers(joint_count, size=(_VERTICES, 4)),
            "WEIGHTS_0": weights / weights.sum(axis=1, keepdims=True),
        }, chance.normal(size=(2, _TARGETS, *shape)) * is_moved * 0.15

    def _clip(self, seconds, ways):
        tracks = {}
        for node, path in self._rest:
            # Every third node never moves.
            if (node % 3 != 2 and self._chance.random() < 0.6) or not tracks:
                way, count = self._chance.choice(ways), self._chance.integers(1, 7)
                times = np.append(np.sort(self._chance.uniform(0, seconds, count - 1)), seconds)
                values = [self._value(path) for _ in range(count * (1 + 2 * (way == WAYS[2])))]
                tracks[node, path] = str(way), times, np.array(values)
        return tracks

    def gltf(self):
        made = Gltf()
        for node in range(len(self._parents)):
            own = {path: value.tolist() for (at, path), value in self._rest.items() if at == node}
            children = [child for child, parent in enumerate(self._parents) if parent == node]
            made.add("nodes", children=children, **own)
        for node, (given, offsets) in self._meshes.items():
            pairs = zip(*offsets, strict=True)
            targets = [made.attributes({"POSITION": move, "NORMAL": bend}) for move, bend in pairs]
            made.json["nodes"][node]["mesh"] = made.mesh(targets=targets, **given)
        binds = made.accessor([each.T for each in self._binds])
        made.json["nodes"][0]["skin"] = made.add(
            "skins", joints=self._joints, inverseBindMatrices=binds
        )
        for name, tracks in self._clips.items():
            rows = [
                (node, path, way, times, values.ravel() if path == "weights" else values)
                for (node, path), (way, times, values) in tracks.items()
            ]
            made.clip(name, rows)
        return made

    def posed(self, layers=(), morph=(0, 0, 0)):
        """Positions and normals. Each layer is a clip, its time and its share over those before."""
        now = dict(self._rest)
        for name, time, share in layers:
            for key, rest in self._rest.items():
                track = self._clips.get(name, {}).get(key)
                own = sampled(key[1], *track, time) if track else rest
                now[key] = between(key[1], now[key], own, share)
        wholes = []
        for node, parent in enumerate(self._parents):
            own = matrix(now[node, "translation"], now[node, "rotation"], now[node, "scale"])
            wholes.append(wholes[parent] @ own if parent >= 0 else own)
        joints = np.array([wholes[node] for node in self._joints]) @ self._binds
        vertices = []
        for node, (given, offsets) in self._meshes.items():
            moves, bends = np.einsum("t,ktvi->kvi", now[node, "weights"] + morph, offsets)
            for index in range(_VERTICES):
                named, weights = given["JOINTS_0"][index], given["WEIGHTS_0"][index]
                whole = wholes[node] if node else np.tensordot(weights, joints[named], 1)
                position = whole @ (*given["POSITION"][index] + moves[index], 1)
                normal = (given["NORMAL"][index] + bends[index]) @ np.linalg.inv(whole[:3, :3])
                vertices.append((position[:3], unit(normal)))
        return np.array(vertices)
