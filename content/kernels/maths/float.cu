// What is particular to 32 bits. Each polynomial is a minimax fit over the range named above it,
// its coefficients rounded one at a time, lowest first, and the rest fitted again.

#define BIAS 127
#define EXP_LIMIT 105
#define TENS_EXACT 10
// A whole number below this, times either half of a float, is exact.
#define HALF_WORD 0x1p11f
// Heads are short enough to multiply exactly by any exponent.
#define LOG_2_HEAD 0x1.62e4p-1f
#define LOG_2_TAIL 0x1.7f7d1cp-20f
#define LOG10_2_HEAD 0x1.344p-2f
#define LOG10_2_TAIL 0x1.3509f8p-18f
#define ERFC_CENTRE 2
#define ERFC_LIMIT 10.2f

__device__ float two_to(int n) { return __int_as_float((n + 127) << 23); }
__device__ float upper_half(float x) { return __int_as_float(__float_as_int(x) & -4096); }
// Of a small whole number. Quicker than a cast, which has to saturate.
__device__ int whole(float k) { return __float_as_int(k + 0x1.8p23f) - 0x4b400000; }

// x as a mantissa from sqrt(1/2) to sqrt(2), and an exponent.
__device__ float split(float x, int* exponent) {
    bool tiny = x < 0x1p-126f;
    int bits = __float_as_int(tiny ? x * 0x1p24f : x) - 0x3f3504f3;
    *exponent = (bits >> 23) - (tiny ? 24 : 0);
    return __int_as_float((bits & 0x7fffff) + 0x3f3504f3);
}

// Within ln(2)/2.
__device__ float near_expm1(float r) {
    float s = r * r;
    return r + s * (0.5f + r * 0.16666543f + s * (0.041666448f + r * 0.008366542f
        + s * 0.0013936542f));
}

// (atanh(s) / s - 1) / z, for z = s * s up to 0.0295.
__device__ float atanh_series(float z) {
    return 0.33333388f + z * (0.19988792f + z * 0.14935404f);
}

// Both within pi/4.
__device__ float near_sin(float r) {
    float z = r * r;
    return r + r * z * (-0.16666655f + z * (0.008332189f + z * -0.0001951819f));
}

__device__ float near_cos(float r) {
    float z = r * r;
    return 1 + z * (-0.5f + z * (0.041666646f + z * (-0.0013887311f + z * 2.4432513e-05f)));
}

// Within 1.
__device__ float near_erf(float x) {
    float z = x * x;
    return x + x * (0.12837917f + z * (-0.3761263f + z * (0.11283619f + z * (-0.026855174f
        + z * (0.0051908446f + z * (-0.0008031836f + z * 7.9241305e-05f))))));
}

// erfc(x) * exp(x * x) * (1 + 2 * x) - 1, from 1/2 to the limit, in (x - centre) / (x + centre).
__device__ float erfc_series(float t) {
    return 0.27697837f + t * (-0.09276358f + t * (-0.16603015f + t * (0.1640425f
        + t * (-0.054220505f + t * (-0.007948377f + t * (0.008701956f + t * (0.00095039996f
        + t * -0.0013275011f)))))));
}

// A positive angle as whole quarter turns, right modulo 4, and a rest within pi/4.
__device__ float quarter_turns(float angle, int* turns) {
    float k = rintf(angle * 0.63661975f);
    float rest = angle - k * 0x1.922p0f + k * 0x1.28p-18f + k * 0x1.778p-25f - k * 0x1.68c234p-39f;
    // Here k outgrows 12 bits. Take 2/pi in pieces of 28 bits, each product exact in a double.
    if (angle > 6400) {
        double part = 0, count = 0;
        int piece = 0;
        for (float size = fminf(angle, 0x1p127f); size > 0x1p-56f; size *= 0x1p-28f) {
            double term = angle * (piece == 0 ? 0x1.45f306ep-1 : piece == 1 ? -0x1.b1bbebp-32
                : piece == 2 ? 0x1.4fe13a8p-59 : piece == 3 ? 0x1.f47d4d4p-86
                : piece == 4 ? -0x1.11f925p-115 : piece == 5 ? 0x1.4acc9ep-143 : 0x1.0e41080p-170);
            double most = rint(term);
            part += term - most;
            double carry = rint(part);
            part -= carry;
            count += most - 4 * rint(most * 0.25) + carry;
            piece++;
        }
        k = count;
        rest = part * 1.5707963267948966;
    }
    *turns = whole(k);
    return rest;
}

__device__ float flipped(float x, int sign) {
    return __int_as_float(__float_as_int(x) ^ (sign & 0x80000000));
}

__device__ float tw_sin(float x) {
    int turns;
    float rest = quarter_turns(fabsf(x), &turns), sine = near_sin(rest), cosine = near_cos(rest);
    return flipped(turns & 1 ? cosine : sine, turns << 30 ^ __float_as_int(x));
}

__device__ float tw_cos(float x) {
    int turns;
    float rest = quarter_turns(fabsf(x), &turns), sine = near_sin(rest), cosine = near_cos(rest);
    return flipped(turns & 1 ? sine : cosine, (turns + 1) << 30);
}

__device__ float tw_tan(float x) {
    int turns;
    float rest = quarter_turns(fabsf(x), &turns), sine = near_sin(rest), cosine = near_cos(rest);
    bool odd = turns & 1;
    return flipped((odd ? -cosine : sine) / (odd ? sine : cosine), __float_as_int(x));
}

// Within 1.
__device__ float near_atan(float x) {
    float z = x * x, w = z * z;
    return x + x * z * (-0.33333167f + z * 0.19994144f + w * (-0.14214244f + z * 0.10679019f
        + w * (-0.07580648f + z * 0.043553453f + w * (-0.016580675f + z * 0.002974369f))));
}

__device__ float tw_atan(float x) {
    float size = fabsf(x), angle = near_atan(size > 1 ? 1 / size : size);
    return copysignf(size > 1 ? 1.5707964f - (angle + 4.371139e-08f) : angle, x);
}

__device__ float tw_atan2(float y, float x) {
    float across = fabsf(x), up = fabsf(y);
    bool steep = up > across;
    float ratio = (steep ? across : up) / (steep ? up : across);
    // Equal sides cover 0/0 and inf/inf.
    float angle = near_atan(up == across ? (up == 0 ? 0.0f : 1.0f) : ratio);
    angle = steep ? 1.5707964f - (angle + 4.371139e-08f) : angle;
    return copysignf(__float_as_int(x) < 0 ? 3.1415927f - angle : angle, y);
}

// asin(size) up to 1/2, and past that half of acos(size).
__device__ float folded_asin(float size) {
    float z = size > 0.5f ? 0.5f - 0.5f * size : size * size;
    float x = size > 0.5f ? sqrtf(z) : size;
    return x + x * z * (0.16666754f + z * (0.074952535f + z * (0.045475774f + z * (0.024153613f
        + z * 0.042209048f))));
}

__device__ float tw_asin(float x) {
    float angle = folded_asin(fabsf(x));
    return copysignf(fabsf(x) > 0.5f ? 1.5707964f - (2 * angle + 4.371139e-08f) : angle, x);
}

__device__ float tw_acos(float x) {
    float angle = copysignf(folded_asin(fabsf(x)), x);
    return fabsf(x) > 0.5f ? (x < 0 ? 3.1415927f : 0.0f) + 2 * angle : 1.5707964f - angle;
}

__device__ float tw_hypot(float x, float y) {
    float size = fabsf(x) + fabsf(y);
    float scale = size > 0x1p60f ? 0x1p-70f : size < 0x1p-50f ? 0x1p90f : 1.0f;
    float across = x * scale, up = y * scale, length = sqrtf(across * across + up * up) / scale;
    return fabsf(x) == INFINITY | fabsf(y) == INFINITY ? INFINITY : length;
}

// In doubles, since the exponent magnifies the logarithm's error.
__device__ float tw_pow(float x, float y) {
    int exponent;
    float size = fabsf(x);
    double m = split(size, &exponent), s = (m - 1) / (m + 1), z = s * s, w = z * z;
    double power = y * (exponent + s * (2.8853900817901446 + z * 0.9617966732786046
        + w * (0.5770835956664668 + z * 0.41167213884279125 + w * 0.3407399375012591)));
    double k = rint(power), r = power - k, q = r * r;
    float value = 1 + r * 0.6931472062761641 + q * (0.24022651332448744 + r * 0.055503277571381175
        + q * (0.009618005481858418 + r * 0.0013400279123195692 + q * 0.00015475866182894114));
    float doublings = k;
    int n = whole(doublings);
    value = value * two_to(n >> 1) * two_to(n - (n >> 1));
    if (!(x > 0 & x < INFINITY & fabsf(doublings) < 200)) {
        float extreme = (size > 1) == (y > 0) ? INFINITY : 0.0f;
        value = size > 0 & size < INFINITY & fabsf(doublings) < 200 ? value : extreme;
        value = size == 1 ? 1.0f : value;
        value = fabsf(y - 2 * rintf(y * 0.5f)) == 1 ? copysignf(value, x) : value;
        bool unreal = x != x | y != y | (x < 0 & size < INFINITY & y != rintf(y));
        value = x == 1 | y == 0 ? 1.0f : unreal ? NAN : value;
    }
    return value;
}

// A double holds the product. Where the sum lands on a tie, what it lost must break the tie.
__device__ float tw_fma(float a, float b, float c) {
    double product = (double)a * b, sum = product + c, part = sum - product;
    double lost = (product - (sum - part)) + (c - part);
    bool tie = (__double2loint(sum) & 0xfffffff) == 0 & fabs(lost) > 0;
    return tie ? sum + copysign(sum * 0x1p-40, lost) : sum;
}

__device__ float tw_divide(float a, float b) { return a / b; }
__device__ float tw_saturate(float x) { return x > 1 ? 1.0f : x > 0 ? x : 0.0f; }
