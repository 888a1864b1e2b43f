// Paints entities through a game's `shade`.

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) extent: vec2f,
    @location(2) @interpolate(flat) texels: vec4f,
    @location(3) @interpolate(flat) params: vec4f,
    @location(4) @interpolate(flat) color_kind_flags: vec3u,
}

var<private> painted: Corner;

@vertex
fn place(@builtin(vertex_index) vertex: u32, @location(0) kind_and_row: u32) -> Corner {
    let at = placed(vertex, kind_and_row);
    let words = vec3u(at.color, at.kind, at.style.flags);
    return Corner(at.position, at.uv, at.size, at.texels, at.style.params, words);
}

// The image, or white in the shape of a box or circle. It is clear outside 0 to 1.
fn sample(uv: vec2f) -> vec4f {
    let kind = painted.color_kind_flags.y;
    if kind == CIRCLE {
        return vec4f(1.0, 1.0, 1.0, disc_cover(uv, painted.extent));
    }
    if any(abs(uv - 0.5) > vec2f(0.50001)) {
        return vec4f(0.0);
    }
    if kind == BOX {
        return vec4f(1.0);
    }
    let texels = painted.texels;
    return unmultiplied(sample_atlas(texels.xy + uv * texels.zw, texel_bounds(texels)));
}

@fragment
fn paint(in: Corner) -> @location(0) vec4f {
    painted = in;
    let words = in.color_kind_flags;
    let size = select(in.extent / scene.scale, in.texels.zw, words.y == SPRITE);
    let color = unpack4x8unorm(words.x).wzyx;
    return blended(shade_at(in.position.xy, in.uv, size, color, in.params), (words.z & ADD) != 0u);
}
