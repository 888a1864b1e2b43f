// Paints entities that have no shader. Little is left for each pixel to do, as there are many.

struct Corner {
    @builtin(position) position: vec4f,
    // A place in the atlas from 0 to 1, or a circle's `uv`.
    @location(0) point: vec2f,
    // The first and last places that may be sampled. Else x is -1 less the kind, and zw the size.
    @location(1) @interpolate(flat) bounds: vec4f,
    @location(2) @interpolate(flat) color: vec4f,
}

@vertex
fn place(@builtin(vertex_index) vertex: u32, @location(0) kind_and_row: u32) -> Corner {
    let at = placed(vertex, kind_and_row);
    let color = blended(premultiplied(at.color), at.style.flags);
    if at.kind != SPRITE {
        return Corner(at.position, at.uv, vec4f(-1.0 - f32(at.kind), 0.0, at.size), color);
    }
    let atlas = vec2f(textureDimensions(images));
    let point = (at.texels.xy + at.uv * at.texels.zw) / atlas;
    return Corner(at.position, point, texel_bounds(at.texels) / atlas.xyxy, color);
}

@fragment
fn paint(in: Corner) -> @location(0) vec4f {
    if in.bounds.x >= 0.0 {
        let point = min(max(in.point, in.bounds.xy), in.bounds.zw);
        return in.color * textureSampleLevel(images, image_sampler, point, 0.0);
    }
    if in.bounds.x == -1.0 - f32(CIRCLE) {
        return in.color * disc_cover(in.point, in.bounds.zw);
    }
    return in.color;
}
