// Kernels as people write them.
#include <cuda_runtime.h>

#define TILE 8
#define BINS 16
#define PI 3.14159265f
#define SQUARE(x) ((x) * (x))

extern "C" __global__ void saxpy(int n, float a, const float* __restrict__ x,
                                 float* __restrict__ y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
}

__global__ void grid_stride(const double* in, double* out, unsigned int n) {
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        out[i] = sqrt(fabs(in[i])) / 3 + i;
}

__global__ void reduce(const float* in, float* sums, int n) {
    extern __shared__ float partial[];
    unsigned int tid = threadIdx.x;
    unsigned int i = blockIdx.x * (blockDim.x * 2) + tid;
    partial[tid] = (i < n ? in[i] : 0) + (i + blockDim.x < n ? in[i + blockDim.x] : 0);
    __syncthreads();
    for (unsigned int s = blockDim.x / 2; s > 0; s >>= 1) {
        if (tid < s) partial[tid] += partial[tid + s];
        __syncthreads();
    }
    if (tid == 0) sums[blockIdx.x] = partial[0];
}

__global__ void scan(const int* in, int* out) {
    __shared__ int temp[128];
    int t = threadIdx.x, n = 2 * blockDim.x, offset = 1;
    in += blockIdx.x * n;
    out += blockIdx.x * n;
    temp[2 * t] = in[2 * t];
    temp[2 * t + 1] = in[2 * t + 1];
    for (int d = n >> 1; d > 0; d >>= 1) {
        __syncthreads();
        if (t < d) temp[offset * (2 * t + 2) - 1] += temp[offset * (2 * t + 1) - 1];
        offset *= 2;
    }
    if (t == 0) temp[n - 1] = 0;
    for (int d = 1; d < n; d *= 2) {
        offset >>= 1;
        __syncthreads();
        if (t < d) {
            int ai = offset * (2 * t + 1) - 1, bi = offset * (2 * t + 2) - 1;
            int held = temp[ai];
            temp[ai] = temp[bi];
            temp[bi] += held;
        }
    }
    __syncthreads();
    out[2 * t] = temp[2 * t];
    out[2 * t + 1] = temp[2 * t + 1];
}

__global__ void histogram(const float* values, unsigned int* bins, int n) {
    __shared__ unsigned int counts[BINS];
    if (threadIdx.x < BINS) counts[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&counts[min(max((int)floorf(values[i] * 3) + BINS / 2, 0), BINS - 1)], 1);
    __syncthreads();
    if (threadIdx.x < BINS) atomicAdd(bins + threadIdx.x, counts[threadIdx.x]);
}

__global__ void extremes(const int* values, int* range, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    atomicMin(&range[0], values[i]);
    atomicMax(&range[1], values[i]);
}

__global__ void transpose(float* out, const float* in, int width, int height) {
    __shared__ float tile[TILE][TILE + 1];
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    if (x < width && y < height) tile[threadIdx.y][threadIdx.x] = in[y * width + x];
    __syncthreads();
    x = blockIdx.y * TILE + threadIdx.x;
    y = blockIdx.x * TILE + threadIdx.y;
    if (x < height && y < width) out[y * height + x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void matmul(const float* A, const float* B, float* C, int N) {
    __shared__ float As[TILE][TILE], Bs[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
    float sum = 0.0f;
    for (int m = 0; m < (N + TILE - 1) / TILE; ++m) {
        As[ty][tx] = (row < N && m * TILE + tx < N) ? A[row * N + m * TILE + tx] : 0.0f;
        Bs[ty][tx] = (col < N && m * TILE + ty < N) ? B[(m * TILE + ty) * N + col] : 0.0f;
        __syncthreads();
#pragma unroll
        for (int k = 0; k < TILE; ++k) sum += As[ty][k] * Bs[k][tx];
        __syncthreads();
    }
    if (row < N && col < N) C[row * N + col] = sum;
}

__constant__ float WEIGHTS[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 1}};

__device__ __forceinline__ int clampi(int v, int lo, int hi) {
    return v < lo ? lo : v > hi ? hi : v;
}

__global__ void blur(const float* in, float* out, int w, int h) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= w || y >= h) return;
    float total = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            total += WEIGHTS[dy + 1][dx + 1]
                * in[clampi(y + dy, 0, h - 1) * w + clampi(x + dx, 0, w - 1)];
    out[y * w + x] = total / 16.0;
}

__global__ void life(const bool* now, bool* next, int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= w || y >= h) return;
    int alive = 0;
    for (int j = -1; j <= 1; j++) {
        for (int i = -1; i <= 1; i++) {
            if (!i && !j) continue;
            alive += now[((y + j + h) % h) * w + (x + i + w) % w];
        }
    }
    next[y * w + x] = alive == 3 || (alive == 2 && now[y * w + x]);
}

__global__ void heat(const float* u, float* v, int n, float rate) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x < 1 || y < 1 || z < 1 || x > n - 2 || y > n - 2 || z > n - 2) return;
    const float* c = u + (z * n + y) * n + x;
    v[c - u] = *c + rate * (c[-1] + c[1] + c[-n] + c[n] + c[-n * n] + c[n * n] - 6 * *c);
}

__device__ void swap(float* a, float* b) {
    float held = *a;
    *a = *b;
    *b = held;
}

__global__ void bitonic(float* values) {
    unsigned int i = threadIdx.x;
    float* mine = values + blockIdx.x * blockDim.x;
    for (int k = 2; k <= blockDim.x; k <<= 1) {
        for (int j = k >> 1; j > 0; j >>= 1) {
            unsigned int other = i ^ j;
            if (other > i && ((i & k) == 0) == (mine[i] > mine[other]))
                swap(&mine[i], &mine[other]);
            __syncthreads();
        }
    }
}

__device__ unsigned int pcg(unsigned int* state) {
    *state = *state * 747796405u + 2891336453u;
    unsigned int word = ((*state >> ((*state >> 28u) + 4u)) ^ *state) * 277803737u;
    return (word >> 22u) ^ word;
}

__device__ float uniform(unsigned int* state) { return (pcg(state) >> 8) * (1.0f / 16777216.0f); }

__global__ void gaussians(float* out, unsigned int seed) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned int state = seed ^ i * 0x9E3779B9;
    float radius = sqrtf(-2.0f * logf(1 - uniform(&state))), s, c;
    sincosf(2 * PI * uniform(&state), &s, &c);
    out[2 * i] = radius * c;
    out[2 * i + 1] = radius * s;
}

__global__ void mandelbrot(int* out, int w, int h, int limit) {
    int px = blockIdx.x * blockDim.x + threadIdx.x, py = blockIdx.y * blockDim.y + threadIdx.y;
    if (px >= w || py >= h) return;
    double cr = -2.0 + 3.0 * px / w, ci = -1.0 + 2.0 * py / h, zr = 0, zi = 0;
    int n = 0;
    while (n < limit && SQUARE(zr) + SQUARE(zi) <= 4.0) {
        double t = zr * zr - zi * zi + cr;
        zi = 2 * zr * zi + ci;
        zr = t;
        ++n;
    }
    out[py * w + px] = n;
}

__global__ void nbody(const float* at, float* pull, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float sum[3] = {0.0f};
    for (int j = 0; j < n; j++) {
        float d[3], r2 = 1e-3f;
        for (int k = 0; k < 3; k++) {
            d[k] = at[3 * j + k] - at[3 * i + k];
            r2 += d[k] * d[k];
        }
        float inv = rsqrtf(r2);
        for (int k = 0; k < 3; k++) sum[k] += d[k] * inv * inv * inv;
    }
    for (int k = 0; k < 3; k++) pull[3 * i + k] = sum[k];
}

__global__ void particles(float* y, float* vy, int* bounces, int n, float dt, bool floor_on) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        vy[i] = vy[i] * expf(-0.1f * dt) - 9.81f * dt;
        y[i] += vy[i] * dt;
        if (floor_on && y[i] < 0.0f) {
            y[i] = -y[i];
            vy[i] *= -0.8f;
            bounces[i]++;
        }
    }
}

__device__ int lower_bound(const int* sorted, int n, int key) {
    int lo = 0, hi = n;
    while (lo < hi) {
        int mid = lo + (hi - lo) / 2;
        if (sorted[mid] == key) return mid;
        if (sorted[mid] < key) lo = mid + 1;
        else hi = mid;
    }
    return ~lo;
}

__global__ void search(const int* sorted, int n, int* keys) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    keys[i] = lower_bound(sorted, n, keys[i]);
}

__global__ void sparse(const int* starts, const int* columns, const float* weights, const float* x,
                       float* y, int rows) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows) {
        float dot = 0;
        for (int e = starts[row]; e < starts[row + 1]; e++)
            dot = fmaf(weights[e], x[columns[e]], dot);
        y[row] = dot;
    }
}

__global__ void median(const float* in, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i + 5 > n) return;
    float window[5];
    for (int k = 0; k < 5; k++) {
        int j = k;
        for (; j > 0 && window[j - 1] > in[i + k]; j--) window[j] = window[j - 1];
        window[j] = in[i + k];
    }
    out[i] = window[2];
}

__global__ void softmax(float* rows, int width) {
    float* row = rows + (blockIdx.x * blockDim.x + threadIdx.x) * width;
    float top = -INFINITY, sum = 0.f;
    for (int k = 0; k < width; k++) top = fmaxf(top, row[k]);
    for (int k = 0; k < width; k++) sum += row[k] = __expf(row[k] - top);
    for (float* p = row; p != row + width; ++p) *p /= sum;
}

__global__ void collatz(unsigned* steps) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, n = i + 1, count = 0;
    do {
        n = n % 2 ? 3 * n + 1 : n / 2;
        count++;
    } while (n != 1);
    steps[i] = count;
}

__device__ float fract(float x) { return x - floorf(x); }
__device__ float noise(float x, float y) {
    return fract(sinf(x * 12.9898f + y * 78.233f) * 43758.5453f);
}

__global__ void paint(unsigned int* pixels, int w, float time) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    float hue = fmodf(atan2f(y - 8.0f, x - w / 2) / PI * 3 + 6 + time, 6.0f), r, g, b;
    float ramp = fract(hue), shade = powf(noise(x * 9, y * 9), 1 / 2.2f);
    switch ((int)hue) {
        case 0: r = 1; g = ramp; b = 0; break;
        case 1: r = 1 - ramp; g = 1; b = 0; break;
        case 2:
        case 3: r = 0; g = 1; b = ramp; break;
        default: r = ramp; g = 0; b = 1;
    }
    pixels[y * w + x] = 0xff000000 | (unsigned)(b * shade * 255) << 16
        | (unsigned)(g * shade * 255) << 8 | (unsigned)roundf(r * shade * 255);
}
