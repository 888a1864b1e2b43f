// Walks out along a view's rays, and notes how much of the fog is in shadow or lit by lamps.

var mist_volume_out: texture_storage_3d<rgba16float, write>;

// The mean light of the lamps over a stretch of a ray. The inverse square has an exact integral.
fn lamplight_along(ray: vec3f, near: f32, far: f32) -> vec3f {
    let middle = view.eye + ray * 0.5 * (near + far);
    let cluster = lamp_cluster(middle);
    var sum = vec3f(0.0);
    for (var word = 0u; word < lamp_counts.words; word++) {
        for (var bits = lamps_in(cluster, word); bits != 0u; bits &= bits - 1u) {
            let lamp = lamp_list[32u * word + firstTrailingBit(bits)];
            let offset = lamp.position - view.eye;
            let along = dot(offset, ray);
            // A core narrower than a cell of the volume would twinkle as the camera moved.
            let miss = distance(offset, ray * along) + 0.15 + 0.006 * abs(along);
            let angles = atan((vec2f(near, far) - along) / miss);
            let fade = lamp_fade(lamp, dot(lamp.position - middle, lamp.position - middle));
            sum += lamp.color * fade * (angles.y - angles.x) / miss;
        }
    }
    return sum / (far - near);
}

fn shadow_along(ray: vec3f, near: f32, far: f32) -> f32 {
    let count = clamp(i32(4.0 * heavens.effort), 2, 6);
    var open = 0.0;
    for (var index = 0; index < count; index++) {
        open += sun_shadow_tap(view.eye + ray * mix(near, far, (f32(index) + 0.5) / f32(count)));
    }
    return 1.0 - open / f32(count) * land_shadow(view.eye + ray * 0.5 * (near + far));
}

@compute @workgroup_size(8, 8)
fn march_mist(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(mist_volume_out);
    if any(id.xy >= size.xy) {
        return;
    }
    let ray = ray_at((vec2f(id.xy) + 0.5) / vec2f(size.xy) * view.size);
    var near = mist_start(ray);
    var sum = vec4f(0.0);
    var hidden = 0.0;
    for (var slice = 0u; slice < size.z; slice++) {
        let far = mist_distance(f32(slice) / f32(size.z - 1u));
        if far > near + 1e-3 && hidden < 0.999 {
            let share = (1.0 - hidden) * (1.0 - exp(-mist_depth(ray, near, far)));
            let glow = 0.25 * lamplight_along(ray, near, far);
            sum += share * vec4f(glow, shadow_along(ray, near, far));
            hidden += share;
            near = far;
        }
        let found = vec4f(min(sum.rgb, vec3f(6e4)), sum.a / max(hidden, 1e-9));
        textureStore(mist_volume_out, vec3u(id.xy, slice), found);
    }
}
