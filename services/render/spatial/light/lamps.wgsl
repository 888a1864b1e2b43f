// Makes the lamps flicker, and sorts them into slabs.

var<storage, read> lamps_given: array<Lamp>;
var<storage, read_write> lamp_list_out: array<Lamp>;
var<storage, read_write> lamp_bits_out: array<u32>;

@compute @workgroup_size(64)
fn flicker_lamps(@builtin(global_invocation_id) id: vec3u) {
    if id.x < lamp_counts.lamps {
        var lamp = lamps_given[id.x];
        let luck = chances(vec2i(i32(lamp.wavering >> 16u), 0));
        let rates = vec3f(1.1, 3.7, 8.3) * (0.85 + 0.3 * luck.w);
        let waves = sin(TAU * (vec3f(cycle(rates.x), cycle(rates.y), cycle(rates.z)) + luck.xyz));
        lamp.color *= 1.0 + unpack2x16unorm(lamp.wavering).x * dot(waves, vec3f(0.4, 0.35, 0.25));
        lamp_list_out[id.x] = lamp;
    }
}

// A thread for each slab of each axis, and each word of lamps.
@compute @workgroup_size(64)
fn sort_lamps(@builtin(global_invocation_id) id: vec3u) {
    let axis = id.x / LAMP_SLABS;
    let slab = id.x % LAMP_SLABS;
    var bits = 0u;
    for (var index = 32u * id.y; index < min(32u * id.y + 32u, lamp_counts.lamps); index++) {
        let lamp = lamps_given[index];
        let first = lamp_slabs(lamp.position - lamp.reach)[axis];
        let last = lamp_slabs(lamp.position + lamp.reach)[axis];
        bits |= u32(first <= slab && slab <= last) << (index & 31u);
    }
    lamp_bits_out[id.x * lamp_counts.words + id.y] = bits;
}
