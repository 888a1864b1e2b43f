"""Proof that code ran: a block prints a mark as it begins, and so does each of its functions."""

import ast
import re

_MARK = re.compile(r"^.*<ran line (\d+)>.*\n", re.M)
_LUA_FUNCTION = re.compile(r"\bfunction\b[\w.: ]*\([^)]*\)")


def _mark(line):
    return f'print("<ran line {line}>")'


def marked(block):
    """Its text, with marks that name lines of the page."""
    lines = block.text.splitlines()
    if block.language == "lua":
        for number, line in enumerate(lines):
            lines[number] = _LUA_FUNCTION.sub(rf"\g<0> {_mark(block.line + 1 + number)};", line)
    else:
        kinds = ast.FunctionDef, ast.AsyncFunctionDef
        functions = [node for node in ast.walk(ast.parse(block.text)) if isinstance(node, kinds)]
        for function in sorted(functions, key=lambda node: -node.lineno):
            first = function.body[0]
            lines.insert(
                first.lineno - 1, " " * first.col_offset + _mark(block.line + function.lineno)
            )
    return "\n".join([_mark(block.line), *lines, ""])


def marks_in(text):
    return set(map(int, _MARK.findall(text)))


def without_marks(output):
    return _MARK.sub("", output)
