"""The commands that act on a live run."""

import argparse
import json
import os
import time

import msgspec

from tickwork.hosts import plan
from tickwork.hosts.runs import RunFolder, find_run
from tickwork.hosts.saves.files import is_slot
from tickwork.messages.endpoints import Client
from tickwork.messages.errors import ContentError, TickworkError
from tickwork.messages.protocol import Message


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
        print(json.dumps(rows))
        return 0
    print(f"{run.name}: tick {reply.tick}{', paused' if reply.paused else ''}")
    if reply.fault:
        print(f"held: {reply.fault}")
    table = [("NAME", "PID", "STATE", "RESTARTS", "PLACEMENT", "LAST DEATH")]
    table += [
        (row.name, str(row.pid or "-"), row.state, str(row.restarts), row.placement, row.last_death)
        for row in reply.processes
    ]
    widths = [max(len(line[column]) for line in table) for column in range(5)] + [0]
    for line in table:
        cells = (" ".join(cell.split()).ljust(w) for cell, w in zip(line, widths, strict=True))
        print("  ".join(cells).rstrip())
    return 0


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
    target = os.path.abspath(target) if target and not is_slot(target) else target
    reply = request(run, plan.Act(flags.command, count=getattr(flags, "count", 1), target=target))
    while flags.command == "stop" and run.is_live():
        time.sleep(0.01)
    if flags.json:
        print(json.dumps({"tick": reply.tick, "hash": reply.hash, "paused": reply.paused}))
    else:
        state = "stopped" if flags.command == "stop" else "paused" if reply.paused else "running"
        print(f"{run.name}: {state} at tick {reply.tick}, hash {reply.hash}")
    return 0
