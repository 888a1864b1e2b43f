// Sine and cosine in half turns, whose whole turns come off exactly.

__device__ real half_turn_sin(real size, int extra_turns) {
    real within = size - 2 * floor(size * 0.5f), k = rint(2 * within);
    real rest = (within - k * 0.5f) * (real)3.141592653589793;
    real sine = near_sin(rest), cosine = near_cos(rest);
    int turns = whole(k) + extra_turns;
    real value = turns & 1 ? cosine : sine;
    // Subtracted, so that a zero stays positive.
    return turns & 2 ? 0 - value : value;
}

__device__ real tw_sinpi(real x) { return half_turn_sin(fabs(x), 0) * copysign((real)1, x); }
__device__ real tw_cospi(real x) { return half_turn_sin(fabs(x), 1); }
