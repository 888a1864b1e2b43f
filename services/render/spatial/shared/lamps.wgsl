// Point lights, and which of them reach a place.
//
// Each axis of the world is cut into slabs that widen away from the camera, and each slab has a bit
// for every lamp. A cluster is where three slabs cross, so none can overflow, and one set of them
// serves all views.

struct Lamp {
    position: vec3f,
    reach: f32,
    color: vec3f,
    // Its flicker, and the seed of that.
    wavering: u32,
}

struct LampCounts {
    lamps: u32,
    words: u32,
}

const LAMP_SLABS = 256u;
// In metres. It keeps the light finite on a surface that touches it.
const LAMP_RADIUS = 0.1;

var<uniform> lamp_counts: LampCounts;
var<storage, read> lamp_list: array<Lamp>;
var<storage, read> lamp_bits: array<u32>;

// The innermost are 18 cm wide, and the outermost begin a kilometre off and have no end.
fn lamp_slabs(position: vec3f) -> vec3u {
    let offset = position - frame.eye;
    let slabs = 0.5 * f32(LAMP_SLABS) + sign(offset) * 16.0 * log2(1.0 + abs(offset) / 4.0);
    return min(vec3u(clamp(slabs, vec3f(0.0), vec3f(1e3))), vec3u(LAMP_SLABS - 1u));
}

fn lamp_cluster(position: vec3f) -> vec3u {
    return (lamp_slabs(position) + vec3u(0u, 1u, 2u) * LAMP_SLABS) * lamp_counts.words;
}

fn lamps_in(cluster: vec3u, word: u32) -> u32 {
    return lamp_bits[cluster.x + word] & lamp_bits[cluster.y + word] & lamp_bits[cluster.z + word];
}

// Takes the inverse square smoothly to nothing at its reach.
fn lamp_fade(lamp: Lamp, square: f32) -> f32 {
    let share = square / (lamp.reach * lamp.reach);
    let left = saturate(1.0 - share * share);
    return left * left;
}
