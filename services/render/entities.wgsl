// The world's boxes, circles and sprites.

const BOX = 0u;
const CIRCLE = 1u;
const SPRITE = 2u;

// Where each of a view's columns starts in `columns`. The order is that of entities.py.
struct Starts {
    now: vec4u,     // x, y, angle, colour
    before: vec4u,  // x, y, angle
    form: vec4u,    // width or radius or scale, height, image corner and flip, image size
}

@group(1) @binding(0) var<storage, read> columns: array<u32>;
@group(1) @binding(1) var<uniform> starts: array<Starts, 3>;

struct Corner {
    @builtin(position) position: vec4f,
    // A texel of an atlas, or for a circle the pixels from its centre.
    @location(0) point: vec2f,
    // The first and last texel centres that may be sampled, or for a circle its radius.
    @location(1) @interpolate(flat) bounds: vec4f,
    @location(2) @interpolate(flat) color: vec4f,
    @location(3) @interpolate(flat) kind: u32,
}

fn real(index: u32) -> f32 {
    return bitcast<f32>(columns[index]);
}

// x, y and angle, `lag` of the way back from one frame to the frame before.
fn pose_between(before: vec3f, now: vec3f) -> vec3f {
    var back = before - now;
    if !finite(back) || length(back.xy) > scene.move_max {
        return now;
    }
    back.z -= TAU * round(back.z / TAU);
    return now + back * scene.lag;
}

@vertex
fn place(@builtin(vertex_index) vertex: u32, @location(0) kind_and_row: u32) -> Corner {
    let kind = kind_and_row >> 30u;
    let row = kind_and_row & 0x3fffffffu;
    let now = starts[kind].now + row;
    let before = starts[kind].before + row;
    let form = starts[kind].form + row;

    var pose = vec3f(real(now.x), real(now.y), 0.0);
    var old_pose = vec3f(real(before.x), real(before.y), 0.0);
    if kind != CIRCLE {
        pose.z = real(now.z);
        old_pose.z = real(before.z);
    }
    pose = pose_between(old_pose, pose);

    let unit = unit_corner(vertex);
    var size = vec2f(real(form.x) * scene.scale);
    var point = vec2f(0.0);
    var bounds = vec4f(0.0);
    var nudge = scene.nudge;
    if kind == BOX {
        size.y = real(form.y) * scene.scale;
    } else if kind == CIRCLE {
        bounds.x = size.x;
        size = select(vec2f(0.0), 2.0 * size + 2.0, size.x > 0.0);  // room for the soft edge
        point = (unit - 0.5) * size;
        nudge = 0.0;
    } else {
        let spot = columns[form.z];
        let texels = vec4f(halves(spot), halves(columns[form.w]));
        let across = select(unit.x, 1.0 - unit.x, (spot >> 31u) == 1u);
        size *= texels.zw;
        point = texels.xy + vec2f(across, unit.y) * texels.zw;
        bounds = texel_bounds(texels);
    }

    let arm = (unit - 0.5) * size;
    let turn = select(vec2f(cos(pose.z), sin(pose.z)), vec2f(1.0, 0.0), pose.z == 0.0);
    let turned = vec2f(arm.x * turn.x - arm.y * turn.y, arm.x * turn.y + arm.y * turn.x);
    let pixel = scene.origin + pose.xy * scene.scale + turned - nudge;
    let drawable = finite(pose) && finite(vec3f(size, 0.0));
    let position = clip_position(select(vec2f(0.0), pixel, drawable));
    return Corner(position, point, bounds, premultiplied(columns[now.w]), kind);
}

@fragment
fn paint(in: Corner) -> @location(0) vec4f {
    var ink = vec4f(1.0);
    if in.kind == CIRCLE {
        ink = vec4f(saturate(in.bounds.x - length(in.point) + 0.5));
    } else if in.kind == SPRITE {
        ink = sample_atlas(in.point, in.bounds);
    }
    return in.color * ink;
}
