"""What each part of the 3D picture may do, in the order that it is asked."""

from tickwork.services.render.spatial.passes import Computing, Drawing
from tickwork.services.render.spatial.sight import Sight
from tickwork.services.render.spatial.studio import Studio
from tickwork.services.render.spatial.views import Phase, View


class Part:
    def __init__(self, studio: Studio) -> None:
        self.studio = studio

    def update(self, sight: Sight) -> None:
        """Follow the world and `studio.quality`: load, upload, fill uniforms and aim views."""

    def prepare(self, work: Computing, sight: Sight) -> None:
        """Bake what is stale, and cull for all the views that are on."""

    def draws_in(self, phase: Phase) -> bool:
        """Whether it has anything for "prepass", "blended" or "outline", or else is not asked."""
        return False

    def draw(self, drawing: Drawing, view: View, phase: Phase) -> None:
        """ "shadow" and "prepass" have depth alone, and "surface" returns `Packed` too.

        "blended" is over the main view's `lit`, with no depth: it multiplies by `seen_share`.
        "outline" returns a `rim_texel`.
        """
