"""`SavedWorld`: what a game's migration is given to edit."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec import structs

from tickwork.hosts.saves import trees
from tickwork.hosts.saves.grafting import Grafter
from tickwork.hosts.saves.save import Save, SavedTable
from tickwork.kernel.errors import WorldError
from tickwork.kernel.world import World


class SavedWorld:
    """A save from an earlier version of the game, in which everything is known by name.

    A name is a class (`"Ball"`), or a field or enum member of one (`"Ball.speed"`). Each edit
    reaches components, states and the objects that states hold alike. One that names something
    which this save happens not to hold does nothing.
    """

    def __init__(self, save: Save, world: World) -> None:
        """`world` is the one being made, which lends its name table and its handles."""
        self._world = world
        self.tick = save.head.tick
        """The tick at which it was saved."""
        self.components = {
            name: {field: structs.replace(stored) for field, stored in fields.items()}
            for name, fields in save.head.components.items()
        }
        self.classes = {name: dict(fields) for name, fields in save.head.classes.items()}
        # A column that a migration has set is a list of values, no longer an array.
        self.tables = [
            SavedTable(table.slots, {name: dict(fields) for name, fields in table.columns.items()})
            for table in save.tables
        ]
        self.states = trees.read_graph(save.records["states"])
        # Each an old name and its new one, or "" if it is dropped.
        self.rule_renames: list[tuple[str, str]] = []

    def rename(self, old: str, new: str) -> None:
        """As in `rename("Ball", "Orb")` or `rename("Ball.vx", "speed")`."""
        name, _, member = old.partition(".")
        new = new.rpartition(".")[2]
        for holder in self._holders(name, member):
            if (member or name) in holder:
                if new in holder:
                    raise WorldError(f"cannot rename {old}: the save has {new} too. Drop it first.")
                holder[new] = holder.pop(member or name)
        for node in trees.walk(self.states):
            if node[0] in (*trees.INSTANCES, "enum") and node[1] == name and not member:
                node[1] = new
            elif node[0] == "enum" and node[1:] == [name, member]:
                node[2] = new
        self._rename_in_enum_columns(name, member, new)

    def _rename_in_enum_columns(self, enum: str, member: str, new: str) -> None:
        def renamed(value: Any) -> Any:
            if type(value) is tuple:
                return tuple(map(renamed, value))
            if not isinstance(value, trees.Member) or value.enum != enum:
                return value
            return trees.Member(enum if member else new, new if value == member else value)

        for fields in self.components.values():
            for stored in (stored for stored in fields.values() if stored.enum == enum):
                stored.choices = [new if choice == member else choice for choice in stored.choices]
                stored.enum = enum if member else new
        for columns in (each for table in self.tables for each in table.columns.values()):
            for column in (each for each in columns.values() if isinstance(each, list)):
                column[:] = map(renamed, column)

    def drop(self, name: str) -> None:
        """Forget a field, a state or a component. The entities that had the component stay."""
        name, _, member = name.partition(".")
        for holder in self._holders(name, member):
            holder.pop(member or name, None)

    def rename_in_rules(self, old: str, new: str) -> None:
        """A definition, pool, link, pile, tag, event or stream, or a variable: `"Burn.Power"`."""
        self.rule_renames.append((old, new))

    def drop_from_rules(self, name: str) -> None:
        """As a reload drops what the rules no longer have. `"*"` forgets all of their state."""
        self.rule_renames.append((name, ""))

    def set(self, field: str, value: Callable[[dict[str, Any]], Any]) -> None:
        """Give a field, new or not, the value that a function makes of the others beside it.

        It gets them as a dict, in which objects are dicts too, and enum members their names. Any
        of those that it hands back is again what it was.
        """
        name, _, member = field.partition(".")
        if not member:
            raise WorldError(f"`set` takes a field, such as '{name}.speed', not {field!r}")
        for table in (table for table in self.tables if name in table.columns):
            columns = {each: self.values(name, each, table) for each in table.columns[name]}
            rows = (
                {f: values[row] for f, values in columns.items()} for row in range(len(table.slots))
            )
            table.columns[name][member] = list(map(value, rows))
        self._set_in_states(name, member, value)
        # Which matches no annotation, so that the values are held to the game's.
        self.classes.get(name, {})[member] = "set by a migration"

    def _set_in_states(self, name: str, member: str, value: Callable[[Any], Any]) -> None:
        lent, nodes = trees.Values(self._world.entity), self._instances(name)
        instances = list(map(lent.of, nodes))
        grafter = Grafter(self._world, lent)
        results = list(map(value, instances))
        grafter.keep_edits()
        for node, result in zip(nodes, results, strict=True):
            node[2][member] = grafter.node_for(result)

    def values(self, component: str, field: str, table: SavedTable) -> list[Any]:
        """A field's value for each entity of one table."""
        column = table.columns[component][field]
        if isinstance(column, list):
            return column
        stored = self.components[component][field]
        return stored.values(column, self._world.names.texts, self._world.entity)

    def _instances(self, name: str) -> list[list[Any]]:
        nodes = trees.walk(self.states)
        return [node for node in nodes if node[0] in trees.INSTANCES and node[1] == name]

    def _holders(self, name: str, member: str) -> Iterator[dict[str, Any]]:
        """Every dict that has the class's name as a key or, given `member`, its fields' names."""
        by_class: list[dict[str, Any]] = [self.components, self.classes]
        by_class += [table.columns for table in self.tables]
        if member:
            yield from (holder[name] for holder in by_class if name in holder)
            yield from (node[2] for node in self._instances(name))
        else:
            yield from (*by_class, self.states)
