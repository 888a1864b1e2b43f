"""The preprocessor: text in, and out the tokens that the parser is to read."""

import re
from dataclasses import dataclass

from pycparser import c_ast

from tickwork.content.kernels.folding import OPERATORS, whole_quotient
from tickwork.content.kernels.limits import NESTING_MAX
from tickwork.content.kernels.literals import whole_number
from tickwork.content.kernels.macros import Macros
from tickwork.content.kernels.mistakes import Mistake, Spot
from tickwork.content.kernels.parsing import parse_expression
from tickwork.content.kernels.tokens import Token, lines_of
from tickwork.messages.errors import suggest

_CONDITIONALS = ("if", "ifdef", "ifndef", "elif", "else", "endif")
_IGNORED = ("pragma", "warning", "line")
_DIRECTIVES = (*_CONDITIONALS, *_IGNORED, "define", "undef", "include", "error")
# The prelude stands for these. What else a header declares is refused where it is used.
_HEADER = re.compile(
    r'<.+>|"(cuda\w*|device_\w+|math\w*|std(io|lib|int|bool|def)|float|limits|helper_cuda)\.h"'
)


@dataclass(slots=True)
class _Conditional:
    spot: Spot
    # Whether a branch has been chosen, or none can be.
    settled: bool
    active: bool = False
    in_else: bool = False


def preprocess(text: str) -> list[Token]:
    macros = Macros()
    conditionals: list[_Conditional] = []
    done: list[Token] = []
    waiting: list[Token] = []
    for line in lines_of(text):
        active = not conditionals or conditionals[-1].active
        if line[0].text != "#":
            waiting += line if active else []
        elif len(line) > 1 and line[1].text in _CONDITIONALS:
            _branch(conditionals, line[1], line[2:], macros, active)
        elif len(line) > 1 and active and line[1].text not in _IGNORED:
            done += macros.expanded(waiting)
            waiting = []
            _obey(line[1], line[2:], macros)
    if conditionals:
        raise Mistake("this `#if` never ends. Add its `#endif`.", conditionals[-1].spot)
    return done + macros.expanded(waiting)


def _obey(word: Token, rest: list[Token], macros: Macros) -> None:
    said = "".join(" " * token.after_space + token.text for token in rest).strip()
    match word.text:
        case "define":
            macros.define(_name(word, rest), rest[1:])
        case "undef":
            macros.undefine(_name(word, rest).text)
        case "include" if not _HEADER.fullmatch(said):
            raise Mistake(
                "`#include` of your own files is not supported. Paste the text in here.", word.spot
            )
        case "error":
            raise Mistake(f"#error {said[:200] if said.isprintable() else ''}", word.spot)
        case other if other not in _DIRECTIVES:
            cause = f"there is no directive {other[:40]!r}."
            raise Mistake(f"{cause} {suggest(other, _DIRECTIVES)}", word.spot)


def _name(word: Token, rest: list[Token]) -> Token:
    if not rest or rest[0].kind != "name":
        raise Mistake(f"`{word.text}` needs a macro's name after it.", word.spot)
    return rest[0]


def _branch(
    conditionals: list[_Conditional], word: Token, rest: list[Token], macros: Macros, active: bool
) -> None:
    if word.text.startswith("if"):
        conditionals.append(_Conditional(word.spot, settled=not active))
    elif not conditionals or (conditionals[-1].in_else and word.text != "endif"):
        raise Mistake(f"this `#{word.text}` has no `#if` left. Add one, or remove it.", word.spot)
    if word.text == "endif":
        conditionals.pop()
        return
    conditional = conditionals[-1]
    conditional.active = not conditional.settled and _holds(word, rest, macros)
    conditional.settled |= conditional.active
    conditional.in_else = word.text == "else"


def _holds(word: Token, rest: list[Token], macros: Macros) -> bool:
    if word.text == "else":
        return True
    if word.text.endswith("def"):
        return (_name(word, rest).text in macros) == (word.text == "ifdef")
    tokens = [
        _truth(token, token.text == "true") if token.kind == "name" else token
        for token in macros.expanded(_with_defined(rest, macros))
    ]
    return _value(parse_expression(tokens, word.spot), word.spot, 0) != 0


def _truth(token: Token, holds: bool) -> Token:
    return Token("number", str(int(holds)), token.spot)


def _with_defined(tokens: list[Token], macros: Macros) -> list[Token]:
    done, at = [], 0
    while at < len(tokens):
        token = tokens[at]
        if token.text == "defined":
            bracketed = [t.text for t in tokens[at + 1 : at + 4 : 2]] == ["(", ")"]
            name = _name(token, tokens[at + 1 + bracketed : at + 3])
            token = _truth(token, name.text in macros)
            at += 3 if bracketed else 1
        done.append(token)
        at += 1
    return done


def _value(node: c_ast.Node, spot: Spot, depth: int) -> int:
    """In 64 bits, with a sign."""

    def of(part: c_ast.Node) -> int:
        return (_value(part, spot, depth + 1) + 2**63) % 2**64 - 2**63

    match node:
        case _ if depth > NESTING_MAX:
            raise Mistake(f"this is over the limit of {NESTING_MAX} operators. Split it.", spot)
        case c_ast.Constant(value=text) if number := whole_number(text):
            return number[0]
        case c_ast.UnaryOp(op="-" | "+" | "~" | "!" as op):
            operand = of(node.expr)
            return {"-": -operand, "+": operand, "~": ~operand, "!": int(not operand)}[op]
        case c_ast.TernaryOp():
            return of(node.iftrue if of(node.cond) else node.iffalse)
        case c_ast.BinaryOp(op="&&"):
            return int(bool(of(node.left) and of(node.right)))
        case c_ast.BinaryOp(op="||"):
            return int(bool(of(node.left) or of(node.right)))
        case c_ast.BinaryOp(op="/" | "%" as op):
            if not (divisor := of(node.right)):
                raise Mistake("this divides by zero. Test the divisor first.", spot)
            return whole_quotient(op, of(node.left), divisor)
        case c_ast.BinaryOp(op=op):
            right = of(node.right)
            return int(OPERATORS[op](of(node.left), right % 64 if op in ("<<", ">>") else right))
    raise Mistake("`#if` takes only whole numbers, macros, `defined` and operators.", spot)
