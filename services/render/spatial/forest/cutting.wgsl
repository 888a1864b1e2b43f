// The outlines of near leaves, in depth alone. These shaders fill more pixels than any others, so
// for the usual material the vertex does all the reading and a pixel takes one texel.

// Over a leaf's number. Its array's size and its layer are above these.
const IS_USUAL = 4u;
const HAS_BACK = 8u;

struct Cut {
    @builtin(position) @invariant clip: vec4f,
    // If it is usual, the place in its layer, and an alpha by which the cutoff is 1.
    @location(0) uvs: vec4f,
    @location(1) alpha: f32,
    // Its material, its fade, and the bits above.
    @location(2) @interpolate(flat) codes: vec3u,
}

// It takes one bilinear tap.
var leaf_sampler: sampler;

@vertex
fn cut_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) slot: u32) -> Cut {
    let vertex = stored_vertex(index);
    let stance = stances[slot];
    let codes = vec3u(vertex.material, stance.fade, leaf_number(index));
    var out = Cut(clip_of(swayed(stance, vertex.position)), vertex.uvs, vertex.color.a, codes);
    let material = &stored_materials[vertex.material];
    let map = (*material).maps[COLOR_MAP];
    let is_cut = (*material).cutoff > 0.0 && has_map(vertex.material, COLOR_MAP);
    if is_cut && map.wrap.x + map.wrap.y == 0u && map.blocks.x == 0.0 {
        out.uvs = vec4f((vertex.uvs * mat2x4f(map.u, map.v) + map.offset) * map.span, 0.0, 0.0);
        out.alpha *= (*material).color.a / (*material).cutoff;
        let back = HAS_BACK * u32((*material).double_sided != 0u);
        out.codes.z |= IS_USUAL | back | (map.size << 4u) | (map.layer << 8u);
    }
    return out;
}

fn usual_alpha(in: Cut, how: sampler) -> f32 {
    let layer = in.codes.z >> 8u;
    switch (in.codes.z >> 4u) & 3u {
        case 0u: { return in.alpha * textureSample(stored_colors_256, how, in.uvs.xy, layer).a; }
        case 1u: { return in.alpha * textureSample(stored_colors_512, how, in.uvs.xy, layer).a; }
        case 2u: { return in.alpha * textureSample(stored_colors_1024, how, in.uvs.xy, layer).a; }
        default: { return in.alpha * textureSample(stored_colors_2048, how, in.uvs.xy, layer).a; }
    }
}

fn cut_share(in: Cut, is_front: bool) -> f32 {
    if (in.codes.z & IS_USUAL) == 0u {
        return material_coverage(in.codes.x, in.uvs, in.alpha, is_front);
    }
    let alpha = usual_alpha(in, smooth_repeat);
    let share = saturate((alpha - 0.9999) / clamp(fwidth(alpha), 1e-4, 2.0) + 0.5);
    return select(0.0, share, is_front || (in.codes.z & HAS_BACK) != 0u);
}

@fragment
fn cut_depth(in: Cut, @builtin(front_facing) is_front: bool) -> @builtin(sample_mask) u32 {
    let mask = rotated_mask(cut_share(in, is_front), in.codes.z);
    return select(mask, 0u, is_faded(in.codes.y, in.clip.xy) || is_in_the_way(in.codes.y, in.clip));
}

@fragment
fn cut_shadow(in: Cut) {
    var share: f32;
    if (in.codes.z & IS_USUAL) == 0u {
        share = material_coverage(in.codes.x, in.uvs, in.alpha, true);
    } else {
        share = 0.5 * usual_alpha(in, leaf_sampler);
    }
    if share < 0.4999 || is_faded(in.codes.y, in.clip.xy) {
        discard;
    }
}

// With no fragment shader, only the level that has most of the pixels casts.
@vertex
fn solid_shadow(
    @builtin(vertex_index) index: u32, @builtin(instance_index) slot: u32
) -> @builtin(position) vec4f {
    let stance = stances[slot];
    let range = unpack2x16unorm(stance.fade);
    let clip = clip_of(swayed(stance, stored_vertex(index).position));
    return select(vec4f(2.0, 2.0, 2.0, 1.0), clip, range.x <= 0.5 && range.y > 0.5);
}
