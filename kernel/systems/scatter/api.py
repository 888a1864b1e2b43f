"""`tw.scatter`: things strewn over a region by a recipe, which can be harvested and regrow."""

from tickwork.kernel.systems.scatter.documents import PARTS, recipe_of
from tickwork.kernel.systems.scatter.finding import Found, Placement, in_box, in_circle
from tickwork.kernel.systems.scatter.generating import Placements, generate
from tickwork.kernel.systems.scatter.harvesting import (
    Harvested,
    Regrown,
    exhaustions,
    forget,
    harvest,
)
from tickwork.kernel.systems.scatter.placing import place, spawn
from tickwork.kernel.systems.scatter.stored import Scattered
from tickwork.messages.scatter import Layer, Recipe, Variant

__all__ = [
    "PARTS", "Found", "Harvested", "Layer", "Placement", "Placements", "Recipe", "Regrown",
    "Scattered", "Variant", "exhaustions", "forget", "generate", "harvest", "in_box", "in_circle",
    "place", "recipe_of", "spawn",
]  # fmt: skip
