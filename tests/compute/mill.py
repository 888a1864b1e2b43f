"""A game that dispatches on every tick, and has one long dispatch. Tests set its constants."""

import tickwork as tw

# The long one is issued on BEGINS, and is cancelled on CANCELS if that is not 0.
BEGINS, DELAY, CANCELS = 100, 40, 0
BLOCKS, TURNS = 512, 60_000
# The elements that it writes past the end of its buffer.
BEYOND = 0
LENGTH = 4096

SOURCE = """
__global__ void stir(unsigned* grain, const unsigned* salt, unsigned tick, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) grain[i] = grain[i] * 1664525u + salt[i % 64] + tick + i;
}

__global__ void grind(const unsigned* grain, unsigned* flour, int turns, int beyond) {
    unsigned x = grain[threadIdx.x] + blockIdx.x;
    for (int turn = 0; turn < turns; turn++) x = (x ^ (x >> 7)) * 2654435761u + turn;
    flour[threadIdx.x + beyond] ^= x;
}
"""

game = tw.Game("mill")
stir, grind = tw.Kernel(SOURCE, "stir"), tw.Kernel(SOURCE, "grind")


class Mill(tw.State):
    grain: tw.Buffer | None = None
    salt: tw.Buffer | None = None
    flour: tw.Buffer | None = None
    grinding: tw.Ticket | None = None
    sample: int = 0


@game.start
def start(world: tw.World, mill: Mill):
    mill.grain = tw.Buffer(world, LENGTH, "uint32")
    mill.salt = tw.Buffer(world, [world.random.randint(0, 999) for _ in range(64)], "uint32")
    mill.flour = tw.Buffer(world, 64, "uint32")


@game.system
def turn(world: tw.World, mill: Mill):
    mill.sample = (mill.sample * 31 + int(mill.grain.download()[world.tick % LENGTH])) % 2**31
    for _ in range(2):  # the second reads what the first is yet to write
        stir.dispatch(world, mill.grain, mill.salt, world.tick, LENGTH, threads=LENGTH)
    if world.tick == BEGINS:
        arguments = mill.grain, mill.flour, TURNS, BEYOND
        mill.grinding = grind.dispatch(
            world, *arguments, grid=BLOCKS, block=64, delay=DELAY, budget=2**62
        )
    if world.tick == CANCELS:
        mill.grinding.cancel()
