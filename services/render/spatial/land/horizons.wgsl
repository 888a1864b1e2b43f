// Bakes what the land hides from itself: the sky, and the sun.

var baked: texture_storage_2d<rgba16float, write>;

const SHADE_STEPS = 80;

fn outline_height(xz: vec2f) -> f32 {
    return textureSampleLevel(ground_outline, smooth_clamp, ground_uv(xz), 0.0).x * terrain.span;
}

// The metres between texels there.
fn texel_width(xz: vec2f) -> f32 {
    let is_beyond = any(abs(xz) > vec2f(0.5 * terrain.size));
    return select(2.0, 6.0, is_beyond) * terrain.size / f32(textureDimensions(baked).x);
}

// The height, and in z how far it stands above the ground around, which is 0 on any plane.
@compute @workgroup_size(8, 8)
fn bake_outline(@builtin(global_invocation_id) id: vec3u) {
    let xz = place_of(id.xy, textureDimensions(baked).x);
    let height = ground_height(xz);
    let reach = vec2f(2.0 * texel_width(xz), 0.0);
    let around = ground_height(xz + reach) + ground_height(xz - reach)
        + ground_height(xz + reach.yx) + ground_height(xz - reach.yx);
    let spur = (4.0 * height - around) * 1.5 / reach.x;
    textureStore(baked, id.xy, vec4f((height - terrain.lowest) / terrain.span, 1.0, spur, 0.0));
}

@compute @workgroup_size(8, 8)
fn bake_openness(@builtin(global_invocation_id) id: vec3u) {
    let xz = place_of(id.xy, textureDimensions(baked).x);
    let own = textureLoad(ground_outline, id.xy, 0);
    var open = 0.0;
    for (var turn = 0.0; turn < 8.0; turn += 1.0) {
        let way = vec2f(cos(turn * TAU / 8.0 + 0.3), sin(turn * TAU / 8.0 + 0.3));
        var away = 1.5 * texel_width(xz);
        var rise = 0.0;
        for (var stride = 0; stride < 6; stride++) {
            rise = max(rise, (outline_height(xz + way * away) - own.x * terrain.span) / away);
            away *= 2.4;
        }
        // Level ground gets the square of the cosine of its horizon's angle.
        open += 1.0 / (1.0 + rise * rise);
    }
    textureStore(baked, id.xy, vec4f(own.x, open / 8.0, own.z, 0.0));
}

@compute @workgroup_size(8, 8)
fn bake_shade(@builtin(global_invocation_id) id: vec3u) {
    let xz = place_of(id.xy, textureDimensions(baked).x);
    let run = max(length(terrain.sun.xz), 1e-3);
    let climb = max(terrain.sun.y / run, 1e-3);
    let own = outline_height(xz);
    // Nearer casters are left to the cascades, which have the detail for them.
    let nearest = 2.0 * texel_width(xz);
    let farthest = min((terrain.span - own) / climb, 2.0 * terrain.size);
    var top = own - 2.0 * nearest;
    var caster = 0.0;
    for (var stride = 0; stride < SHADE_STEPS; stride++) {
        let share = f32(stride) / f32(SHADE_STEPS);
        let away = nearest + share * (0.1 + 0.9 * share) * 1.5 * terrain.size;
        if away > farthest {
            break;
        }
        let cast_to = outline_height(xz + terrain.sun.xz / run * away) - away * climb;
        if cast_to > top {
            top = cast_to;
            caster = away;
        }
    }
    textureStore(baked, id.xy, vec4f(top / terrain.span, caster / terrain.size, 0.0, 0.0));
}
