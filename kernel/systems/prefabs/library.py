"""A game's prefabs by name. It is a cache of the game's content and declarations."""

from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakKeyDictionary, proxy

from tickwork.content.assets import asset_paths
from tickwork.content.files import Content
from tickwork.content.spelling import folded
from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.game_files import content_of
from tickwork.kernel.systems.prefabs.expanding import Expander, Part, PlacedError, flatten
from tickwork.kernel.systems.prefabs.prefab import Design, Prefab
from tickwork.messages.errors import ContentError, suggest


class Library:
    def __init__(self, blueprint: Blueprint) -> None:
        self.made_from = _made_from(blueprint)
        self.designs = _designs(blueprint)
        self.expander = Expander(proxy(blueprint), self.named)
        self._parts: WeakKeyDictionary[Design, list[Part]] = WeakKeyDictionary()

    def named(self, name: str) -> Design:
        """Its folder may stand before it."""
        found = self.designs.get(name) or self.designs.get(name.removeprefix("prefabs/"))
        if found is None:
            raise WorldError(f"there is no prefab {name[:200]!r}. {suggest(name, self.designs)}")
        return found

    def like(self, name: str) -> list[str]:
        """That name if there is such a prefab, or else each that ends in it, however spelt."""
        if name in self.designs:
            return [name]
        return [each for each in self.designs if folded(each.rpartition("/")[2]) == folded(name)]

    def parts(self, design: Design) -> list[Part]:
        """They are shared, so copy one before changing it."""
        while not (design.components or design.children or design.fields or design.without):
            if design.place or design.base is None:
                break
            design = self.named(design.base) if isinstance(design.base, str) else design.base
        if design not in self._parts:
            self._parts[design] = flatten(self.expander.tree(design))
        return self._parts[design]


def check_prefabs(blueprint: Blueprint) -> None:
    """Raises `ContentError` for the first that could not be spawned."""
    from tickwork.kernel.systems.prefabs.describing import describe_parts

    library = library_of(blueprint)
    for design in library.designs.values():
        with _blaming(design.place):
            describe_parts(library.parts(design))


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except WorldError as error:
        raise ContentError(
            error if isinstance(error, PlacedError) else f"{place}: {error}"
        ) from None


def _made_from(blueprint: Blueprint) -> tuple[Content | None, int]:
    return getattr(blueprint, "content", None), len(getattr(blueprint, "declared_prefabs", ()))


def _designs(blueprint: Blueprint) -> dict[str, Design]:
    content = content_of(blueprint)
    content.pin_assets()
    designs: dict[str, Design] = {}
    if paths := asset_paths(content.hashes, "prefabs"):
        from tickwork.kernel.systems.prefabs.documents import ComponentReader
        from tickwork.kernel.systems.prefabs.files import read_design

        reader = ComponentReader(blueprint)
        designs = {name: read_design(paths[name], content, reader) for name in sorted(paths)}
    for name, prefab in dict.fromkeys(getattr(blueprint, "declared_prefabs", ())):
        if not (name and isinstance(name, str) and isinstance(prefab, Prefab)):
            raise ContentError(
                f"game.prefab takes a name and a tw.Prefab, not {name!r}, {prefab!r}"
            )
        if name in designs:
            raise ContentError(f"prefab {name!r}: {designs[name].place} has that name. Rename one.")
        designs[name] = Design(prefab.design, place=f"prefab {name!r}")
    return designs


_LIBRARIES: WeakKeyDictionary[Blueprint, Library] = WeakKeyDictionary()


def library_of(blueprint: Blueprint) -> Library:
    library = _LIBRARIES.get(blueprint)
    if library is None or library.made_from != _made_from(blueprint):
        library = _LIBRARIES[blueprint] = Library(blueprint)
    return library
