// Kernels in the manner of CUDA's tutorials, with the habits that they teach.
#include <stdio.h>
#include <math.h>
#include <cuda_runtime.h>
#include "device_launch_parameters.h"
#pragma once

using namespace std;

#define TILE_DIM 8
#define BLOCK_SIZE 64
#define RADIUS 3
#define IDX2C(i, j, ld) (((j) * (ld)) + (i))
#define SWAP(T, a, b) do { T kept_##a = a; a = b; b = kept_##a; } while (0)
#ifndef SOFTENING
#  define SOFTENING 1e-2f
#endif

typedef float real;
using index_t = unsigned int;
const int threadsPerBlock = 64;
constexpr float kPi = 3.14159265358979f;
__constant__ float c_sobel[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};
enum State { DEAD, ALIVE };
static_assert(BLOCK_SIZE % 32 == 0, "whole warps");

__global__
void saxpy(int n, float a, float *x, float *y)
{
  for (int i = blockIdx.x*blockDim.x + threadIdx.x; i < n; i += blockDim.x*gridDim.x)
    y[i] = a*x[i] + y[i];
}

__global__ void MatAdd(float A[16][16], float B[16][16], float C[16][16])
{
    int i = threadIdx.x, j = threadIdx.y;
    C[i][j] = A[i][j] + B[i][j];
}

__global__ void __launch_bounds__(256) matmul(const real *A, const real *B, real *C, int width)
{
    __shared__ real As[TILE_DIM][TILE_DIM], Bs[TILE_DIM][TILE_DIM];
    int tx = threadIdx.x;  int ty = threadIdx.y;
    int Row = blockIdx.y * TILE_DIM + ty;
    int Col = blockIdx.x * TILE_DIM + tx;
    real Pvalue = 0;
    for (int ph = 0; ph < ceil(width / (float)TILE_DIM); ++ph) {
        As[ty][tx] = (Row < width && ph * TILE_DIM + tx < width) ? A[Row * width + ph * TILE_DIM + tx] : 0.0;
        if ((ph * TILE_DIM + ty) < width && Col < width) Bs[ty][tx] = B[(ph * TILE_DIM + ty) * width + Col];
        else Bs[ty][tx] = 0;
        __syncthreads();
#pragma unroll
        for (int k = 0; k < TILE_DIM; ++k) Pvalue += As[ty][k] * Bs[k][tx];
        __syncthreads();
    }
    if (Row < width && Col < width) C[IDX2C(Col, Row, width)] = Pvalue;
}

__global__ void transpose(float *odata, const float *idata)
{
  __shared__ float tile[TILE_DIM][TILE_DIM+1];
  int x = blockIdx.x * TILE_DIM + threadIdx.x;
  int y = blockIdx.y * TILE_DIM + threadIdx.y;
  int width = gridDim.x * TILE_DIM;
  tile[threadIdx.y][threadIdx.x] = idata[y*width + x];
  __syncthreads();
  x = blockIdx.y * TILE_DIM + threadIdx.x;
  y = blockIdx.x * TILE_DIM + threadIdx.y;
  odata[y*width + x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void reduce(int *g_idata, int *g_odata, unsigned int n) {
    extern __shared__ volatile int sdata[];
    unsigned int tid = threadIdx.x;
    unsigned int i = blockIdx.x*(blockDim.x*2) + threadIdx.x;
    sdata[tid] = (i < n) ? g_idata[i] : 0;
    if (i + blockDim.x < n) sdata[tid] += g_idata[i + blockDim.x];
    __syncthreads();
    for (unsigned int s=blockDim.x/2; s>0; s>>=1) {
        if (tid < s) { sdata[tid] += sdata[tid + s]; }
        __syncthreads();
    }
    if (tid == 0) g_odata[blockIdx.x] = sdata[0];
}

__global__ void dot( float *a, float *b, float *c, const int N ) {
    __shared__ float cache[threadsPerBlock];
    int tid = threadIdx.x + blockIdx.x * blockDim.x;
    register float temp = 0;
    while (tid < N) {
        temp += __ldg(&a[tid]) * b[tid];
        tid += blockDim.x * gridDim.x;
    }
    cache[threadIdx.x] = temp;
    __syncthreads();
    int half = blockDim.x/2;
    while (half != 0) {
        if (threadIdx.x < half) cache[threadIdx.x] += cache[threadIdx.x + half];
        __syncthreads();
        half /= 2;
    }
    if (0 == threadIdx.x) atomicAdd(c, cache[0]);
}

__global__ void scan(int *out, const int *in, int n)
{
    __shared__ int first[BLOCK_SIZE];
    __shared__ int second[BLOCK_SIZE];
    int *from = first, *to = second;
    const int thid = threadIdx.x;
    from[thid] = in[thid];
    __syncthreads();
    for (int offset = 1; offset < n; offset *= 2) {
        to[thid] = from[thid] + (thid >= offset ? from[thid - offset] : 0);
        __syncthreads();
        SWAP(int*, from, to);
    }
    out[thid] = from[thid];
}

__global__ void stencil_1d(const int *in, int *out) {
  __shared__ int temp[BLOCK_SIZE + 2 * RADIUS];
  in += RADIUS;
  int gindex = threadIdx.x + blockIdx.x * blockDim.x;
  int lindex = threadIdx.x + RADIUS;
  temp[lindex] = in[gindex];
  if (threadIdx.x < RADIUS) {
    temp[lindex - RADIUS] = in[gindex - RADIUS];
    temp[lindex + BLOCK_SIZE] = in[gindex + BLOCK_SIZE];
  }
  __syncthreads();
  int result = 0;
  for (int offset = -RADIUS ; offset <= RADIUS ; offset++) result += temp[lindex + offset];
  out[gindex] = result;
}

__global__ void histogram(const uint32_t *data, int size, unsigned int *histo) {
    __shared__ unsigned int temp[BLOCK_SIZE];
    temp[threadIdx.x] = 0;
    __syncthreads();
    for (auto i = threadIdx.x + __umul24(blockIdx.x, blockDim.x); i < size; i += blockDim.x * gridDim.x)
        atomicAdd( &temp[data[i] % BLOCK_SIZE], 1 );
    __syncthreads();
    atomicAdd( &(histo[threadIdx.x]), temp[threadIdx.x] );
}

__global__ void bitonic(int *values)
{
    extern __shared__ int shared[];
    const index_t tid = threadIdx.x;
    shared[tid] = values[tid];
    __syncthreads();
    for (index_t k = 2; k <= blockDim.x; k <<= 1)
        for (index_t j = k / 2; j > 0; j >>= 1) {
            index_t ixj = tid ^ j;
            void order(int&, int&, bool);
            if (ixj > tid) order(shared[tid], shared[ixj], (tid & k) == 0);
            __syncthreads();
        }
    values[tid] = shared[tid];
}

__device__ inline void order(int &a, int &b, bool rising) {
    if ((a > b) == rising) { int t = a; a = b; b = t; }
}

__host__ __device__ static int clamp(int x, int lo, int hi) { return std::max(lo, std::min(x, hi)); }
__host__ __device__ static float clamp(float x, float lo = 0.f, float hi = 1.f) { return fminf(fmaxf(x, lo), hi); }

extern "C" {

__global__ void sobel(const float* __restrict__ image, float* __restrict__ edges, int w, int h) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= w || y >= h) return;
    float gx{0}, gy{};
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
            const float* row = image + clamp(y + dy, 0, h - 1) * w;
            float v = row[clamp(x + dx, 0, w - 1)];
            gx += c_sobel[dy + 1][dx + 1] * v;
            gy += c_sobel[dx + 1][dy + 1] * v;
        }
    edges[y * w + x] = clamp(sqrtf(gx * gx + gy * gy) / 8);
}

__global__ void life(const bool* grid, bool* next, int w, int h) {
    static const int around[8][2] = {-1,-1, 0,-1, 1,-1, -1,0, 1,0, -1,1, 0,1, 1,1};
    int x = threadIdx.x, y = threadIdx.y, alive = 0;
    for (int k = 0; k < sizeof(around) / sizeof(around[0]); k++)
        alive += grid[(y + around[k][1] + h) % h * w + (x + around[k][0] + w) % w];
    State state;
    switch (alive) {
        case 2: state = grid[y * w + x] ? ALIVE : DEAD; break;
        case 3: state = ALIVE; break;
        default: state = DEAD;
    }
    next[y * w + x] = state == ALIVE;
}

}

__device__ int escape(double x0, double y0, int most);

__global__ void mandelbrot(int *out, int width, int most) {
    int col = threadIdx.x, row = blockIdx.x;
    out[row * width + col] = escape(-2.0 + 3.0 * col / width, -1.5 + 3. * double(row) / width, most);
}

__device__ int escape(double x0, double y0, int most) {
    double x = 0, y = 0;
    for (int i = 0; i < most; i++) {
        double t = x * x - y * y + x0;
        y = 2 * x * y + y0, x = t;
        if (x * x + y * y > 4) return i;
    }
    return most;
}

__global__ void bodyForce(const float *p, float *v, float dt, int n) {
  int i = blockDim.x * blockIdx.x + threadIdx.x;
  if (i < n) {
    float F[3] = {0.0f};
    for (const float *q = p; q < p + 3 * n; q += 3) {
      float d[] = {q[0] - p[3*i], q[1] - p[3*i+1], *(q + 2) - p[3*i+2]};
      float invDist = rsqrtf(d[0]*d[0] + d[1]*d[1] + d[2]*d[2] + SOFTENING);
      for (int k = 0; k < 3; ++k) F[k] += d[k] * invDist * invDist * invDist;
    }
    float *mine = &v[3 * i];
    for (int k = 0; k < 3; ++k) *mine++ += dt * F[k];
  }
}

__global__ void softmax(const float* input, float* output, int cols) {
    const float* row = input + threadIdx.x * cols;
    output += threadIdx.x * cols;
    float top = -INFINITY, sum = 0.f;
    for (int i = 0; i < cols; i++) top = max(top, row[i]);
    for (int i = 0; i < cols; i++) sum += output[i] = __expf(row[i] - top);
    for (int i = 0; i < cols; i++) output[i] /= sum;
}

__device__ __forceinline__ float uniform(unsigned *state) {
    *state ^= *state << 13; *state ^= *state >> 17; *state ^= *state << 5;
    return static_cast<float>(*state >> 8) * 0x1p-24f;
}

__global__ void monte_carlo(int *hits, int trials) {
    __shared__ int total;
    unsigned state = (threadIdx.x + 1) * 2654435761u;
    int inside = 0;
    do {
        float x = uniform(&state), y = uniform(&state);
        inside += pow(x, 2) + pow(y, 2) <= 1.0f;
    } while (--trials);
    atomicAdd(&total, inside);
    __syncthreads();
    if (!threadIdx.x) *hits = total;
}

__global__ void spmv(int rows, const int ptr[], const int indices[], const double data[], const double* x, double* y) {
    int row = blockDim.x * blockIdx.x + threadIdx.x;
    if (row >= rows) { return; }
    double sum = 0;
    for (int jj = ptr[row]; jj < ptr[row+1]; jj++) sum += data[jj] * x[indices[jj]];
    y[row] = sum;
}

__global__ void search(const int *sorted, int n, const int *keys, int *found) {
    int key = keys[threadIdx.x], lo = 0, hi = n;
    while (true) {
        if (not (lo < hi)) break;
        int mid = lo + ((hi - lo) >> 1);
        if (sorted[mid] < key) { lo = mid + 1; continue; }
        hi = mid;
    }
    found[threadIdx.x] = lo;
}

__global__ void rotate(float *x, float *y, float degrees) {
    float s, c;
    sincosf(degrees * kPi / 180, &s, &c);
    float &px = x[threadIdx.x], &py = y[threadIdx.x];
    const float nx = c * px - s * py;
    py = s * px + c * py;
    px = nx;
}
