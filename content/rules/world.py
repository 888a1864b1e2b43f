"""What belongs to no definition: the plane, stats, pools, piles, sight and the world's rules."""

from typing import Literal

from tickwork.content.rules.clauses import priority
from tickwork.content.rules.drafts import Draft
from tickwork.content.rules.names import Declarations, Declared
from tickwork.content.rules.operations import Op
from tickwork.content.rules.program import Working
from tickwork.content.rules.scope import Local
from tickwork.content.rules.sightings import sightings
from tickwork.content.rules.syntax import Mistake, Node, noting, unknown
from tickwork.content.rules.templates import Clause
from tickwork.content.rules.values import Type, Value, one
from tickwork.messages.num import SCALE

SIDE_MAX = 10**9
_SHOWN: dict[str, Literal["all", "side", "none"]] = {"all": "all", "side": "side", "none": "none"}


def own_clauses(declared: Declarations) -> list[Clause]:
    """In the order of their text, so that where they are written decides nothing."""
    nodes = (node for node in declared.rest if node.kind in ("rule", "every", "opening"))
    return [Clause(node, {}, ()) for node in sorted(nodes, key=lambda node: node.written)]


def order_starts(world: Draft) -> None:
    def turn(clause: Clause) -> int:
        with noting(world.program.mistakes):
            if clause.word == "start":
                return -priority(clause.node.operands("priority"), world, clause)
        return 0

    world.clauses.sort(key=turn)


def compile_declarations(declared: Declarations, draft: Draft) -> None:
    """`draft` has no owner, as these formulas are read on an actor and not in an instance."""
    program, found = draft.program, declared.found
    for keyword, fill in (("stat", _stat), ("pool", _pool), ("pile", _pile)):
        for name, each in sorted(found[keyword].items()):
            with noting(program.mistakes):
                fill(program.names[name][1], each, draft)
    for each in found["emit"].values():
        with noting(program.mistakes):
            program.catalog.emitted.append(
                draft.scope(_alone(each.name)).listed("event", each.name)
            )
    program.catalog.emitted.sort()
    settings: dict[str, Node] = {}
    for node in sorted(declared.rest, key=lambda node: node.words[0]):
        if node.kind in ("plane", "setting"):
            with noting(program.mistakes):
                if (first := settings.setdefault(word := node.words[0], node)) is not node:
                    raise Mistake(f"`{word}` is already at {first.site}. Take one out.", node)
                {"plane": _plane, "sight": _sight, "waits": _waits}[word](node, draft)


def _alone(node: Node) -> Clause:
    return Clause(node, {}, ())


def _stat(place: int, declared: Declared, draft: Draft) -> None:
    stat, traits, clause = (
        draft.program.catalog.stats[place],
        declared.traits,
        _alone(declared.name),
    )
    if "=" in traits:
        stat.base = draft.formula(traits["="], clause)
    stat.least, stat.most = (draft.formula(traits.get(word), clause) for word in ("min", "max"))
    for formula in (stat.base, stat.least, stat.most):
        draft.program.workings.append(Working((Op.STAT, place), formula, declared.name, True))
    if stat.least % 2 == stat.most % 2 == 0 and stat.least > stat.most:
        raise Mistake("its `min` is over its `max`.", declared.name)


def _pool(place: int, declared: Declared, draft: Draft) -> None:
    pool, traits, clause = (
        draft.program.catalog.pools[place],
        declared.traits,
        _alone(declared.name),
    )
    pool.most, pool.start = (draft.formula(traits.get(word), clause) for word in ("max", "start"))
    draft.program.workings.append(Working((Op.POOL_MAX, place), pool.most, declared.name, True))
    pool.hidden = "hidden" in traits


def _pile(place: int, declared: Declared, draft: Draft) -> None:
    pile, shown = draft.program.catalog.piles[place], declared.traits.get("shown")
    pile.grants = "grants" in declared.traits
    if shown:
        if shown.written not in _SHOWN:
            raise unknown("audience", shown.written, _SHOWN, shown)
        pile.shown_to = _SHOWN[shown.written]


def _plane(node: Node, draft: Draft) -> None:
    catalog, scope = draft.program.catalog, draft.scope(_alone(node))

    def size(written: Node) -> int:
        if not 0 < (raw := scope.fixed(written, Type.NUMBER)) <= SIDE_MAX * SCALE:
            raise Mistake(f"this must be over 0, and {SIDE_MAX:,} at most.", written)
        return raw

    catalog.width, catalog.height = map(size, node.parts)
    if cell := node.operands("cell").get("cell"):
        catalog.cell_size = size(cell)


def _sight(node: Node, draft: Draft) -> None:
    side, it = (Value(Type.ACTOR, one(Op.LOAD, node, slot)) for slot in (0, 1))
    plain, turned = (draft.scope(Clause(node, {"side": Local(side)}, ())) for _ in range(2))
    plain.it = turned.it = it
    draft.program.catalog.sight = plain.routine.finish(plain.typed(node.parts[0], Type.TRUTH), node)
    draft.program.catalog.sightings = sightings(node.parts[0], turned)


def _waits(node: Node, draft: Draft) -> None:
    draft.program.catalog.waits = draft.formula(node.parts[0], _alone(node), Type.TRUTH)
