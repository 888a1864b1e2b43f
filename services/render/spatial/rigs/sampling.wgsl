// What the clips that an instance plays say of one part of one bone, or of one morph weight.

const STEP = 0u;
const CUBIC = 2u;

// Of each three, the clip that plays, the one mixed with it and the one that is fading out.
struct Playing {
    // Where their tracks are within the rig, or 0 for the rest pose.
    clips: vec3u,
    // A bit for each that loops.
    loops: u32,
    // Mixed clips keep in step, so the second has no time of its own.
    times: vec2f,
    // What the times were more in the frame before, and likewise the shares of the last two.
    times_back: vec2f,
    shares: vec2f,
    shares_back: vec2f,
    seconds: vec3f,
    rig: u32,
    morph: array<f32, 8>,
    pose: u32,
}

struct Instant {
    rig: u32,
    clips: vec3u,
    times: vec3f,
    shares: vec2f,
}

fn instant_of(playing: Playing) -> Instant {
    let lengths = playing.seconds.xz;
    let raw = playing.times + playing.times_back * frame.lag;
    let wrapped = raw - lengths * floor(raw / max(lengths, vec2f(1e-6)));
    let loops = (vec2u(playing.loops) & vec2u(1u, 2u)) != vec2u(0u);
    let times = clamp(select(raw, wrapped, loops), vec2f(0.0), lengths);
    let in_step = times.x / max(lengths.x, 1e-6) * playing.seconds.y;
    let shares = playing.shares + playing.shares_back * frame.lag;
    return Instant(playing.rig, playing.clips, vec3f(times.x, in_step, times.y), shares);
}

fn rig_floats(at: u32) -> vec4f {
    return bitcast<vec4f>(rig_data[at]);
}

fn key_time(first: u32, key: u32) -> f32 {
    return rig_floats(first + key / 4u)[key % 4u];
}

// The last key that is not after `time`, or else the first.
fn key_before(first: u32, count: u32, time: f32) -> u32 {
    var low = 0u;
    var high = count;
    while (high - low > 1u) {
        let middle = (low + high) / 2u;
        if (key_time(first, middle) <= time) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}

fn unit_turn(turn: vec4f) -> vec4f {
    let squared = dot(turn, turn);
    return select(vec4f(0.0, 0.0, 0.0, 1.0), turn * inverseSqrt(squared), squared > 1e-20);
}

// A turn goes the short way, at an even pace.
fn between(first: vec4f, second: vec4f, share: f32, is_turn: bool) -> vec4f {
    if (!is_turn) {
        return mix(first, second, share);
    }
    let a = unit_turn(first);
    let b = unit_turn(second) * select(1.0, -1.0, dot(first, second) < 0.0);
    let cosine = dot(a, b);
    if (cosine > 0.995) {
        return mix(a, b, share);
    }
    let angle = acos(cosine) * share;
    return a * cos(angle) + normalize(b - a * cosine) * sin(angle);
}

fn sampled(rig: u32, clip: u32, slot: u32, time: f32, rest: vec4f, is_turn: bool) -> vec4f {
    // Where its times and its values are, how many keys it has, and what lies between them.
    let track = rig_data[rig + clip + slot];
    if (clip == 0u || track.z == 0u) {
        return rest;
    }
    let early = key_before(rig + track.x, track.z, time);
    let late = min(early + 1u, track.z - 1u);
    let start = key_time(rig + track.x, early);
    let gap = key_time(rig + track.x, late) - start;
    let share = select(0.0, saturate((time - start) / gap), gap > 0.0 && track.w != STEP);
    let values = rig + track.y;
    if (track.w != CUBIC) {
        return between(rig_floats(values + early), rig_floats(values + late), share, is_turn);
    }
    let leaving = values + 3u * early;
    let arriving = values + 3u * late;
    let eased = share * share * (3.0 - 2.0 * share);
    let slopes = rig_floats(leaving + 2u) * (1.0 - share) - rig_floats(arriving) * share;
    let level = mix(rig_floats(leaving + 1u), rig_floats(arriving + 1u), eased);
    return level + slopes * (gap * share * (1.0 - share));
}

fn blended(now: Instant, slot: u32, rest: vec4f, is_turn: bool) -> vec4f {
    var value = rest;
    let shares = vec3f(1.0, now.shares);
    for (var layer = 0; layer < 3; layer++) {
        if (shares[layer] > 0.0) {
            let own = sampled(now.rig, now.clips[layer], slot, now.times[layer], rest, is_turn);
            value = between(value, own, shares[layer], is_turn);
        }
    }
    return value;
}
