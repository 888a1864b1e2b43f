"""Services for tests of the hosts, good and bad."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import tickwork as tw
from tickwork.messages import drawing, draws, orders, protocol


class Stacker(tw.Service):
    """Spawns crates with lent ids and lent draws, and uses each id in the same reply."""

    kind = "lockstep"

    def start(self, welcome, host):
        self.host, self.options = host, welcome.options
        return protocol.Subscription(views={"crates": ["Crate.weight"]})

    def handle(self, message):
        if not isinstance(message, protocol.TickRequest):
            return []
        assert not any(outcome.refused for outcome in message.outcomes), message.outcomes
        if message.tick % 10:
            return [protocol.Orders()]
        count = self.options.get("count", 1)
        ids = self.host.ask(protocol.LendIds(count))
        assert ids[:8] == message.ids[:count]
        given = []
        for number, entity in enumerate(ids):
            weight = draws.unit(draws.draw(message.stream_key, message.stream_position + number))
            given.append(orders.Spawn({"Crate": {"owner": self.options.get("owner", "")}}, entity))
            given.append(orders.SetFields(entity, "Crate", {"weight": weight}))
        return [protocol.Orders(given, ids_used=count, draws_used=count)]


class Crasher(Stacker):
    def handle(self, message):
        raise RuntimeError("dropped the crate")


class TwoFaced(Stacker):
    """Gets only its very first request right."""

    def handle(self, message):
        Path("tried").touch(exist_ok=False)
        return super().handle(message)


class Quitter(Stacker):
    def handle(self, message):
        sys.exit(3)


class Faulter(Stacker):
    def handle(self, message):
        raise tw.GameFault("no crates today")


class Mute(Stacker):
    """Its heart beats, but it never answers."""

    def handle(self, message):
        return []


class Spinner(Stacker):
    def handle(self, message):
        while True:
            pass


class Crowded(Stacker):
    """Its first answer takes little work, on a processor that it shares with many."""

    def handle(self, message):
        if isinstance(message, protocol.TickRequest) and message.tick == 1:
            os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
            rivals = [subprocess.Popen(["yes"], stdout=subprocess.DEVNULL) for _ in range(12)]
            until_s = time.monotonic() + 1.2
            while time.monotonic() < until_s:
                pass
            for rival in rivals:
                rival.kill()
        return super().handle(message)


class Greedy(Stacker):
    def handle(self, message):
        return [protocol.Orders(ids_used=2**40)]


class Lost(Stacker):
    def start(self, welcome, host):
        return protocol.Subscription(views={"crates": ["Crait"]})


class Slow(Stacker):
    """Takes long enough over each tick that a stop is sure to come in the middle of one."""

    def handle(self, message):
        if isinstance(message, protocol.Finish):
            print("finished", file=sys.stderr)
        time.sleep(0.15)
        return super().handle(message)


class OverAsker(Stacker):
    def start(self, welcome, host):
        try:
            host.ask(protocol.LendIds(10**9))
        except Exception as error:
            print(error, file=sys.stderr)
        return super().start(welcome, host)


class Diarist(tw.Service):
    """A slow follower, which writes down what reached it."""

    kind = "follower"

    def start(self, welcome, host):
        self.mirror, self.ticks, self.gusts = tw.Mirror(), [], []
        return protocol.Subscription(views={"crates": ["Pos.x"]}, events=["gust"])

    def handle(self, message):
        if isinstance(message, protocol.Frame):
            self.mirror.apply(message.changes)
            assert self.mirror.views["crates"]["Pos.x"][0] == message.tick
            self.ticks.append(message.tick)
            self.gusts += [event.data["number"] for event in message.events]
            time.sleep(0.03)
        elif isinstance(message, protocol.Finish):
            Path("diary.json").write_text(json.dumps([self.ticks, self.gusts]))
        return []


class BadTimer(Diarist):
    def due_ns(self):
        raise RuntimeError("no watch")


class Moody(Diarist):
    def handle(self, message):
        raise tw.GameFault(f"not today, from {os.getpid()}")


class Onlooker(tw.Service):
    """A viewer with no window, which keeps what it was last sent."""

    kind = "follower"

    def start(self, welcome, host):
        self.drawing, self.frames, self.commands = [], 0, []
        return protocol.Subscription(drawing=True)

    def handle(self, message):
        if isinstance(message, protocol.Frame):
            self.frame, self.frames = message, self.frames + 1
            self.drawing = self.drawing if message.drawing is None else message.drawing
        elif isinstance(message, protocol.Command):
            self.commands.append(message.action)
        return []


class Scribe(tw.Service):
    """Takes 3 ms over each tick, and draws the size that it is given."""

    kind = "lockstep"

    def start(self, welcome, host):
        return protocol.Subscription(draws=True)

    def handle(self, message):
        if isinstance(message, protocol.DrawRequest):
            return [protocol.Drawing([drawing.Text(0, 0, str(message.size))])]
        time.sleep(0.003)
        return [protocol.Orders()] if isinstance(message, protocol.TickRequest) else []

    def gauges(self):
        return {"pens": 2}


class Listener(tw.Service):
    """A follower that writes down each gust as it comes, and remembers nothing."""

    kind = "follower"

    def start(self, welcome, host):
        return protocol.Subscription(events=["gust"])

    def handle(self, message):
        if isinstance(message, protocol.Frame):
            with open("gusts.txt", "a") as file:
                file.writelines(f"{event.data['number']}\n" for event in message.events)
        return []


class Pauser(Stacker):
    """While there is a file named `hold`, it waits in the middle of a request, before it asks."""

    def handle(self, message):
        while message.tick % 10 == 0 and Path("hold").exists():
            Path("holding").touch()
            self.host.beat()
            time.sleep(0.01)
        return super().handle(message)
