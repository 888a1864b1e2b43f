// The outlines of near leaves. These shaders fill more pixels than any others, so for the usual
// material the vertex does all the reading and a pixel takes one texel.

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

// A `Cut` of the usual material with no other map. Its one texel is all that its surface needs, so
// it has no prepass.
struct Leaf {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
    @location(2) normal: vec3f,
    @location(3) @interpolate(flat) codes: vec3u,
}

// It takes one bilinear tap.
var leaf_sampler: sampler;

fn cut_of(index: u32, slot: u32) -> Cut {
    let vertex = stored_vertex(index);
    let stance = stances[slot];
    let codes = vec3u(vertex.material, stance.fade, leaf_number(vertex.position));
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

@vertex
fn cut_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) slot: u32) -> Cut {
    return cut_of(index, slot);
}

@vertex
fn leaf_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) slot: u32) -> Leaf {
    let cut = cut_of(index, slot);
    let dressed = clothed(stored_vertex(index), stances[slot], cut.clip);
    let color = dressed.color.rgb * stored_materials[cut.codes.x].color.rgb;
    return Leaf(cut.clip, cut.uvs.xy, vec4f(color, cut.alpha), dressed.normal, cut.codes);
}

fn usual_texel(uv: vec2f, bits: u32, how: sampler) -> vec4f {
    let layer = bits >> 8u;
    switch (bits >> 4u) & 3u {
        case 0u: { return textureSample(stored_colors_256, how, uv, layer); }
        case 1u: { return textureSample(stored_colors_512, how, uv, layer); }
        case 2u: { return textureSample(stored_colors_1024, how, uv, layer); }
        default: { return textureSample(stored_colors_2048, how, uv, layer); }
    }
}

fn usual_share(alpha: f32, bits: u32, is_front: bool) -> f32 {
    let share = saturate((alpha - 0.9999) / clamp(fwidth(alpha), 1e-4, 2.0) + 0.5);
    return select(0.0, share, is_front || (bits & HAS_BACK) != 0u);
}

fn cut_share(in: Cut, is_front: bool) -> f32 {
    if (in.codes.z & IS_USUAL) == 0u {
        return material_coverage(in.codes.x, in.uvs, in.alpha, is_front);
    }
    let alpha = in.alpha * usual_texel(in.uvs.xy, in.codes.z, smooth_repeat).a;
    return usual_share(alpha, in.codes.z, is_front);
}

fn cut_mask(share: f32, codes: vec3u, clip: vec4f) -> u32 {
    let is_gone = is_faded(codes.y, clip.xy) || is_in_the_way(codes.y, clip);
    return select(rotated_mask(share, codes.z), 0u, is_gone);
}

@fragment
fn cut_depth(in: Cut, @builtin(front_facing) is_front: bool) -> @builtin(sample_mask) u32 {
    return cut_mask(cut_share(in, is_front), in.codes, in.clip);
}

@fragment
fn leaf_surface(in: Leaf, @builtin(front_facing) is_front: bool) -> Masked {
    let color = in.color * usual_texel(in.uv, in.codes.z, smooth_repeat);
    let mask = cut_mask(usual_share(color.a, in.codes.z, is_front), in.codes, in.clip);
    if mask == 0u {
        discard;
    }
    let is_turned = !is_front && stored_materials[in.codes.x].bent_normals == 0u;
    let normal = normalize(in.normal + 1e-12) * select(1.0, -1.0, is_turned);
    return masked(bare_surface(in.codes.x, color.rgb, normal), mask);
}

@fragment
fn cut_shadow(in: Cut) {
    var share: f32;
    if (in.codes.z & IS_USUAL) == 0u {
        share = material_coverage(in.codes.x, in.uvs, in.alpha, true);
    } else {
        share = 0.5 * in.alpha * usual_texel(in.uvs.xy, in.codes.z, leaf_sampler).a;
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
