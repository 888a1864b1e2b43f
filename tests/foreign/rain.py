"""A lockstep service written from docs/protocol.md, with nothing of Tickwork's.

Each tenth tick it drops a crate at a random place, and it clears the furthest once there are five.
"""

import os
import struct
import time

import msgpack
import zmq

MASK = 2**64 - 1
FORMATS = {"<f4": "f", "<i8": "q", "<u8": "Q"}


def draw(key, position):
    z = (key + (position + 1) * 0x9E3779B97F4A7C15) & MASK
    z = ((z ^ (z >> 30)) * 0xBF58476D1CE4E5B9) & MASK
    z = ((z ^ (z >> 27)) * 0x94D049BB133111EB) & MASK
    return z ^ (z >> 31)


class Rain:
    def __init__(self):
        self.socket = zmq.Context.instance().socket(zmq.DEALER)
        self.socket.linger = 0
        self.socket.connect(os.environ["TICKWORK_ADDRESS"])
        self.crates = {}
        self.hello()

    def send(self, type_name, **fields):
        self.socket.send(msgpack.packb({"type": type_name, "version": 1, **fields}))
        self.sent_at = time.monotonic()

    def hello(self):
        name, instance = os.environ["TICKWORK_NAME"], int(os.environ["TICKWORK_INSTANCE"])
        self.send("Hello", name=name, kind="lockstep", instance=instance)

    def run(self):
        while True:
            if time.monotonic() - self.sent_at >= 0.25:
                self.send("Heartbeat")
            if not self.socket.poll(100):
                continue
            parts = self.socket.recv_multipart()
            message = msgpack.unpackb(parts[0], strict_map_key=False)
            match message["type"]:
                case "Welcome":
                    self.send("Ready", subscription={"views": {"crates": ["Crate", "Pos.x"]}})
                case "TickRequest":
                    self.apply(message.get("changes") or {}, parts)
                    stamps = {name: message.get(name, 0) for name in ("tick", "timeline")}
                    self.send("Orders", **stamps, **self.orders(message))
                case "Rejoin":
                    self.hello()
                case "Finish":
                    self.send("Finished")
                case "Refused":
                    raise SystemExit(message["reason"])
                case "Stop":
                    return

    def apply(self, changes, parts):
        if changes.get("keyframe"):
            self.crates = {}
        for name, column in changes.get("views", {}).get("crates", {}).items():
            if name in ("id", "Pos.x"):
                layout = f"<{column['shape'][0]}{FORMATS[column['dtype']]}"
                self.crates[name] = struct.unpack(layout, parts[column["part"]])

    def orders(self, request):
        if request["tick"] % 10:
            return {}
        bits = draw(request.get("stream_key", 0), request.get("stream_position", 0))
        crate = request["ids"][0]
        place = {"y": (bits * 64) >> 64}
        weight = {"weight": (bits >> 11) / 2**53}
        orders = [
            {"type": "Spawn", "entity": crate, "components": {"Crate": {}, "Pos": place}},
            {"type": "SetFields", "entity": crate, "component": "Crate", "fields": weight},
        ]
        if len(self.crates["id"]) >= 5:
            _, furthest = max(zip(self.crates["Pos.x"], self.crates["id"], strict=True))
            orders.append({"type": "Destroy", "entity": furthest})
        return {"orders": orders, "ids_used": 1, "draws_used": 1}


if __name__ == "__main__":
    Rain().run()
