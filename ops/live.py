"""The commands that act on a live run."""

import argparse
import json
import os
import sys
import time
from collections.abc import Sequence
from math import ceil
from typing import TYPE_CHECKING

import msgspec

from tickwork.hosts.levels.naming import level_named
from tickwork.hosts.supervision import plan
from tickwork.hosts.supervision.runs import RunFolder, find_run
from tickwork.hosts.tables import aligned, plain
from tickwork.kernel.systems.saves.orders import is_slot
from tickwork.messages.endpoints import Client
from tickwork.messages.errors import ContentError, TickworkError
from tickwork.messages.protocol import Message

if TYPE_CHECKING:
    from tickwork.ops.usage import Usage

# The first figures take two readings to arrive, and a mean is over a second.
_FIRST_TOP_S, _TOP_S = 1.0, 0.5
_NOTES_A_LINE = 6
_BARS = " ▁▂▃▄▅▆▇█"
_CLEAR_SCREEN = "\x1b[H\x1b[J"


def request(run: RunFolder, message: Message) -> plan.Reply:
    """The supervisor's reply, however long the work takes, for as long as the run lives."""
    client = Client(plan.Reply)
    try:
        client.connect(run.control_address)
        client.send(message)
        reply: plan.Reply | None = None
        while reply is None:
            live = run.is_live()
            reply = client.receive(100)
            if reply is None and not live:
                raise TickworkError(f"the run {run.name} ended without answering")
    finally:
        client.socket.linger = 0
        client.close()
    if reply.error:
        raise (ContentError if reply.status == 2 else TickworkError)(reply.error)
    return reply


def list_processes(flags: argparse.Namespace) -> int:
    run = find_run(flags.name)
    reply = request(run, plan.ListProcesses())
    if flags.json:
        rows = msgspec.to_builtins(reply.processes)
        rows[0] |= {"tick": reply.tick, "paused": reply.paused, "address": run.kernel_address}
        rows[0] |= {"fault": reply.fault} if reply.fault else {}
        rows[0] |= {"hidden": True} if reply.hidden else {}
        rows[0] |= {"waiting": True} if reply.waiting else {}
        print(json.dumps(rows))
        return 0
    print(f"{run.name}: tick {reply.tick}{_why_still(reply)}")
    if reply.fault:
        print(f"held: {reply.fault}")
    table = [("NAME", "PID", "STATE", "RESTARTS", "PLACEMENT", "LAST DEATH")]
    table += [
        (row.name, str(row.pid or "-"), row.state, str(row.restarts), row.placement, row.last_death)
        for row in reply.processes
    ]
    print(aligned([[" ".join(cell.split()) for cell in line] for line in table]))
    return 0


def top(flags: argparse.Namespace) -> int:
    """In a terminal, until the run ends. Anywhere else, once."""
    from tickwork.ops.usage import UsageMeter  # the other commands have no use for psutil

    run, meter = find_run(flags.name), UsageMeter()
    keeps_on = sys.stdout.isatty() and not flags.json
    meter.look(request(run, plan.Act("measure")).processes)
    time.sleep(_FIRST_TOP_S)
    reply = request(run, plan.Act("measure"))
    if reply.meters is None:
        raise TickworkError(f"the run {run.name} has ended")
    while reply.meters:
        usages = meter.look(reply.processes)
        if flags.json:
            figures = msgspec.structs.asdict(reply.meters) | {"processes": usages}
            print(msgspec.json.encode(figures).decode())
        else:
            heading = f"{run.name}: tick {reply.tick}{_why_still(reply)}"
            tables = _meter_table(heading, reply.meters), _usage_table(usages), _costs(reply.meters)
            print(_CLEAR_SCREEN * keeps_on + "\n\n".join(filter(None, tables)), flush=True)
        if not keeps_on:
            break
        time.sleep(_TOP_S)
        try:
            reply = request(run, plan.Act("measure"))
        except TickworkError:
            if not run.is_live():  # or only its kernel died, and the next one is asked in turn
                break
    return 0


def _meter_table(heading: str, report: plan.MeterReport) -> str:
    table = [["NAME", *map(str.upper, plan.METER_HEADINGS), "", ""]]
    for row in report.rows:
        graph = "".join(_BARS[ceil(share * (len(_BARS) - 1))] for share in row.shares())
        table.append([row.name, *row.figures(), graph, row.gauges_text()])
    notes = report.footnotes()
    lines = [
        ", ".join(notes[at : at + _NOTES_A_LINE]) for at in range(0, len(notes), _NOTES_A_LINE)
    ]
    return "\n".join([f"{heading}, entities {report.entities:,}", aligned(table), *lines])


def _usage_table(usages: Sequence["Usage"]) -> str:
    table = [["PROCESS", "PID", "CPU %", "MEMORY MB"]]
    for usage in usages:
        cpu = "-" if usage.cpu_percent is None else f"{usage.cpu_percent:.0f}"
        table.append([usage.name, str(usage.pid), cpu, f"{usage.memory_mb:.0f}"])
    return aligned(table)


def _costs(report: plan.MeterReport) -> str:
    rows = [[plain(name), f"{spent_ms:.3f}"] for name, spent_ms in report.systems.items()]
    return aligned([["COSTLIEST", "MS A TICK"], *rows]) if rows else ""


def _why_still(reply: plan.Reply) -> str:
    if reply.paused or reply.hidden:
        return ", paused" if reply.paused else ", waiting for its hidden window"
    return ", waiting for an order" * reply.waiting


def replace(flags: argparse.Namespace) -> int:
    run = find_run(flags.name)
    request(run, plan.Replace(flags.service, flags.spec, os.getcwd()))
    rows = request(run, plan.ListProcesses()).processes
    row = next(row for row in rows if row.name == flags.service)
    print(msgspec.json.encode(row).decode() if flags.json else f"{row.name} is now pid {row.pid}")
    return 0


def act(flags: argparse.Namespace) -> int:
    run = find_run(flags.name)
    target = getattr(flags, "target", "")
    if flags.command == "level":
        target = level_named(target)
    elif target and not is_slot(target):
        target = os.path.abspath(target)
    reply = request(run, plan.Act(flags.command, count=getattr(flags, "count", 1), target=target))
    while flags.command == "stop" and run.is_live():
        time.sleep(0.01)
    if flags.json:
        print(json.dumps({"tick": reply.tick, "hash": reply.hash, "paused": reply.paused}))
    else:
        state = _why_still(reply).removeprefix(", ") or "running"
        state = "stopped" if flags.command == "stop" else state
        print(f"{run.name}: {state} at tick {reply.tick}, hash {reply.hash}")
    return 0
