// Paints entities that have no shader.

const NO_IMAGE = 0x80000000u;
const ADDS = 0x8000u;

// Packed, since on a real GPU ten words a corner took half as long again as six.
struct Corner {
    @builtin(position) position: vec4f,
    // A texel of the atlas, or a circle's `uv`.
    @location(0) point: vec2f,
    // Colour; corner in the atlas, or NO_IMAGE and the kind, with ADDS; size in texels or pixels.
    @location(1) @interpolate(flat) words: vec3u,
}

@vertex
fn place(@builtin(vertex_index) vertex: u32, @location(0) kind_and_row: u32) -> Corner {
    let at = placed(vertex, kind_and_row);
    let adds = select(0u, ADDS, (at.style.flags & ADD) != 0u);
    if at.kind != SPRITE {
        let size = pack2x16float(min(at.size, vec2f(65504.0)));
        return Corner(at.position, at.uv, vec3u(at.color, NO_IMAGE | adds | at.kind, size));
    }
    let texels = vec4u(at.texels);
    let words = vec3u(at.color, texels.x | (texels.y << 16u) | adds, texels.z | (texels.w << 16u));
    return Corner(at.position, at.texels.xy + at.uv * at.texels.zw, words);
}

@fragment
fn paint(in: Corner) -> @location(0) vec4f {
    var ink = vec4f(1.0);
    if in.words.y < NO_IMAGE {
        ink = sample_atlas(in.point, texel_bounds(vec4f(halves(in.words.y), halves(in.words.z))));
    } else if (in.words.y & 3u) == CIRCLE {
        ink = vec4f(disc_cover(in.point, unpack2x16float(in.words.z)));
    }
    return blended(premultiplied(in.words.x) * ink, (in.words.y & ADDS) != 0u);
}
