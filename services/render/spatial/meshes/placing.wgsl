// Where each entity is at this moment, which views show it, and at what level of detail.

// The rows of the view of models, and what roster.py has counted.
struct Census {
    rows: u32,
    members: u32,
    batches: u32,
    slots: u32,
    panes: u32,
}

struct Look {
    stretch: vec3f,
    color: u32,
    metallic: f32,
    roughness: f32,
    glow: f32,
    casts_shadow: u32,
    pose: u32,
    rim_color: u32,
    rim_width: f32,
}

struct Group {
    // Around the model at rest, and in any pose.
    spheres: array<vec4f, 2>,
    levels: u32,
    first_vertex: u32,
}

struct Instance {
    // Three rows of a matrix, so a point goes on its left.
    to_world: mat3x4f,
    tint: vec4f,
    // Times a normal, they make up for what `to_world` does to it where it stretches.
    unstretch: vec3f,
    // Negative if it is mirrored.
    hand: f32,
    pose: u32,
    first_vertex: u32,
    rim_color: u32,
    rim_width: f32,
    // Metallic, roughness and glow.
    finish: vec3f,
}

var<uniform> census: Census;
var<storage, read> mesh_motions: array<f32>;
var<storage, read> mesh_looks: array<Look>;
var<storage, read> mesh_members: array<vec2u>;
var<storage, read> mesh_groups: array<Group>;
var<storage, read> mesh_instances: array<Instance>;
var<storage, read_write> mesh_instances_out: array<Instance>;
// A bit for each view that shows it, and its level from bit 8 up.
var<storage, read> mesh_marks: array<u32>;
var<storage, read_write> mesh_marks_out: array<u32>;

// As in sight.py.
const JUMP_METRES = 10.0;
const NUMBER_MAX = 1e7;
// A model gets coarser when its radius is this share of the picture's height, and at each halving.
const FINEST_SHARE = 0.07;

struct Placing {
    position: vec3f,
    angles: vec3f,
    scale: f32,
}

fn placing_at(first: u32, row: u32) -> Placing {
    var numbers: array<f32, 7>;
    for (var column = 0u; column < 7u; column++) {
        numbers[column] = mesh_motions[(first + column) * census.rows + row];
    }
    let position = vec3f(numbers[0], numbers[1], numbers[2]);
    return Placing(position, vec3f(numbers[3], numbers[4], numbers[5]), numbers[6]);
}

fn is_sane(placing: Placing) -> bool {
    let scale = vec3f(placing.scale);
    let most = max(abs(placing.position), max(abs(placing.angles), abs(scale)));
    let has_numbers = is_finite(placing.position) && is_finite(placing.angles) && is_finite(scale);
    return has_numbers && all(most <= vec3f(NUMBER_MAX));
}

fn on_the_way(now: Placing, before: Placing) -> Placing {
    let back = before.position - now.position;
    if !is_sane(before) || any(abs(back) > vec3f(JUMP_METRES * frame.ticks)) {
        return now;
    }
    let turn = before.angles - now.angles;
    return Placing(
        now.position + back * frame.lag,
        now.angles + (turn - TAU * round(turn / TAU)) * frame.lag,
        // Its triangles are wound for the sign that it has now.
        select(mix(now.scale, before.scale, frame.lag), now.scale, now.scale * before.scale < 0.0),
    );
}

fn level_at(center: vec3f, radius: f32) -> u32 {
    let zoom = views[MAIN].focal / views[MAIN].size.y;
    let share = radius * zoom * frame.detail / max(distance(center, frame.eye), 1e-6);
    return u32(clamp(ceil(log2(FINEST_SHARE / max(share, 1e-9))), 0.0, 30.0));
}

@compute @workgroup_size(64)
fn place_instances(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= census.members {
        return;
    }
    let row = mesh_members[id.x].x;
    let group = &mesh_groups[mesh_members[id.x].y];
    let look = mesh_looks[row];
    let now = placing_at(0u, row);
    let placing = on_the_way(now, placing_at(7u, row));
    let sides = look.stretch * placing.scale;
    let longest = max(abs(sides.x), max(abs(sides.y), abs(sides.z)));
    if !is_sane(now) || longest < 1e-12 {
        mesh_marks_out[id.x] = 0u;
        return;
    }
    // A side of no length would leave no normal.
    let signs = select(vec3f(1.0), vec3f(-1.0), sides < vec3f(0.0));
    let shares = max(abs(sides) / longest, vec3f(1e-5));
    let size = signs * shares * longest;
    let turn = turn_of(placing.angles - TAU * round(placing.angles / TAU));
    let to_world = transpose(
        mat4x3f(turn[0] * size.x, turn[1] * size.y, turn[2] * size.z, placing.position)
    );
    mesh_instances_out[id.x] = Instance(
        to_world,
        linear_color(look.color),
        1.0 / (shares * shares * longest),
        signs.x * signs.y * signs.z,
        look.pose,
        (*group).first_vertex,
        look.rim_color,
        look.rim_width,
        vec3f(min(look.metallic, 1.0), min(look.roughness, 1.0), clamp(look.glow, 0.0, 3e4)),
    );
    let sphere = (*group).spheres[min(look.pose, 1u)];
    let center = vec4f(sphere.xyz, 1.0) * to_world;
    let level = level_at(center, (*group).spheres[0].w * longest);
    var mark = min(level, (*group).levels - 1u) << 8u;
    let wanted = select(FIRST_CASCADE, VIEWS_MAX, look.casts_shadow != 0u);
    for (var index = 0u; index < wanted; index++) {
        mark |= u32(sphere_shows(index, center, sphere.w * longest)) << index;
    }
    mesh_marks_out[id.x] = mark;
}
