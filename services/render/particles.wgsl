// Particles. Each is a function of its run, its number and the time.

const TICKS_PER_SECOND = 60.0;
const SOFT_DOT = 0xffffffffu;

// An emitter's fields, in the order of births.py.
struct Look {
    life: f32,
    life_variation: f32,
    speed: f32,
    speed_variation: f32,
    spread: f32,
    width: f32,
    height: f32,
    gravity_x: f32,
    gravity_y: f32,
    drag: f32,
    spin: f32,
    size: f32,
    size_to: f32,
    color: u32,
    color_to: u32,
}

// Not a vec3f, which would be padded.
struct Pose {
    x: f32,
    y: f32,
    direction: f32,
}

// Times are in ticks.
struct Run {
    // Its instances, oldest first, and the number of the last among its emitter's particles.
    start: u32,
    count: u32,
    newest: u32,
    key: u32,
    seed: u32,
    // The last tick that it flowed on, and how long ago that was.
    end: u32,
    age: f32,
    // The time between births, and the share of it from the last birth to the end.
    spacing: f32,
    phase: f32,
    // Any longer before the end, the emitter was at `origin`.
    moving_ticks: f32,
    life_max: f32,
    origin: Pose,
    image_corner: u32,
    image_size: u32,
    look: Look,
}

struct Move {
    key: u32,
    start: Pose,
    end: Pose,
}

// The moves, in the order of their keys, that took `ticks` and ended with the tick `end`.
struct Leg {
    first: u32,
    count: u32,
    end: u32,
    ticks: u32,
}

struct Totals {
    runs: u32,
    // What `scene.lag` is a share of.
    ticks: u32,
    moves: u32,
}

@group(1) @binding(0) var<uniform> totals: Totals;
@group(1) @binding(1) var<storage, read> runs: array<Run>;
// Rings: by tick, and by the count of all moves so far.
@group(1) @binding(2) var<storage, read> legs: array<Leg>;
@group(1) @binding(3) var<storage, read> moves: array<Move>;

struct Corner {
    @builtin(position) position: vec4f,
    // A texel of the atlas, or for a dot from -1 to 1 across it.
    @location(0) point: vec2f,
    // The texels that may be sampled, or negative for a dot.
    @location(1) @interpolate(flat) bounds: vec4f,
    @location(2) @interpolate(flat) color: vec4f,
}

fn scramble(bits: u32) -> u32 {
    var mixed = (bits ^ (bits >> 16u)) * 0x85ebca6bu;
    mixed = (mixed ^ (mixed >> 13u)) * 0xc2b2ae35u;
    return mixed ^ (mixed >> 16u);
}

// A particle's nth pair of numbers from -1 to 1.
fn dice(seed: u32, nth: u32) -> vec2f {
    return unpack2x16snorm(scramble(seed + nth * 0x9e3779b9u));
}

fn as_vector(pose: Pose) -> vec3f {
    return vec3f(pose.x, pose.y, pose.direction);
}

fn run_of(instance: u32) -> u32 {
    var low = 0u;
    for (var count = totals.runs; count > 1u; count -= count / 2u) {
        low += select(0u, count / 2u, runs[low + count / 2u].start <= instance);
    }
    return low;
}

// The emitter's pose `back` ticks before the run's end, with a w of 0 if that is forgotten.
fn birthplace(run: Run, back: f32) -> vec4f {
    if back >= run.moving_ticks {
        return vec4f(as_vector(run.origin), 1.0);
    }
    let tick = run.end - u32(back);
    let leg = legs[tick % arrayLength(&legs)];
    let ring = arrayLength(&moves);
    var low = leg.first;
    for (var count = leg.count; count > 1u; count -= count / 2u) {
        low += select(0u, count / 2u, moves[(low + count / 2u) % ring].key <= run.key);
    }
    let found = moves[low % ring];
    if found.key != run.key || leg.end - tick >= leg.ticks || totals.moves - leg.first > ring {
        return vec4f(0.0);
    }
    var way = as_vector(found.start) - as_vector(found.end);
    let move_max = scene.move_max / f32(totals.ticks) * f32(leg.ticks);
    if !finite(way) || length(way.xy) > move_max {
        way = vec3f(0.0);
    }
    way.z -= TAU * round(way.z / TAU);
    let share = (f32(leg.end - tick) + fract(back)) / f32(leg.ticks);
    return vec4f(as_vector(found.end) + way * share, 1.0);
}

// How far a unit of starting speed, and a unit of gravity, have carried it against drag.
fn carried(drag: f32, seconds: f32) -> vec2f {
    let slowed = drag * seconds;
    if slowed < 0.1 {  // where the exact form would cancel to noise
        let fall = 0.5 - slowed / 6.0 + slowed * slowed / 24.0;
        return vec2f(1.0 - slowed * fall, fall * seconds) * seconds;
    }
    let coast = (1.0 - exp(-slowed)) / drag;
    return vec2f(coast, (seconds - coast) / drag);
}

fn tint(look: Look, worn: f32) -> vec4f {
    let last = select(look.color_to, look.color & 0xffffff00u, look.color_to == 0u);
    let straight = mix(unpack4x8unorm(look.color).wzyx, unpack4x8unorm(last).wzyx, worn);
    return vec4f(straight.rgb * straight.a, straight.a);
}

@vertex
fn place(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Corner {
    let run = runs[run_of(instance)];
    let look = run.look;
    let younger = run.start + run.count - 1u - instance;
    let seed = scramble(scramble(scramble(run.key) + run.seed) + run.newest - younger);
    let back = (f32(younger) + run.phase) * run.spacing;
    let seconds = (run.age + back - scene.lag * f32(totals.ticks)) / TICKS_PER_SECOND;
    let variation = saturate(vec2f(look.life_variation, look.speed_variation));
    let varied = vec2f(look.life, look.speed) * (1.0 + variation * dice(seed, 0u));
    let life = min(varied.x, run.life_max / TICKS_PER_SECOND);
    var corner: Corner;
    corner.position.w = 1.0;
    if seconds < 0.0 || seconds >= life {
        return corner;
    }

    let born = birthplace(run, back);
    let turns = dice(seed, 1u);
    let heading = born.z + 0.5 * look.spread * turns.x;
    let carry = carried(max(look.drag, 0.0), seconds);
    let center = born.xy + 0.5 * vec2f(look.width, look.height) * dice(seed, 2u)
        + vec2f(cos(heading), sin(heading)) * varied.y * carry.x
        + vec2f(look.gravity_x, look.gravity_y) * carry.y;
    let worn = seconds / life;
    let side = mix(look.size, select(look.size_to, look.size, look.size_to < 0.0), worn);

    let unit = unit_corner(vertex);
    var arm = (unit - 0.5) * max(side, 0.0) * scene.scale;
    if run.image_size == SOFT_DOT {
        corner.point = 2.0 * unit - 1.0;
        corner.bounds = vec4f(-1.0);
    } else {
        let texels = vec4f(halves(run.image_corner), halves(run.image_size));
        arm *= texels.zw / max(max(texels.z, texels.w), 1.0);
        corner.point = texels.xy + unit * texels.zw;
        corner.bounds = texel_bounds(texels);
    }
    if look.spin != 0.0 {
        let angle = 0.5 * TAU * turns.y + look.spin * seconds;
        arm = arm * cos(angle) + vec2f(-arm.y, arm.x) * sin(angle);
    }
    let pixel = scene.origin + center * scene.scale + arm - scene.nudge;
    if born.w != 0.0 && finite(vec3f(pixel, heading)) && finite(vec3f(varied, side)) {
        corner.position = clip_position(pixel);
        corner.color = tint(look, worn);
    }
    return corner;
}

@fragment
fn paint(in: Corner) -> @location(0) vec4f {
    if in.bounds.x < 0.0 {
        let cover = saturate(1.0 - dot(in.point, in.point));
        return in.color * cover * cover;
    }
    return in.color * sample_atlas(in.point, in.bounds);
}
