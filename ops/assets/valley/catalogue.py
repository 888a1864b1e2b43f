"""Every model, as the bytes of its file."""

from tickwork.ops.assets.valley import (
    beasts,
    birds,
    camp,
    fire,
    flowers,
    plants,
    rocks,
    trees,
    walker,
)
from tickwork.ops.assets.valley.glb import glb


def model_files() -> dict[str, bytes]:
    makers = (trees, plants, flowers, rocks, camp, fire, beasts, birds, walker)
    models = {name: model for maker in makers for name, model in maker.models().items()}
    return {f"{name}.glb": glb(name, model) for name, model in models.items()}
