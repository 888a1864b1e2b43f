// Stretches the 3D picture over the game's area, or shows how far its loading has come.

@group(1) @binding(0) var picture: texture_2d<f32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) progress: f32,
}

const BAR_HALF_SIZE = vec2f(0.2, 0.006);

@vertex
fn place(
    @builtin(vertex_index) vertex: u32, @location(0) box: vec4f, @location(1) progress: f32,
) -> Corner {
    let uv = unit_corner(vertex);
    return Corner(clip_position(box.xy + uv * box.zw), uv, progress);
}

@fragment
fn paint(in: Corner) -> @location(0) vec4f {
    if in.progress >= 1.0 {
        return textureSampleLevel(picture, smooth_sampler, in.uv, 0.0);
    }
    let half_size = max(BAR_HALF_SIZE, 1.0 / scene.target_size);
    let along = (in.uv - 0.5) / half_size;
    let bar = select(0.22, 0.9, along.x * 0.5 + 0.5 < in.progress);
    return vec4f(vec3f(select(0.05, bar, all(abs(along) <= vec2f(1.0)))), 1.0);
}
