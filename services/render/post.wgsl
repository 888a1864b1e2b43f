// Passes the picture so far through a game's `shade`.

@group(1) @binding(0) var picture_so_far: texture_2d<f32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) box: vec4f,
    @location(1) @interpolate(flat) params: vec4f,
    @location(2) @interpolate(flat) size: vec2f,
}

var<private> picture_box: vec4f;

@vertex
fn place(
    @builtin(vertex_index) vertex: u32,
    @location(0) box: vec4f,
    @location(1) params: vec4f,
    @location(2) size: vec2f,
) -> Corner {
    return Corner(clip_position(box.xy + unit_corner(vertex) * box.zw), box, params, size);
}

// Beyond 0 to 1, it is the nearest edge.
fn sample(uv: vec2f) -> vec4f {
    let bounds = texel_bounds(picture_box);
    let at = min(max(picture_box.xy + uv * picture_box.zw, bounds.xy), bounds.zw);
    let found = textureSampleLevel(picture_so_far, image_sampler, at / scene.target_size, 0.0);
    return vec4f(found.rgb, 1.0);
}

@fragment
fn paint(in: Corner) -> @location(0) vec4f {
    picture_box = in.box;
    let uv = (in.position.xy - in.box.xy) / in.box.zw;
    return shade_at(in.position.xy, uv, in.size, vec4f(1.0), in.params);
}
