// The shadows of the sun, or of the moon by night.

// 1 is lit.
fn sun_shadow(position: vec3f, normal: vec3f) -> f32 {
    return 1.0;
}

// With one tap and no surface, for the air.
fn sun_shadow_tap(position: vec3f) -> f32 {
    return 1.0;
}
