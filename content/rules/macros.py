"""Filling in `define` and `steps`, and matching arguments to parameters."""

from tickwork.content.rules.operations import Op
from tickwork.content.rules.scope import Argument, Bindings, Local, Scope
from tickwork.content.rules.syntax import Mistake, Node, unknown
from tickwork.content.rules.values import Code, Type, Value

_WHAT = {"define": "a formula", "steps": "a step", "template": "a template"}


def macro_named(use: Node, macros: dict[str, Node], keyword: str) -> Node:
    name = use.words[0]
    if name not in macros:
        known = [each for each, macro in macros.items() if macro.words[0] == keyword]
        raise unknown(keyword, name, known, use)
    if (other := macros[name].words[0]) != keyword:
        raise Mistake(f"{name} is {_WHAT[other]}, but {_WHAT[keyword]} is needed here.", use)
    return macros[name]


def matched(macro: Node, use: Node, bindings: Bindings) -> dict[str, Argument]:
    """Each parameter's argument, in the order that they are written."""
    name, listing = macro.words[1], macro.part("parameters")
    parameters = {each.words[0]: each for each in listing.parts} if listing else {}
    in_turn, given = list(parameters), {}
    for place, node in enumerate(use.parts):
        if node.kind == "argument":
            parameter, node = node.words[0], node.parts[0]
            if parameter not in parameters:
                raise unknown(f"parameter of {name}", parameter, parameters, use.parts[place])
        elif place < len(in_turn):
            parameter = in_turn[place]
        else:
            takes = f"only {', '.join(in_turn)}" if in_turn else "none"
            raise Mistake(f"this is an argument too many: {name} takes {takes}.", node)
        if parameter in given:
            raise Mistake(f"{parameter} is given twice. Take one out.", node)
        given[parameter] = Argument(node, bindings)
    for parameter, node in parameters.items():
        if parameter not in given:
            if not (default := node.operands("=").get("=")):
                raise Mistake(f"{name} needs an argument for {parameter}. Give it one.", use)
            given[parameter] = Argument(default, dict(given))
    return given


def expanded(use: Node, scope: Scope, keyword: str) -> Value:
    macro = macro_named(use, scope.program.macros, keyword)
    code: Code = []
    bindings: dict[str, Argument | Local] = {}
    for name, argument in matched(macro, use, scope.bindings).items():
        if argument.bindings is not scope.bindings:  # a default, which may read earlier ones
            argument = Argument(argument.node, dict(bindings))
        bindings[name] = _passed(argument, scope.seeing(argument.bindings), code)
    try:
        body = scope.in_macro(bindings).value(macro.parts[-1])
    except Mistake as mistake:
        mistake.uses.append(use)
        raise
    if not code:
        return body
    body = scope.reading(body, use)
    return Value(body.type, code + body.code)


def _passed(argument: Argument, scope: Scope, code: Code) -> Argument | Local:
    """Adds to `code` what works it out once. A declared name stays a name."""
    node = argument.node
    if _is_declared(argument, scope):
        return argument
    value = scope.value(node)
    if value.known is not None or value is scope.it or value.type in (Type.EVENT, Type.SELF):
        return Local(value)
    if len(value.code) == 1 and value.code[0][0] in (Op.HOLDER, Op.WORLD):
        return Local(value)
    # A pile is passed as its keeper and its name, so that steps can shuffle it or fill it.
    split = -2 if value.type is Type.ITEMS and value.code[-1][0] is Op.PILE else len(value.code)
    store, load = scope.kept(value.code[:split], node)
    code += store
    return Local(Value(value.type, load + value.code[split:]))


def _is_declared(argument: Argument, scope: Scope) -> bool:
    node, bindings = argument
    while node.kind == "name" and isinstance(bound := bindings.get(node.words[0]), Argument):
        node, bindings = bound
    if node.kind != "name" or (name := node.words[0]) in bindings:
        return False
    program = scope.program
    is_listed = any(name in places for places in program.places.values())
    return name not in scope.setting.variables and (name in program.names or is_listed)
