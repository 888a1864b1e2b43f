// Particles fall, and bounce off the floor and two walls.
extern "C" __global__ void particles(float* x, float* y, float* vx, float* vy, float dt, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float u = vx[i];
    float v = vy[i] - 9.8f * dt;
    float px = x[i] + u * dt;
    float py = y[i] + v * dt;
    if (py < 0.0f) {
        py = -py;
        v = -v;
    }
    if (fabsf(px) > 100.0f) u = -u;
    x[i] = px;
    y[i] = py;
    vx[i] = u;
    vy[i] = v;
}
