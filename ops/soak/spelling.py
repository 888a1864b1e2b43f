"""A trial as one word of a command line, and as words for people."""

from functools import partial
from urllib.parse import quote, unquote

import msgspec

from tickwork.messages.errors import ContentError
from tickwork.messages.wording import counted, escaped
from tickwork.ops.soak.flags import TICKS_MAX
from tickwork.ops.soak.planning import Ticket
from tickwork.ops.soak.trial import Failure, Fault, Trial


def spell(job: Ticket | Trial) -> str:
    """Such as `fast,7,41,idle,40:rewind::3`, which no shell needs quoted."""
    parts = [job.kind, str(job.seed), str(job.ticks)]
    if isinstance(job, Trial):
        parts += [job.driver, *map(_spell_fault, job.faults)]
    elif job.faults:
        parts.append(str(job.faults))
    return ",".join(parts)


def _spell_fault(fault: Fault) -> str:
    parts = (fault.tick, quote(fault.kind), quote(fault.target), fault.amount or "")
    return ":".join(map(str, parts)).rstrip(":")


def read(word: str) -> Ticket | Trial:
    parts = word.strip().split(",")
    fields: dict[str, object] = dict(zip(("kind", "seed", "ticks", "driver"), parts, strict=False))
    fields["faults"] = [[*map(unquote, part.split(":"))] for part in parts[4:]]
    if is_ticket := len(parts) < 4 or (parts[0] == "fast" and ",".join(parts[3:]).isdigit()):
        fields["faults"] = fields.get("driver", 0)
    try:
        convert = partial(msgspec.convert, fields, strict=False)
        job: Ticket | Trial = convert(Ticket) if is_ticket else convert(Trial)
        if job.seed < 0 or not 1 <= job.ticks <= TICKS_MAX:
            raise ValueError(f"the seed is from 0, and the ticks from 1 to {TICKS_MAX}")
    except (msgspec.ValidationError, ValueError) as error:
        raise ContentError(
            f"--repeat: {word[:80]!r} is no trial, and no file of one ({error}). Copy the whole "
            "command that the soak printed."
        ) from None
    return job


def printable(text: str) -> str:
    """Fit for XML and for a terminal, with its lines."""
    return escaped(text, keep="\n\t")


def headline(failure: Failure) -> str:
    place = " ".join(failure.place.split())
    return printable(f"{failure.check} check failed" + f": {place}" * bool(place))


def describe(job: Ticket | Trial) -> str:
    told = f"a {job.kind} trial of {counted(job.ticks, 'tick')}"
    if isinstance(job, Trial):
        told += f", {job.driver} input and {counted(len(job.faults), 'fault')}"
    return told


def describe_fault(fault: Fault) -> str:
    amount = f" ({fault.amount})" if fault.amount else ""
    return printable(f"after tick {fault.tick}: {fault.kind} {fault.target}".rstrip() + amount)
