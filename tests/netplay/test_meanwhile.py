"""What a running game does about edits and outcomes while it is in a match."""

from netplay.test_joining import serve, until_shown, viewer_of

from tickwork.hosts.supervision import plan
from tickwork.messages import protocol
from tickwork.messages.orders import Call
from tickwork.ops.live import request

STALL = """
import tickwork as tw

game = tw.Game("stall")
game.netplay("{mode}")

class Race(tw.State):
    sold: int = 0

class Buy(tw.Order):
    pass

game.share(Race)

@game.order
def buy(order: Buy, race: Race):
    if race.sold:
        raise tw.Refusal("sold out")
    race.sold += 1

@game.draw
def draw(screen: tw.Screen):
    screen.text("as it was", (0, 0))
"""


def joined(lab, mode, *flags):
    game = lab.write("stall.py", STALL.format(mode=mode))
    _, code = serve(lab, game)
    run = lab.run(game, "server", *flags)
    viewer = viewer_of(run)
    request(run.folder, plan.Act("join", target=code))
    run.act("ready")
    viewer.follow(lambda: viewer.frame.seat == 0)
    return run, viewer


def refusal_of_buying(viewer, ticket):
    viewer.send(protocol.Submit([Call("Buy")], ticket=ticket))
    return viewer.expect(protocol.Outcomes).outcomes[0].refused


def test_an_edit_during_a_match_waits_until_the_player_leaves(lab):
    run, viewer = joined(lab, "rollback", "--watch")
    edited = STALL.format(mode="rollback").replace("+= 1", "+= 7").replace("as it was", "edited")
    lab.write("stall.py", edited)
    run.until_logged("The edit waits until you leave")
    viewer.send(protocol.Submit([Call("Buy")]))
    viewer.follow(lambda: viewer.mirror.states["Race"]["sold"])
    viewer.follow_ticks(20)
    assert viewer.mirror.states["Race"]["sold"] == 1
    assert run.act("measure").meters.net["desyncs"] == 0 and "Reloaded" not in run.log
    run.act("leave")
    until_shown(viewer, "edited")
    viewer.close()


def test_a_source_is_told_that_a_server_with_authority_refused_its_order(lab):
    _, viewer = joined(lab, "authority")
    assert [refusal_of_buying(viewer, ticket) for ticket in (1, 2)] == ["", "sold out"]
    viewer.close()
