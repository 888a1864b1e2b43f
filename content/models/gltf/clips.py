"""A file's animations."""

from collections.abc import Iterator
from typing import cast, get_args

import numpy as np

from tickwork.content.models.gltf import schema
from tickwork.content.models.gltf.accessors import Accessors
from tickwork.content.models.gltf.document import EXPORT_AGAIN, Document, pick
from tickwork.content.models.model import Channel, Clip, Floats, Interpolation, Target
from tickwork.content.reading import Flaw, at

_WAYS: dict[str, Interpolation] = {"STEP": "step", "LINEAR": "linear", "CUBICSPLINE": "cubic"}
_TYPES = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3", "weights": "SCALAR"}


class Clips:
    def __init__(self, document: Document, accessors: Accessors) -> None:
        self._document, self._accessors = document, accessors
        self._times: dict[int, Floats] = {}
        document.spend("clips", len(document.gltf.animations))

    def lengths(self) -> dict[str, float]:
        """Seconds by name, in the file's order. One with no name has its number."""
        lengths: dict[str, float] = {}
        for index, found in enumerate(self._document.gltf.animations):
            name = found.name or str(index)
            while name in lengths:
                name += f".{index}"
            with at(f"animations[{index}]"):
                ends = (self._times_of(keys)[-1] for keys in found.samplers)
                lengths[name] = max(float(max(ends, default=0)), 0.0)
        return lengths

    def read(self, places: dict[int, int], weights_of: dict[int, range]) -> tuple[Clip, ...]:
        """Both arguments go by the file's index of a node."""
        clips = []
        for index, (name, seconds) in enumerate(self.lengths().items()):
            found, channels = self._document.gltf.animations[index], list[Channel]()
            for number, channel in enumerate(found.channels):
                with at(f"animations[{index}].channels[{number}]"):
                    channels += self._channels(found, channel, places, weights_of)
            clips.append(Clip(name, seconds, tuple(channels)))
        moved = {(each.target == "weights", each.index) for clip in clips for each in clip.channels}
        with at("animations"):
            pairs = "pairs of a clip and an animated node or morph target"
            self._document.spend(pairs, len(clips) * len(moved))
        return tuple(clips)

    def _times_of(self, keys: schema.Keys) -> Floats:
        if keys.input not in self._times:
            times = self._accessors.floats(keys.input, "SCALAR")[:, 0]
            if not len(times) or (np.diff(times) < 0).any():
                cause = "the times of keys must rise" if len(times) else "there are no keys"
                raise Flaw(f"{cause}. {EXPORT_AGAIN}", f"accessors[{keys.input}]")
            self._times[keys.input] = times
        return self._times[keys.input]

    def _channels(
        self,
        animation: schema.Animation,
        found: schema.Channel,
        places: dict[int, int],
        weights_of: dict[int, range],
    ) -> Iterator[Channel]:
        node, path = found.target.node, found.target.path
        if node is None or path not in get_args(Target):
            self._document.note("only nodes and morph targets are animated")
            return
        pick(self._document.gltf.nodes, node, "nodes")
        keys = pick(animation.samplers, found.sampler, "samplers")
        moved = weights_of.get(node, ()) if path == "weights" else [places[node]]
        times, way = self._times_of(keys), _WAYS[keys.interpolation]
        values = self._accessors.floats(keys.output, _TYPES[path])
        shape = len(times), 3 if way == "cubic" else 1, len(moved), values.shape[1]
        if moved and len(values) != (wanted := shape[0] * shape[1] * shape[2]):
            raise Flaw(f"it has {len(values):,} values, and needs {wanted:,}. {EXPORT_AGAIN}")
        self._document.spend("channels", len(moved))
        self._document.spend("keys", shape[0] * shape[1] * shape[2])
        for column, index in enumerate(moved):
            yield Channel(
                index, cast(Target, path), way, times, values.reshape(shape)[:, :, column]
            )
