// What a game's `shade` is given. Its colours have straight alpha, where ours are premultiplied.

struct Fragment {
    // From (0, 0) at the top left of the image or picture to (1, 1).
    uv: vec2f,
    // Of the image in texels, or of a box, a circle or the picture in units.
    size: vec2f,
    color: vec4f,
    params: vec4f,
    world: vec2f,
    pixel: vec2f,
    seconds: f32,
}

fn unmultiplied(color: vec4f) -> vec4f {
    return select(vec4f(0.0), vec4f(color.rgb / color.a, color.a), color.a > 0.0);
}

fn shade_at(pixel: vec2f, uv: vec2f, size: vec2f, color: vec4f, params: vec4f) -> vec4f {
    let world = (pixel - scene.origin) / scene.scale;
    let made = saturate(shade(Fragment(uv, size, color, params, world, pixel, scene.seconds)));
    return vec4f(made.rgb * made.a, made.a);
}
