"""One picture into one texture: the world through each camera, then the viewer's shapes."""

import time
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING

import numpy as np

from tickwork.content.assets import asset_paths
from tickwork.messages import scenes
from tickwork.messages.drawing import AnyShape, Look
from tickwork.messages.game import TICKS_PER_SECOND, GameInfo
from tickwork.messages.notices import Notices
from tickwork.messages.protocol import Subscription
from tickwork.messages.service import Host
from tickwork.services.render import camera, entities, overlay, particles, post, window3d
from tickwork.services.render.camera import Framing, Shot
from tickwork.services.render.canvas import Batch, Canvas, Draw, Program, wgsl
from tickwork.services.render.gpu import Gpu, Texture
from tickwork.services.render.images import Images
from tickwork.services.render.loader import Loader
from tickwork.services.render.playback import EVENTS, Moment
from tickwork.services.render.shaders import Shaders
from tickwork.services.render.staged import SceneParticles
from tickwork.services.render.submitting import submit
from tickwork.services.render.viewport import Size, fit

if TYPE_CHECKING:
    from tickwork.services.render.grids import Grids
    from tickwork.services.render.maps import Maps
    from tickwork.services.render.scatter import Scatters
    from tickwork.services.render.scenery import Scenery

_LOAD_POLL_S = 0.001
_BLACK = 0x000000FF
_VIEWS = entities.VIEWS | camera.VIEWS | particles.VIEWS | overlay.VIEWS | post.VIEWS
_VIEWS |= {"TileMap": ["Pos", "TileMap"]} | window3d.VIEWS
# Those that the picture moves by itself, and so must stop when their scene is frozen.
_TIMED = ("Emitter", "Shake", "TileMap")


def subscription(game: GameInfo) -> Subscription:
    """Less the views of any component whose name the game has taken for one of its own."""
    views = {
        name: wanted
        for name, wanted in _VIEWS.items()
        if all(each.partition(".")[0] in game.built_in for each in wanted)
    }
    if states := scenes.states_of(game):
        views |= {name: [*views[name], scenes.LEVEL] for name in _TIMED if name in views}
    return Subscription(
        views=views, states=states, events=EVENTS, drawing=True, grids=True, scatters=True
    )


class Painter:
    def __init__(
        self,
        gpu: Gpu,
        game: GameInfo,
        host: Host,
        notices: Notices,
        canvas_type: type[Canvas] = Canvas,
    ) -> None:
        self._gpu = gpu
        self._game, self._host, self._notices = game, host, notices
        self.loader = Loader(game.files, host, notices)
        self.canvas = canvas_type(gpu, game.pixel_art)
        self._images = Images(gpu, self.loader, host.beat, notices)
        self._shaders = Shaders(self.canvas, self.loader, notices)
        self._entities = entities.Entities(gpu, self._images, self._shaders, game.y_sort)
        self._post = post.Post(gpu, self.canvas, self._shaders, notices)
        fill = Program(f"const FILL_COLOR = {game.background}u;{wgsl('fill.wgsl')}")
        self._background = Draw(fill, (), None, 0, 1)
        self._particles = SceneParticles(lambda: particles.Particles(gpu, self._images, notices))
        self._stack, self._kept = scenes.Stack(), self._images.lease()
        self._overlay = overlay.Overlay(gpu, game, self._images, self.loader, notices, host.beat)
        self.window3d = window3d.Window3D(gpu, self.loader, notices, host.beat)
        self._maps: Maps | None = None
        self._grids: Grids | None = None
        self._scatters: Scatters | None = None
        # One for each camera, as each has other chunks in view.
        self._sceneries: list[Scenery] = []
        self._drawing: Sequence[AnyShape] = ()
        self._look: Look | None = None
        # Whether more of the world is shown in place of the bars, at the same scale.
        self.fills_target = False
        # Of the last picture.
        self.framing: Framing | None = None

    @property
    def is_animated(self) -> bool:
        """Whether the last picture would change with time alone."""
        timed = self._particles.is_animated or self._shaders.is_animated
        timed |= self._overlay.is_animated or self.window3d.scene is not None
        return timed or any(each.is_animated for each in self._sceneries)

    @property
    def draw_count(self) -> int:
        """Of the last picture."""
        scene = self.window3d.scene
        return self.canvas.draw_count + (sum(scene.draws.values()) if scene else 0)

    def image_size(self, name: str) -> Size:
        """In pixels, of one that the last picture used. It has none until it has loaded."""
        found = self._images.find(name)
        _, _, width, height = self._images.locate(*found) if found else self._images.placeholder
        return width, height

    def paint(self, moment: Moment, target: Texture, as_photograph: bool = False) -> None:
        """Whatever is still loading is left out. A 3D world's photograph has no 2D shapes."""
        framing = self.update(moment, target.size[:2])
        shots = [self._scene(moment, framing, shot) for shot in framing.shots]
        encoder = self.canvas.begin(shots, self._images.atlas.view)
        batches = [
            Batch(index, shot.box, self._world_draws(index))
            for index, shot in enumerate(framing.shots)
        ]
        batches[:0] = [Batch(0, framing.viewport[1:5], self.window3d.paint(encoder))]
        over = [] if as_photograph and self.window3d.scene else self._overlay.draws
        shapes = Batch(0, (0, 0, *framing.viewport.target), over)
        self._post.record(encoder, target, self._game.background, batches, shapes)
        submit(self._gpu, encoder, self._host.beat)

    def paint_bar(self, progress: float, target: Texture) -> None:
        """In place of a 3D picture that is loading."""
        size, atlas = (target.width, target.height), self._images.atlas.view
        encoder = self.canvas.begin([[*size, 0, 0, 1]], atlas)
        bar = Batch(0, (0, 0, *size), [self.window3d.bar(progress, atlas)])
        self.canvas.record(encoder, target, _BLACK, [bar])
        submit(self._gpu, encoder, self._host.beat)

    def paint_whole(self, moment: Moment, target: Texture, as_photograph: bool = False) -> None:
        """Wait for all that the picture needs."""
        self.update(moment, target.size[:2])
        while self.loader.is_busy:
            self._host.beat()
            if self.loader.poll():
                self.update(moment, target.size[:2])
            else:
                time.sleep(_LOAD_POLL_S)
        self.paint(moment, target, as_photograph)
        self._overlay.look_for_faults()

    def close(self) -> None:
        self.loader.close()
        self._overlay.close()

    def update(self, moment: Moment, size: Size) -> Framing:
        """All but the drawing. It asks for whatever the picture needs."""
        viewport = fit(self._game, size)
        if self.fills_target:
            viewport = viewport._replace(x=0, y=0, width=size[0], height=size[1])
        if moment.drawing is not self._drawing:
            self._drawing, self._look = moment.drawing, camera.last_look(moment.drawing)
        self.framing = camera.frame(moment, self._game, viewport, self._notices, self._look)
        framing = self.framing
        self._images.tidy()
        self._shaders.is_animated = False
        self._entities.update(self._with_placements(moment, framing))
        self.window3d.update(moment, viewport)
        self._post.update(moment, viewport)
        self._particles.update(moment)
        self._update_sceneries(moment, framing)
        self._overlay.update(moment, framing, self._project)
        if moment.stack is not self._stack:
            self._keep_assets(moment.stack)
        return framing

    def _project(self, ids: np.ndarray, points: np.ndarray) -> np.ndarray:
        if (scene := self.window3d.scene) is None or self.framing is None:
            return np.full((len(ids), 2), np.nan)
        viewport, shot = self.framing.viewport, self.framing.shots[0]
        pixels = scene.shares_of(ids, points) * viewport[3:5] + viewport[1:3]
        places: np.ndarray = (pixels - shot.origin) / shot.scale
        return places

    def _with_placements(self, moment: Moment, framing: Framing) -> Moment:
        if self._scatters is None:
            if not moment.scatters:
                return moment
            from tickwork.services.render import scatter  # only its users pay

            self._scatters = scatter.Scatters(self._images, self._notices)
        return self._scatters.added_to(moment, [shot.eye for shot in framing.shots])

    def _keep_assets(self, stack: scenes.Stack) -> None:
        self._stack = stack
        self._kept.hold(stack.wanted("images", self._images.names))
        for name in stack.wanted("fonts", asset_paths(self._game.files, "fonts")):
            self._overlay.load_font(name)

    def _update_sceneries(self, moment: Moment, framing: Framing) -> None:
        shown = len(moment.views.get("TileMap", {}).get("id", ())) or moment.grids
        if self._maps is None and not shown and "maps" not in moment.stack.assets:
            return
        # The readers are slow to import, and most games have no map.
        from tickwork.services.render import grids, maps, scenery

        self._maps = self._maps or maps.Maps(self.loader, self._images, self._notices)
        self._maps.hold(moment)
        self._grids = self._grids or grids.Grids(self._images)
        self._grids.hold(moment.grids)
        del self._sceneries[len(framing.shots) :]
        while len(self._sceneries) < len(framing.shots):
            self._sceneries.append(
                scenery.Scenery(self._gpu, self._maps, self._grids, self._notices)
            )
        for each, shot in zip(self._sceneries, framing.shots, strict=True):
            each.update(moment, shot.eye, framing.move_max)

    def _world_draws(self, shot: int) -> Iterator[Draw]:
        """On each layer: maps, then entities, then particles, then shapes from buffers."""
        over = *self._particles.draws, *self._overlay.layered.get(shot, ())
        between = [(layer + 1, draw) for layer, draw in over]
        between += self._sceneries[shot].draws if self._sceneries else []
        start = 0
        if shot:  # it may lie over another
            yield self._background
        for layer, draw in sorted(between, key=itemgetter(0)):
            end = self._entities.count_below(layer)
            yield from self._entities.draws(start, end)
            yield draw
            start = end
        yield from self._entities.draws(start, self._entities.count)

    def _scene(self, moment: Moment, framing: Framing, shot: Shot) -> list[float]:
        """`Scene` in scene.wgsl."""
        nudge = camera.NUDGE_PX if self._game.pixel_art else 0.0
        seconds = moment.exact_tick / TICKS_PER_SECOND
        size = framing.viewport.target
        placing = *size, *shot.origin, shot.scale, moment.lag, framing.move_max, nudge
        return [*placing, seconds, 0.0, *shot.slip]  # a vec2f starts on an even word
