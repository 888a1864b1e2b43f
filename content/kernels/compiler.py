"""Source to kernels: preprocess, parse, lower, simplify."""

from functools import lru_cache

from tickwork.content.kernels import ir
from tickwork.content.kernels.directives import preprocess
from tickwork.content.kernels.limits import SOURCE_CHARACTERS_MAX
from tickwork.content.kernels.lowering import Lowering
from tickwork.content.kernels.mistakes import Mistake
from tickwork.content.kernels.parsing import TOO_DEEP, parse
from tickwork.content.spelling import plain_lines
from tickwork.messages.errors import ContentError


def compile_source(text: str, file: str) -> dict[str, ir.Kernel]:
    """Every `__global__` function by name: at least one. `file` is for messages."""
    if len(text) > SOURCE_CHARACTERS_MAX:
        raise ContentError(
            f"{file}: it has {len(text):,} characters, and the limit is "
            f"{SOURCE_CHARACTERS_MAX:,}. Split it, and pass large tables as buffers."
        )
    return dict(_compiled(text, file))


@lru_cache(maxsize=64)
def _compiled(text: str, file: str) -> dict[str, ir.Kernel]:
    text = plain_lines(text)
    lowering = Lowering()
    try:
        return lowering.kernels(parse(preprocess(text)), file)
    except Mistake as mistake:
        raise mistake.shown(text, file) from None
    # The limits leave room, unless the caller has used most of the stack.
    except RecursionError:
        raise Mistake(TOO_DEEP, lowering.spot).shown(text, file) from None
