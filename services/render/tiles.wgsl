// A map's layers.

const FLIP_X = 1u;
const FLIP_Y = 2u;
const TRANSPOSE = 4u;

// From scenery.py.
@group(1) @binding(0) var<storage, read> table: array<u32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) texel: vec2f,
    @location(1) @interpolate(flat) bounds: vec4f,
    @location(2) @interpolate(flat) color: vec4f,
}

@vertex
fn place(
    @builtin(vertex_index) vertex: u32,
    @location(0) box: vec4f,
    @location(1) angle: f32,
    // Corner in the atlas, size, animation counting from 1, and flips with opacity above them.
    @location(2) look: vec4u,
) -> Corner {
    // The nth layer drawn starts at vertex 4n, and has four words: x, y, tint and animations.
    let layer = vertex & ~3u;
    let unit = unit_corner(vertex & 3u);

    var spot = look.xy;
    if look.z != 0u {
        let at = table[layer + 3u] + 2u * (look.z - 1u);
        spot = vec2u(table[at], table[at + 1u]);
    }
    let texels = vec4f(halves(spot.x), halves(spot.y));
    var source = select(unit, 1.0 - unit, (vec2u(look.w) & vec2u(FLIP_X, FLIP_Y)) != vec2u(0u));
    source = select(source, source.yx, (look.w & TRANSPOSE) != 0u);

    // Neighbours reach a shared corner by exact sums, so no gap can open between them.
    var point = box.xy + unit * box.zw;
    if angle != 0.0 {
        let arm = (unit - 0.5) * box.zw;
        point = box.xy + 0.5 * box.zw + arm * cos(angle) + vec2f(-arm.y, arm.x) * sin(angle);
    }
    let from_origin = point + bitcast<vec2f>(vec2u(table[layer], table[layer + 1u]));
    let pixel = scene.origin + from_origin * scene.scale - scene.nudge;
    let texel = texels.xy + source * texels.zw;
    let color = premultiplied(table[layer + 2u]) * (f32(look.w >> 8u) / 255.0);
    return Corner(clip_position(pixel), texel, texel_bounds(texels), color);
}

@fragment
fn paint(in: Corner) -> @location(0) vec4f {
    return in.color * sample_atlas(in.texel, in.bounds);
}
