"""For `tickwork check`: whether the models, clips and covers that a world names exist."""

from tickwork.content.models.library import find_model
from tickwork.kernel.systems.game_files import assets_of
from tickwork.kernel.systems.scatter.placing import held_in
from tickwork.kernel.systems.spatial.land import Landform
from tickwork.kernel.systems.spatial.models import Model, Pose
from tickwork.kernel.systems.spatial.posing import clip_seconds
from tickwork.kernel.world import World
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.scatter import Layer


def check_spatial_names(world: World) -> None:
    """Raises for the first that is missing."""
    layers = [each for held in held_in(world).values() for each in held.spread.layers.values()]
    _check_models(world, layers)
    _check_clips(world)
    _check_covers(world, layers)


def _check_models(world: World, layers: list[Layer]) -> None:
    names = [model.name for model in world.each(Model)]
    names += [variant.model for layer in layers for variant in layer.variants]
    for name in filter(None, dict.fromkeys(names)):
        find_model(name, assets_of(world).hashes)


def _check_clips(world: World) -> None:
    posed = world.each(Model, Pose)
    played = ((model.name, clip) for model, pose in posed for clip in (pose.clip, pose.mix))
    for name, clip in filter(all, dict.fromkeys(played)):
        clip_seconds(world, name, clip)


def _check_covers(world: World, layers: list[Layer]) -> None:
    painted = sorted({form.cover for form in world.each(Landform)} - {""})
    for layer in layers:
        if layer.habitat and (cover := layer.habitat.cover) and cover not in painted:
            raise ContentError(
                f"nothing grows in a scatter's layer {layer.id}, as no Landform paints its "
                f"habitat's cover {cover!r}. {suggest(cover, painted)}"
            )
