// A quad for each point, from buffers that kernels write.

const CIRCLE = 0u;
const SQUARE = 1u;
const SOFT = 2u;
const IMAGE = 3u;

const FLOAT = 0u;
const INT = 1u;

// Where one of a point's numbers is. With a stride of 0, it is `constant`.
struct Lane {
    first: u32,
    stride: u32,
    kind: u32,
    constant: f32,
}

struct Points {
    setting: Setting,
    x: Lane,
    y: Lane,
    speed_x: Lane,
    speed_y: Lane,
    size: Lane,
    angle: Lane,
    // The image's part of the atlas.
    texels: vec4f,
    at: vec2f,
    // How long ago the frame before was.
    frame_seconds: f32,
    form: u32,
    color: u32,
    has_colors: u32,
    channels: u32,
}

@group(1) @binding(0) var<uniform> points: Points;
@group(1) @binding(3) var<storage, read> xs: array<u32>;
@group(1) @binding(4) var<storage, read> ys: array<u32>;
@group(1) @binding(5) var<storage, read> speeds_x: array<u32>;
@group(1) @binding(6) var<storage, read> speeds_y: array<u32>;
@group(1) @binding(7) var<storage, read> sizes: array<u32>;
@group(1) @binding(8) var<storage, read> angles: array<u32>;

struct Corner {
    @builtin(position) position: vec4f,
    // A texel, or else the pixels from its centre.
    @location(0) point: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
    @location(2) @interpolate(flat) clip: vec4f,
    // Half its side in pixels, or for an image the texels to a pixel.
    @location(3) @interpolate(flat) measure: f32,
    @location(4) @interpolate(flat) cameras: vec2u,
}

fn spot(lane: Lane, index: u32) -> u32 {
    return lane.first + lane.stride * index;
}

fn number(lane: Lane, word: u32) -> f32 {
    let whole = select(f32(word), f32(bitcast<i32>(word)), lane.kind == INT);
    let held = select(whole, bitcast<f32>(word), lane.kind == FLOAT);
    return select(held, lane.constant, lane.stride == 0u);
}

@vertex
fn place(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> Corner {
    let pane = panes[vertex >> 2u];
    let origin = origin_of(points.setting, pane);
    let position = vec2f(
        number(points.x, xs[spot(points.x, index)]),
        number(points.y, ys[spot(points.y, index)]),
    );
    let velocity = vec2f(
        number(points.speed_x, speeds_x[spot(points.speed_x, index)]),
        number(points.speed_y, speeds_y[spot(points.speed_y, index)]),
    );
    let size = number(points.size, sizes[spot(points.size, index)]);
    let angle = number(points.angle, angles[spot(points.angle, index)]);
    let side = size * pane.scale;
    let unit = unit_corner(vertex & 3u);

    var out: Corner;
    out.color = premultiplied(points.color);
    if points.has_colors != 0u {
        out.color *= color_at(index, points.channels);
    }
    out.color.a *= points.setting.covers;
    out.clip = clip_box(points.setting, panes[u32(pane.cameras)], origin, pane.scale);
    out.cameras = vec2u((vertex >> 2u) + 1u, u32(pane.cameras));
    var arm: vec2f;
    if points.form == IMAGE {
        out.measure = max(points.texels.z, points.texels.w) / side;
        out.point = points.texels.xy + unit * points.texels.zw;
        arm = (unit - 0.5) * points.texels.zw / out.measure;
    } else {
        // One under a pixel is drawn a pixel wide and fainter, so that it does not flicker.
        out.measure = max(side, 1.0) / 2.0;
        out.color *= saturate(side) * saturate(side);
        arm = (2.0 * unit - 1.0) * (out.measure + 0.5);
        out.point = arm;
    }
    let centre = points.at + position - velocity * scene.lag * points.frame_seconds;
    let nudge = select(0.0, scene.nudge, points.form == IMAGE);
    let pixel = origin + centre * pane.scale + select(turned(arm, angle), arm, angle == 0.0);
    let is_seen = out.color.a > 0.0 || any(out.color.rgb > vec3f(0.0));
    let sound = finite(vec3f(position, size)) && finite(vec3f(velocity, angle))
        && finite(vec3f(pixel, 0.0));
    out.position = clip_position(select(vec2f(0.0), pixel - nudge, sound && is_seen && size > 0.0));
    return out;
}

@fragment
fn paint(in: Corner) -> @location(0) vec4f {
    var ink = vec4f(1.0);
    switch points.form {
        case CIRCLE: { ink *= cover(length(in.point) - in.measure); }
        case SQUARE: {
            ink *= cover(abs(in.point.x) - in.measure) * cover(abs(in.point.y) - in.measure);
        }
        case SOFT: {
            let reach = max(in.measure, 1.0);
            let near = saturate(1.0 - dot(in.point, in.point) / (reach * reach));
            ink *= near * near;
        }
        default: { ink = sample_reduced(in.point, texel_bounds(points.texels), vec2f(in.measure)); }
    }
    return select(vec4f(0.0), in.color * ink, is_shown(in.position.xy, in.clip, in.cameras));
}
