// Lights each pixel of a view.

@compute @workgroup_size(8, 8)
fn light_pixels(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if any(vec2f(pixel) >= view.size) {
        return;
    }
    var sum = vec4f(0.0);
    for (var sample = 0; sample < SAMPLES; sample++) {
        let surface = surface_at(pixel, sample);
        let sun = saturate(dot(surface.normal, vec3f(0.48, 0.8, 0.36)));
        let color = surface.albedo * (sun + 0.25 * screen_occlusion(pixel)) + surface.emission;
        let shown = select(vec4f(color, 0.0), vec4f(surface.albedo, 1.0), surface.is_unlit);
        sum += select(vec4f(0.2, 0.35, 0.6, 0.0), shown, depth_at(pixel, sample) > 0.0);
    }
    textureStore(lit_out, pixel, sum / f32(SAMPLES));
}
