"""Sprite sheets, as Aseprite exports them."""

import json
from pathlib import Path

import numpy as np

from tickwork.ops.assets.files import write_image
from tickwork.ops.assets.pixels import Pixels

# For each tag, the milliseconds that a frame lasts, and the frames.
Sheet = dict[str, tuple[int, list[Pixels]]]


def write_sheet(path: Path, sheet: Sheet) -> None:
    frames: list[object] = []
    tags = []
    for tag, (duration, pictures) in sheet.items():
        first, last = len(frames), len(frames) + len(pictures) - 1
        tags.append({"name": tag, "from": first, "to": last, "direction": "forward"})
        for number, picture in enumerate(pictures):
            size = {"w": picture.shape[1], "h": picture.shape[0]}
            frames.append(
                {
                    "filename": f"{tag} {number}",
                    "frame": {"x": len(frames) * size["w"], "y": 0, **size},
                    "rotated": False,
                    "trimmed": False,
                    "spriteSourceSize": {"x": 0, "y": 0, **size},
                    "sourceSize": size,
                    "duration": duration,
                }
            )
    strip = np.hstack([picture for _, pictures in sheet.values() for picture in pictures])
    write_image(path.with_suffix(".png"), strip)
    meta = {
        "image": f"{path.stem}.png",
        "format": "RGBA8888",
        "size": {"w": strip.shape[1], "h": strip.shape[0]},
        "scale": "1",
        "frameTags": tags,
    }
    rows = ",\n  ".join(map(json.dumps, frames))
    path.write_text(f'{{"frames": [\n  {rows}\n], "meta": {json.dumps(meta, indent=1)}}}\n')
