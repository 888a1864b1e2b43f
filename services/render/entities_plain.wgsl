// Paints entities that have no shader. A GPU's time goes with the words that a corner hands on and
// the sums for each pixel, so both are few.

// Atlas sides are powers of two, so a texel's centre is a whole number of 65,536ths. Unpacking
// divides by 65,535.
const UNPACKED = 65535.0 / 65536.0;
// That number is even, so its last bit can say that the image is drawn smaller than it is.
const REDUCED = 1u;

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
    let reduced = select(0u, REDUCED, any(at.texels.zw > 1.01 * at.size));
    let words = vec3u(color, pack2x16unorm(bounds.xy), pack2x16unorm(bounds.zw) | reduced);
    return Corner(at.position, (at.texels.xy + at.uv * at.texels.zw) / atlas, words);
}

@fragment
fn paint(in: Corner) -> @location(0) vec4f {
    var ink = vec4f(1.0);
    if (in.words.z & REDUCED) == 0u && in.words.z != BOX {
        let point = min(max(in.point, unpack2x16unorm(in.words.y)), unpack2x16unorm(in.words.z));
        ink = textureSampleLevel(images, image_sampler, point * UNPACKED, 0.0);
        if in.words.x == 0xffffffffu {
            return ink;
        }
    } else if in.words.z == CIRCLE {
        ink = vec4f(disc_cover(in.point, unpack2x16float(in.words.y)));
    } else if in.words.z != BOX {
        let texels = vec2f(textureDimensions(images)) * UNPACKED;
        let first = unpack2x16unorm(in.words.y);
        let bounds = vec4f(first, unpack2x16unorm(in.words.z - REDUCED)) * texels.xyxy;
        // All the pixels of a quad come this way, so derivatives are sound.
        let across = dpdx(in.point);
        let down = dpdy(in.point);
        let footprint = sqrt(across * across + down * down) * texels;
        ink = sample_reduced(in.point * texels, bounds, footprint);
    }
    return unpack4x8unorm(in.words.x) * ink;
}
