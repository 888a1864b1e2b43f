import tickwork as tw

game = tw.Game("pong", size=(640, 360), players=2)
game.axis("move", keys=[("w", "s"), ("up", "down")], pad="left_y")
game.host_key("backspace", "rewind")


class Paddle(tw.Component):
    player: int


class Ball(tw.Component):
    vx: float = 240.0
    vy: float = 90.0


class Match(tw.State):  # one a world: hashed, snapshotted, restored
    score: list[int] = [0, 0]


@game.start
def start(world: tw.World) -> None:
    for player, x in enumerate((20, 620)):
        world.spawn(Paddle(player), tw.Pos(x, 180), tw.Box(10, 60))
    world.spawn(Ball(), tw.Pos(320, 180), tw.Circle(6, color="gold"))


@game.system  # rows: plain Python
def steer(world: tw.World) -> None:
    for paddle, pos in world.each(Paddle, tw.Pos):
        pos.y += world.input[paddle.player].axis("move") * 300 * world.dt
        pos.y = tw.math.clamp(pos.y, 30, 330)


@game.system  # columns: every ball at once
def fly(world: tw.World, ball: tw.Columns[Ball], pos: tw.Columns[tw.Pos]) -> None:
    pos.x += ball.vx * world.dt
    pos.y += ball.vy * world.dt


@game.system
def bounce(world: tw.World, match: Match) -> None:
    for ball, pos in world.each(Ball, tw.Pos):
        if not 6 < pos.y < 354:
            ball.vy = abs(ball.vy) if pos.y < 180 else -abs(ball.vy)
        for _, bat in world.each(Paddle, tw.Pos):
            if abs(pos.x - bat.x) < 11 and abs(pos.y - bat.y) < 36 and ball.vx * (bat.x - 320) > 0:
                ball.vx, ball.vy = tw.math.clamp(ball.vx * -1.05, -900, 900), (pos.y - bat.y) * 8
                world.beep(440)
        if not 0 < pos.x < 640:
            match.score[pos.x < 320] += 1
            pos.x, pos.y = 320, 180
            ball.vx, ball.vy = -240 if ball.vx > 0 else 240, world.random.uniform(-150, 150)
            world.beep(220, seconds=0.25)


@game.draw  # per viewer, read-only
def hud(screen: tw.Screen, match: Match) -> None:
    screen.text(f"{match.score[0]} : {match.score[1]}", (320, 30), size=32, anchor="center")


if __name__ == "__main__":
    game.run()  # takes the flags of `tickwork run`
