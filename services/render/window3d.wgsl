// Stretches the 3D picture over the game's area.

@group(1) @binding(0) var picture: texture_2d<f32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn place(@builtin(vertex_index) vertex: u32, @location(0) box: vec4f) -> Corner {
    return Corner(clip_position(box.xy + unit_corner(vertex) * box.zw), unit_corner(vertex));
}

@fragment
fn paint(in: Corner) -> @location(0) vec4f {
    return textureSampleLevel(picture, smooth_sampler, in.uv, 0.0);
}
