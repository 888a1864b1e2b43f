// Where there is water, and how much light gets through it.

const NO_WATER = -1e9;
const WATERS_MAX = 256;

struct WaterBody {
    // Its y is the level.
    center: vec3f,
    clarity: f32,
    // From an offset in x and z to the unit disc, row by row. With no end, it is all zero.
    to_disc: vec4f,
    color: vec3f,
    ripples: f32,
}

struct Waters {
    count: u32,
    // The highest first.
    each: array<WaterBody, WATERS_MAX>,
}

var<uniform> waters: Waters;

// 0 in the middle and 1 on the outline.
fn water_outwardness(body: WaterBody, place: vec2f) -> f32 {
    let offset = place - body.center.xz;
    return length(vec2f(dot(offset, body.to_disc.xy), dot(offset, body.to_disc.zw)));
}

// The highest body whose outline has that place, or -1.
fn water_over(place: vec2f) -> i32 {
    for (var index = 0; index < i32(waters.count); index++) {
        if water_outwardness(waters.each[index], place) <= 1.0 {
            return index;
        }
    }
    return -1;
}

fn water_level(place: vec2f) -> f32 {
    let index = water_over(place);
    return select(NO_WATER, waters.each[max(index, 0)].center.y, index >= 0);
}

// What is left of each colour after so many metres. At `clarity`, a tenth of the body's own is.
fn water_passes(body: WaterBody, metres: f32) -> vec3f {
    let hue = (body.color + 1e-3) / (max(body.color.r, max(body.color.g, body.color.b)) + 1e-3);
    return exp(-2.3 * metres / body.clarity * (2.2 - 1.2 * sqrt(hue)));
}

// The share of a blended thing there that water leaves to the camera.
fn water_veil(position: vec3f) -> f32 {
    let index = water_over(select(position.xz, frame.eye.xz, frame.eye.y < position.y));
    let body = waters.each[max(index, 0)];
    let low = min(position.y, frame.eye.y);
    if index < 0 || low >= body.center.y {
        return 1.0;
    }
    let share = saturate((body.center.y - low) / max(abs(position.y - frame.eye.y), 1e-6));
    return luminance(water_passes(body, share * distance(position, frame.eye)));
}
