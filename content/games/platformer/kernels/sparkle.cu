// Moves each sparkle on by a tick. It shrinks and changes colour as it ages.
#define DT (1.0f / 60.0f)

__device__ unsigned blend(unsigned from, unsigned to, float share) {
    unsigned color = 0;
    for (int shift = 0; shift < 32; shift += 8) {
        float a = from >> shift & 255, b = to >> shift & 255;
        color |= (unsigned)(a + (b - a) * share + 0.5f) << shift;
    }
    return color;
}

__global__ void sparkle(float* x, float* y, float* scale, unsigned* color, float* motion,
                        const unsigned* color_to, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float* own = motion + 5 * i;
    float vx = own[0], vy = own[1], left = own[2], drag = own[3], gravity = own[4];
    vx -= vx * drag * DT;
    vy += (gravity - vy * drag) * DT;
    x[i] += vx * DT;
    y[i] += vy * DT;
    float share = DT / fmaxf(left, DT);  // of what is left of its life
    scale[i] *= 1 - share;
    color[i] = blend(color[i], color_to[i], share);
    own[0] = vx, own[1] = vy, own[2] = left - DT;
}
