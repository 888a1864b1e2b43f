"""For `tickwork check`: whether the models and clips that a world names are among its files."""

from tickwork.content.models.library import find_model
from tickwork.kernel.systems.scatter.placing import held_in
from tickwork.kernel.systems.spatial.models import Model, Pose
from tickwork.kernel.systems.spatial.outdoors import content_of
from tickwork.kernel.systems.spatial.posing import clip_seconds
from tickwork.kernel.world import World


def check_model_names(world: World) -> None:
    """Raises for the first that is missing."""
    spreads = (held.spread for held in held_in(world).values())
    sown = (each for spread in spreads for kind in spread.layers.values() for each in kind.variants)
    names = [model.name for model in world.each(Model)] + [variant.model for variant in sown]
    for name in filter(None, dict.fromkeys(names)):
        find_model(name, content_of(world).hashes)
    posed = world.each(Model, Pose)
    played = ((model.name, clip) for model, pose in posed for clip in (pose.clip, pose.mix))
    for name, clip in filter(all, dict.fromkeys(played)):
        clip_seconds(world, name, clip)
