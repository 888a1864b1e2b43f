// Boids. `count`, `scan` and `sort` put the birds in order of their cells, so that `steer` finds
// a bird's neighbours in three short runs of one array.
#define SIGHT 16.0f   // also a cell's side
#define COLUMNS 82    // the sky, and a rim of empty cells
#define ROWS 47
#define WATCHED 5     // birds heeded in each row of cells, however thick the flock
#define ELBOW 8.0f
#define COHESION 10.0f
#define ALIGNMENT 9.0f
#define SEPARATION 10.0f
#define WIND 85.0f
#define FEAR 85.0f
#define CRUISE 95.0f
#define DT (1.0f / 60.0f)

__device__ int cell_of(float x, float y) {
    int column = min(max((int)(x / SIGHT) + 1, 1), COLUMNS - 2);
    return min(max((int)(y / SIGHT) + 1, 1), ROWS - 2) * COLUMNS + column;
}

__global__ void count(const float* x, const float* y, int n, int* tally) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd(&tally[cell_of(x[i], y[i])], 1);
}

// One thread. A cell's birds will be those from start[cell] up to start[cell + 1].
__global__ void scan(const int* tally, int* start) {
    for (int cell = 0; cell < COLUMNS * ROWS; cell++) start[cell + 1] = start[cell] + tally[cell];
}

// Counts each tally back down to zero, ready for the next tick.
__global__ void sort(const float* x, const float* y, const float* vx, const float* vy, int n,
                     int* tally, const int* start, float* sorted) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int cell = cell_of(x[i], y[i]);
    float* bird = sorted + 4 * (start[cell] + atomicAdd(&tally[cell], -1) - 1);
    bird[0] = x[i], bird[1] = y[i], bird[2] = vx[i], bird[3] = vy[i];
}

__global__ void steer(float* x, float* y, float* vx, float* vy, float* angle, int n,
                      const int* start, const float* sorted,
                      float seconds, float hawk_x, float hawk_y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float px = x[i], py = y[i], u = vx[i], v = vy[i];
    float seen = 0, toward_x = 0, toward_y = 0, along_x = 0, along_y = 0, apart_x = 0, apart_y = 0;
    int cell = cell_of(px, py);
    for (int row = cell - COLUMNS; row <= cell + COLUMNS; row += COLUMNS) {
        int first = start[row - 1], end = start[row + 2], stride = (end - first) / WATCHED + 1;
        for (int j = first + i % stride; j < end; j += stride) {
            const float* other = sorted + 4 * j;
            float dx = other[0] - px, dy = other[1] - py, square = dx * dx + dy * dy;
            float weight = square < SIGHT * SIGHT ? stride : 0;
            float crowding = weight * fmaxf(ELBOW / (sqrtf(square) + 0.1f) - 1, 0);
            seen += weight;
            toward_x += weight * dx, toward_y += weight * dy;
            along_x += weight * (other[2] - u), along_y += weight * (other[3] - v);
            apart_x -= crowding * dx, apart_y -= crowding * dy;
        }
    }
    float ax = (COHESION * toward_x + ALIGNMENT * along_x) / (seen + 1) + SEPARATION * apart_x;
    float ay = (COHESION * toward_y + ALIGNMENT * along_y) / (seen + 1) + SEPARATION * apart_y;

    // The edges of the sky turn them back, and a slow wind folds the flock.
    ax += 1.2f * (fminf(fmaxf(px, 220), 1060) - px) + WIND * sinf(py / 75 + seconds * 0.43f);
    ay += 1.8f * (fminf(fmaxf(py, 170), 440) - py) + WIND * sinf(px / 110 - seconds * 0.31f);

    float dx = px - hawk_x, dy = py - hawk_y;
    float distance = sqrtf(dx * dx + dy * dy) + 1;
    float panic = 1400 * fmaxf(1 - distance / FEAR, 0) / distance;
    u += (ax + panic * dx) * DT, v += (ay + panic * dy) * DT;

    float ease = 1 + (CRUISE / (sqrtf(u * u + v * v) + 1) - 1) * 6 * DT;
    vx[i] = u *= ease, vy[i] = v *= ease;
    x[i] = px + u * DT, y[i] = py + v * DT;
    angle[i] = atan2f(v, u);
}
