// The crowns of scattered trees as a map of the terrain's square, for shade that needs no caster.

// Their height above the ground, the share of the ground nearby that is under any, and that share
// times their mean height. With no trees it is one texel.
var canopy: texture_2d<f32>;

const CANOPY_STEPS = 8.0;
// In metres: the tallest crown that a ray is followed past, and the farthest that it is followed.
const CANOPY_HEIGHT = 28.0;
const CANOPY_REACH = 70.0;

fn canopy_at(xz: vec2f) -> vec4f {
    let at = xz / terrain.size + 0.5;
    let found = textureSampleLevel(canopy, smooth_clamp, at, 0.0);
    return select(vec4f(0.0), found, all(at == saturate(at)));
}

// The share of the sky's light that the crowns around leave to a point.
fn canopy_openness(position: vec3f) -> f32 {
    if textureDimensions(canopy).x == 1u {
        return 1.0;
    }
    let near = canopy_at(position.xz);
    let height = position.y - ground_height(position.xz);
    return 1.0 - 0.65 * near.y * saturate(1.0 - height * near.y / max(near.z, 1e-3));
}

// The share of the sun or the moon that they leave. It takes over where the cascades end.
fn canopy_shadow(position: vec3f, toward: vec3f) -> f32 {
    let strength = select(1.0, 1.0 - shadow_strength(position), shadow_cascades.count > 0u);
    if strength <= 0.0 || textureDimensions(canopy).x == 1u {
        return 1.0;
    }
    let reach = min(CANOPY_HEIGHT / max(toward.y, 0.01), CANOPY_REACH);
    var light = 1.0;
    for (var step = 1.0; step <= CANOPY_STEPS; step += 1.0) {
        let point = position + toward * (2.0 + reach * pow(step / CANOPY_STEPS, 1.6));
        let under = canopy_at(point.xz).x - max(point.y - ground_height(point.xz), 0.0);
        light *= 1.0 - 0.7 * saturate(under / 3.0);
    }
    return mix(1.0, light, strength);
}
