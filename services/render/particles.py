"""The emitters' particles."""

from tickwork.messages.notices import Notices
from tickwork.services.render.canvas import Draw
from tickwork.services.render.gpu import Gpu
from tickwork.services.render.images import Images
from tickwork.services.render.playback import Moment

VIEWS = {"Emitter": ["Pos", "Emitter"]}


class Particles:
    def __init__(self, gpu: Gpu, images: Images, notices: Notices) -> None:
        # In drawing order: the layer of entities that each goes over, and the draw.
        self.draws: list[tuple[int, Draw]] = []
        self.is_animated = False

    def update(self, moment: Moment) -> None:
        pass
