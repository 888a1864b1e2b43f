"""Tokens to pycparser's tree, with syntax errors that say where and what."""

from typing import NoReturn

from pycparser import c_ast, c_lexer
from pycparser.c_parser import Coord, CParser

from tickwork.content.kernels.dialect import TYPES, Dialect
from tickwork.content.kernels.limits import NESTING_MAX
from tickwork.content.kernels.mistakes import Mistake, Spot
from tickwork.content.kernels.refusals import refusal
from tickwork.content.kernels.tokens import Token
from tickwork.messages.errors import suggest

TOO_DEEP = f"this nests deeper than the limit of {NESTING_MAX}. Use more statements, or a `switch`."
_EXPECTED = {
    "SEMI": "`;`",
    "COLON": "`:`",
    "EQUALS": "`=`",
    "LPAREN": "`(`",
    "RPAREN": "`)`",
    "RBRACKET": "`]`",
    "LBRACE": "`{`",
    "RBRACE": "`}`",
    "WHILE": "`while`",
    "ID": "a name",
}


def parse(tokens: list[Token]) -> list[c_ast.Node]:
    return _Parser(tokens).declarations()


def parse_expression(tokens: list[Token], spot: Spot) -> c_ast.Node:
    def around(*texts: str) -> list[Token]:
        return [Token("name" if text.isalpha() else "mark", text, spot) for text in texts]

    match parse([*around("int", "it", "=", "("), *tokens, *around(")", ";")]):
        case [c_ast.Decl(init=c_ast.Node() as expression)]:
            return expression
    raise Mistake("this is not one expression. Remove what follows the first.", spot)


class _Feed(c_lexer.CLexer):  # type: ignore[misc]
    def __init__(self, tokens: list[Token]) -> None:
        super().__init__(lambda message, line, column: None)
        self._source = iter(Dialect(tokens))
        self.given: list[c_lexer.Token] = []

    def token(self) -> c_lexer.Token | None:
        if token := next(self._source, None):
            self.given.append(token)
        return token


class _Parser(CParser):  # type: ignore[misc]
    """pycparser's own errors often have no place, and never say what was expected."""

    def __init__(self, tokens: list[Token]) -> None:
        super().__init__(dialect="c23")
        self.clex = self._feed = _Feed(tokens)
        self._rereads_left = 16 * len(tokens)

    def declarations(self) -> list[c_ast.Node]:
        try:
            return list(self.parse("").ext)
        except RecursionError:
            raise Mistake(TOO_DEEP, _spot(self._feed.given[-1])) from None
        # It trips over some declarations that make no sense.
        except (AssertionError, AttributeError, IndexError, TypeError):
            self._parse_error("", None)

    def _reset(self, mark: int) -> None:
        # Going back over nested brackets can take exponential time.
        self._rereads_left -= self._mark() - mark
        if self._rereads_left < 0:
            raise Mistake(TOO_DEEP, _spot(self._feed.given[mark]))
        super()._reset(mark)

    def _parse_parameter_declaration(self) -> c_ast.Node:
        parameter = super()._parse_parameter_declaration()
        if isinstance(parameter, c_ast.Decl) and self._accept("EQUALS"):
            parameter.init = self._parse_assignment_expression()
        return parameter

    def _expect(self, token_type: str) -> c_lexer.Token:
        if self._peek_type() != token_type:
            self._fail(_EXPECTED.get(token_type))
        return self._advance()

    def _parse_error(self, msg: str, coord: Coord | str | None) -> NoReturn:
        if "previously declared" in msg and isinstance(coord, Coord):
            cause = "this name is both a type's and a variable's. Rename one."
            raise Mistake(cause, Spot(coord.line, coord.column or 1, coord.file))
        self._fail("a value" if msg == "Invalid expression" else None)

    def _fail(self, expected: str | None) -> NoReturn:
        here = self._peek()
        before = self._feed.given[: self._mark()][-4:]
        if here is None:
            cause = f"the file ends too soon. Add {expected or 'the rest'}."
            raise Mistake(cause, _spot(before[-1]))
        self._blame_name(before, here)
        if here.type == "ID" and before and before[-1].value == "," and refusal(here.value):
            raise Mistake(str(refusal(here.value)), _spot(here))  # a later parameter's type
        if here.value == "::":
            cause = "namespaces other than `std::` are not supported. Use a plain name."
        elif here.value == ":" and expected == "`;`":
            cause = "`:` cannot come here. A loop is written `for (int i = 0; i < n; i++)`."
        elif expected and before and before[-1].lineno < here.lineno and expected[0] == "`":
            line, column, macro = _spot(before[-1])
            end = Spot(line, column if macro else column + len(before[-1].value))
            raise Mistake(f"{expected} is missing here. Add it.", end)
        elif expected:
            cause = (
                f"expected {expected} before `{here.value[:40]}`. Add it, or check what precedes."
            )
        else:
            cause = f"`{here.value[:40]}` cannot come here. Check it and what precedes it."
        raise Mistake(cause, _spot(here))

    def _blame_name(self, before: list[c_lexer.Token], here: c_lexer.Token) -> None:
        """A type that the parser does not know shows as an error a little after it."""
        declared = {name: typed for scope in self._scope_stack for name, typed in scope.items()}
        for at, token in reversed(list(enumerate(before))):
            if token.type != "ID" or token.value in declared:
                continue
            if at and before[at - 1].type in ("INT", "TYPEID"):
                continue
            if cause := refusal(token.value):
                raise Mistake(cause, _spot(token))
            last = token is before[-1] and token.lineno == here.lineno
            if last and here.type in ("ID", "TIMES", "INT", "INLINE"):
                known = [
                    name for name in (*TYPES, *filter(declared.get, declared)) if " " not in name
                ]
                known += ["__global__", "__device__", "__shared__", "const", "return"]
                cause = f"there is no type {token.value!r}. {suggest(token.value, known)}"
                raise Mistake(cause, _spot(token))


def _spot(token: c_lexer.Token) -> Spot:
    return Spot(token.lineno, token.column, token.filename)
