"""What WGSL declarations say of memory and bindings, so that Python need not say it again."""

import re
from typing import Any

import numpy as np

from tickwork.services.render.spatial.linking import Declaration, Library

_SCALARS = {"f": "<f4", "u": "<u4", "i": "<i4"}
_MEMBER = re.compile(r"(\w+)\s*:\s*(array<[^>]*>|atomic<\w+>|\w+)")
_TEXTURE = re.compile(r"texture_(storage_|depth_)?(multisampled_)?(\w+)(?:<(\w+)(?:,(\w+))?>)?")
_SAMPLED = {"f32": "float", "u32": "uint", "i32": "sint"}
_ACCESS = {"write": "write-only", "read": "read-only", "read_write": "read-write"}


def dtype_of(known: Library, kind: str) -> np.dtype[Any]:
    """A matrix is column by column, so assign it the transpose of numpy's."""
    return _placed(known, kind)[0]


def _placed(known: Library, kind: str) -> tuple[np.dtype[Any], int]:
    """A type and its alignment."""
    if match := re.fullmatch(r"(?:atomic<)?([fui])32>?", kind):
        return np.dtype(_SCALARS[match[1]]), 4
    if match := re.fullmatch(r"vec([234])([fui])", kind):
        return np.dtype((_SCALARS[match[2]], int(match[1]))), 8 if match[1] == "2" else 16
    if match := re.fullmatch(r"mat([234])x4f", kind):
        return np.dtype(("<f4", (int(match[1]), 4))), 16
    if match := re.fullmatch(r"array<(\w+),\s*(\w+)>", kind):
        item, alignment = _placed(known, match[1])
        assert item.itemsize % alignment == 0, f"{kind} has gaps"
        count = known[match[2]].type if match[2] in known else match[2]
        return np.dtype((item.base, (int(count.rstrip("u")), *item.shape))), alignment
    return _struct(known, known[kind].text)


def _struct(known: Library, text: str) -> tuple[np.dtype[Any], int]:
    fields, end, widest = {}, 0, 4
    for name, kind in _MEMBER.findall(text):
        member, alignment = _placed(known, kind)
        end += -end % alignment
        fields[name] = member, end
        end, widest = end + member.itemsize, max(widest, alignment)
    formats, offsets = zip(*fields.values(), strict=True)
    size = end + -end % widest
    layout: Any = {"names": [*fields], "formats": formats, "offsets": offsets, "itemsize": size}
    return np.dtype(layout), widest


def binding_of(known: Library, resource: Declaration) -> dict[str, Any]:
    """Its entry in a bind group layout. An `Exact` texture is of floats and never filtered."""
    if resource.space:
        writable = "storage" if resource.space.endswith("read_write") else "read-only-storage"
        return {"buffer": {"type": "uniform" if resource.space == "uniform" else writable}}
    kind = known[resource.type].type if resource.type in known else resource.type
    if kind.startswith("sampler"):
        return {"sampler": {"type": "filtering" if kind == "sampler" else "comparison"}}
    match = _TEXTURE.fullmatch(kind)
    assert match, f"{resource.name} has the unknown type {kind}"
    family, multisampled, shape, element, access = match.groups()
    view = {"view_dimension": shape.replace("_", "-")}
    if family == "storage_":
        return {"storage_texture": {"format": element, "access": _ACCESS[access], **view}}
    sampled = "depth" if family else _SAMPLED[element]
    if sampled == "float" and (multisampled or resource.type in ("Exact", "Samples")):
        sampled = "unfilterable-float"
    return {"texture": {"sample_type": sampled, "multisampled": bool(multisampled), **view}}
