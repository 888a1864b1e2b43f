"""The API and a game's vocabulary, as one file of definitions for the Lua language server."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tickwork.ops.annotations.comments import CALLBACKS, Api, Member, Slot, Type
from tickwork.ops.annotations.vocabulary import MEANINGS, Record, Vocabulary, literal

_HEADER = """\
---@meta
-- Made by `tickwork annotate`, which writes it afresh each time. The game never reads it.
"""
# The language server has these tables already, and they only gain members.
_LIBRARIES = ("coroutine", "math", "string", "table", "utf8")
# It passes over a key that a class lacks, but does check the value against an index signature. So
# a signature that no value fits has a misspelt key flagged.
_NO_OTHER = '"no such {}"'
_INLINE_OPTIONS = re.compile(r"\{([^{}\[\]]*(?:\[\][^{}\[\]]*)*)\}")
_COMPONENT = re.compile(r"\btw\.\w+\b(?!\.)")
# Nor does it check what `...` takes, so the first few are spelt out.
_SPELT_OUT = 4


def definitions(api: Api, vocabulary: Vocabulary) -> str:
    blocks = [_alias(alias) for alias in vocabulary.aliases]
    blocks += _records(vocabulary, {kind.name: kind.fields for kind in api.types})
    api = _fitted(api, vocabulary)
    owners, types = api.by_owner(), {kind.name: kind for kind in api.types}
    taken = _only_taken(api)
    for kind in api.types:
        if kind.meaning:
            blocks.append(_alias(kind))
        elif kind.name not in owners and not kind.name.endswith(".Given"):
            is_options = kind.name in taken and not any("[" in slot.name for slot in kind.fields)
            blocks.append(_class(kind, "option" if is_options else ""))
    for owner, members in owners.items():
        blocks += _owner(owner, types.get(owner), members, vocabulary)
    return _HEADER + "".join("\n" + "\n".join(block) + "\n" for block in blocks)


def _fitted(api: Api, vocabulary: Vocabulary) -> Api:
    """With what only this game has: the makers of its orders, and its settings and profile."""
    members = [
        replace(member, value=vocabulary.kept[member.spelling].name)
        if member.spelling in vocabulary.kept
        else member
        for member in api.members
    ]
    for order in vocabulary.records["OrderName"]:
        first = "".join(f"|{slot.type}" for slot in order.given.fields[:1])
        takes, gives = [Slot("fields?", _accepted(order) + first)], [Slot("", "Order")]
        members.append(Member("orders", ".", order.name, order.read.text, takes, gives))
    known = {record.read.name for record in vocabulary.records["ComponentName"]}

    def accepting(slots: list[Slot]) -> list[Slot]:
        return [replace(slot, type=_accepting(slot.type, known)) for slot in slots]

    members = [replace(member, parameters=accepting(member.parameters)) for member in members]
    types = [replace(kind, fields=accepting(kind.fields)) for kind in api.types]
    return Api(members, [*types, *vocabulary.kept.values()])


def _only_taken(api: Api) -> set[str]:
    """The types that scripts write and never get."""
    written, got = "", ""
    for member in api.members:
        parameters = " ".join(slot.type for slot in member.parameters)
        results = " ".join([member.value, *(slot.type for slot in member.results)])
        written += f" {results if member.owner == CALLBACKS else parameters}"
        got += f" {parameters if member.owner == CALLBACKS else results}"
    return set(re.findall(r"\w+", written)) - set(re.findall(r"\w+", got))


def _accepting(written: str, known: set[str]) -> str:
    """Where the API takes one of the engine's components, any of its fields will do."""
    return _COMPONENT.sub(
        lambda tw: f"{tw[0]}.Given|{tw[0]}" if tw[0] in known else "table", written
    )


def _said(text: str) -> list[str]:
    return [f"---{text}"] if text else []


def _tag(tag: str, slot: Slot) -> str:
    return " ".join(
        filter(None, [f"---@{tag}", slot.name, slot.type, slot.text and f"# {slot.text}"])
    )


def _alias(alias: Type) -> list[str]:
    return [*_said(alias.text), f"---@alias {alias.name} {alias.meaning}"]


def _class(kind: Type, closed_as: str = "") -> list[str]:
    lines = [*_said(kind.text), f"---@class {kind.name}" + (kind.base and f": {kind.base}")]
    lines += [_tag("field", slot) for slot in kind.fields]
    return lines + [f"---@field [string] {_NO_OTHER.format(closed_as)}"] * bool(closed_as)


def _accepted(record: Record) -> str:
    return f"{record.given.name}|{record.read.name}"


def _records(vocabulary: Vocabulary, short_forms: dict[str, list[Slot]]) -> Iterator[list[str]]:
    for records in vocabulary.records.values():
        for record in records:
            fields = record.given.fields + short_forms.get(record.given.name, [])
            yield from (_class(record.read), _class(replace(record.given, fields=fields), "field"))
    components = [
        Slot(f"{record.name}?", _accepted(record), record.read.text)
        for record in vocabulary.records["ComponentName"]
    ]
    yield _class(Type("Components", MEANINGS["Components"], fields=components), "component")


def _owner(
    owner: str, declared: Type | None, members: list[Member], vocabulary: Vocabulary
) -> Iterator[list[str]]:
    if owner == CALLBACKS:
        callbacks = [Slot(f"{each.name}?", _function_type(each), each.text) for each in members]
        helpers = Slot("[string]", "any")
        yield _class(replace(declared or Type(owner), fields=[*callbacks, helpers]))
        return
    if owner[:1].isupper():
        yield [*_class(declared or Type(owner)), f"local {owner} = {{}}"]
    elif owner and owner not in _LIBRARIES:
        yield [*_class(Type(f"tickwork.{owner}")), f"{owner} = {{}}"]
    for member in members:
        if member.value:
            yield [*_said(member.text), f"---@type {member.value}", f"{member.spelling} = nil"]
        else:
            yield _function(member, vocabulary)


def _function_type(member: Member, receiver: str = "") -> str:
    parameters = [f"{slot.name}: {slot.type}" for slot in member.parameters]
    results = ", ".join(slot.type for slot in member.results)
    return f"fun({', '.join(filter(None, [receiver, *parameters]))})" + (results and f": {results}")


def _function(member: Member, vocabulary: Vocabulary) -> list[str]:
    parameters = [each for slot in member.parameters for each in _checkable(slot)]
    member = replace(member, parameters=parameters)
    receiver = "self" if member.joint == ":" else ""
    overloads = [
        re.sub(r"^fun\(\s*", f"fun({receiver}, ", form).replace(", )", ")") if receiver else form
        for form in member.overloads
    ]
    overloads += [_function_type(form, receiver) for form in _for_each_record(member, vocabulary)]
    names = ", ".join(slot.name.rstrip("?") for slot in parameters)
    return [
        *_said(member.text),
        *(f"---@generic {generic}" for generic in member.generics),
        *(_tag("param", slot) for slot in parameters),
        *(_tag("return", slot) for slot in member.results),
        *(f"---@overload {form}" for form in overloads),
        f"function {member.spelling}({names}) end",
    ]


def _checkable(slot: Slot) -> list[Slot]:
    if slot.name == "..." and slot.type in MEANINGS:
        return [*(Slot(f"name{n + 1}?", slot.type) for n in range(_SPELT_OUT)), slot]
    return [replace(slot, type=_INLINE_OPTIONS.sub(_close, slot.type))]


def _close(table: re.Match[str]) -> str:
    return (
        f"{{{table[1]}, [string]: {_NO_OTHER.format('option')}}}" if "?:" in table[1] else table[0]
    )


def _for_each_record(member: Member, vocabulary: Vocabulary) -> Iterator[Member]:
    """A call that has a record's name and its `Fields`, once for each record."""
    naming = next((slot for slot in member.parameters if slot.type in vocabulary.records), None)
    fields = re.compile(r"\bFields\b")
    if not naming or not any(fields.search(s.type) for s in (*member.parameters, *member.results)):
        return
    for record in vocabulary.records[naming.type]:
        parameters = [
            Slot(
                s.name,
                literal(record.name) if s is naming else fields.sub(_accepted(record), s.type),
            )
            for s in member.parameters
        ]
        results = [Slot("", fields.sub(record.read.name, slot.type)) for slot in member.results]
        yield replace(member, parameters=parameters, results=results)
