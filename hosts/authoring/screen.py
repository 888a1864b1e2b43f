"""What a draw function draws on."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache
from math import inf
from typing import TYPE_CHECKING, TypeAlias, get_args

from msgspec.structs import replace
from numpy.typing import ArrayLike, DTypeLike

from tickwork.content.files import Content
from tickwork.hosts.authoring import shape_arguments as given
from tickwork.hosts.authoring.shape_arguments import Point
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.turns.clock import clock_of
from tickwork.messages import drawing, menus
from tickwork.messages.drawing import (
    ANCHORS,
    SHAPES_MAX,
    TEXT_LENGTH_MAX,
    TEXT_SIZE_MAX,
    Align,
    Anchor,
    AnyShape,
    Blend,
    Blob,
    ColorLike,
    Dot,
    Setting,
    Text,
    pack_color,
)
from tickwork.messages.lobby import OFFLINE, NetStatus
from tickwork.messages.quality import LEVELS, Level
from tickwork.messages.window import COORDINATE_MAX

if TYPE_CHECKING:
    from tickwork.content.fonts.library import Ruler
    from tickwork.hosts.authoring.compute_kernel import Components, Kernel, Size
    from tickwork.hosts.kit.console import Console
    from tickwork.hosts.menus.builder import Declaring, Deed, Menu
    from tickwork.kernel.systems.gpu.buffer import GpuBuffer
    from tickwork.kernel.systems.gpu.inputs import Inputs
    from tickwork.kernel.systems.grids.grid import Grid
    from tickwork.kernel.systems.grids.legend import Legend
    from tickwork.kernel.world import World

Block = AbstractContextManager[None]
# A GPU buffer, a `tw.Buffer`, or an array or a list.
Numbers: TypeAlias = "GpuBuffer | Entity | ArrayLike"
_DEFAULT_THEME = menus.Theme()
_TOO_MANY = f"a screen takes {SHAPES_MAX} shapes. Use entities for more."


class Viewer:
    """What lasts from one of a viewer's passes to the next, outside the world."""

    # Made when the game first uses `tw.kit`.
    console: "Console | None" = None
    net: NetStatus = OFFLINE


class Screen:
    """Shapes go over the world, in the order drawn. `anchor` is the point of each that is `at`."""

    def __init__(
        self,
        size: Point,
        player: int = 0,
        paused: bool = False,
        content: Content | None = None,
        world: "World | None" = None,
        edits: menus.Edits | None = None,
        viewer: Viewer | None = None,
    ) -> None:
        self._content, self._world, self._edits = content, world, edits
        self._viewer = viewer
        self._declaring: Declaring | None = None
        self._setting: Setting | None = None
        self.width, self.height = size
        """The picture's size, in its own units."""
        self.player, self.paused = player, paused
        """Whom this picture is for, and whether the run is paused."""
        self.shapes: list[AnyShape] = []
        self.menus: list[menus.Menu] = []
        self._front_from: int | None = None
        # Where among the shapes each Lua scene's own belong.
        self._rooms: dict[str, int] = {}

    @property
    def time(self) -> float:
        """Seconds that go on while a turn-based game waits. Reading it keeps pictures coming."""
        assert self._world is not None
        return clock_of(self._world).time

    @property
    def net(self) -> NetStatus:
        """This viewer's room and link. Systems know only what `tw.net` tells."""
        return self._viewer.net if self._viewer else OFFLINE

    def since(self, tick: int, at_most: float = inf) -> float:
        """The seconds of `time` since that tick. Pictures keep coming up to `at_most`."""
        assert self._world is not None
        return clock_of(self._world).since(tick, at_most)

    def over_menus(self) -> None:
        """The shapes drawn from here on lie over the menus, as a cursor or a fade should."""
        if self._front_from is None:
            self._front_from = len(self.shapes)

    def _leave_room(self, scene: str) -> None:
        self._rooms[scene] = len(self.shapes)

    def around(
        self, others: list[AnyShape], scenes: Sequence[tuple[str, int]] = ()
    ) -> list[AnyShape]:
        """Its shapes, with the scripts' and the menus' in their place among them.

        `scenes` has, from the bottom, each Lua scene and where among `others` its shapes end.
        """
        if not others:
            return self.shapes
        if self._world is not None and Blob in map(type, others):
            from tickwork.kernel.systems.gpu.inputs import filled

            others = filled(others, self._world)
        front = len(self.shapes) if self._front_from is None else self._front_from
        merged: list[AnyShape] = []
        ours = theirs = 0
        for scene, end in scenes:
            room, end = max(min(self._rooms.get(scene, front), front), ours), max(end, theirs)
            merged += self.shapes[ours:room] + others[theirs:end]
            ours, theirs = room, end
        merged += self.shapes[ours:front] + others[theirs:] + self.shapes[front:]
        if drawing.Widget in map(type, others):
            from tickwork.hosts.kit.scripted import with_widgets

            return with_widgets(self, merged)
        return merged

    def menu(
        self,
        title: object = "",
        *,
        cancel: "Deed | Sequence[Deed] | None" = None,
        player: int | None = None,
        hud: bool = False,
        keep: str | Sequence[str] | None = None,
        at: Point | None = None,
        anchor: Anchor = "center",
        width: float = 0,
        theme: menus.Theme | None = None,
        name: str = "",
    ) -> "Menu":
        """A menu over the shapes, which is open for as long as each pass asks for it.

        It takes the devices of `player`, or of all, but for the controls in `keep`. A `hud` takes
        only the pointer. It is known by its title, so give a `name` to one whose title changes.
        """
        if self._declaring is None:
            from tickwork.hosts.menus.builder import Declaring

            assert self._world is not None
            self._declaring = Declaring(self._world, self._edits, self.menus)
        place = None if at is None else given.point(at)
        if not all(abs(each) <= COORDINATE_MAX for each in (*(place or ()), width)):
            raise WorldError(f"a menu's place and width are finite, not {at} and {width}")
        box = {"at": place, "anchor": given.anchor(anchor), "width": given.length(width, "width")}
        rest = {"player": player, "hud": bool(hud), "theme": theme or _DEFAULT_THEME}
        return self._declaring.menu(title, name, cancel, keep, **box, **rest)

    def text(
        self,
        text: object,
        at: Point,
        size: float = 16,
        color: ColorLike = "white",
        anchor: Anchor = "top_left",
        *,
        font: str | Sequence[str] = (),
        width: float = 0,
        align: Align | None = None,
        spacing: float = 1,
    ) -> None:
        """`font` is a name under fonts/, or several to try in turn. Lines wrap at `width`."""
        # Games draw labels by the thousand, so the usual one makes few calls.
        shown = str(text)
        if len(shown) > TEXT_LENGTH_MAX or not 0 < size <= TEXT_SIZE_MAX:
            raise WorldError(
                f"text may have {TEXT_LENGTH_MAX} characters and a size above 0 and up "
                f"to {TEXT_SIZE_MAX}; this has {len(shown)} and {size}"
            )
        if not shown.isascii():
            shown = given.text(shown)
        if anchor not in ANCHORS:
            given.anchor(anchor)
        x, y = given.point(at)
        shape = Text(x, y, shown, float(size), pack_color(color), anchor)
        if font:
            shape.font = given.fonts(font)
        if width or align or spacing != 1:
            shape.width, shape.align, shape.spacing = given.paragraph(width, align, spacing)
        self._add(shape)

    def measure(
        self,
        text: object,
        size: float = 16,
        *,
        font: str | Sequence[str] = (),
        width: float = 0,
        spacing: float = 1,
    ) -> Point:
        """The width of the widest line that `text` would draw, and the height of them all."""
        sketch = Screen((0, 0))
        sketch.text(text, (0, 0), size, font=font, width=width, spacing=spacing)
        (shape,) = sketch.shapes
        assert isinstance(shape, Text)
        return _ruler(self._content).measure(shape)

    def rect(
        self,
        at: Point,
        size: Point,
        color: ColorLike = "white",
        anchor: Anchor = "top_left",
        *,
        radius: float = 0,
        outline: float = 0,
        angle: float = 0,
    ) -> None:
        """`radius` rounds its corners. With `outline`, only a rim that thick is drawn."""
        box = *given.point(at), *given.point(size)
        form = given.length(radius, "radius"), given.length(outline, "outline"), float(angle)
        self._add(drawing.Rect(*box, pack_color(color), given.anchor(anchor), *form))

    def circle(
        self, at: Point, radius: float, color: ColorLike = "white", *, outline: float = 0
    ) -> None:
        """A disc, or a ring if `outline` gives its width."""
        rim = given.length(outline, "outline")
        self._add(drawing.Circle(*given.point(at), float(radius), pack_color(color), rim))

    def line(
        self, start: Point, end: Point, color: ColorLike = "white", *, width: float = 1
    ) -> None:
        """A `width` of 0 is one pixel at any zoom."""
        self._lines((given.point(start), given.point(end)), color, width, "pairs")

    def polyline(
        self,
        points: ArrayLike,
        color: ColorLike = "white",
        *,
        width: float = 1,
        closed: bool = False,
    ) -> None:
        """Lines through the points, and back to the first if `closed`."""
        self._lines(points, color, width, "closed" if closed else "open")

    def segments(self, ends: ArrayLike, color: ColorLike = "white", *, width: float = 1) -> None:
        """Separate lines, as one shape. Each row of `ends` is x, y, x, y, or two points."""
        self._lines(ends, color, width, "pairs")

    def polygon(self, points: ArrayLike, color: ColorLike = "white") -> None:
        """A filled shape with those corners."""
        packed = given.points(points, drawing.POLYGON_POINTS_MAX)
        self._add(drawing.Polygon(0.0, 0.0, packed, pack_color(color)))

    def image(
        self,
        name: str,
        at: Point,
        scale: float = 1,
        color: ColorLike = "white",
        anchor: Anchor = "top_left",
        *,
        size: Point | None = None,
        angle: float = 0,
        flip_x: bool = False,
        flip_y: bool = False,
    ) -> None:
        """It is stretched to `size`, and turned clockwise about `at` by `angle` radians."""
        look = given.text(name), float(scale), pack_color(color), given.anchor(anchor)
        stretch = None if size is None else given.point(size)
        (x, y), flips = given.point(at), (bool(flip_x), bool(flip_y))
        self._add(drawing.Image(x, y, *look, stretch, float(angle), *flips))

    def panel(
        self,
        name: str,
        at: Point,
        size: Point,
        color: ColorLike = "white",
        anchor: Anchor = "top_left",
        *,
        borders: float | drawing.Edges | None = None,
        scale: float = 1,
        slice: str = "",
    ) -> None:
        """An image cut in nine by `borders`, or as a sheet's `slice` is, stretched to `size`."""
        box = *given.point(at), given.text(name), *given.point(size)
        cut = given.borders(borders), given.length(scale, "scale"), given.text(slice)
        self._add(drawing.Panel(*box, pack_color(color), given.anchor(anchor), *cut))

    def grid(
        self,
        grid: "Grid",
        at: Point = (0, 0),
        cell_size: float | Point | None = None,
        legend: "Legend | None" = None,
    ) -> None:
        """Each cell as `legend` has its value. A `TileGrid` has its own legend and size."""
        from tickwork.kernel.systems.grids.sketch import shapes_of

        assert self._world is not None
        picture = None if self._setting and self._setting.world else (self.width, self.height)
        for shape in shapes_of(self._world, grid, given.point(at), cell_size, legend, picture):
            self._add(shape)

    def buffer(self, name: str, length: int, dtype: DTypeLike = "float32") -> "GpuBuffer":
        """Numbers on the viewer's GPU, zero at first, which last while each pass names them."""
        from tickwork.kernel.systems.gpu.buffer import GpuBuffer

        buffer = GpuBuffer(name, length, dtype)
        self._place(drawing.Keep(0.0, 0.0, buffer.resident), self._inputs())
        return buffer

    def dispatch(
        self,
        kernel: "Kernel",
        /,
        *arguments: object,
        threads: "Size | None" = None,
        grid: "Size | None" = None,
        block: "Size | None" = None,
        shared_bytes: int = 0,
        once: bool = False,
        over: "Components" = (),
        without: "Components" = (),
        **named: object,
    ) -> None:
        """Run it on the viewer's GPU on each tick, or `once`, before anything is drawn.

        It writes only what `buffer` gives. It may also read a `tw.Buffer`, a column or numbers.
        """
        from tickwork.hosts.authoring.compute_kernel import Kernel
        from tickwork.kernel.systems.gpu.dispatching import Options, compute

        if not isinstance(kernel, Kernel):
            raise WorldError(f"screen.dispatch takes a tw.Kernel first, not {kernel!r:.80}")
        options = Options(threads, grid, block, shared_bytes, once, over, without)
        inputs = self._inputs()
        self._place(compute(inputs, kernel.program, arguments, named, options), inputs)

    def points(
        self,
        positions: "Numbers | tuple[Numbers, Numbers]",
        size: "Numbers | None" = None,
        color: ColorLike = "white",
        *,
        colors: "Numbers | None" = None,
        angle: Numbers = 0,
        velocities: "Numbers | tuple[Numbers, Numbers] | None" = None,
        image: str = "",
        shape: Dot = "circle",
        count: int | None = None,
        layer: int | None = None,
    ) -> None:
        """A dot or an `image` at each of x, y, x, y and so on, or of (xs, ys), in one draw.

        `size` and `angle` are one number, or one for each. `velocities`, in units a second, smooth
        the motion between ticks. With a `layer`, they lie in the world, over that layer's entities.
        """
        from tickwork.kernel.systems.gpu.showing import points

        look = size, color, colors, angle, velocities, given.text(image), shape, count, layer
        self._place(points(inputs := self._inputs(), positions, *look), inputs)

    def pixels(
        self,
        colors: Numbers,
        resolution: tuple[int, int],
        at: Point = (0, 0),
        size: Point | None = None,
        color: ColorLike = "white",
        anchor: Anchor = "top_left",
        *,
        smooth: bool | None = None,
        layer: int | None = None,
    ) -> None:
        """An image, row after row: each pixel is 0xRRGGBBAA, or 1, 3 or 4 floats from 0 to 1."""
        from tickwork.kernel.systems.gpu.showing import pixels

        inputs, stretch = self._inputs(), None if size is None else given.point(size)
        look = color, given.anchor(anchor), smooth, layer
        self._place(pixels(inputs, colors, resolution, given.point(at), stretch, *look), inputs)

    def look_at(
        self,
        target: Entity | Point,
        zoom: float = 1,
        *,
        fit: Point | None = None,
        bounds: drawing.Edges = (0, 0, 0, 0),
    ) -> None:
        """Centre this viewer's picture on a point or a drawn entity, in place of the camera.

        `fit` is a width and a height of the world that stay in sight, in a window of any shape.
        """
        pin = given.entity_id(target) if isinstance(target, Entity) else None
        x, y = (0.0, 0.0) if isinstance(target, Entity) else given.point(target)
        least = None if fit is None else given.point(fit)
        if not all(each > 0 for each in (zoom, *(least or ()))):
            raise WorldError(f"zoom and fit are above 0, not {zoom} and {fit}")
        try:
            left, top, right, bottom = map(float, bounds)
        except (TypeError, ValueError):
            raise WorldError(f"bounds are (left, top, right, bottom), not {bounds!r:.80}") from None
        self._add(drawing.Look(x, y, pin, float(zoom), least, (left, top, right, bottom)))

    def quality(self, level: Level = "auto", **changes: float | bool) -> None:
        """Set this viewer's 3D quality, for as long as each pass asks for it."""
        level = given.choice(getattr(level, "value", level), LEVELS, "quality level")
        try:
            self._add(drawing.Graphics(0.0, 0.0, level, changes))
        except ValueError as error:
            raise WorldError(str(error)) from None

    def clip(self, at: Point, size: Point) -> Block:
        """Within this `with`, only what lies in the rectangle is drawn."""
        (x, y), (width, height) = given.point(at), given.point(size)
        left, top, right, bottom = x, y, x + width, y + height
        setting = self._setting or Setting()
        field = "world_clip" if setting.world else "clip"
        if outer := getattr(setting, field):
            left, top = max(left, outer[0]), max(top, outer[1])
            right, bottom = min(right, outer[2]), min(bottom, outer[3])
        return self._within(replace(setting, **{field: (left, top, right, bottom)}))

    def blend(self, mode: Blend) -> Block:
        """A `with` block whose shapes are blended in that mode."""
        mode = given.choice(getattr(mode, "value", mode), get_args(Blend), "blend mode")
        return self._within(replace(self._setting or Setting(), blend=mode))

    def in_world(self, entity: Entity | int | None = None) -> Block:
        """Within this `with`, shapes are in the world's units: from `entity`, if one is given."""
        return self._measured_from("in_world", entity, None)

    def pinned(self, target: Entity | Sequence[float], height: float = 0) -> Block:
        """Within this `with`, shapes are measured from where a 3D point or a model is seen.

        They keep their size at any distance. `height` is in metres above the target.
        """
        entity = target if isinstance(target, Entity) else None
        x, y, z = (0.0, 0.0, 0.0) if isinstance(target, Entity) else given.point3d(target)
        return self._measured_from("pinned", entity, (x, y + float(height), z))

    def _measured_from(
        self, call: str, entity: Entity | int | None, point: tuple[float, float, float] | None
    ) -> Block:
        setting = self._setting or Setting()
        if setting.world_clip:
            raise WorldError(f"{call}() cannot go inside a clip in the world. Swap the two.")
        pin = given.entity_id(entity)
        return self._within(replace(setting, world=True, entity=pin, point=point))

    @contextmanager
    def _within(self, setting: Setting) -> Iterator[None]:
        outer, self._setting = self._setting, setting
        try:
            yield
        finally:
            self._setting = outer

    def _lines(self, points: ArrayLike, color: ColorLike, width: float, path: drawing.Path) -> None:
        packed = given.points(points, drawing.LINE_POINTS_MAX, in_pairs=path == "pairs")
        thickness = given.length(width, "width")
        self._add(drawing.Lines(0.0, 0.0, packed, thickness, pack_color(color), path))

    def _inputs(self) -> "Inputs":
        from tickwork.kernel.systems.gpu.inputs import Inputs

        assert self._world is not None
        return Inputs(self._world)

    def _place(self, shape: drawing.GpuShape, inputs: "Inputs") -> None:
        shapes = inputs.around(shape, self._setting, inputs.world.scope.owner)
        if len(self.shapes) + len(shapes) > SHAPES_MAX:
            raise WorldError(_TOO_MANY)
        self.shapes += shapes

    def _add(self, shape: AnyShape) -> None:
        if len(self.shapes) == SHAPES_MAX:
            raise WorldError(_TOO_MANY)
        shape.setting = self._setting
        self.shapes.append(shape)


@lru_cache(maxsize=2)
def _ruler(content: Content | None) -> "Ruler":
    from tickwork.content.fonts.library import Ruler  # only a game that measures loads fonts

    content = content or Content(None)
    content.pin_assets()
    return Ruler(content.hashes, content.read)
