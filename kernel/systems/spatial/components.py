"""All the 3D components."""

from tickwork.kernel.systems.spatial import land, light, models, transforms, water

COMPONENTS = (
    *transforms.COMPONENTS,
    *models.COMPONENTS,
    *light.COMPONENTS,
    *land.COMPONENTS,
    *water.COMPONENTS,
)
