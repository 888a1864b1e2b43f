// A map's layers. This is appended to quads.wgsl, and `columns` is the table from scenery.py.

const FLIP_X = 1u;
const FLIP_Y = 2u;
const TRANSPOSE = 4u;

@vertex
fn tile(
    @builtin(vertex_index) vertex: u32,
    @location(0) box: vec4f,
    @location(1) angle: f32,
    // Corner in the atlas, size, animation counting from 1, and flips with opacity above them.
    @location(2) look: vec4u,
) -> Corner {
    // The nth layer drawn starts at vertex 4n, and has four words: x, y, tint and animations.
    let layer = vertex & ~3u;
    let unit = unit_corner(vertex & 3u);

    var place = look.xy;
    if look.z != 0u {
        let at = columns[layer + 3u] + 2u * (look.z - 1u);
        place = vec2u(columns[at], columns[at + 1u]);
    }
    let texels = vec4f(halves(place.x), halves(place.y));
    var source = select(unit, 1.0 - unit, (vec2u(look.w) & vec2u(FLIP_X, FLIP_Y)) != vec2u(0u));
    source = select(source, source.yx, (look.w & TRANSPOSE) != 0u);

    // Neighbours reach a shared corner by exact sums, so no gap can open between them.
    var point = box.xy + unit * box.zw;
    if angle != 0.0 {
        let arm = (unit - 0.5) * box.zw;
        point = box.xy + 0.5 * box.zw + arm * cos(angle) + vec2f(-arm.y, arm.x) * sin(angle);
    }
    let from_origin = point + vec2f(real(layer), real(layer + 1u));
    let pixel = scene.origin + from_origin * scene.scale - scene.nudge;
    let texel = texels.xy + source * texels.zw;
    var out = corner(pixel, texel, texel_bounds(texels), columns[layer + 2u], SPRITE);
    out.color *= f32(look.w >> 8u) / 255.0;
    return out;
}
