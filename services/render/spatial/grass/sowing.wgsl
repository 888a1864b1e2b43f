// Places the blades that the camera sees.
//
// They stand on several lattices, each twice as wide-spaced as the last and reaching twice as far.
// A blade keeps its place in the world, and narrows to nothing at a distance of its own. So the
// grass thins with the square of the distance, and there is no ring at which it does.

const LATTICES = 5u;
// The share of the finest lattice's reach within which blades are curved.
const CURVED_REACH = 0.75;

struct Meadow {
    // Of the finest lattice, in metres.
    spacing: f32,
    reach: f32,
    // Blades along a lattice's side.
    side: u32,
    height: f32,
    // Of a blade that is near.
    width: f32,
    flowers: f32,
    // Where each shape's list begins in `blades`, and where the last ends.
    starts: vec4u,
}

struct BladeDraw {
    indices: u32,
    instances: u32,
    firsts: array<u32, 3>,
}

// What grows at a place.
struct Sward {
    color: vec3f,
    thickness: f32,
    upright: vec3f,
}

var<uniform> meadow: Meadow;
var<storage, read_write> blades_out: array<Blade>;
var<storage, read_write> tallies: array<atomic<u32>, 3>;
var<storage, read_write> blade_counts_out: array<u32, 3>;
var<storage, read_write> blade_draws: array<BladeDraw, 3>;

fn sward_at(xz: vec2f) -> Sward {
    let uv = ground_uv(xz);
    let shape = textureSampleLevel(ground_shapes, smooth_clamp, uv, 0.0);
    var shares = array(
        textureSampleLevel(first_shares, smooth_clamp, uv, 0.0),
        textureSampleLevel(last_shares, smooth_clamp, uv, 0.0),
    );
    var sum = vec4f(0.0);
    var whole = 1e-6;
    for (var index = 0u; index < palette.count; index++) {
        // Cubed, since the ground shows mostly the cover that it has most of.
        let share = shares[index / 4u][index % 4u];
        let shown = share * share * share;
        sum += vec4f(palette.covers[index].blades, 1.0) * palette.covers[index].grass * shown;
        whole += shown;
    }
    let color = tinted(sum.rgb / max(sum.a, 1e-6), shape, 1.0);
    return Sward(color, sum.a / whole, ground_normal_of(shape));
}

fn plant(shape: u32, root: vec3f, tip: vec3f, across: vec2f, normal: vec3f, color: vec3f, near: f32) {
    let slot = meadow.starts[shape] + atomicAdd(&tallies[shape], 1u);
    if slot < meadow.starts[shape + 1u] {
        blades_out[slot] = Blade(root, pack4x8unorm(vec4f(sqrt(color), near)), vec4u(
            pack2x16float(tip.xz),
            pack2x16float(vec2f(tip.y, 0.0)),
            pack2x16float(across),
            pack4x8snorm(vec4f(normal, 0.0)),
        ));
    }
}

fn petal_color(chance: f32) -> vec3f {
    let cool = select(vec3f(0.3, 0.2, 0.75), vec3f(0.75, 0.25, 0.42), chance > 0.8);
    let warm = select(vec3f(0.85, 0.55, 0.02), vec3f(0.85, 0.85, 0.8), chance > 0.42);
    return select(warm, cool, chance > 0.66);
}

fn heading(turns: f32) -> vec2f {
    return vec2f(cos(turns * TAU), sin(turns * TAU));
}

// From the root to the tip, for a blade of length 1 that is pushed over so far.
fn bowed(push: vec2f) -> vec3f {
    return normalize(vec3f(push.x, 1.0, push.y));
}

// `grown` falls to 0 as the blade leaves the picture.
fn grow(root: vec3f, sward: Sward, cell: vec2i, away: f32, grown: f32) {
    let own = chances(cell + vec2i(7919, 0));
    let rare = unpack2x16unorm(pack4x8unorm(chances(cell + vec2i(0, 7919))));
    let tuft = smooth_noise(root.xz * 2.3);
    let drift = smooth_noise(root.xz * 0.21 + tuft.zw * 0.25);
    let reaches = away / meadow.reach;
    // All that sets a blade apart from the ground fades, until it is the ground's colour.
    let near = 1.0 - smoothstep(0.0, 3.4, log2(max(reaches, 1.0)));
    let last = 1.0 - smoothstep(0.3, 1.0, reaches / f32(1u << (LATTICES - 1u)));
    let is_flower = rare.x < meadow.flowers * 3.0 * smoothstep(0.35, 0.85, drift.z);
    let is_stalk = is_flower || rare.y < 0.07 * drift.y * drift.y;

    let lush = (0.55 + 0.55 * tuft.x) * (0.6 + 0.6 * drift.x) * (0.75 + 0.25 * sward.thickness);
    let tall = meadow.height * lush * last * select(0.5 + 0.7 * own.x, 1.1 + 0.4 * own.x, is_stalk);
    let facing = heading(own.y);
    let droop = select(0.15 + 1.1 * own.z * own.z, 0.2 * own.z, is_stalk);
    let flutter = sin(TAU * (cycle(0.9) + own.w + tuft.y)) + 0.5 * sin(TAU * (cycle(2.3) + own.x));
    let gust = wind_at(root.xz);
    let push = gust * (0.5 + 0.1 * flutter) + facing * length(gust) * 0.09 * flutter;
    let tip = tall * bowed(facing * droop + (tuft.zw - 0.5) * 0.7 + push);

    let spread = pow(max(1.0, reaches * 2.0), 0.75);
    let half = 0.5 * meadow.width * spread * grown * select(0.7 + 0.6 * own.w, 0.45, is_stalk);
    // One that is seen edge on would flicker and cover nothing, so it turns towards the eye.
    let to_eye = normalize(frame.eye.xz - root.xz + 1e-4);
    let face = normalize(facing * select(-1.0, 1.0, dot(facing, to_eye) > 0.0) + to_eye * 0.5);
    let across = vec2f(face.y, -face.x) * half;

    let straw = luminance(sward.color) * vec3f(2.3, 1.65, 0.6);
    var color = sward.color * (0.72 + 0.36 * own.w + 0.3 * tuft.y);
    color *= 1.0 + (tuft.x - 0.5) * vec3f(-0.5, -0.1, 0.0);
    color = mix(color, straw, select(0.6 * pow(own.z, 8.0), 0.8, is_stalk && !is_flower));
    let lit = meadow_normal(sward.upright, 1.0);
    let normal = normalize(lit + vec3f(facing.x, 0.0, facing.y) * 0.4 * near * near);
    let shape = select(STRAIGHT, CURVED, reaches < CURVED_REACH * (0.7 + 0.6 * own.w));
    plant(shape, root, tip, across, normal, mix(sward.color, color, near), near);
    if is_flower && reaches < 6.0 {
        let radius = (0.013 + 0.011 * own.w) * spread * grown * saturate(3.0 - 0.5 * reaches);
        let looks = normalize(vec3f(to_eye.x, 1.3, to_eye.y) + vec3f(facing.x, 0.0, facing.y) * 0.7);
        let petals = petal_color(drift.w + 0.35 * (own.x - 0.5));
        plant(FLOWER, root + tip, looks, facing * radius, lit, petals, near);
    }
}

@compute @workgroup_size(8, 8)
fn sow(@builtin(global_invocation_id) id: vec3u) {
    let scale = f32(1u << id.z);
    let spacing = meadow.spacing * scale;
    let place = vec2i(floor(frame.eye.xz / spacing)) + vec2i(id.xy) - i32(meadow.side / 2u);
    let cell = place + i32(id.z) * 104729;
    let chance = chances(cell);
    let xz = (vec2f(place) + chance.xy) * spacing;
    let limit = meadow.reach * scale * (0.45 + 0.55 * chance.z);
    if distance(xz, frame.eye.xz) >= limit {
        return;
    }
    let root = vec3f(xz.x, ground_height(xz), xz.y);
    let away = distance(root, frame.eye);
    if away >= limit || !sphere_shows(MAIN, root, 2.0 * meadow.height + 0.003 * away + 0.05) {
        return;
    }
    var sward = sward_at(xz);
    sward.thickness *= smoothstep(0.02, 0.25, root.y - water_level(xz));
    // Thin grass gathers in tufts.
    let tufted = smoothstep(0.3, 0.8, smooth_noise(xz * 2.3).x) * 2.2;
    if sward.thickness * mix(tufted, 1.0, sward.thickness) > 0.03 + 0.96 * chance.w {
        grow(root, sward, cell, away, saturate(5.0 - 5.0 * away / limit));
    }
}

@compute @workgroup_size(3)
fn count_blades(@builtin(local_invocation_index) shape: u32) {
    let room = meadow.starts[shape + 1u] - meadow.starts[shape];
    blade_counts_out[shape] = min(atomicExchange(&tallies[shape], 0u), room);
    blade_draws[shape].instances = (blade_counts_out[shape] + BUNCH - 1u) / BUNCH;
}
