"""What a game shares, and how that lies in a view's sheets. Both ends work it out alike."""

from dataclasses import dataclass, fields
from difflib import get_close_matches
from typing import Any

from tickwork.hosts.authoring.game import Game
from tickwork.hosts.authoring.sharing import Audience
from tickwork.hosts.net.authority.scripted import HOLDERS
from tickwork.kernel.component import Component, State, fields_of
from tickwork.kernel.fields import Field
from tickwork.kernel.systems import camera, looks, particles
from tickwork.kernel.systems.components import BUILT_IN, Pos
from tickwork.kernel.systems.family import components as family
from tickwork.kernel.systems.grids.held import NamedGrids
from tickwork.kernel.systems.levels.active import LevelsInPlay
from tickwork.kernel.systems.net.roster import Joined, Left, Roster
from tickwork.kernel.systems.rules.components import Actor
from tickwork.kernel.systems.scenery import SCENERY
from tickwork.kernel.systems.scenes.stack import TAGS, SceneStack
from tickwork.kernel.systems.spatial import components as spatial
from tickwork.kernel.table import Archetype
from tickwork.messages.errors import ContentError, ProtocolError, suggest
from tickwork.messages.orders import SOUND_EVENT
from tickwork.messages.viewing import TELEPORT_EVENT

# A client cannot do without these.
_ALWAYS = frozenset((Actor, SceneStack, Roster, *TAGS))
_BY_DEFAULT = _ALWAYS | {
    *(*BUILT_IN, *SCENERY, *camera.COMPONENTS, *family.COMPONENTS),
    *(*looks.COMPONENTS, *particles.COMPONENTS, NamedGrids, LevelsInPlay),
    *spatial.SHOWN,
}
_EVENTS_BY_DEFAULT = (SOUND_EVENT, TELEPORT_EVENT, Joined.NAME, Left.NAME)
_OWNERS_MARK = "*"
LAYOUTS_MAX = 4096


def is_text(field: Field) -> bool:
    """Whether its word is the hash of a value that travels beside the sheet."""
    return field.dtype.hasobject or field.codec.kind == "name"


@dataclass(frozen=True, eq=False)
class Layout:
    """The columns of the sheet for entities with these shared components. Column 0 is labels."""

    name: str
    components: tuple[type[Component], ...]
    columns: dict[Field, slice]
    width: int
    text_columns: list[int]


class Plan:
    def __init__(self, game: Game) -> None:
        self.game, self.shares = game, game.shares
        self._layouts: dict[str, Layout] = {}
        self._found: dict[tuple[Archetype, bool], Layout | None] = {}
        # The shared fields of Lua's `game` and `state`.
        self.script_fields: list[str] = []
        self._check_audiences()
        for key in self.shares.owners:
            if self._field_named(key, "owner").codec.kind != "int":
                raise ContentError(f"owner: {key} must hold a whole number, which is a player's")

    def audience(self, kind: type, field: str = "") -> Audience:
        usual: Audience = "all" if kind in _BY_DEFAULT else "none"
        whole = self.shares.audiences.get(kind.__name__, usual)
        return self.shares.audiences.get(f"{kind.__name__}.{field}", whole)

    def event_audience(self, name: str) -> Audience:
        return self.shares.audiences.get(name, "all" if name in _EVENTS_BY_DEFAULT else "none")

    def layout(self, components: Archetype, is_own: bool) -> Layout | None:
        """None if nothing of such an entity is told, not even that it is there."""
        key = components, is_own
        if key not in self._found:
            self._found[key] = self._layout(components, is_own)
        return self._found[key]

    def layout_named(self, name: str) -> Layout:
        """For a name that a server has sent."""
        if name not in self._layouts and len(self._found) < LAYOUTS_MAX:
            kinds = [self.game.met.get(each) for each in name.removesuffix(_OWNERS_MARK).split()]
            if all(
                kind and issubclass(kind, Component) and kind is not Component for kind in kinds
            ):
                self.layout(frozenset[Any](kinds), name.endswith(_OWNERS_MARK))
        if name not in self._layouts:
            raise ProtocolError(f"a view has entities of {name!r:.80}, which the game never shares")
        return self._layouts[name]

    def _layout(self, components: Archetype, is_own: bool) -> Layout | None:
        told = ("all", "owner") if is_own else ("all",)
        kinds, columns, width, is_owners = [], {}, 1, False
        for kind in sorted(components, key=lambda each: each.__name__):
            own = [each for each in fields_of(kind) if self.audience(kind, each.name) in told]
            if own or self.audience(kind) in told:
                kinds.append(kind)
                is_owners |= any(self.audience(kind, each.name) == "owner" for each in own)
                is_owners |= is_own and self.audience(kind) == "owner"
            for field in own:
                columns[field] = slice(width, width := width + max(field.length, 1))
        if set(kinds) <= set(TAGS):
            return None
        name = " ".join(kind.__name__ for kind in kinds) + _OWNERS_MARK * is_owners
        texts = [place.start for field, place in columns.items() if is_text(field)]
        return self._layouts.setdefault(name, Layout(name, tuple(kinds), columns, width, texts))

    def _check_audiences(self) -> None:
        known = self.game.met
        for name, audience in self.shares.audiences.items():
            owner, _, field = name.partition(".")
            if field and owner in HOLDERS and self.game.lua_scene:
                self._add_script_field(name, audience)
                continue
            if (kind := known.get(owner)) is None:
                self._check_event(name, owner)
                continue
            if audience != "all" and (kind in _ALWAYS or (kind is Pos and self.game.catalog)):
                raise ContentError(f"share: every player needs {name} of whatever they see")
            if issubclass(kind, State):
                self._check_state(kind, field)
            elif field:
                self._field_named(name, "share")

    def _add_script_field(self, name: str, audience: Audience) -> None:
        if audience == "owner" or name.count(".") > 1:
            raise ContentError(
                f"share: {name} is Lua's, whose fields are shared whole and to all. Keep a "
                "player's secrets in a component."
            )
        self.script_fields += [name] * (audience == "all")

    def _check_event(self, name: str, owner: str) -> None:
        """Any name may be an event's, but one that is nearly a class's is a slip."""
        events = self.game.catalog.events if self.game.catalog else ()
        classes = {each.casefold(): each for each in self.game.met}
        close = get_close_matches(owner.strip().casefold(), classes, 1, 0.75)
        # An event that is not shared has no need to be named, so that is meant for a class too.
        is_withholding = self.shares.audiences[name] == "none" and name not in _EVENTS_BY_DEFAULT
        if close and name not in events and ("." in name or not name.islower() or is_withholding):
            meant = classes[close[0]]
            raise ContentError(f"share: the game has no {owner!r}. Did you mean {meant!r}?")

    def _check_state(self, kind: Any, field: str) -> None:
        names = [each.name for each in fields(kind)]
        if field and field not in names:
            raise ContentError(f"share: {kind.__name__} has no {field!r}. {suggest(field, names)}")
        for name in (name for name in names if self.audience(kind, name) == "owner"):
            if not isinstance(getattr(kind(), name), dict | list):
                raise ContentError(
                    f"share: {kind.__name__}.{name} is shared to its owner, so it must be a list "
                    "or a dict with an item for each player"
                )

    def _field_named(self, key: str, place: str) -> Field:
        components = [kind for kind in self.game.met.values() if issubclass(kind, Component)]
        known = {field.key: field for kind in components for field in fields_of(kind)}
        if key not in known:
            raise ContentError(f"{place}: no component has the field {key}. {suggest(key, known)}")
        return known[key]
