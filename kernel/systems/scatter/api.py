"""`tw.scatter`: things strewn over a region by a recipe, which can be harvested and regrow."""

from tickwork.kernel.systems.scatter.documents import MODEL_PARTS, PARTS, recipe_of
from tickwork.kernel.systems.scatter.finding import Found, Placement, in_box, in_circle, outline
from tickwork.kernel.systems.scatter.generating import Placements, generate
from tickwork.kernel.systems.scatter.harvesting import (
    Harvested,
    Regrown,
    exhaustions,
    forget,
    harvest,
)
from tickwork.kernel.systems.scatter.placing import place, spawn
from tickwork.kernel.systems.scatter.stored import PlacementOutline, Scattered
from tickwork.messages.scatter import Habitat, Layer, Recipe, Variant

__all__ = [
    "MODEL_PARTS", "PARTS", "Found", "Habitat", "Harvested", "Layer", "Placement",
    "PlacementOutline", "Placements", "Recipe", "Regrown", "Scattered", "Variant", "exhaustions",
    "forget", "generate", "harvest", "in_box", "in_circle", "outline", "place", "recipe_of",
    "spawn",
]  # fmt: skip
