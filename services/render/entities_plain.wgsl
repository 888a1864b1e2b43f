// Paints entities that have no shader. A GPU's time goes with the words that a corner hands on and
// the sums for each pixel, so both are few.

// Atlas sides are powers of two, so a texel's centre is a whole number of 65,536ths. Unpacking
// divides by 65,535.
const UNPACKED = 65535.0 / 65536.0;

struct Corner {
    @builtin(position) position: vec4f,
    // A place in the atlas, over UNPACKED, or a circle's `uv`.
    @location(0) point: vec2f,
    // The colour; then the first and last places that may be sampled, or else size and kind.
    @location(1) @interpolate(flat) words: vec3u,
}

@vertex
fn place(@builtin(vertex_index) vertex: u32, @location(0) kind_and_row: u32) -> Corner {
    let at = placed(vertex, kind_and_row);
    let color = pack4x8unorm(blended(premultiplied(at.color), (at.style.flags & ADD) != 0u));
    if at.kind != SPRITE {
        let size = pack2x16float(min(at.size, vec2f(65504.0)));
        return Corner(at.position, at.uv, vec3u(color, size, at.kind));
    }
    let atlas = vec2f(textureDimensions(images)) * UNPACKED;
    let bounds = texel_bounds(at.texels) / atlas.xyxy;
    let words = vec3u(color, pack2x16unorm(bounds.xy), pack2x16unorm(bounds.zw));
    return Corner(at.position, (at.texels.xy + at.uv * at.texels.zw) / atlas, words);
}

@fragment
fn paint(in: Corner) -> @location(0) vec4f {
    var ink = vec4f(1.0);
    if in.words.z > CIRCLE {
        let point = min(max(in.point, unpack2x16unorm(in.words.y)), unpack2x16unorm(in.words.z));
        ink = textureSampleLevel(images, image_sampler, point * UNPACKED, 0.0);
        if in.words.x == 0xffffffffu {
            return ink;
        }
    } else if in.words.z == CIRCLE {
        ink = vec4f(disc_cover(in.point, unpack2x16float(in.words.y)));
    }
    return unpack4x8unorm(in.words.x) * ink;
}
