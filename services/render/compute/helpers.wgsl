// Functions that a kernel's module includes as it needs them. Each name ends in its first
// argument's type, where T stands for any. Other maths comes from the kernels' own library.

fn keep_T(x: T) -> T {
    return x;
}

fn zero_u32() -> u32 {
    // The driver's compiler cannot know that it is one.
    return launch.turns >> 31u;
}

fn rounded_f32(x: f32) -> f32 {
    // Otherwise drivers simplify sums such as (x + c) - c as if nothing were rounded.
    return bitcast<f32>(bitcast<u32>(x) ^ zero_u32());
}

fn rounded_f64(x: f64) -> f64 {
    return bitcast<f64>(bitcast<u64>(x) ^ u64(zero_u32()));
}

fn still_loops_u32() -> bool {
    // Squares, since the compiler would work out a plain count without looping.
    var x = 3u + zero_u32();
    loop {
        x *= x;
        if x > 65535u { break; }
    }
    return x == 43046721u;
}

fn any_busy_bool(is_busy: bool) -> bool {
    // Two slots in turn, so that one barrier is enough.
    ballot++;
    if is_busy { atomicStore(&votes[ballot & 1u], ballot); }
    workgroupBarrier();
    return atomicLoad(&votes[ballot & 1u]) == ballot;
}

fn within_T(first: T, end: T, turns: i32) -> T {
    return select(first, first + T(min(u32(end - first), u32(turns))), first < end);
}

fn inside_u32(index: u32, length: u32, site: u32) -> u32 {
    fail_if(index >= length, site, index, length);
    return select(0u, index, index < length);
}

fn divisor_T(x: T, site: u32) -> T {
    fail_if(x == 0, site, 0u, 0u);
    return x;
}

fn divide_T(a: T, b: T) -> T {
    return a / b;
}

fn remainder_T(a: T, b: T) -> T {
    // Vulkan leaves % undefined for negative numbers.
    return a - a / b * b;
}

fn sqrt_T(x: T) -> T {
    return sqrt(x);
}

fn refined_divide_f32(a: f32, b: f32) -> f32 {
    // One step of Newton's, skipped where anything is zero, infinite or NaN.
    let inverse = 1.0 / b;
    let rough = rounded_f32(a * inverse);
    let rest = fma(-rough, b, a);
    return select(rough, fma(rest, inverse, rough), abs(rest) < abs(a));
}

fn refined_sqrt_f32(x: f32) -> f32 {
    let inverse = inverseSqrt(x);
    let rough = rounded_f32(x * inverse);
    let root = fma(fma(-rough, rough, x), 0.5 * inverse, rough);
    return select(root, x, (inverse == 0.0) | (x == 0.0));
}

fn to_int32_T(x: T) -> i32 {
    return select(select(i32(x), 2147483647i, x >= 2147483648.0), 0i, isnan_T(x));
}

fn to_uint32_T(x: T) -> u32 {
    return select(select(u32(x), 4294967295u, x >= 4294967296.0), 0u, isnan_T(x));
}

fn isnan_f32(x: f32) -> bool {
    // By its bits, since drivers take x == x for true.
    return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn isnan_f64(x: f64) -> bool {
    return (bitcast<u64>(x) & 0x7ffffffffffffffflu) > 0x7ff0000000000000lu;
}

fn isfinite_f32(x: f32) -> bool {
    return (bitcast<u32>(x) & 0x7fffffffu) < 0x7f800000u;
}

fn isfinite_f64(x: f64) -> bool {
    return (high_word_f64(x) & 0x7fffffffi) < 0x7ff00000i;
}

fn isinf_T(x: T) -> bool {
    return !isfinite_T(x) & !isnan_T(x);
}

fn copysign_f32(x: f32, sign: f32) -> f32 {
    let is_negative = (bitcast<i32>(sign) < 0i) & !isnan_f32(sign);
    return bitcast<f32>((bitcast<u32>(x) & 0x7fffffffu) | (u32(is_negative) << 31u));
}

fn copysign_f64(x: f64, sign: f64) -> f64 {
    let is_negative = (high_word_f64(sign) < 0i) & !isnan_f64(sign);
    let high = (high_word_f64(x) & 0x7fffffffi) | (i32(is_negative) << 31u);
    return join_words_i32(high, low_word_f64(x));
}

fn high_word_f64(x: f64) -> i32 {
    return i32(u32(bitcast<u64>(x) >> 32u));
}

fn low_word_f64(x: f64) -> i32 {
    return i32(u32(bitcast<u64>(x)));
}

fn join_words_i32(high: i32, low: i32) -> f64 {
    return bitcast<f64>((u64(u32(high)) << 32u) | u64(u32(low)));
}

fn rint_f64(x: f64) -> f64 {
    // Mesa's software adapter rounds doubles wrongly, in each of these four ways.
    let big = 4503599627370496.0lf;
    return select(x, copysign_f64(rounded_f64(abs(x) + big) - big, x), abs(x) < big);
}

fn floor_f64(x: f64) -> f64 {
    let near = rint_f64(x);
    return select(near, near - 1.0, near > x);
}

fn ceil_f64(x: f64) -> f64 {
    return copysign_f64(floor_f64(-x), x);
}

fn trunc_f64(x: f64) -> f64 {
    return copysign_f64(floor_f64(abs(x)), x);
}

fn fmin_T(a: T, b: T) -> T {
    return select(select(select(b, a, a < b), b, isnan_T(a)), a, isnan_T(b));
}

fn fmax_T(a: T, b: T) -> T {
    return select(select(select(b, a, a > b), b, isnan_T(a)), a, isnan_T(b));
}

fn exp_f32(x: f32) -> f32 {
    return exp(x);
}

fn exp2_f32(x: f32) -> f32 {
    return exp2(x);
}

fn wave_f32(x: f32, extra_quarters: i32) -> f32 {
    // The hardware's sine is rough near its zeros, and on some GPUs far from the origin.
    let k = round(x * 0.63661975);
    let near = rounded_f32(fma(k, -1.5703125, x));
    let far = fma(k, -7.54979e-8, rounded_f32(fma(k, -4.837513e-4, near)));
    let r = select(far, 0.0, abs(far) > 1.5);
    let z = r * r;
    let sine = r + r * z * (-1.0 / 6 + z * (1.0 / 120 + z * (-1.0 / 5040 + z * (1.0 / 362880))));
    let cosine = 1.0 + z * (-0.5 + z * (1.0 / 24 + z * (-1.0 / 720 + z * (1.0 / 40320))));
    let quarters = i32(k) + extra_quarters;
    let value = select(sine, cosine, (quarters & 1i) != 0i);
    return select(value, -value, (quarters & 2i) != 0i);
}

fn sin_f32(x: f32) -> f32 {
    return wave_f32(x, 0i);
}

fn cos_f32(x: f32) -> f32 {
    return wave_f32(x, 1i);
}

fn tan_f32(x: f32) -> f32 {
    return wave_f32(x, 0i) / wave_f32(x, 1i);
}

fn pow_f32(x: f32, y: f32) -> f32 {
    let size = abs(x);
    let is_whole = y == trunc(y);
    // Near 1 the hardware's logarithm is rough, and a large exponent magnifies that.
    let s = (size - 1.0) / (size + 1.0);
    let z = s * s;
    let near = 2.88539008 * s * (1.0 + z * (1.0 / 3 + z * (0.2 + z * (1.0 / 7))));
    var value = select(exp2(y * select(log2(size), near, z < 0.02)), 1.0, size == 1.0);
    if (size == 0.0) | isinf_f32(x) {
        value = select(0.0, bitcast<f32>(keep_u32(0x7f800000u)), (size == 0.0) == (y < 0.0));
    } else if is_whole & (y >= 0.0) & (y < 32.0) {
        // By multiplying, so that pow(3, 2) is 9.
        let n = u32(y);
        let square = size * size;
        let fourth = square * square;
        let eighth = fourth * fourth;
        value = select(1.0, size, (n & 1u) != 0u) * select(1.0, square, (n & 2u) != 0u)
            * select(1.0, fourth, (n & 4u) != 0u) * select(1.0, eighth, (n & 8u) != 0u)
            * select(1.0, eighth * eighth, (n & 16u) != 0u);
    }
    let is_odd = is_whole & isfinite_f32(y) & (fract(abs(y) * 0.5) == 0.5);
    let is_unreal = isnan_f32(x) | isnan_f32(y) | ((x < 0.0) & isfinite_f32(x) & !is_whole);
    value = select(value, copysign_f32(value, x), is_odd);
    value = select(value, bitcast<f32>(keep_u32(0x7fc00000u)), is_unreal);
    return select(value, 1.0, (x == 1.0) | (y == 0.0));
}
