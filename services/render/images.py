"""The game's images and sheets by name: who holds each, and when it is loaded."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Set
from functools import partial
from importlib import import_module
from itertools import chain
from math import inf
from string import digits
from time import perf_counter
from typing import TYPE_CHECKING

from tickwork.content.assets import asset_paths, sheet_paths
from tickwork.content.pictures import Color
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.grids import image_file
from tickwork.messages.notices import Notices
from tickwork.services.render.atlas import Atlas, Region
from tickwork.services.render.gallery import NOWHERE, Art, Exhibit, Gallery
from tickwork.services.render.gpu import Gpu
from tickwork.services.render.loader import Loader, Read, Steps
from tickwork.services.render.stock import Stock

if TYPE_CHECKING:
    from tickwork.services.render.artwork import Artwork

ATLAS_SIDE_MAX = 16_384
# Loaded ahead at the start, and again for the relatives of an image that was not ready.
PRELOAD_BYTES = 64 * 2**20
_FAMILY_BYTES = 32 * 2**20
_PRELOAD_PIXELS_MAX = 2048**2
# What any file counts as, so that neither tiny nor broken ones are without number.
_FILE_BYTES_MIN = 2**16
# A picture begins to load a small image for itself until it has spent this long.
AT_ONCE_S = 0.002
_AT_ONCE_PIXELS_MAX = 256**2
_AT_ONCE_FILE_BYTES_MAX = 2**17


class Lease:
    """One user's hold on images."""

    def __init__(self, images: "Images") -> None:
        self._images = images
        self._held: Set[Art] = set()

    def hold(self, names: Iterable[str]) -> dict[str, Region]:
        """Keep just these, until the next call. One that is still loading has no width or height.

        The regions are good until `Images.revision` changes.
        """
        found = {name: self._images.find(name) for name in names}
        self.hold_art([art for art, _ in filter(None, found.values())])
        locate, placeholder = self._images.locate, self._images.placeholder
        return {name: locate(*each) if each else placeholder for name, each in found.items()}

    def hold_art(self, arts: Iterable[Art]) -> None:
        """As `hold`, by path. `Images.locate` says where they are."""
        old, self._held = self._held, dict.fromkeys(arts).keys()
        self._images.exchange(old, self._held)


class Images:
    def __init__(
        self, gpu: Gpu, loader: Loader, beat: Callable[[], None], notices: Notices
    ) -> None:
        self._loader, self._notices = loader, notices
        self._images = {name: Art(at) for name, at in asset_paths(loader.files, "images").items()}
        self._sheets = {name: Art(at) for name, at in sheet_paths(loader.files).items()}
        self._stock: Stock[Art, Exhibit] = Stock(self._begin)
        self._gallery = Gallery(gpu, ATLAS_SIDE_MAX, self._stock, beat)
        self.placeholder = self._gallery.placeholder
        self._arrival_count = 0
        self._spent_s = 0.0
        # The files of those that were too large to load at once, until a thread takes them.
        self._fetched: dict[Art, dict[str, bytes]] = {}
        self._families: dict[str, list[Art]] = defaultdict(list)
        arts = [*sorted(self._sheets.values()), *sorted(self._images.values())]
        for art in arts:
            self._families[_family(art)].append(art)
        self._has_decoders = bool(arts)
        if arts:
            import_module("tickwork.services.render.artwork")  # slow, so not within a picture
            beat()
        self._stock.foresee(arts, PRELOAD_BYTES)

    @property
    def atlas(self) -> Atlas:
        return self._gallery.atlas

    @property
    def revision(self) -> int:
        """Goes up, only in a poll of the loader, when a held region has come or moved."""
        return self._arrival_count + self._gallery.repack_count

    @property
    def names(self) -> list[str]:
        return [*self._images, *self._sheets]

    def lease(self) -> Lease:
        return Lease(self)

    def tidy(self) -> None:
        """Called before each picture."""
        self._spent_s = 0.0
        self._gallery.evict()
        if not self._loader.is_busy:
            if self._gallery.is_wasteful:
                self._loader.spread(self._gallery.reclaim())
            if self._stock.has_foreseen:  # after the picture, which takes what it needs first
                self._loader.spread(self._pump())

    def foresee(self, arts: Iterable[Art]) -> None:
        self._stock.foresee(arts, _FAMILY_BYTES)
        self._stock.pump()

    def find(self, name: str) -> tuple[Art, str] | None:
        """The file, and for a sheet its frame."""
        if name in self._images:
            return self._images[name], ""
        if (file := image_file(name)) and file[0] in self._loader.files:
            return Art(file[0], Color(*file[1]) if file[1] else None), ""
        sheet, _, frame = name.partition("#")
        if sheet in self._sheets:
            return self._sheets[sheet], frame or "0"
        if self._notices.is_new(subject := f"images/{name[:200]}"):  # `suggest` is slow
            remedy = suggest(name, self._sheets | self._images)
            self._notices.say(f"images/: there is no image {name[:200]!r}. {remedy}", subject)
        return None

    def locate(self, art: Art, frame: str = "") -> Region:
        """Of one that is held. The placeholder, if it cannot be had."""
        if (exhibit := self._stock.values.get(art)) is None:
            return NOWHERE
        if exhibit.problem:
            self._notices.say(exhibit.problem)
            return self.placeholder
        if not frame:
            return exhibit.region
        if (part := exhibit.frames.get(frame)) is None:
            self._report_frame(art.path, frame[:200], exhibit)
            return self.placeholder
        return Region(exhibit.region.x + part.x, exhibit.region.y + part.y, *part[2:])

    def exchange(self, old: Set[Art], new: Set[Art]) -> None:
        stock = self._stock
        # One that another holds is on its way, and its coming must change the revision.
        missing = [art for art in new if stock.lacks(art) and not stock.is_held(art)]
        stock.exchange(old, new)
        for art in old - new:
            if not stock.is_held(art):
                self._fetched.pop(art, None)
                if art in stock.values and stock.values[art].lacks_room:
                    stock.drop(art)
        for art in missing:
            if self._spent_s < AT_ONCE_S and self._has_decoders:
                self._load_at_once(art)
        if missing:
            families = (self._families.get(name, ()) for name in set(map(_family, missing)))
            stock.foresee(chain.from_iterable(families), _FAMILY_BYTES)
            self._loader.spread(self._pump())

    def _pump(self) -> Steps:
        self._stock.pump()
        yield False

    def _load_at_once(self, art: Art) -> None:
        from tickwork.services.render.artwork import prepare

        def read(path: str) -> bytes:
            if len(data := _kept(files, self._loader.read, path)) > _AT_ONCE_FILE_BYTES_MAX:
                raise _TooLarge
            return data

        began_s, files = perf_counter(), self._fetched.setdefault(art, {})
        try:
            artwork = prepare(*art, read, _AT_ONCE_PIXELS_MAX)
            if artwork and (region := self._gallery.add_at_once(artwork.pixels)):
                self._put(art, Exhibit(region, artwork.frames))
        except ContentError as error:
            self._put(art, Exhibit(problem=str(error)))
        except _TooLarge:
            pass
        self._spent_s += perf_counter() - began_s

    def _begin(self, art: Art) -> None:
        files = self._fetched.pop(art, {})
        effort_max = inf if self._stock.is_held(art) else _PRELOAD_PIXELS_MAX

        def work(read: Read) -> "Artwork | None":
            from tickwork.services.render.artwork import prepare

            return prepare(*art, partial(_kept, files, read), effort_max)

        def done(artwork: "Artwork | ContentError | None") -> bool:
            self._loader.spread(self._store(art, artwork, sum(map(len, files.values()))))
            return False

        self._loader.attempt(work, done)

    def _store(self, art: Art, artwork: "Artwork | ContentError | None", file_bytes: int) -> Steps:
        exhibit, is_needed = None, self._stock.is_held(art)
        if isinstance(artwork, ContentError):
            exhibit = Exhibit(problem=str(artwork))
        elif artwork and (region := (yield from self._gallery.add(artwork.pixels, is_needed))):
            exhibit = Exhibit(region, artwork.frames)
        elif artwork and is_needed and self._stock.is_held(art):
            exhibit = Exhibit(problem=_no_room(art, self.atlas.side_max), lacks_room=True)
        if exhibit:
            self._put(art, exhibit)
        is_shown = bool(exhibit) and self._stock.is_held(art)
        self._arrival_count += is_shown
        self._stock.finish(
            art, max(exhibit.size_bytes if exhibit else 0, file_bytes, _FILE_BYTES_MIN)
        )
        yield is_shown

    def _put(self, art: Art, exhibit: Exhibit) -> None:
        self._fetched.pop(art, None)
        self._stock.put(art, exhibit, exhibit.size_bytes)

    def _report_frame(self, path: str, frame: str, exhibit: Exhibit) -> None:
        if not self._notices.is_new(subject := f"{path}#{frame}"):
            return
        if frame in exhibit.frames:
            cause = f"frame {frame!r}: its sizes are wrong. Export it again."
        else:
            cause = f"there is no frame {frame!r}. {suggest(frame, exhibit.frames)}"
        self._notices.say(f"{path}: {cause}", subject)


class _TooLarge(Exception):
    pass


def _kept(files: dict[str, bytes], read: Read, path: str) -> bytes:
    if path not in files:
        files[path] = read(path)
    return files[path]


def _family(art: Art) -> str:
    """The frames of an animation differ in their last digits."""
    return art.path.rpartition(".")[0].rstrip(digits)


def _no_room(art: Art, side: int) -> str:
    return (
        f"{art.path}: there is no room for it, as the images in use share {side}x{side} pixels. "
        "Show fewer or smaller images at once."
    )
