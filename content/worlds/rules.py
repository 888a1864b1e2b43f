"""A schema as plain data, from which files are checked and an editor draws its fields."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from tickwork.messages.game import FieldKind


class Rule(Struct, kw_only=True, forbid_unknown_fields=True):
    """What a schema asks of one field, beyond its type. In a tuple, it asks it of each item."""

    # Unless this says, as the schema does. A field with no default is always required.
    required: bool | None = None
    min: int | float | None = None
    max: int | float | None = None
    choices: Sequence[str | int] = ()
    # A regular expression for the whole of a text.
    pattern: str = ""
    # Text that holds a whole number below 2**64, which many readers of JSON would round.
    uint64: bool = False
    # A float that may also be the text "inf" or "-inf".
    infinite: bool = False
    # No two entities have the same value.
    unique: bool = False
    # Of a reference: a component that its entity must have, and whether it may be null.
    target: str = ""
    nullable: bool = True
    # Files do not have it, and it is spawned as its default.
    hidden: bool = False


class FieldRules(Rule, kw_only=True):
    """`length` is 0 for one value, n for a list of n, and -1 for a list of any length."""

    kind: FieldKind
    dtype: str
    length: int = 0
    default: Any = None


class ComponentRules(Struct, kw_only=True):
    """`type` names its class. From `least` to `most` entities have it."""

    type: str
    fields: dict[str, FieldRules]
    doc: str = ""
    least: int = 0
    most: int | None = None
    needs: Sequence[str] = ()
    excludes: Sequence[str] = ()
    spawned: bool = True


class Rules(Struct, kw_only=True):
    """If there are `kinds`, each entity's components are exactly those of one of them."""

    name: str
    components: dict[str, ComponentRules]
    kinds: Sequence[Sequence[str]] = ()
    id_pattern: str = ""
    requires_names: bool = False
    # Names that are not components here, each with the reason.
    absent: dict[str, str] = {}
