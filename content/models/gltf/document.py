"""Opening a glTF file: its container, its limits, and the bytes that it refers to."""

import binascii
import struct
from collections.abc import Sequence
from contextlib import suppress
from typing import TypeVar
from urllib.parse import unquote, unquote_to_bytes

from tickwork.content.assets import SUFFIXES
from tickwork.content.models.gltf import schema
from tickwork.content.reading import Flaw, Source, at, parse_json
from tickwork.content.walking import suffix_of, with_plain_suffix

T = TypeVar("T")

EXPORT_AGAIN = "Export the model again."
# A mesh counts each time that it is placed.
LIMITS = {
    "vertices": 2**22,
    "triangles": 2**23,
    "primitives": 2**14,
    "nodes": 2**15,
    "joints": 2**15,
    "morph targets": 2**12,
    "morph offsets": 2**23,
    "clips": 2**10,
    "channels": 2**16,
    "keys": 2**23,
    "pairs of a clip and an animated node or morph target": 2**18,
    "numbers": 2**27,
    "texels": 2**29,
    "bytes": 2**29,
}
_READ = {
    "EXT_mesh_gpu_instancing",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
}
# Exporters call these required, though a model is whole without them.
_HARMLESS = ("KHR_lights_", "KHR_materials_")
_REMEDIES = {
    "KHR_draco_mesh_compression": "without Draco compression",
    "EXT_meshopt_compression": "without meshopt compression",
    "KHR_meshopt_compression": "without meshopt compression",
    "KHR_texture_basisu": "with PNG or JPEG textures",
    "EXT_texture_webp": "with PNG or JPEG textures",
    "EXT_texture_avif": "with PNG or JPEG textures",
}


def pick(items: Sequence[T], index: int, kind: str) -> T:
    if index >= len(items):
        raise Flaw(f"it names {kind}[{index}], and there are {len(items)}. {EXPORT_AGAIN}")
    return items[index]


class Document:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._spent = dict.fromkeys(LIMITS, 0)
        self._buffers: dict[int, memoryview] = {}
        text, self._binary = _unpack(source.read())
        self.notes = dict.fromkeys(_judge(parse_json(text, schema.Head)))
        self.gltf = parse_json(text, schema.Gltf)

    def note(self, text: str) -> None:
        self.notes[text] = None

    def spend(self, kind: str, count: int) -> None:
        self.check(kind, count)
        self._spent[kind] += count

    def check(self, kind: str, count: int) -> None:
        """That there is room for so many more."""
        if (total := self._spent[kind] + count) > LIMITS[kind]:
            raise Flaw(
                f"this makes {total:,} {kind}, and the limit is {LIMITS[kind]:,}. "
                "Simplify the model, or split it."
            )

    def view(self, index: int) -> memoryview:
        view = pick(self.gltf.buffer_views, index, "bufferViews")
        with at(f"bufferViews[{index}]"):
            buffer, end = self._buffer(view.buffer), view.byte_offset + view.byte_length
            if end > len(buffer):
                raise Flaw(
                    f"it ends at byte {end:,} of a buffer of {len(buffer):,}. {EXPORT_AGAIN}"
                )
        return buffer[view.byte_offset : end]

    def _buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            buffer = pick(self.gltf.buffers, index, "buffers")
            with at(f"buffers[{index}]"):
                data = self._binary if buffer.uri is None else memoryview(self.fetch(buffer.uri))
                if len(data) < buffer.byte_length:
                    raise Flaw(
                        f"it has {len(data):,} of its {buffer.byte_length:,} bytes. {EXPORT_AGAIN}"
                    )
            self._buffers[index] = data
        return self._buffers[index]

    def fetch(self, uri: str) -> bytes:
        data = _inline(uri) if uri[:5].lower() == "data:" else self._file(uri)
        self.spend("bytes", len(data))
        return data

    def _file(self, uri: str) -> bytes:
        if "://" in uri:
            raise Flaw(
                f"{uri[:200]!r} is an address, and models are read only from the game's folder. "
                "Copy the file in, and name it by a relative path."
            )
        name = unquote(uri)
        self.source.resolve(name)
        # Or a model could pull any private file into recordings.
        if suffix_of(name) not in SUFFIXES["models"]:
            raise Flaw(
                f"{name[:200]!r} is not a .bin, PNG or JPEG file. Export the model with those."
            )
        # A game knows `a.PNG` as `a.png`, and some exporters leave a % in a name as it is.
        for spelling in dict.fromkeys((with_plain_suffix(name), with_plain_suffix(uri))):
            if spelling != name and suffix_of(spelling) == suffix_of(name):
                with suppress(Flaw):
                    return self._read(spelling)
        return self._read(name)

    def _read(self, name: str) -> bytes:
        return self.source.beside(name).read()


def _inline(uri: str) -> bytes:
    kind, _, text = uri.partition(",")
    if not kind.endswith(";base64"):
        return unquote_to_bytes(text)
    try:
        return binascii.a2b_base64((unquote(text) if "%" in text else text) + "==")
    except ValueError:
        raise Flaw(f"its data is not base64. {EXPORT_AGAIN}") from None


def _unpack(data: bytes) -> tuple[bytes, memoryview]:
    """The JSON, and the buffer that a .glb holds."""
    if data.startswith(b"version https://git-lfs"):
        raise Flaw("this is a Git LFS pointer, and not the model. Run `git lfs pull`.")
    if not data.startswith(b"glTF"):
        return data, memoryview(b"")
    version, length = struct.unpack_from("<II", data[:12].ljust(12, b"\xff"), 4)
    if length > len(data):
        raise Flaw(f"the file is cut short, at {len(data):,} bytes. {EXPORT_AGAIN}")
    if version != 2:
        raise _other_version(version)
    chunks, start = {}, 12
    # The two that matter come first.
    for _ in range(2):
        if start + 8 <= length:
            size, kind = struct.unpack_from("<I4s", data, start)
            if start + 8 + size > length:
                raise Flaw(f"a chunk runs past the file's end. {EXPORT_AGAIN}", f"byte {start}")
            chunks[kind], start = memoryview(data)[start + 8 : start + 8 + size], start + 8 + size
    if b"JSON" not in chunks:
        raise Flaw(f"there is no JSON chunk. {EXPORT_AGAIN}", "byte 12")
    return bytes(chunks[b"JSON"]).rstrip(b"\0"), chunks.get(b"BIN\0", memoryview(b""))


def _other_version(version: object) -> Flaw:
    return Flaw(f"this is glTF version {str(version)[:20]}. Export it as glTF 2.0.")


def _judge(head: schema.Head) -> list[str]:
    """Refuses what cannot be read, and returns notes on what is passed over."""
    if str(head.asset.version).partition(".")[0] != "2":
        raise _other_version(head.asset.version)
    for name in head.extensions_required:
        if name not in _READ and not name.startswith(_HARMLESS):
            remedy = _REMEDIES.get(name, "without that extension")
            cause = f"the model needs {name[:100]}, which Tickwork does not read"
            raise Flaw(f"{cause}. Export it {remedy}.", "extensionsRequired")
    return [f"{name[:100]} is ignored" for name in head.extensions_used if name not in _READ]
