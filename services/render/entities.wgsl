// Where the world's boxes, circles and sprites lie. Another file paints them.

const BOX = 0u;
const CIRCLE = 1u;
const SPRITE = 2u;
// Of a scatter. It is painted as a box, or with the top bit of its corner as a sprite.
const PLACEMENT = 3u;
const FLIP_Y = 1u;
const ADD = 2u;

// Where each of a view's columns starts in `columns`. The order is that of entities.py.
struct Starts {
    now: vec4u,     // x, y, angle, colour
    before: vec4u,  // x, y, angle; and the style, or 0 if no row has one
    form: vec4u,    // width or radius or scale, height, image corner and flip, image size
}

struct Style {
    params: vec4f,
    stretch: vec2f,
    pivot: vec2f,
    flags: u32,
}

@group(1) @binding(0) var<storage, read> columns: array<u32>;
@group(1) @binding(1) var<uniform> starts: array<Starts, 4>;
@group(1) @binding(2) var<storage, read> styles: array<Style>;

// One corner of an entity.
struct Placed {
    position: vec4f,
    kind: u32,
    // From 0 to 1 across it, after flips. A circle's runs a little over, for its soft edge.
    uv: vec2f,
    // In pixels, before it is turned.
    size: vec2f,
    // A sprite's region of the atlas.
    texels: vec4f,
    color: u32,
    style: Style,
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

fn placed(vertex: u32, kind_and_row: u32) -> Placed {
    var kind = kind_and_row >> 30u;
    let row = kind_and_row & 0x3fffffffu;
    let now = starts[kind].now + row;
    let before = starts[kind].before + row;
    let form = starts[kind].form + row;
    var style = Style(vec4f(0.0), vec2f(1.0), vec2f(0.5), 0u);
    if before.w != row {
        style = styles[columns[before.w]];
    }

    var pose = vec3f(real(now.x), real(now.y), 0.0);
    var old_pose = vec3f(real(before.x), real(before.y), 0.0);
    if kind != CIRCLE {
        pose.z = real(now.z);
        old_pose.z = real(before.z);
    }
    let origin = scene.origin + select(vec2f(0.0), scene.slip, old_pose.xy != pose.xy);
    pose = pose_between(old_pose, pose);

    var unit = unit_corner(vertex);
    var size = real(form.x) * scene.scale * style.stretch;
    var texels = vec4f(0.0);
    var flips = vec2(false, (style.flags & FLIP_Y) != 0u);
    var nudge = scene.nudge;
    if kind == BOX {
        size.y = real(form.y) * scene.scale * style.stretch.y;
    } else if kind == CIRCLE {
        size *= select(0.0, 2.0, real(form.x) > 0.0);
        unit += select(vec2f(0.0), (2.0 * unit - 1.0) / abs(size), size != vec2f(0.0));
        nudge = 0.0;
    } else if kind == PLACEMENT {
        let spot = columns[form.z];
        size.y = real(form.y) * scene.scale;
        texels = vec4f(halves(spot), halves(columns[form.w]));
        kind = select(BOX, SPRITE, (spot >> 31u) == 1u);
    } else {
        let spot = columns[form.z];
        texels = vec4f(halves(spot), halves(columns[form.w]));
        flips.x = (spot >> 31u) == 1u;
        size *= texels.zw;
    }

    // The pivot is a point of the image, so it goes with a flip.
    let arm = (unit - select(style.pivot, 1.0 - style.pivot, flips)) * size;
    let turn = select(vec2f(cos(pose.z), sin(pose.z)), vec2f(1.0, 0.0), pose.z == 0.0);
    let turned = vec2f(arm.x * turn.x - arm.y * turn.y, arm.x * turn.y + arm.y * turn.x);
    let pixel = origin + pose.xy * scene.scale + turned - nudge;
    let drawable = finite(pose) && finite(vec3f(arm, 0.0));
    let position = clip_position(select(vec2f(0.0), pixel, drawable));
    let uv = select(unit, 1.0 - unit, flips);
    return Placed(position, kind, uv, abs(size), texels, columns[now.w], style);
}

// How much of a pixel lies in the ellipse that fills `size`, by its distance from the edge.
fn disc_cover(uv: vec2f, size: vec2f) -> f32 {
    let point = 2.0 * uv - 1.0;
    let reach = max(length(point), 1e-6);
    let slope = max(length(2.0 * point / size) / reach, 2.0 / max(size.x, size.y));
    return saturate((1.0 - reach) / slope + 0.5);
}

// With no alpha, blending adds.
fn blended(color: vec4f, adds: bool) -> vec4f {
    return vec4f(color.rgb, select(color.a, 0.0, adds));
}
