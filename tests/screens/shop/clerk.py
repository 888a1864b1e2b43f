import tickwork as tw

clerk = tw.Plugin()


class Till(tw.State):
    rung: list[tuple[str, int]] = []


class Ring(tw.Order):
    item: str
    notes: dict[str, int] = {}


@clerk.order
def ring(order: Ring, till: Till, player: int) -> None:
    till.rung.append((order.item, player))


@clerk.autopilot
def pilot(world: tw.World, player: int) -> object:
    steps = [
        {"menu": "Rope"},
        {"menu": ("Tip", 3)},
        {"menu": "Crown"},
        tw.orders.Call("Buy", {"item": "sword"}),
        {"menu": ("Name", "Ann")},
        {"menu": "Wrapped"},
    ]
    return steps[world.tick - 1] if player == 1 and 0 < world.tick <= len(steps) else {}
