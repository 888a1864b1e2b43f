// Functions with one right answer.

__device__ bool tw_isnan(real x) { return x != x; }
__device__ bool tw_isinf(real x) { return fabs(x) == INFINITY; }
__device__ bool tw_isfinite(real x) { return fabs(x) < INFINITY; }
// Processors disagree on the sign of a NaN.
__device__ bool tw_signbit(real x) { return x == x & copysign((real)1, x) < 0; }
__device__ real tw_fmin(real a, real b) { return a < b | b != b ? a : b; }
__device__ real tw_fmax(real a, real b) { return a > b | b != b ? a : b; }
__device__ real tw_fdim(real a, real b) { return a <= b ? 0 : a - b; }

__device__ real tw_round(real x) {
    real most = trunc(x);
    return fabs(x - most) >= 0.5f ? most + copysign((real)1, x) : most;
}

// In three steps, the largest last, so that only one of them rounds.
__device__ real tw_ldexp(real x, int n) {
    int last = max(min(n, BIAS), 1 - BIAS), middle = max(min(n - last, BIAS), 1 - BIAS);
    int first = max(min(n - last - middle, BIAS), 1 - BIAS);
    return x * two_to(first) * two_to(middle) * two_to(last);
}

// Long division, with digits short enough to multiply exactly.
__device__ real tw_fmod(real x, real y) {
    real size = fabs(y), step = size, rest = fabs(x) < INFINITY & size > 0 ? fabs(x) : NAN;
    while (step * HALF_WORD <= rest) step *= HALF_WORD;
    while (rest >= size) {
        real digit = trunc(rest / step), head = upper_half(step);
        rest = rest - digit * head - digit * (step - head);
        rest = rest < 0 ? rest + step : rest;
        step = step > size ? step * (1 / HALF_WORD) : step;
    }
    return copysign(rest, x);
}

__device__ int tw_popc(unsigned x) {
    x -= x >> 1 & 0x55555555;
    x = (x & 0x33333333) + (x >> 2 & 0x33333333);
    return ((x + (x >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

// From a float's exponent. With the bit below the highest cleared, it cannot round up.
__device__ int tw_clz(unsigned x) {
    int exponent = __float_as_int((int)(x & ~(x >> 1))) >> 23;
    return (int)x < 0 ? 0 : min(158 - exponent, 32);
}

__device__ int tw_ffs(unsigned x) { return 32 - __clz(x & -x); }

__device__ unsigned tw_brev(unsigned x) {
    x = x >> 1 & 0x55555555 | (x & 0x55555555) << 1;
    x = x >> 2 & 0x33333333 | (x & 0x33333333) << 2;
    x = x >> 4 & 0x0f0f0f0f | (x & 0x0f0f0f0f) << 4;
    x = x >> 8 & 0x00ff00ff | (x & 0x00ff00ff) << 8;
    return x >> 16 | x << 16;
}

__device__ unsigned tw_umulhi(unsigned a, unsigned b) {
    unsigned a_low = a & 0xffff, a_high = a >> 16, b_low = b & 0xffff, b_high = b >> 16;
    unsigned middle = a_high * b_low + (a_low * b_low >> 16);
    return a_high * b_high + (middle >> 16) + ((a_low * b_high + (middle & 0xffff)) >> 16);
}

__device__ int tw_mulhi(int a, int b) { return __umulhi(a, b) - (a >> 31 & b) - (b >> 31 & a); }
