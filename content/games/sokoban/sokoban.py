"""Push every crate onto a goal. The whole game is two states: no entities, and no numpy."""

from levels import LEVELS

import tickwork as tw

game = tw.Game("sokoban", size=(640, 360), background="#14121f")
game.button("up", keys=("up", "w"), pad="dpad_up")
game.button("down", keys=("down", "s"), pad="dpad_down")
game.button("left", keys=("left", "a"), pad="dpad_left")
game.button("right", keys=("right", "d"), pad="dpad_right")
game.button("undo", keys=("z", "backspace"), pad="b")
game.button("redo", keys="y", pad="x")
game.button("restart", keys="r", pad="y")
game.button("next", keys=("enter", "space"), pad="a")

WAYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
WITH_CRATE = {"-": "$", ".": "*"}
WITHOUT_CRATE = {"$": "-", "*": "."}
CELL = 32
LEGEND = {
    "#": tw.Tile("wall"),
    "-": tw.Tile("floor"),
    ".": tw.Tile(("floor", "goal")),
    "$": tw.Tile(("floor", "crate")),
    "*": tw.Tile(("floor", "crate_home")),
}


class Board(tw.State):
    cells: tw.Grid = tw.Grid(1, 1, "#")
    keeper: tuple[int, int] = (0, 0)
    facing: str = "down"
    moves: str = ""  # the first letter of each

    @property
    def is_solved(self) -> bool:
        return self.cells.count("$") == 0


class Progress(tw.State):
    level: int = 0
    earlier_moves: int = 0


HISTORY = tw.Undo(Board)  # it lives in the world, so a save keeps it


@game.start
def set_out(board: Board, progress: Progress) -> None:
    board.cells = tw.Grid.of(LEVELS[progress.level][1])
    (board.keeper,) = board.cells.find("@")
    board.cells[board.keeper] = "-"
    board.facing, board.moves = "down", ""


def walk(world: tw.World, board: Board, way: str) -> None:
    (x, y), (dx, dy), cells = board.keeper, WAYS[way], board.cells
    ahead, beyond = (x + dx, y + dy), (x + 2 * dx, y + 2 * dy)
    pushes = cells[ahead] in WITHOUT_CRATE
    if cells[beyond if pushes else ahead] not in WITH_CRATE:
        board.facing = way
        world.play("bump")
        return
    HISTORY.mark(world)
    board.keeper, board.facing, board.moves = ahead, way, board.moves + way[0]
    if pushes:
        cells[ahead], cells[beyond] = WITHOUT_CRATE[cells[ahead]], WITH_CRATE[cells[beyond]]
        world.play("win" if board.is_solved else "home" if cells[beyond] == "*" else "push")
    else:
        world.play("step", pitch=1 + len(board.moves) % 2 / 8)


@game.system
def play(world: tw.World, board: Board, progress: Progress) -> None:
    keys = world.input[0]
    ways = [way for way in WAYS if keys.repeated(way, delay=14, every=7)]
    if keys.repeated("undo", every=4) and HISTORY.undo(world):
        world.play("undo")
    elif keys.repeated("redo", every=4) and HISTORY.redo(world):
        world.play("undo", pitch=1.3)
    elif keys.pressed("restart") and board.moves:
        HISTORY.mark(world)  # so that a restart can be undone too
        set_out(board, progress)
        world.play("undo", pitch=0.7)
    elif keys.pressed("next") and board.is_solved:
        progress.level = (progress.level + 1) % len(LEVELS)
        progress.earlier_moves = progress.earlier_moves + len(board.moves) if progress.level else 0
        HISTORY.clear(world)
        set_out(board, progress)
    elif ways and not board.is_solved:
        walk(world, board, ways[0])


@game.invariant
def no_crate_is_lost_or_stood_on(board: Board, progress: Progress) -> None:
    start = tw.Grid.of(LEVELS[progress.level][1])
    assert sum(map(board.cells.count, "$*")) == sum(map(start.count, "$*"))
    assert board.cells[board.keeper] in WITH_CRATE, "the keeper is not on bare floor"


@game.draw
def show(screen: tw.Screen, board: Board, progress: Progress) -> None:
    name, _, solution = LEVELS[progress.level]
    left, top = 320 - board.cells.width * CELL / 2, 182 - board.cells.height * CELL / 2
    screen.grid(board.cells, (left, top), CELL, LEGEND)
    x, y = board.keeper
    image = f"keeper_{'right' if board.facing == 'left' else board.facing}"
    screen.image(image, (left + x * CELL, top + y * CELL), 2, flip_x=board.facing == "left")

    screen.text(f"{progress.level + 1} / {len(LEVELS)}   {name}", (16, 12), 20, "#f4e9d0")
    screen.text(f"Moves {len(board.moves)}", (624, 12), 20, "#ffc857", "top_right")
    hint = "Arrows: move     Z: undo     Y: redo     R: restart"
    screen.text(hint, (320, 348), 14, "#8a86a8", "bottom")
    if board.is_solved:
        title, score = "Solved!", f"{len(board.moves)} moves. The fewest is {len(solution)}."
        if progress.level == len(LEVELS) - 1:
            title, score = "You win!", f"{progress.earlier_moves + len(board.moves)} moves in all."
        screen.rect((320, 180), (360, 132), "#14121ff4", "center", radius=10)
        screen.rect((320, 180), (360, 132), "#6fdc8c", "center", radius=10, outline=2)
        screen.text(title, (320, 148), 36, "#6fdc8c", "center")
        screen.text(score, (320, 190), 18, "#f4e9d0", "center")
        screen.text("Press Enter", (320, 222), 14, "#8a86a8", "center")


@game.autopilot
def solve(world: tw.World, board: Board, progress: Progress) -> dict[str, float]:
    solution = LEVELS[progress.level][2]
    if board.is_solved:  # it stays on the last screen
        return {"next": world.tick % 60 == 0 and progress.level < len(LEVELS) - 1}
    if not solution.startswith(board.moves):
        return {"undo": world.tick % 2}
    return {way: world.tick % 6 == 0 for way in WAYS if way[0] == solution[len(board.moves)]}


if __name__ == "__main__":
    game.run()
