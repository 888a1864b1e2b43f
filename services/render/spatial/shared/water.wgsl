// Where there is water.

const NO_WATER = -1e9;

fn water_level(place: vec2f) -> f32 {
    return NO_WATER;
}
