"""Prints the figures in docs/lua.md. Run with `PYTHONPATH=tests python -m script.costs`."""

import timeit

from script.rig import Rig, scene

from tickwork.messages.protocol import Changes, DrawRequest, TickRequest

ROWS = "game.n, game.rows = 0, {{}} for i = 1, {} do game.rows[i] = {} end"
FEW, MANY = ROWS.format(1000, "{x = i, y = i}"), ROWS.format(50_000, "{x = i, y = i}")
TICK = TickRequest(tick=2)


def report(label, source, request=TICK):
    """`request` None stands for a keyframe."""
    rig = Rig(source)
    rig.tick()
    request = request or TickRequest(changes=Changes(keyframe=True, tables=rig.world.tables))
    timer = timeit.Timer(lambda: rig.service.handle(request))
    count, _ = timer.autorange()
    print(f"{label:32}{min(timer.repeat(3, count)) / count * 1e6:12.1f} µs")


if __name__ == "__main__":
    report("empty update", scene())
    report("one field", scene("game.n = game.n + 1", init="game.n = 0"))
    report("one field, among 50,000 tables", scene("game.n = game.n + 1", init=MANY))
    report("1,000 tables", scene("for _, r in ipairs(game.rows) do r.x = r.x + 1 end", init=FEW))
    report("list of 10,000", scene("game.rows[5] = -game.rows[5]", init=ROWS.format(10_000, "i")))
    report("ten texts", scene(render="for i = 1, 10 do ui:text('hi', i, 0) end"), DrawRequest())
    report("keyframe of 50,000 tables", scene(init=MANY), None)
