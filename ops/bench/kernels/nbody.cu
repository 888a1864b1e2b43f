// The pull of every body on every other, softened.
extern "C" __global__ void nbody(const float* x, const float* y, const float* z, const float* mass,
                                 float* ax, float* ay, float* az, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float px = x[i], py = y[i], pz = z[i];
    float sx = 0.0f, sy = 0.0f, sz = 0.0f;
    for (int j = 0; j < n; j++) {
        float dx = x[j] - px, dy = y[j] - py, dz = z[j] - pz;
        float squared = dx * dx + dy * dy + dz * dz + 0.01f;
        float pull = mass[j] / (squared * sqrtf(squared));
        sx += dx * pull;
        sy += dy * pull;
        sz += dz * pull;
    }
    ax[i] = sx;
    ay[i] = sy;
    az[i] = sz;
}
