"""Sorting a scatter's models into chunks of neighbours. This runs on a loader's thread."""

from typing import NamedTuple

import numpy as np

from tickwork.messages.placements import ANGLE_STEPS, LAYER_SHIFT, Spread, Standing
from tickwork.messages.scatter import Head, Layer
from tickwork.services.render.scatter import tinted
from tickwork.services.render.spatial.forest.records import constant, record

CHUNK, PLANT = constant("CHUNK"), record("Plant")


class Chunked(NamedTuple):
    # Whole chunks, filled out with plants of no size.
    plants: np.ndarray
    # Where each of the scatter's rows is among them.
    slots: np.ndarray
    # Of each chunk: its corners, and its layer's place among `planted_layers`.
    low: np.ndarray
    high: np.ndarray
    layer: np.ndarray


def planted_layers(head: Head) -> list[Layer]:
    return [each for each in head.recipe.layers if any(one.model for one in each.variants)]


def chunked(spread: Spread) -> Chunked:
    ids, blocks = spread.records.id, []
    layers: list[int] = []
    slots = np.zeros(len(ids), np.int32)
    for number, layer in enumerate(planted_layers(spread.head)):
        rows = np.arange(*ids.searchsorted([layer.id << LAYER_SHIFT, layer.id + 1 << LAYER_SHIFT]))
        plants = plants_of(spread.head, layer, spread.standing(layer, rows, {}))
        order = _along_curve(plants["spot"])
        slots[rows[order]] = CHUNK * len(layers) + np.arange(len(rows))
        spare = plants[order[-1:]].repeat(-len(rows) % CHUNK)
        spare["pose"] = 0
        blocks += [plants[order], spare]
        layers += [number] * -(-len(rows) // CHUNK)
    plants = np.concatenate(blocks, dtype=PLANT)
    spots = plants["spot"].T.reshape(2, -1, CHUNK)
    return Chunked(plants, slots, spots.min(axis=2).T, spots.max(axis=2).T, np.array(layers, int))


def plants_of(head: Head, layer: Layer, each: Standing) -> np.ndarray:
    plants = np.zeros(len(each.id), PLANT)
    plants["spot"] = np.column_stack((each.x, each.y))
    # An angle goes from x toward the scatter's y, and a yaw from z toward x.
    yaw = np.rint(each.angle * (-ANGLE_STEPS / (2 * np.pi))).astype(np.int64) % ANGLE_STEPS
    plants["pose"] = yaw << 16 | np.rint(each.scale * 1000).astype(np.int64)
    plants["look"] = tinted(head, layer, each) & 0xFFFFFF00 | each.variant
    return plants


def _along_curve(spots: np.ndarray) -> np.ndarray:
    """Morton's order, in which any run is mostly of neighbours."""
    if not len(spots):
        return np.empty(0, np.intp)
    axes = np.ascontiguousarray(spots.T, float)
    axes -= axes.min(axis=1, keepdims=True)
    bits = (axes * (0xFFFF / max(axes.max(), 1e-9))).astype(np.uint32)
    for shift, mask in (8, 0x00FF00FF), (4, 0x0F0F0F0F), (2, 0x33333333), (1, 0x55555555):
        bits = (bits | bits << shift) & mask
    order: np.ndarray = (bits[0] | bits[1] << 1).argsort(kind="stable")
    return order
