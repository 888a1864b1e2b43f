// Powers, logarithms, and what is made of them.

#define LOG_2 (real)0.6931471805599453
#define LOG2_E (real)1.4426950408889634

// In two halves, so that a result out of range overflows in a plain multiplication.
__device__ real scaled(real value, real doublings) {
    int n = whole(doublings);
    return value * two_to(n >> 1) * two_to(n - (n >> 1));
}

// An exponent kept in range, for a base of 2 to the `bits`. Far below, both halves of the scale
// are made plain zeros, since processors are slow to underflow.
__device__ real limited(real x, real bits) {
    real limit = EXP_LIMIT * LOG2_E / bits;
    return x < -limit ? -2 * BIAS / bits : x > limit ? limit : x;
}

// exp(x) is (1 + this) * 2 to the `doublings`.
__device__ real exp_rest(real x, real* doublings) {
    x = limited(x, LOG2_E);
    real k = rint(x * LOG2_E);
    *doublings = k;
    return near_expm1(x - k * LOG_2_HEAD - k * LOG_2_TAIL);
}

__device__ real less_one(real rest, real doublings) {
    real scale = two_to(whole(doublings));
    return scale * rest + (scale - 1);
}

__device__ real tw_exp(real x) {
    real doublings, rest = exp_rest(x, &doublings);
    return scaled(1 + rest, doublings);
}

__device__ real tw_exp2(real x) {
    x = limited(x, 1);
    real k = rint(x);
    return scaled(1 + near_expm1((x - k) * LOG_2), k);
}

__device__ real tw_exp10(real x) {
    x = limited(x, 3.321928094887362);
    real k = rint(x * (real)3.321928094887362);
    real rest = (x - k * LOG10_2_HEAD - k * LOG10_2_TAIL) * (real)2.302585092994046;
    real value = scaled(1 + near_expm1(rest), k);
    if (x == rint(x) & fabs(x) <= TENS_EXACT) {
        value = 1;
        for (real left = fabs(x); left > 0; left -= 1) value *= 10;
        value = x < 0 ? 1 / value : value;
    }
    return value;
}

__device__ real tw_expm1(real x) {
    real doublings, rest = exp_rest(x < -40 ? -40 : x, &doublings);
    real far = scaled(1 + rest, doublings), near = less_one(rest, doublings);
    return x > 40 ? far : copysign(near, x);
}

__device__ real tw_sinh(real x) {
    real doublings, rest = exp_rest(fabs(x), &doublings);
    real far = scaled(1 + rest, doublings - 1), grown = less_one(rest, doublings);
    return copysign(fabs(x) > 20 ? far : 0.5f * (grown + grown / (grown + 1)), x);
}

__device__ real tw_cosh(real x) {
    real doublings, rest = exp_rest(fabs(x), &doublings), half = scaled(1 + rest, doublings - 1);
    return half + 0.25f / half;
}

__device__ real tw_tanh(real x) {
    real doublings, rest = exp_rest(fabs(x) > 20 ? 40 : 2 * fabs(x), &doublings);
    real grown = less_one(rest, doublings);
    return copysign(grown / (grown + 2), x);
}

// log(x) is this + exponent * log(2), where x is positive and finite.
__device__ real log_rest(real x, real* exponent) {
    int n;
    real f = split(x, &n) - 1, s = f / (2 + f), z = s * s;
    *exponent = n;
    return f - s * (f - 2 * z * atanh_series(z));
}

__device__ real log_or_edge(real value, real x) {
    return x > 0 ? (x < INFINITY ? value : x) : x == 0 ? -INFINITY : NAN;
}

__device__ real tw_log(real x) {
    real exponent, rest = log_rest(x, &exponent);
    return log_or_edge(exponent * LOG_2_HEAD + (exponent * LOG_2_TAIL + rest), x);
}

__device__ real tw_log2(real x) {
    real exponent, rest = log_rest(x, &exponent);
    return log_or_edge(exponent + (rest + rest * (real)0.44269504088896341), x);
}

__device__ real tw_log10(real x) {
    real exponent, rest = log_rest(x, &exponent);
    real small = exponent * LOG10_2_TAIL + rest * (real)0.4342944819032518;
    return log_or_edge(exponent * LOG10_2_HEAD + small, x);
}

__device__ real tw_log1p(real x) {
    real exponent, sum = 1 + x, rest = log_rest(sum, &exponent), lost = (x - (sum - 1)) / sum;
    real value = exponent * LOG_2_HEAD + (exponent * LOG_2_TAIL + lost + rest);
    return log_or_edge(copysign(value, x), sum);
}

__device__ real tw_asinh(real x) {
    real size = fabs(x), square = x * x;
    bool far = size > 1e9f;
    real value = log1p(far ? size - 1 : size + square / (1 + sqrt(1 + square)));
    return copysign(far ? value + LOG_2 : value, x);
}

__device__ real tw_acosh(real x) {
    real past = x - 1, value = log1p(x > 1e9f ? past : past + sqrt(past * (past + 2)));
    return x < 1 ? NAN : x > 1e9f ? value + LOG_2 : value;
}

__device__ real tw_atanh(real x) {
    return copysign(0.5f * log1p(2 * fabs(x) / (1 - fabs(x))), x);
}

__device__ real tw_rsqrt(real x) { return 1 / sqrt(x); }

// A close guess, and one step of Newton's.
__device__ real tw_cbrt(real x) {
    real guess = copysign(exp2(log2(fabs(x)) / 3), x);
    real root = guess - (guess - x / (guess * guess)) / 3;
    return x != 0 & fabs(x) < INFINITY ? root : x;
}

// From 1/2 up. The square is taken in two parts, since exp magnifies its rounding.
__device__ real far_erfc(real x) {
    x = x > ERFC_LIMIT ? ERFC_LIMIT : x;
    real head = upper_half(x), k = rint(x * x * -LOG2_E);
    real small = k * LOG_2_TAIL + (x - head) * (x + head);
    real rest = near_expm1(-head * head - k * LOG_2_HEAD - small);
    real share = (1 + erfc_series((x - ERFC_CENTRE) / (x + ERFC_CENTRE))) / (1 + 2 * x);
    return scaled(share + share * rest, k);
}

__device__ real tw_erf(real x) {
    real near = near_erf(x), far = 1 - far_erfc(fabs(x) > 6 ? 6 : fabs(x));
    return fabs(x) < 1 ? near : copysign(far, x);
}

__device__ real tw_erfc(real x) {
    real near = 1 - near_erf(x), far = far_erfc(fabs(x));
    return fabs(x) < 0.5f ? near : x < 0 ? 2 - far : far;
}
