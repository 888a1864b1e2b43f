"""Writes glTF files for tests, valid or not."""

import base64
import json
import struct

import numpy as np

from tickwork.content.files import Content
from tickwork.content.models.library import read_model

TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
_COMPONENTS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Gltf:
    def __init__(self):
        self.json, self.binary = {"asset": {"version": "2.0"}}, b""

    def add(self, kind, **item):
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def view(self, data, **more):
        start, self.binary = len(self.binary), self.binary + data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data), **more)

    def accessor(self, values, dtype="f4", **more):
        rows = np.array(values, dtype).reshape(len(values), -1)
        made = {"componentType": _COMPONENTS[dtype], "type": _TYPES[rows.shape[1]]}
        made |= {"count": len(rows), "bufferView": self.view(rows.tobytes())}
        return self.add("accessors", **made | more)

    def attributes(self, given):
        """Each is its values, or the index of an accessor."""
        return {
            name: each
            if isinstance(each, int)
            else self.accessor(each, "u2" if name.startswith("JOINTS") else "f4")
            for name, each in given.items()
        }

    def primitive(self, positions=TRIANGLE, indices=None, **more):
        """Names in capitals are attributes."""
        given = {name: more.pop(name) for name in list(more) if name.isupper()}
        if indices is not None:
            more["indices"] = self.accessor(indices, "u2")
        return {"attributes": self.attributes({"POSITION": positions} | given), **more}

    def mesh(self, *given, **more):
        return self.add("meshes", primitives=[self.primitive(*given, **more)])

    def shown(self, *given, **more):
        self.add("nodes", mesh=self.mesh(*given, **more))
        return self

    def texture(self, image, **more):
        source = self.add("images", bufferView=self.view(image), mimeType="image/png")
        return {"index": self.add("textures", source=source, **more)}

    def clip(self, name, tracks):
        """Each track is a node, a path, an interpolation, times and values."""
        samplers = [
            {"input": self.accessor(times), "output": self.accessor(values), "interpolation": way}
            for _, _, way, times, values in tracks
        ]
        channels = [
            {"sampler": number, "target": {"node": node, "path": path}}
            for number, (node, path, *_) in enumerate(tracks)
        ]
        self.add("animations", name=name, samplers=samplers, channels=channels)

    def text(self, uri=None):
        inline = "data:application/octet-stream;base64," + base64.b64encode(self.binary).decode()
        buffers = [{"byteLength": len(self.binary), "uri": uri or inline}]
        return json.dumps({"buffers": buffers} | self.json, indent=1).encode()

    def glb(self):
        text = json.dumps({"buffers": [{"byteLength": len(self.binary)}]} | self.json).encode()
        chunks = (b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", self.binary)
        body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks)
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body

    def read(self):
        return read(self.glb())


def read(data, files={}):  # noqa: B006
    return read_model("models/m.glb", Content(None, {"models/m.glb": data} | files).read)


def corners(model):
    """Of each triangle."""
    return np.concatenate([each.positions[each.triangles] for each in model.primitives])
