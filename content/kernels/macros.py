"""Defining and expanding macros."""

from dataclasses import dataclass

from tickwork.content.kernels.limits import MACRO_DEPTH_MAX, TOKEN_CHARACTERS_MAX, TOKENS_MAX
from tickwork.content.kernels.mistakes import Mistake, Spot
from tickwork.content.kernels.prelude import PRELUDE
from tickwork.content.kernels.tokens import Token, kind_of, lines_of

_REST = "__VA_ARGS__"


@dataclass(frozen=True, slots=True)
class _Macro:
    # None if it takes no brackets.
    parameters: list[str] | None
    body: list[Token]


class Macros:
    def __init__(self) -> None:
        # One of the prelude's stays text until it is used.
        self._macros: dict[str, _Macro | str] = dict(PRELUDE)
        self._spent = 0

    def __contains__(self, name: str) -> bool:
        return name in self._macros

    def define(self, name: Token, rest: list[Token]) -> None:
        self._macros[name.text] = _macro(name, rest)

    def undefine(self, name: str) -> None:
        self._macros.pop(name, None)

    def expanded(self, tokens: list[Token], depth: int = 0) -> list[Token]:
        done: list[Token] = []
        waiting = tokens[::-1]
        while waiting:
            token = waiting.pop()
            self._spend(1, token)
            macro = self._called(token, waiting)
            if macro is None:
                done.append(token)
                continue
            if max(depth, len(token.hidden)) >= MACRO_DEPTH_MAX:
                raise Mistake(
                    f"macros nest deeper than the limit of {MACRO_DEPTH_MAX}. Use functions.",
                    token.spot,
                )
            arguments, last = self._arguments(token, macro, waiting)
            hidden = token.hidden & last.hidden | {token.text}
            waiting += reversed(self._replaced(token, macro, arguments, hidden, depth))
        return done

    def _called(self, token: Token, waiting: list[Token]) -> _Macro | None:
        macro = self._macros.get(token.text)
        if macro is None or token.text in token.hidden:
            return None
        if isinstance(macro, str):
            name, *rest = next(lines_of(token.text + macro))
            macro = self._macros[token.text] = _macro(name, rest)
        return macro if macro.parameters is None or (waiting and waiting[-1].text == "(") else None

    def _arguments(
        self, name: Token, macro: _Macro, waiting: list[Token]
    ) -> tuple[dict[str, list[Token]], Token]:
        """Takes them from `waiting`. Also gives the call's last token."""
        if (parameters := macro.parameters) is None:
            return {}, name
        variadic = parameters[-1:] == [_REST]
        given: list[list[Token]] = [[]]
        waiting.pop()
        depth = 0
        while waiting and (waiting[-1].text != ")" or depth):
            token = waiting.pop()
            self._spend(1, name)
            depth += (token.text == "(") - (token.text == ")")
            if token.text == "," and not depth and not (variadic and len(given) == len(parameters)):
                given.append([])
            else:
                given[-1].append(token)
        if not waiting:
            raise Mistake(f"this use of `{name.text}` never ends. Add its `)`.", name.spot)
        if variadic and len(given) == len(parameters) - 1:
            given.append([])
        if len(given) != len(parameters) and (parameters or given != [[]]):
            raise Mistake(
                f"the macro `{name.text}` takes ({', '.join(parameters)}), and is given "
                f"{len(given)}. Give one argument for each.",
                name.spot,
            )
        return dict(zip(parameters, given, strict=False)), waiting.pop()

    def _replaced(
        self,
        name: Token,
        macro: _Macro,
        arguments: dict[str, list[Token]],
        hidden: frozenset[str],
        depth: int,
    ) -> list[Token]:
        spot = name.spot._replace(macro=name.spot.macro or name.text)
        texts = ["", *(token.text for token in macro.body), ""]
        expanded: dict[str, list[Token]] = {}
        made: list[Token] = []
        joinable = False
        for before, token, after in zip(texts, macro.body, texts[2:], strict=False):
            if token.text == "##" or (token.text == "#" and after in arguments):
                continue
            if token.text not in arguments:
                piece = [Token(token.kind, token.text, spot)]
            elif before == "#":
                # Kernels have no strings, so only a `static_assert` could miss its words.
                piece = [Token("string", '""', spot)]
            elif "##" in (before, after):
                piece = arguments[token.text]
            else:
                if token.text not in expanded:
                    expanded[token.text] = self.expanded(arguments[token.text], depth + 1)
                piece = expanded[token.text]
            self._spend(len(piece) or 1, name)
            if before == "##" and joinable and piece:
                piece = [_pasted(made.pop(), piece[0], spot), *piece[1:]]
            joinable = bool(piece) or (before == "##" and joinable)
            made += piece
        return [Token(t.kind, t.text, t.spot, True, t.hidden | hidden) for t in made]

    def _spend(self, count: int, token: Token) -> None:
        self._spent += count
        if self._spent > TOKENS_MAX:
            raise Mistake(
                f"with its macros expanded, the file is over the limit of {TOKENS_MAX:,} tokens. "
                "Use loops, and pass large tables as buffers.",
                token.spot,
            )


def _macro(name: Token, rest: list[Token]) -> _Macro:
    parameters = None
    if rest and rest[0].text == "(" and not rest[0].after_space:
        texts = [_REST if token.text == "..." else token.text for token in rest]
        end = texts.index(")") if ")" in texts else 0
        parameters, commas = texts[1:end:2], texts[2:end:2]
        named = all(map(str.isidentifier, parameters)) and len({*parameters}) == len(parameters)
        if not end or not named or commas != [","] * (len(parameters) - 1):
            raise Mistake(
                f"a macro's parameters are different names, as in `#define {name.text}(a, b)`. "
                "If the bracket begins its value, put a space before it.",
                rest[0].spot,
            )
        rest = rest[end + 1 :]
    for token in rest[:1] + rest[-1:]:
        if token.text == "##":
            raise Mistake("`##` joins two tokens. Put one on each side.", token.spot)
    return _Macro(parameters, rest)


def _pasted(left: Token, right: Token, spot: Spot) -> Token:
    text = left.text + right.text
    if len(text) > TOKEN_CHARACTERS_MAX or (kind := kind_of(text)) is None:
        raise Mistake(f"`##` makes `{text[:40]}`, which is not one token. Remove the `##`.", spot)
    return Token(kind, text, spot)
