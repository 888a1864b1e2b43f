// A placement, and how it stands at this moment.

const CHUNK = 128u;
const LEVELS_MAX = 4u;
const NO_SHEET = 0xffffffffu;

struct Plant {
    spot: vec2f,
    // Its scale in thousandths, which is 0 once harvested, under its yaw in 65,536ths of a turn.
    pose: u32,
    // 0xRRGGBB, over its variant.
    look: u32,
}

// A variant and its model. Lengths are at a scale of 1.
struct Species {
    // The cylinder around the model, which has no girth while it loads.
    bottom: f32,
    top: f32,
    girth: f32,
    // A scale of one thousandth.
    unit: f32,
    sway: f32,
    lean: f32,
    sink: f32,
    shade: f32,
    card_from: f32,
    // How far off it is last seen: a + b * scale + c * scale².
    reach: vec3f,
    // The group of its finest level, and its layer of the sheets.
    group: u32,
    levels: u32,
    sheet: u32,
    floats: u32,
    casts_shadow: u32,
    is_leafy: u32,
    // Whether it is part of the canopy.
    shelters: u32,
}

// What a mesh's vertices need. It is the size of a `Card`, with which it shares a list.
struct Stance {
    place: vec3f,
    scale: f32,
    turn: vec4f,
    tint: vec3f,
    // See `is_faded`.
    fade: u32,
    // The wind's push at a height of 1, which grows with the square of the height.
    bend: vec2f,
    // How far leaves move for each unit that they are from the stem.
    flutter: f32,
    phase: f32,
}

var<storage, read> plants: array<Plant>;
var<storage, read> species: array<Species>;

fn turned_by(turn: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(turn.xyz, cross(turn.xyz, vector) + turn.w * vector);
}

// The second, and then the first.
fn both_turns(a: vec4f, b: vec4f) -> vec4f {
    return vec4f(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

fn undone(turn: vec4f) -> vec4f {
    return vec4f(-turn.xyz, turn.w);
}

fn turn_about(axis: vec3f, angle: f32) -> vec4f {
    return vec4f(axis * sin(0.5 * angle), cos(0.5 * angle));
}

fn scale_of(plant: Plant, kind: Species) -> f32 {
    return f32(plant.pose & 0xffffu) * kind.unit;
}

fn luck_of(plant: Plant) -> vec4f {
    return chances(bitcast<vec2i>(plant.spot));
}

fn rooted(plant: Plant, kind: Species) -> Stance {
    var stance: Stance;
    var height = ground_height(plant.spot);
    var lean = kind.lean;
    if kind.floats != 0u && water_level(plant.spot) > height {
        height = water_level(plant.spot);
        lean = 0.0;
    }
    stance.scale = scale_of(plant, kind);
    stance.place = vec3f(plant.spot.x, height - kind.sink * stance.scale, plant.spot.y);
    let up = normalize(mix(vec3f(0.0, 1.0, 0.0), ground_normal(plant.spot), lean));
    let tilt = normalize(vec4f(up.z, 0.0, -up.x, 1.0 + up.y));
    let yaw = f32(plant.pose >> 16u) * (TAU / 65536.0);
    stance.turn = both_turns(tilt, turn_about(vec3f(0.0, 1.0, 0.0), yaw));
    dress(&stance, plant, kind);
    return stance;
}

fn dress(stance: ptr<function, Stance>, plant: Plant, kind: Species) {
    let luck = luck_of(plant);
    // Each has a warmth of its own, and neighbours share some.
    let warmth = kind.shade * (luck.x + smooth_noise(plant.spot * 0.03).x - 1.0);
    (*stance).tint = linear_color(plant.look).rgb * (1.0 + warmth * vec3f(1.0, 0.2, -0.6));
    let wind = wind_at(plant.spot) * kind.sway;
    let tall = max(kind.top, 0.01);
    // Tall things swing slowly.
    let rate = clamp(1.1 * inverseSqrt(tall), 0.2, 1.4) * (0.85 + 0.3 * luck.y);
    let swing = sin(TAU * (vec2f(cycle(rate), cycle(rate * 0.73)) + luck.zw));
    let push = wind * (1.0 + 0.6 * swing.x) + vec2f(wind.y, -wind.x) * 0.35 * swing.y;
    (*stance).bend = 0.04 * push / (1.0 + 0.1 * length(push)) / tall;
    (*stance).flutter = min(0.035 * length(wind), 0.06);
    (*stance).phase = TAU * (cycle(1.3) + luck.z);
    (*stance).fade = pack2x16unorm(vec2f(0.0, 1.0));
}

// From the model's space to the world's.
fn swayed(stance: Stance, point: vec3f) -> vec3f {
    let wave = sin(stance.phase + dot(point, vec3f(1.9, 1.1, 1.5)));
    let height = max(point.y, 0.0);
    let flutter = wave * stance.flutter * min(length(point.xz), 2.0 * height);
    let push = stance.bend * height * height;
    let moved = vec3f(push.x + 0.4 * flutter, flutter, push.y - 0.4 * flutter);
    return stance.place + (turned_by(stance.turn, point) + moved) * stance.scale;
}

// From 0 to 1, and evenly spread in any few pixels.
fn dither(pixel: vec2f) -> f32 {
    return fract(dot(floor(pixel), vec2f(0.7548777, 0.5698403)));
}

// Two levels share out the pixels as one gives way to the other. Each has a range of the dither.
fn is_faded(fade: u32, pixel: vec2f) -> bool {
    let range = unpack2x16unorm(fade);
    // Clear of the lowest bit, which is `MAY_BLOCK`.
    let here = 0.001 + 0.998 * dither(pixel);
    return here < range.x || here >= range.y;
}
