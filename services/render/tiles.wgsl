// A map's layers.

const FLIP_X = 1u;
const FLIP_Y = 2u;
const TRANSPOSE = 4u;
// A grid's quads have one of these, and a colour in place of a corner: no image, or all of one.
const PLAIN = 32u;
const WHOLE = 64u;
const ANIMATED = 128u;
// In an image's corner.
const MISSING = 0x80000000u;

// From scenery.py.
@group(1) @binding(0) var<storage, read> table: array<u32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) texel: vec2f,
    @location(1) @interpolate(flat) bounds: vec4f,
    @location(2) @interpolate(flat) color: vec4f,
    // How many texels a pixel spans, or less than 0 for a plain colour.
    @location(3) @interpolate(flat) footprint: vec2f,
}

@vertex
fn place(
    @builtin(vertex_index) vertex: u32,
    @location(0) box: vec4f,
    @location(1) angle: f32,
    // Corner in its image, size, number of the image or animation, and flags with opacity above.
    @location(2) look: vec4u,
) -> Corner {
    // The nth layer drawn starts at vertex 4n. Its words: x, y, scale, tint, images, animations.
    let layer = 6u * (vertex >> 2u);
    let pose = bitcast<vec3f>(vec3u(table[layer], table[layer + 1u], table[layer + 2u]));

    var part = look.xyz;
    if (look.w & ANIMATED) != 0u {
        let at = table[layer + 5u] + 3u * look.z;
        part = vec3u(table[at], table[at + 1u], table[at + 2u]);
    }
    let image = table[layer + 4u] + 2u * part.z;
    var texels = vec4f(halves(table[image]), halves(table[image + 1u]));
    // What overhangs its image is cut off, which is all of it while the image is loading.
    var kept = vec2f(1.0);
    var tint = vec4f(1.0);
    if (look.w & (PLAIN | WHOLE)) != 0u {
        tint = premultiplied(look.x);
        kept = select(sign(texels.zw), kept, (look.w & PLAIN) != 0u);
    } else if (table[image] & MISSING) == 0u {
        let size = halves(part.y);
        let inside = clamp(texels.zw - halves(part.x), vec2f(0.0), size);
        texels = vec4f(texels.xy + halves(part.x), inside);
        kept = select(inside / max(size, vec2f(1.0)), kept, inside == max(size, vec2f(1.0)));
    }

    let source = unit_corner(vertex & 3u);
    let transposed = (look.w & TRANSPOSE) != 0u;
    var unit = select(source * kept, (source * kept).yx, transposed);
    unit = select(unit, 1.0 - unit, (vec2u(look.w) & vec2u(FLIP_X, FLIP_Y)) != vec2u(0u));

    // Neighbours reach a shared corner by exact sums, so no gap can open between them.
    var point = box.xy + unit * box.zw;
    if angle != 0.0 {
        let arm = (unit - 0.5) * box.zw;
        point = box.xy + 0.5 * box.zw + arm * cos(angle) + vec2f(-arm.y, arm.x) * sin(angle);
    }
    let pixel = scene.origin + (point * pose.z + pose.xy) * scene.scale - scene.nudge;
    let color = tint * premultiplied(table[layer + 3u]) * (f32(look.w >> 8u) / 255.0);
    let pixels = abs(select(box.zw, box.wz, transposed)) * kept * pose.z * scene.scale;
    let texel = texels.xy + source * texels.zw;
    let footprint = select(texels.zw / pixels, vec2f(-1.0), (look.w & PLAIN) != 0u);
    return Corner(clip_position(pixel), texel, texel_bounds(texels), color, footprint);
}

@fragment
fn paint(in: Corner) -> @location(0) vec4f {
    if in.footprint.x < 0.0 {
        return in.color;
    }
    return in.color * sample_reduced(in.texel, in.bounds, in.footprint);
}
