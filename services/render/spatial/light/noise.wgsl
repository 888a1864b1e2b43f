// Bakes the noise that clouds are shaped by.

var cloud_noise_out: texture_storage_3d<rgba16float, write>;

fn lattice_chances(cell: vec3i, period: i32) -> vec3f {
    let wrapped = (cell + period) % period;
    return chances(vec2i(wrapped.x + 256 * wrapped.y, wrapped.z + 256 * period)).xyz;
}

// 1 at scattered points, and less with the distance from the nearest.
fn billow(at: vec3f, period: i32) -> f32 {
    let point = at * f32(period);
    var least = 1.0;
    for (var near = 0; near < 27; near++) {
        let cell = vec3i(point) + vec3i(near % 3, near / 3 % 3, near / 9) - 1;
        let offset = vec3f(cell) + lattice_chances(cell, period) - point;
        least = min(least, dot(offset, offset));
    }
    return 1.0 - sqrt(least);
}

// Gradient noise about 0.
fn swell(at: vec3f, period: i32) -> f32 {
    let point = at * f32(period);
    var sum = 0.0;
    for (var corner = 0; corner < 8; corner++) {
        let cell = vec3i(point) + vec3i(corner & 1, (corner >> 1u) & 1, corner >> 2u);
        let offset = point - vec3f(cell);
        let weights = smoothstep(vec3f(0.0), vec3f(1.0), 1.0 - abs(offset));
        let slope = lattice_chances(cell, period) * 2.0 - 1.0;
        sum += dot(slope, offset) * weights.x * weights.y * weights.z;
    }
    return sum;
}

@compute @workgroup_size(4, 4, 4)
fn bake_cloud_noise(@builtin(global_invocation_id) id: vec3u) {
    let at = (vec3f(id) + 0.5) / vec3f(textureDimensions(cloud_noise_out));
    var sum = vec3f(0.0, 0.5, 0.5);
    for (var octave = 0u; octave < 3u; octave++) {
        let weather = swell(vec3f(at.xy, 0.37), 5 << octave);
        let period = 4 << octave;
        sum += vec3f(billow(at, period) / 1.75, swell(at, period), weather) / f32(1 << octave);
    }
    textureStore(cloud_noise_out, id, vec4f(sum, 0.0));
}
