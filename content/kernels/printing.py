"""The IR as text for people to read."""

from collections.abc import Iterator

import numpy as np

from tickwork.content.kernels import ir


def print_ir(kernel: ir.Kernel) -> str:
    parameters = ", ".join(_parameter(kernel, parameter) for parameter in kernel.parameters)
    lines = [*map(_array, kernel.arrays)]
    lines += [f"var {variable.name}: {variable.type}" for variable in kernel.variables]
    lines += _block(kernel.body)
    return "\n".join([f"kernel {kernel.name}({parameters}) {{", *_indented(lines), "}\n"])


def _parameter(kernel: ir.Kernel, parameter: ir.Var | ir.Array) -> str:
    if isinstance(parameter, ir.Var):
        return f"{parameter.name}: {parameter.type}"
    return f"{parameter.name}: {'written ' * (parameter.name in kernel.writes)}{parameter.type}[]"


def _array(array: ir.Array) -> str:
    declared = f"{array.space} {array.name}: {array.type}[{array.length or ''}]"
    values = ", ".join(_constant(ir.Const(array.type, value)) for value in array.values)
    return f"{declared} = {{{values}}}" if values else declared


def _indented(lines: list[str]) -> list[str]:
    return ["    " + line for line in lines]


def _block(block: ir.Block) -> list[str]:
    return [line for statement in block for line in _statement(statement)]


def _braced(head: str, first: ir.Block, joint: str = "", second: ir.Block = ()) -> Iterator[str]:
    yield head + " {"
    yield from _indented(_block(first))
    if second:
        yield f"}} {joint} {{"
        yield from _indented(_block(second))
    yield "}"


def _statement(statement: ir.Statement) -> Iterator[str]:
    match statement:
        case ir.Assign(target, value):
            yield f"{target.name} = {_text(value)}"
        case ir.Store(array, index, value):
            yield f"{array.name}[{_text(index)}] = {_text(value)}"
        case ir.Clear(array):
            yield f"clear {array.name}"
        case ir.Atomic(op, array, index, value, old):
            call = f"atomic_{op}({array.name}[{_text(index)}], {_text(value)})"
            yield f"{old.name} = {call}" if old else call
        case ir.If(condition, then, otherwise):
            yield from _braced(f"if {_text(condition)}", then, "else", otherwise)
        case ir.Loop(condition, body, step):
            yield from _braced(f"while {_text(condition)}", body, "step", step)
        case ir.Scope(label, body):
            yield from _braced(f"scope {label}", body)
        case ir.Leave(label):
            yield f"leave {label}"
        case _:
            yield type(statement).__name__.lower()


def _text(expression: ir.Expression) -> str:
    match expression:
        case ir.Const():
            return _constant(expression)
        case ir.Var(_, name):
            return name
        case ir.Place(name, axis):
            return f"{name}.{'xyz'[axis]}"
        case ir.Unary(_, op, operand):
            return op + _operand(operand)
        case ir.Binary(_, op, left, right):
            return f"{_operand(left)} {op} {_operand(right)}"
        case ir.Convert(type, operand):
            return f"{type}({_text(operand)})"
        case ir.Select(_, condition, then, otherwise):
            return f"{_operand(condition)} ? {_operand(then)} : {_operand(otherwise)}"
        case ir.Call(_, function, arguments):
            return f"{function}({', '.join(map(_text, arguments))})"
        case ir.Load(_, array, index):
            return f"{array.name}[{_text(index)}]"


def _operand(expression: ir.Expression) -> str:
    text = _text(expression)
    return f"({text})" if isinstance(expression, ir.Binary | ir.Select) else text


def _constant(constant: ir.Const) -> str:
    if constant.type == "float32":
        return str(np.float32(constant.value)) + "f"
    return str(constant.value).lower() + "u" * (constant.type == "uint32")
