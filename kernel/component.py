"""The two base classes that a game's data derives from."""

import copy
import dataclasses
from functools import partial
from typing import TYPE_CHECKING, Any, cast, dataclass_transform, get_type_hints

from tickwork.kernel.errors import WorldError
from tickwork.kernel.fields import Field
from tickwork.messages.class_cache import class_cache
from tickwork.messages.errors import suggest

_SHAREABLE = (dataclasses.Field, int, float, str, type(None))


def refuse_untyped(kind: type) -> None:
    """With no annotation, a value would belong to the class: shared by worlds, and never saved."""
    annotated = kind.__annotations__
    for name, value in vars(kind).items():
        is_data = not (callable(value) or hasattr(value, "__get__"))
        if is_data and not (name in annotated or name.isupper() or name[0] == "_"):
            raise WorldError(
                f"{kind.__name__}.{name} has no type, so it is not a field. "
                f"Write `{name}: {type(value).__name__} = ...`, or capitals for a constant."
            )


def make_dataclass(kind: type, frozen: bool = False) -> None:
    """Unlike a plain dataclass's, its defaults may be mutable: each instance gets a copy."""
    refuse_untyped(kind)
    for name, hint in kind.__annotations__.items():
        default = vars(kind).get(name)
        if "ClassVar" not in str(hint) and not isinstance(default, _SHAREABLE):
            setattr(kind, name, dataclasses.field(default_factory=partial(copy.deepcopy, default)))
    dataclasses.dataclass(frozen=frozen)(kind)


class ComponentType(type):
    """A metaclass, since giving a dataclass slots means making the class again."""

    def __new__(
        cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]
    ) -> "ComponentType":
        made: Any = super().__new__(cls, name, bases, namespace)
        refuse_untyped(made)
        if "__slots__" not in namespace:
            made = dataclasses.dataclass(slots=True)(made)
        return cast(ComponentType, made)


@dataclass_transform()
class Component(metaclass=ComponentType):
    """Data that entities have. Each annotated field is a column; with none, it is a tag."""

    __slots__ = ()


@dataclass_transform()
class State:
    """Data that a world has one of. Every world gets its own copy of the defaults."""

    def __init_subclass__(cls) -> None:
        make_dataclass(cls)

    def _set_field(self, name: str, value: object) -> None:
        fields = type(self).__dict__["__dataclass_fields__"]
        if name not in fields and not hasattr(getattr(type(self), name, None), "__set__"):
            raise WorldError(
                f"{type(self).__name__}: {name!r} is not one of its fields. Declare it, with a "
                f"type. {suggest(name, fields)}"
            )
        object.__setattr__(self, name, value)

    if not TYPE_CHECKING:  # or a type checker would accept any name
        __setattr__ = _set_field


@class_cache
def fields_of(component: Any) -> tuple[Field, ...]:
    """A component's columns. Worked out at first use, when its annotations can be resolved."""
    if not isinstance(component, ComponentType) or component is Component:
        raise WorldError(f"{component!r} is not a component class. Derive one from tw.Component.")
    hints = get_type_hints(component, include_extras=True)
    found = []
    for field in dataclasses.fields(component):  # type: ignore[arg-type]
        if field.name == "entities" or field.name.startswith("_"):
            raise WorldError(
                f"{component.__name__}.{field.name}: columns use this name themselves. Rename it."
            )
        factory = field.default_factory
        default = field.default if factory is dataclasses.MISSING else factory()
        found.append(Field(component.__name__, field.name, hints[field.name], default))
    return tuple(found)
