"""Small kernels and games for the tests of the world's side."""

import tickwork as tw

SOURCE = """
#define EACH int i = blockIdx.x * blockDim.x + threadIdx.x; if (i >= n) return;
__global__ void add(const float* a, const float* b, float* c, int n) { EACH c[i] = a[i] + b[i]; }
__global__ void bump(float* x, float by, int n) { EACH x[i] += by; }
__global__ void bump_wide(double* x, double by, int n) { EACH x[i] += by; }
__global__ void bump_whole(int* x, int by, int n) { EACH x[i] += by; }
__global__ void bump_over(float* x, float least, int n) { EACH if (x[i] > least) x[i] += 100; }
__global__ void copy(const float* a, float* b, int n) { EACH b[i] = a[i]; }
__global__ void swap(float* a, float* b, int n) { EACH float t = a[i]; a[i] = b[i]; b[i] = t; }
__global__ void flip(bool* x, int n) { EACH x[i] = !x[i]; }
"""
add, bump, bump_wide, bump_whole, bump_over, copy, swap, flip = (
    tw.Kernel(SOURCE, name)
    for name in ("add", "bump", "bump_wide", "bump_whole", "bump_over", "copy", "swap", "flip")
)
ROWS = tw.Kernel.ROWS


class Mote(tw.Component):
    wide: float = 0.0
    small: tw.u8 = 0
    whole: int = 0
    lit: bool = False
    pair: tuple[tw.f32, tw.f32] = (0, 0)
    label: str = ""


class Marked(tw.Component):
    pass


class Holder(tw.Component):
    buffer: tw.Buffer | None = None


class Kept(tw.State):
    buffer: tw.Buffer | None = None
    tickets: list[tw.Ticket] = []


def new_game(**options):
    return tw.Game("computing", **options)


def new_world():
    return new_game().world()


def held(buffer):
    return buffer.download().tolist()


def stored_bytes(world):
    return sum(store.size_bytes for store in world.stores.values())
