// These are only drawn, so they run on the viewer's GPU and are no part of the world.
__device__ float scattered(int i, float step) { return i * step - floorf(i * step); }

__global__ void fireflies(float* place, float* size, int n, float seconds) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float height = scattered(i, 0.5698403f), phase = seconds * (0.4f + height) + i;
    place[2 * i] = 1280 * scattered(i, 0.7548777f) + 24 * sinf(0.5f * phase);
    place[2 * i + 1] = 700 - 130 * height * height + 9 * sinf(0.9f * phase + i);
    size[i] = (9 - 5 * height) * fmaxf(sinf(1.3f * phase), 0);
}
