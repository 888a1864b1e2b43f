// Everything is a quad. Colours stay in sRGB bytes throughout, so opaque ones come out exact.

const BOX = 0u;
const CIRCLE = 1u;
const SPRITE = 2u;
const GLYPH = 3u;
const TAU = 6.283185307;

// Where each of a view's columns starts in `columns`. The order is that of entities.py.
struct Starts {
    now: vec4u,     // x, y, angle, colour
    before: vec4u,  // x, y, angle
    form: vec4u,    // width or radius or scale, height, image corner and flip, image size
}

struct Scene {
    target_size: vec2f,
    // World to pixels.
    origin: vec2f,
    scale: f32,
    // How far back towards the frame before, from 0 to 1.
    lag: f32,
    // A longer move is a jump, and is not drawn part of the way.
    move_max: f32,
    // In pixels. Keeps pixel centres off texel edges, where rounding would pick the texel.
    nudge: f32,
    starts: array<Starts, 3>,
}

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var<storage, read> columns: array<u32>;
@group(0) @binding(2) var images: texture_2d<f32>;
@group(0) @binding(3) var image_sampler: sampler;
@group(0) @binding(4) var glyphs: texture_2d<f32>;
@group(0) @binding(5) var glyph_sampler: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    // A texel of an atlas, or for a circle the pixels from its centre.
    @location(0) point: vec2f,
    // The first and last texel centres that may be sampled, or for a circle its radius.
    @location(1) @interpolate(flat) bounds: vec4f,
    @location(2) @interpolate(flat) color: vec4f,
    @location(3) @interpolate(flat) kind: u32,
}

fn unit_corner(vertex: u32) -> vec2f {
    return vec2f(f32(vertex & 1u), f32(vertex >> 1u));
}

fn real(index: u32) -> f32 {
    return bitcast<f32>(columns[index]);
}

// By the bits, since a shader compiler may assume that no float is NaN.
fn finite(value: vec3f) -> bool {
    return all((bitcast<vec3u>(value) & vec3u(0x7f800000u)) != vec3u(0x7f800000u));
}

fn halves(word: u32) -> vec2f {
    return vec2f(f32(word & 0x7fffu), f32((word >> 16u) & 0x7fffu));
}

fn corner(pixel: vec2f, point: vec2f, bounds: vec4f, color: u32, kind: u32) -> Corner {
    let clip = (pixel / scene.target_size * 2.0 - 1.0) * vec2f(1.0, -1.0);
    let straight = unpack4x8unorm(color).wzyx;
    let premultiplied = vec4f(straight.rgb * straight.a, straight.a);
    return Corner(vec4f(clip, 0.0, 1.0), point, bounds, premultiplied, kind);
}

fn texel_bounds(texels: vec4f) -> vec4f {
    return vec4f(texels.xy + 0.5, texels.xy + texels.zw - 0.5);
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
fn entity(@builtin(vertex_index) vertex: u32, @location(0) kind_and_row: u32) -> Corner {
    let kind = kind_and_row >> 30u;
    let row = kind_and_row & 0x3fffffffu;
    let now = scene.starts[kind].now + row;
    let before = scene.starts[kind].before + row;
    let form = scene.starts[kind].form + row;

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
        let place = columns[form.z];
        let texels = vec4f(halves(place), halves(columns[form.w]));
        let across = select(unit.x, 1.0 - unit.x, (place >> 31u) == 1u);
        size *= texels.zw;
        point = texels.xy + vec2f(across, unit.y) * texels.zw;
        bounds = texel_bounds(texels);
    }

    let arm = (unit - 0.5) * size;
    let turn = select(vec2f(cos(pose.z), sin(pose.z)), vec2f(1.0, 0.0), pose.z == 0.0);
    let turned = vec2f(arm.x * turn.x - arm.y * turn.y, arm.x * turn.y + arm.y * turn.x);
    let pixel = scene.origin + pose.xy * scene.scale + turned - nudge;
    let drawable = finite(pose) && finite(vec3f(size, 0.0));
    return corner(select(vec2f(0.0), pixel, drawable), point, bounds, columns[now.w], kind);
}

@vertex
fn shape(
    @builtin(vertex_index) vertex: u32,
    @location(0) pixels: vec4f,
    @location(1) texels: vec4f,
    @location(2) color: u32,
    @location(3) kind: u32,
) -> Corner {
    let unit = unit_corner(vertex);
    let pixel = pixels.xy + unit * pixels.zw - select(scene.nudge, 0.0, kind == GLYPH);
    return corner(pixel, texels.xy + unit * texels.zw, texel_bounds(texels), color, kind);
}

@fragment
fn shade(in: Corner) -> @location(0) vec4f {
    // Clamping is what keeps an atlas neighbour from bleeding in.
    let texel = min(max(in.point, in.bounds.xy), in.bounds.zw);
    var paint = vec4f(1.0);
    if in.kind == CIRCLE {
        paint = vec4f(saturate(in.bounds.x - length(in.point) + 0.5));
    } else if in.kind == SPRITE {
        let at = texel / vec2f(textureDimensions(images));
        paint = textureSampleLevel(images, image_sampler, at, 0.0);
    } else if in.kind == GLYPH {
        let at = texel / vec2f(textureDimensions(glyphs));
        paint = textureSampleLevel(glyphs, glyph_sampler, at, 0.0).rrrr;
    }
    return in.color * paint;
}
