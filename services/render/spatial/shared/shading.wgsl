// All the light that leaves a surface.

fn key_direction() -> vec3f {
    return vec3f(0.48, 0.8, 0.36);
}

fn key_light() -> vec3f {
    return vec3f(1.1);
}

fn sky_color(direction: vec3f) -> vec3f {
    return mix(vec3f(0.4, 0.5, 0.6), vec3f(0.1, 0.2, 0.5), saturate(direction.y));
}

fn sky_reflection(direction: vec3f, roughness: f32) -> vec3f {
    return sky_color(direction);
}

fn ambient_light(normal: vec3f) -> vec3f {
    return vec3f(0.15, 0.2, 0.3);
}

fn shaded(surface: Surface, position: vec3f) -> vec3f {
    let direct = key_light() * saturate(dot(surface.normal, key_direction()));
    return surface.albedo * (direct + ambient_light(surface.normal)) + surface.emission;
}

fn fogged(color: vec3f, position: vec3f) -> vec3f {
    return color;
}
