"""What the shaders are told of each model, each variant and each chunk."""

from collections.abc import Mapping, Sequence
from math import hypot
from typing import NamedTuple

import numpy as np

from tickwork.messages.scatter import Layer, Variant
from tickwork.services.render.spatial.forest.chunks import CHUNK
from tickwork.services.render.spatial.forest.plots import Plot
from tickwork.services.render.spatial.forest.records import constant, record
from tickwork.services.render.spatial.meshes.store import Kind, Piece, Stored

_LEVELS_MAX, _NO_SHEET = constant("LEVELS_MAX"), constant("NO_SHEET")
# As in levels.wgsl.
_LEVEL_STEP = 1.9
# A model becomes a card at about the distance where a texel of its sheet is a pixel.
_CARD_GIRTHS, _CARD_HEIGHTS = 15.0, 3.7
# A card saves nothing on so few triangles, and a flat thing makes a poor one.
_CARD_TRIANGLES, _CARD_FLATNESS = 24, 0.3
# It is seen from so many times its radius, and from so many more for each metre of that.
_REACH_RADII, _REACH_GROWTH = 35.0, 35.0
# The eye follows a hard edge further than it does leaves.
_SOLID_FARTHER = 2.0
# What is lower is no part of the canopy.
_CROWN_METRES = 4.0
_Run = tuple[int, int, int]


class Tables(NamedTuple):
    species: np.ndarray
    chunks: np.ndarray
    # The solid ones, then plain leaves, and then the rest, which are cut out or have two sides.
    runs: np.ndarray
    solid_runs: int
    leaf_runs: int
    groups: int
    # Of each shown layer, by its plot and its id.
    first_species: dict[tuple[Plot, int], int]
    has_crowns: bool
    has_crowns_to_fell: bool
    glows: bool

    @property
    def plant_count(self) -> int:
        return len(self.chunks) * CHUNK


def wants_card(model: Stored) -> bool:
    height = model.bounds.high[1] - model.bounds.low[1]
    triangles = sum(piece.count for piece in model.levels[-1]) // 3
    return bool(triangles > _CARD_TRIANGLES and height > _CARD_FLATNESS * model.girth > 0)


def tables_of(
    plots: Sequence[Plot], models: Mapping[str, Stored], sheets: Mapping[Stored, int]
) -> Tables:
    """`models` are those that are ready to be drawn."""
    groups = {}
    levels: list[tuple[float, int, Sequence[Piece]]] = []
    for name, model in models.items():
        groups[name], own = len(levels), _levels(model)
        for level, pieces in enumerate(own):
            ends = _card_from(model) * _LEVEL_STEP ** (level - len(own))
            levels.append((ends, len(levels), pieces))
    solid: list[_Run] = []
    leaves: list[_Run] = []
    cut: list[_Run] = []
    # Nearest first, so that the depth test spares what is behind.
    for _, group, pieces in sorted(levels):
        solid += _run(group, [each for each in pieces if each.kind <= Kind.SOLID])
        thin = [each for each in pieces if each.kind > Kind.SOLID]
        (leaves if all(each.is_leaf for each in thin) else cut).extend(_run(group, thin))
    layers = [(plot, layer) for plot in plots for layer in plot.layers]
    species = np.zeros(sum(len(layer.variants) for _, layer in layers), record("Species"))
    firsts, first = {}, 0
    for plot, layer in layers:
        firsts[plot, layer.id] = first
        for row, variant in zip(species[first:], layer.variants, strict=False):
            if variant.model in models:
                model = models[variant.model]
                _describe(row, plot.sent.head.scale, layer, variant, model)
                row["group"], row["sheet"] = groups[variant.model], sheets.get(model, _NO_SHEET)
        first += len(layer.variants)
    chunks = np.concatenate(
        [_chunks(plot, species, firsts) for plot in plots], dtype=record("Chunk")
    )
    runs, shelters = np.array(solid + leaves + cut, record("Run")), species["shelters"] != 0
    to_fell = shelters[[layer.harvestable for _, layer in layers for _ in layer.variants]]
    crowns = bool(shelters.any()), bool(to_fell.any())
    glows = any(model.glows for model in models.values())
    counts = len(solid), len(leaves), len(levels)
    return Tables(species, chunks, runs, *counts, firsts, *crowns, glows)


def _levels(model: Stored) -> Sequence[Sequence[Piece]]:
    """Of too many, the finest and the coarsest are among those that are kept."""
    count = min(len(model.levels), _LEVELS_MAX)
    return [*model.levels[: count - 1], model.levels[-1]]


def _card_from(model: Stored) -> float:
    height = float(model.bounds.high[1] - model.bounds.low[1])
    return max(_CARD_GIRTHS * model.girth, _CARD_HEIGHTS * height)


def _run(group: int, pieces: Sequence[Piece]) -> list[_Run]:
    """A level's pieces lie end to end, in the order of their kinds."""
    return [(group, pieces[0].first, sum(each.count for each in pieces))] if pieces else []


def _describe(row: np.ndarray, metre: float, layer: Layer, variant: Variant, model: Stored) -> None:
    for name in ("sway", "lean", "sink", "floats", "casts_shadow"):
        row[name] = getattr(variant, name)
    bottom, top = float(model.bounds.low[1]), float(model.bounds.high[1])
    row["bottom"], row["top"], row["girth"] = bottom, top, model.girth
    row["unit"], row["shade"], row["levels"] = metre / 1000, layer.shade, len(_levels(model))
    row["is_leafy"] = is_leafy = any(each.kind >= Kind.CUT for each in model.levels[0])
    is_tall = top * metre * layer.max_scale / 1000 >= _CROWN_METRES
    row["shelters"] = is_leafy and is_tall and variant.casts_shadow
    farther, radius = 1 if is_leafy else _SOLID_FARTHER, hypot(model.girth, (top - bottom) / 2)
    row["card_from"] = farther * _card_from(model)
    by_size = 0, farther * _REACH_RADII * radius, farther * _REACH_GROWTH * radius * radius
    row["reach"] = (variant.seen_within, 0, 0) if variant.seen_within else by_size


def _chunks(plot: Plot, species: np.ndarray, firsts: Mapping[tuple[Plot, int], int]) -> np.ndarray:
    assert plot.chunked
    by_layer = np.zeros(len(plot.layers), record("Chunk"))
    for row, layer in zip(by_layer, plot.layers, strict=True):
        row["first_species"] = first = firsts[plot, layer.id]
        own = species[first : first + len(layer.variants)]
        scale = plot.sent.head.scale * layer.max_scale / 1000
        row["reach"] = (own["reach"] @ (1, scale, scale * scale)).max()
        length = np.hypot(own["girth"], np.maximum(abs(own["top"]), abs(own["bottom"])))
        # The wind can bend it by less than half its length.
        row["spread"] = scale * (length * np.where(own["sway"], 1.5, 1) + abs(own["sink"])).max()
    chunks: np.ndarray = by_layer[plot.chunked.layer]
    chunks["low"], chunks["high"] = plot.chunked.low, plot.chunked.high
    chunks["first"] = plot.places(np.arange(len(chunks)) * CHUNK)
    return chunks
