// What is particular to 64 bits. The functions that tw.math has follow it step for step, and give
// its bits. The two series of erf are fitted as those of float.cu are; the others are Taylor's.

#define BIAS 1023
#define EXP_LIMIT 750
#define TENS_EXACT 22
#define HALF_WORD 0x1p25
#define LOG_2_HEAD 0x1.62e42feep-1
#define LOG_2_TAIL 0x1.a39ef35793c76p-33
#define LOG10_2_HEAD 0x1.3441350ap-2
#define LOG10_2_TAIL -0x1.0c0219dc1da99p-39
#define ERFC_CENTRE 4
#define ERFC_LIMIT 27.5
#define PI 3.141592653589793

__device__ double two_to(int n) { return __hiloint2double((n + 1023) << 20, 0); }
__device__ int whole(double k) { return __double2loint(k + 0x1.8p52); }

__device__ double upper_half(double x) {
    return __hiloint2double(__double2hiint(x), __double2loint(x) & -0x8000000);
}

__device__ double split(double x, int* exponent) {
    bool tiny = x < 0x1p-1022;
    double normal = tiny ? x * 0x1p54 : x;
    int high = __double2hiint(normal);
    double mantissa = __hiloint2double(high & 0xfffff | 0x3fe00000, __double2loint(normal));
    bool low = mantissa < 0x1.6a09e667f3bcdp-1;
    *exponent = (high >> 20) - (tiny ? 1076 : 1022) - low;
    return low ? mantissa * 2 : mantissa;
}

__device__ double near_expm1(double r) {
    return r + r * r * (1.0 / 2 + r * (1.0 / 6 + r * (1.0 / 24 + r * (1.0 / 120 + r * (1.0 / 720
        + r * (1.0 / 5040 + r * (1.0 / 40320 + r * (1.0 / 362880 + r * (1.0 / 3628800
        + r * (1.0 / 39916800 + r * (1.0 / 479001600 + r * (1 / 6227020800.0))))))))))));
}

__device__ double atanh_series(double z) {
    return 1.0 / 3 + z * (1.0 / 5 + z * (1.0 / 7 + z * (1.0 / 9 + z * (1.0 / 11 + z * (1.0 / 13
        + z * (1.0 / 15 + z * (1.0 / 17 + z * (1.0 / 19 + z * (1.0 / 21 + z * (1.0 / 23))))))))));
}

__device__ double near_sin(double r) {
    double z = r * r;
    return r + r * z * (-1.0 / 6 + z * (1.0 / 120 + z * (-1.0 / 5040 + z * (1.0 / 362880
        + z * (-1.0 / 39916800 + z * (1 / 6227020800.0 + z * (-1 / 1307674368000.0
        + z * (1 / 355687428096000.0))))))));
}

__device__ double near_cos(double r) {
    double z = r * r;
    return 1 + z * (-1.0 / 2 + z * (1.0 / 24 + z * (-1.0 / 720 + z * (1.0 / 40320
        + z * (-1.0 / 3628800 + z * (1.0 / 479001600 + z * (-1 / 87178291200.0
        + z * (1 / 20922789888000.0))))))));
}

__device__ double near_erf(double x) {
    double z = x * x;
    return x + x * (0.1283791670955126 + z * (-0.3761263890318388 + z * (0.11283791670959031
        + z * (-0.026866170645673912 + z * (0.00522397762961705 + z * (-0.0008548327219004469
        + z * (0.00012055338828078649 + z * (-1.492576321405215e-05 + z * (1.6463475165059258e-06
        + z * (-1.6374666651099036e-07 + z * (1.4813084445837921e-08
        + z * (-1.1931067997653943e-09 + z * 6.851371862687351e-11))))))))))));
}

__device__ double erfc_series(double t) {
    double high = -0.00019925682665011054 + t * (0.00015062232086575917
        + t * (-2.4398603984871776e-05 + t * (-1.1224342769364893e-05 + t * (5.707840802615799e-06
        + t * (2.9902274145634014e-07 + t * (-8.215254892882816e-07 + t * (6.743737857600307e-08
        + t * (1.049376025773937e-07 + t * (-1.236102051953562e-08
        + t * -1.0249436608048782e-08)))))))));
    return 0.2329951186255525 + t * (-0.1396211168405625 + t * (0.015379652102620505
        + t * (0.0680970542546907 + t * (-0.10103906603630877 + t * (0.09373283499843223
        + t * (-0.06633036581267002 + t * (0.03716751553583212 + t * (-0.016197734047033372
        + t * (0.005031969996701577 + t * (-0.0007577733993410229 + t * high))))))))));
}

__device__ double quarter_turns(double angle, int* turns) {
    if (fabs(angle) > 1e9) angle = fmod(angle, 2 * PI);
    double k = angle / (PI / 2) + 0x1.8p52 - 0x1.8p52;
    *turns = whole(k);
    return angle - k * 0x1.921fb4p0 - k * 0x1.4442dp-24 - k * 0x1.846988p-48
        - k * 0x1.8cc51701b839ap-72;
}

__device__ double turned_sin(double angle, int extra_turns) {
    int turns;
    double rest = quarter_turns(angle, &turns), sine = near_sin(rest), cosine = near_cos(rest);
    turns += extra_turns;
    double value = turns & 1 ? cosine : sine;
    return turns & 2 ? -value : value;
}

__device__ double tw_sin(double x) { return turned_sin(x, 0); }
__device__ double tw_cos(double x) { return turned_sin(x, 1); }

__device__ double tw_tan(double x) {
    int turns;
    double rest = quarter_turns(x, &turns), sine = near_sin(rest), cosine = near_cos(rest);
    return turns & 1 ? cosine / -sine : sine / cosine;
}

__device__ double tw_atan2(double y, double x) {
    double across = fabs(x), up = fabs(y);
    bool steep = up > across;
    double ratio = (steep ? across : up) / (steep ? up : across);
    ratio = up == across ? (up == 0 ? 0.0 : 1.0) : ratio;
    bool far = ratio > 0.41421356237309515;
    ratio = far ? (ratio - 1) / (ratio + 1) : ratio;
    double z = ratio * ratio;
    double high = -1.0 / 23 + z * (1.0 / 25 + z * (-1.0 / 27 + z * (1.0 / 29 + z * (-1.0 / 31
        + z * (1.0 / 33 + z * (-1.0 / 35 + z * (1.0 / 37 + z * (-1.0 / 39 + z * (1.0 / 41
        + z * (-1.0 / 43))))))))));
    double series = -1.0 / 3 + z * (1.0 / 5 + z * (-1.0 / 7 + z * (1.0 / 9 + z * (-1.0 / 11
        + z * (1.0 / 13 + z * (-1.0 / 15 + z * (1.0 / 17 + z * (-1.0 / 19 + z * (1.0 / 21
        + z * high)))))))));
    double angle = ratio + ratio * z * series + (far ? PI / 4 : 0.0);
    angle = steep ? PI / 2 - angle : angle;
    return copysign(copysign(1.0, x) < 0 ? PI - angle : angle, y);
}

__device__ double tw_atan(double x) { return atan2(x, 1.0); }
__device__ double tw_asin(double x) { return atan2(x, sqrt((1 - x) * (1 + x))); }
__device__ double tw_acos(double x) { return atan2(sqrt((1 - x) * (1 + x)), x); }
__device__ double tw_hypot(double x, double y) { return sqrt(x * x + y * y); }

__device__ double tw_exp(double x) {
    double limited = x < -750 ? -750.0 : x > 750 ? 750.0 : x, k = rint(limited / LOG_2_HEAD);
    int n = whole(k);
    double value = 1 + near_expm1(limited - k * LOG_2_HEAD - k * LOG_2_TAIL);
    return value * two_to(n >> 1) * two_to(n - (n >> 1));
}

__device__ double tw_log(double x) {
    int exponent;
    double m = split(x, &exponent), ratio = (m - 1) / (m + 1), z = ratio * ratio;
    double rest = 2 * (ratio + ratio * z * atanh_series(z));
    double value = exponent * LOG_2_HEAD + (exponent * LOG_2_TAIL + rest);
    return x > 0 ? (x < INFINITY ? value : x) : x == 0 ? -INFINITY : NAN;
}

__device__ double tw_pow(double x, double y) {
    bool integral = y == rint(y);
    double size = 1;
    if (integral & y >= 0 & y < 64) {
        double square = fabs(x);
        for (int bits = whole(y) & 63; bits != 0; bits >>= 1) {
            size = bits & 1 ? size * square : size;
            square *= square;
        }
    } else if (fabs(x) != 1) {
        size = exp(y * log(fabs(x)));
    }
    bool odd = fabs(y - 2 * rint(y * 0.5)) == 1;
    return x < 0 ? (integral ? (odd ? -size : size) : NAN) : size;
}

// What rounding took from a + b to make `sum`.
__device__ double lost_from(double sum, double a, double b) {
    double part = sum - a;
    return (a - (sum - part)) + (b - part);
}

// The nearest 26 bits, so that the rest fits in 26 too.
__device__ double rounded_half(double x) {
    double spread = x * 134217729;
    return spread - (spread - x);
}

// Near 1, where nothing overflows, the product is exactly two doubles. The small parts are added
// rounding to odd, which leaves a trace of any loss for the last rounding to see.
__device__ double tw_fma(double a, double b, double c) {
    int a_shift, b_shift, c_shift;
    double x = copysign(split(fabs(a), &a_shift), a), y = copysign(split(fabs(b), &b_shift), b);
    double z = copysign(split(fabs(c), &c_shift), c);
    int shift = a_shift + b_shift, gap = c_shift - shift;
    z *= two_to(max(min(gap, 200), -200));
    double x_head = rounded_half(x), x_tail = x - x_head;
    double y_head = rounded_half(y), y_tail = y - y_head, product = x * y;
    double low = x_head * y_head - product + x_head * y_tail + x_tail * y_head + x_tail * y_tail;
    double high = product + z, middle = lost_from(high, product, z);
    double small = middle + low, lost = lost_from(small, middle, low);
    bool even = (__double2loint(small) & 1) == 0;
    small += even & lost != 0 ? copysign(small * 0x1.0000000000001p-53, lost) : 0.0;
    double sum = high + small, value = ldexp(sum, shift);
    // A subnormal was rounded twice, and may have seen a tie that was none.
    if (fabs(value) <= 0x1p-1022) {
        double moved = sum - ldexp(value, -shift);
        bool tie = fabs(moved) == ldexp(1.0, -1075 - shift);
        if (tie & moved * lost_from(sum, high, small) > 0) value = ldexp(sum + moved, shift);
    }
    bool usual = a != 0 & b != 0 & fabs(a) < INFINITY & fabs(b) < INFINITY;
    return !usual ? a * b + c : c == 0 ? a * b : gap > 200 | !(fabs(c) < INFINITY) ? c : value;
}
