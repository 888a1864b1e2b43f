// One step of the heat equation, inside a fixed border.
extern "C" __global__ void stencil(const float* heat, float* next, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x > 0 && x < width - 1 && y > 0 && y < height - 1) {
        int i = y * width + x;
        float around = heat[i - 1] + heat[i + 1] + heat[i - width] + heat[i + width];
        next[i] = heat[i] + 0.2f * (around - 4.0f * heat[i]);
    }
}
