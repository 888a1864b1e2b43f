// One quad, whose texels are read straight from a buffer.

struct Pixels {
    setting: Setting,
    corners: vec4f,
    texels: vec2u,
    color: u32,
    channels: u32,
    smooths: u32,
}

@group(1) @binding(0) var<uniform> pixels: Pixels;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) texel: vec2f,
    @location(1) @interpolate(flat) clip: vec4f,
    @location(2) @interpolate(flat) cameras: vec2u,
}

@vertex
fn place(@builtin(vertex_index) vertex: u32) -> Corner {
    let pane = panes[vertex >> 2u];
    let origin = origin_of(pixels.setting, pane);
    let unit = unit_corner(vertex & 3u);
    let local = select(pixels.corners.xy, pixels.corners.zw, unit > vec2f(0.5));
    let sound = finite(vec3f(origin, pixels.corners.x)) && finite(pixels.corners.yzw);

    var out: Corner;
    let pixel = origin + local * pane.scale - scene.nudge;
    out.position = clip_position(select(vec2f(0.0), pixel, sound));
    out.texel = unit * vec2f(pixels.texels);
    out.clip = clip_box(pixels.setting, panes[u32(pane.cameras)], origin, pane.scale);
    out.cameras = vec2u((vertex >> 2u) + 1u, u32(pane.cameras));
    return out;
}

fn texel_at(at: vec2f) -> vec4f {
    let cell = min(vec2u(max(at, vec2f(0.0))), pixels.texels - 1u);
    return color_at(cell.y * pixels.texels.x + cell.x, pixels.channels);
}

fn smoothed(texel: vec2f) -> vec4f {
    let first = floor(texel - 0.5);
    let share = texel - 0.5 - first;
    let upper = mix(texel_at(first), texel_at(first + vec2f(1.0, 0.0)), share.x);
    let lower = mix(texel_at(first + vec2f(0.0, 1.0)), texel_at(first + 1.0), share.x);
    return mix(upper, lower, share.y);
}

@fragment
fn paint(in: Corner) -> @location(0) vec4f {
    var ink = premultiplied(pixels.color);
    if pixels.smooths != 0u {
        ink *= smoothed(in.texel);
    } else {
        ink *= texel_at(in.texel);
    }
    ink.a *= pixels.setting.covers;
    return select(vec4f(0.0), ink, is_shown(in.position.xy, in.clip, in.cameras));
}
