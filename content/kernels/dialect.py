"""CUDA's and C++'s spellings, as the tokens of C that pycparser reads.

`__global__` and its like pass for `inline`, and a reference for a qualified pointer.
"""

from collections.abc import Iterator
from functools import lru_cache

from pycparser import c_lexer

from tickwork.content.kernels.ir import Type
from tickwork.content.kernels.limits import BRACKETS_MAX, TOKEN_CHARACTERS_MAX
from tickwork.content.kernels.mistakes import Mistake
from tickwork.content.kernels.refusals import HOST_CODE, KEYWORDS
from tickwork.content.kernels.tokens import Token

# By their words in alphabetical order.
TYPES: dict[str, Type | None] = {
    "void": None,
    **dict.fromkeys(("bool", "_Bool"), "bool"),
    **dict.fromkeys(("int", "signed", "int signed", "int32_t"), "int32"),
    **dict.fromkeys(("unsigned", "int unsigned", "uint", "uint32_t"), "uint32"),
    "float": "float32",
    "double": "float64",
}
REFERENCE = "(&)"
_QUALIFIERS = ("const", "volatile", "__restrict__", "__restrict", "restrict")
_SPECIFIERS = (
    *("__global__", "__device__", "__host__", "__shared__", "__constant__"),
    *("__forceinline__", "__noinline__", "__inline__", "__inline"),
)
_KINDS = {
    **dict.fromkeys(_SPECIFIERS, "INLINE"),
    **dict.fromkeys((*_QUALIFIERS, REFERENCE), "CONST"),
    **dict.fromkeys((*TYPES, "auto"), "INT"),
}
_CASTS = ("static_cast", "reinterpret_cast", "const_cast")
_WORDS = {"and": "&&", "or": "||", "not": "!"}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Dialect:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self._texts = [token.text for token in tokens] + [""] * 8
        self._at = 0
        self._types = {*TYPES, "auto"}
        self._enums: set[str] = set()
        self._in_typedef = False
        # Each open bracket, and what its closing one is to become.
        self._open: list[tuple[Token, tuple[str, ...]]] = []

    def __iter__(self) -> Iterator[c_lexer.Token]:
        while self._at < len(self._tokens):
            token = self._tokens[self._at]
            self._at += 1
            _check(token, self._texts[self._at])
            for text in self._name(token) if token.kind == "name" else self._mark(token):
                line, column, macro = token.spot
                yield c_lexer.Token(_kind(text), text, line, column, macro)
        if self._open:
            token = self._open[-1][0]
            remedy = f"Add its `{_CLOSERS[token.text]}`."
            raise Mistake(f"this `{token.text}` is never closed. {remedy}", token.spot)

    def _name(self, token: Token) -> tuple[str, ...]:
        text, before = token.text, self._texts[self._at - 2]
        ahead = self._texts[self._at : self._at + 3]
        if before == "enum":
            self._enums.add(text)
            self._types.add(text)
            return (text,)
        if ahead[0] == "::" and (text == "std" or text in self._enums):
            return self._skip(1)
        if self._in_typedef and ahead[0] in (";", ",", "[") and text not in self._enums:
            self._types.add(text)
        if text in self._types:
            text = "int" if text in self._enums and not self._in_typedef else text
            return self._cast(text) if ahead[0] == "(" and not self._declares() else (text,)
        match [text, *ahead]:
            case ["typedef", *_]:
                self._in_typedef = True
            case ["extern", '"C"', "{", _]:
                self._skip(1)
                return self._enter(())
            case ["extern", '"C"', *_]:
                return self._skip(1)
            case ["using", "namespace", _, ";"]:
                return self._skip(3)
            case ["using", "std", "::", _]:
                return self._skip(3)
            case ["using", name, "=", _]:
                self._skip(2)
                self._types.add(name)
                return ("typedef", *self._until(";", token), name)
            case [_, "<", *_] if text in _CASTS:
                self._skip(1)
                words = self._until(">", token)
                self._skip(1)
                return self._cast(*words) if self._texts[self._at] == "(" else (text,)
            # The parser would nest each label in the last.
            case ["case", *_] if before == ":":
                return (";", text)
            case [_, "{", *_] if before in self._types or before in (",", "*", "&"):
                return (text, "=")
        return (_WORDS.get(text, text),)

    def _mark(self, token: Token) -> tuple[str, ...]:
        before, text, after = self._texts[self._at - 2], token.text, self._texts[self._at]
        if text == "[" and after == "[":
            self._until("]", token)
            return self._skip(2)
        if text in _CLOSERS:
            self._at -= 1
            self._enter((_CLOSERS[text],))
        elif text in (")", "]", "}") and self._open and _CLOSERS[self._open[-1][0].text] == text:
            return self._open.pop()[1] + ("=",) * (text == "]" and after == "{")
        elif text == "&" and self._follows_type():
            return ("*", REFERENCE)
        elif text == "::" and (before == "return" or not before.isidentifier()):
            return ()
        elif text == ";":
            self._in_typedef = False
        return (text,)

    def _skip(self, count: int) -> tuple[str, ...]:
        self._at = min(self._at + count, len(self._tokens))
        return ()

    def _enter(self, closing: tuple[str, ...]) -> tuple[str, ...]:
        token = self._tokens[self._at]
        self._open.append((token, closing))
        if len(self._open) > BRACKETS_MAX:
            raise Mistake(
                f"brackets nest deeper than the limit of {BRACKETS_MAX}. Use variables.", token.spot
            )
        return self._skip(1)

    def _cast(self, *words: str) -> tuple[str, ...]:
        self._enter((")", ")"))
        return ("(", "(", *words, ")", "(")

    def _until(self, end: str, start: Token) -> list[str]:
        words = []
        while (text := self._texts[self._at]) != end:
            if not text:
                raise Mistake(f"this `{start.text}` never ends. Add its `{end}`.", start.spot)
            _check(self._tokens[self._at], "")
            words.append("int" if text in self._enums else text)
            self._at += 1
        return words

    def _declares(self) -> bool:
        """Tells `float (*rows)[4]` from `float(*p)`."""
        ahead = self._texts[self._at + 1 : self._at + 7]
        end = ahead.index(")") if ")" in ahead else 0
        return ahead[0] in ("*", "&") and self._texts[self._at + end + 2] in ("[", "(")

    def _follows_type(self) -> bool:
        at = self._at - 2
        if self._texts[at] == "," and self._texts[at + 3] == "=":
            return True
        if self._texts[at] == "(" and self._texts[at + 4] == "[":
            at -= 1
        while self._texts[at] == "*" or self._texts[at] in _QUALIFIERS:
            at -= 1
        return self._texts[at] in self._types


def _check(token: Token, after: str) -> None:
    text = token.text
    if len(text) > TOKEN_CHARACTERS_MAX and token.kind != "string":
        cause = f"this is over the limit of {TOKEN_CHARACTERS_MAX} characters. Shorten it."
    elif text in KEYWORDS:
        cause = f"`{text}` {KEYWORDS[text]}"
    elif text == "<<<" or (text == "main" and after == "("):
        cause = f"`{text}` {HOST_CODE}"
    elif text == "'":
        cause = "characters are not supported. Write the number of this one."
    elif text in ("#", "##"):
        cause = "`#` belongs at the start of a line. Give the directive a line of its own."
    elif token.kind == "other":
        cause = f"{text!r} (U+{ord(text):04X}) cannot be used outside a comment. Retype it."
    else:
        return
    raise Mistake(cause, token.spot)


@lru_cache(maxsize=1024)
def _kind(text: str) -> str:
    # `literals.py` judges every number, so the parser is not to look at suffixes.
    if text[0].isdigit() or (text[0] == "." and text[-1] != "."):
        return "CHAR_CONST"
    if text[0] == '"':
        return "STRING_LITERAL"
    if text in _KINDS:
        return _KINDS[text]
    lexer = c_lexer.CLexer(lambda message, line, column: None, dialect="c23")
    lexer.input(text)
    token = lexer.token()
    return token.type if token else "ID"
