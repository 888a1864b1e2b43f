// Enough of CUDA for g++ to run a kernel, one thread at a time.
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define __global__
#define __device__
#define __host__
#define __constant__ const
#define __forceinline__ inline
#define __shared__ static
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")

namespace cuda {
struct Place { unsigned x, y, z; };
static Place threadIdx, blockIdx, blockDim, gridDim;
static double extern_shared[8192];
static ucontext_t scheduler, threads[1024];
static bool returned[1024];
static unsigned running;
static void (*kernel)(void**);
static void** arguments;

static void __syncthreads() { swapcontext(&threads[running], &scheduler); }
static void start() { kernel(arguments); returned[running] = true; }
static Place place(unsigned at, Place size) {
    return {at % size.x, at / size.x % size.y, at / size.x / size.y};
}

static void run_block(bool barriers) {
    static char stacks[1024][1 << 16];
    unsigned count = blockDim.x * blockDim.y * blockDim.z;
    for (unsigned at = 0; at < count; at++) {
        returned[at] = false;
        if (!barriers) continue;
        getcontext(&threads[at]);
        threads[at].uc_stack = {stacks[at], 0, sizeof stacks[at]};
        threads[at].uc_link = &scheduler;
        makecontext(&threads[at], start, 0);
    }
    for (bool waiting = true; waiting;) {
        waiting = false;
        for (running = 0; running < count; running++) {
            if (returned[running]) continue;
            threadIdx = place(running, blockDim);
            if (barriers) swapcontext(&scheduler, &threads[running]); else start();
            waiting |= !returned[running];
        }
    }
}

extern "C" void launch(void (*entry)(void**), void** given, Place* sizes, bool barriers) {
    kernel = entry, arguments = given, gridDim = sizes[0], blockDim = sizes[1];
    for (unsigned at = 0; at < gridDim.x * gridDim.y * gridDim.z; at++) {
        blockIdx = place(at, gridDim);
        run_block(barriers);
    }
}

// Becomes whatever the parameter is: a buffer, or the scalar that it points to.
struct Argument {
    void* address;
    template <class T> operator T*() { return (T*)address; }
    template <class T> operator T() { return *(T*)address; }
};

template <class T> struct Same { typedef T type; };
template <class T> struct Real { typedef double type; };
template <> struct Real<float> { typedef float type; };

#define ATOMIC(name, result) template <class T> T name(T* at, typename Same<T>::type value) { \
    T old = *at; *at = result; return old; }
ATOMIC(atomicAdd, old + value)
ATOMIC(atomicSub, old - value)
ATOMIC(atomicMin, value < old ? value : old)
ATOMIC(atomicMax, value > old ? value : old)
ATOMIC(atomicAnd, old & value)
ATOMIC(atomicOr, old | value)
ATOMIC(atomicXor, old ^ value)
ATOMIC(atomicExch, value)

// C leaves open which zero is the lesser.
template <class A, class B> auto min(A x, B y) {
    decltype(x + y) a = x, b = y;
    return a < b || b != b ? a : b;
}
template <class A, class B> auto max(A x, B y) {
    decltype(x + y) a = x, b = y;
    return a > b || b != b ? a : b;
}
inline float fminf(float a, float b) { return min(a, b); }
inline float fmaxf(float a, float b) { return max(a, b); }
inline double fmin(double a, double b) { return min(a, b); }
inline double fmax(double a, double b) { return max(a, b); }
inline float fmin(float a, float b) { return min(a, b); }
inline float fmax(float a, float b) { return max(a, b); }
inline int abs(int x) { return x < 0 ? -x : x; }
inline float abs(float x) { return __builtin_fabsf(x); }
inline double abs(double x) { return __builtin_fabs(x); }
inline float ldexpf(float x, int n) { return __builtin_ldexpf(x, n); }
inline float ldexp(float x, int n) { return __builtin_ldexpf(x, n); }
inline double ldexp(double x, int n) { return __builtin_ldexp(x, n); }
template <class T> bool isnan(T x) { return __builtin_isnan(x); }
template <class T> bool isinf(T x) { return __builtin_isinf(x); }
template <class T> bool isfinite(T x) { return __builtin_isfinite(x); }
template <class T> bool signbit(T x) { return x == x && __builtin_signbit(x); }
inline float __fdividef(float a, float b) { return a / b; }
inline float __saturatef(float x) { return min(max(x, 0.0f), 1.0f); }
inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline int __double2hiint(double x) { return __builtin_bit_cast(long long, x) >> 32; }
inline int __double2loint(double x) { return __builtin_bit_cast(long long, x); }
inline double __hiloint2double(int high, int low) {
    return __builtin_bit_cast(double, (long long)high << 32 | (unsigned)low);
}
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __clz(unsigned x) { return x ? __builtin_clz(x) : 32; }
inline int __ffs(unsigned x) { return __builtin_ffs(x); }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
inline int __mulhi(int a, int b) { return (long long)a * b >> 32; }
inline unsigned __brev(unsigned x) {
    unsigned reversed = 0;
    for (int bit = 0; bit < 32; bit++) reversed |= (x >> bit & 1) << (31 - bit);
    return reversed;
}
}
