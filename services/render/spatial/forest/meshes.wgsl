// Near placements, as triangles.

struct Clothed {
    @builtin(position) @invariant clip: vec4f,
    @location(0) uvs: vec4f,
    @location(1) color: vec4f,
    @location(2) normal: vec3f,
    @location(3) tangent: vec4f,
    @location(4) @interpolate(flat) codes: vec2u,
}

// `Packed`, for some of a pixel's samples.
struct Masked {
    @location(0) bits: vec4u,
    @location(1) glow: vec4f,
    @builtin(sample_mask) mask: u32,
}

var<storage, read> stances: array<Stance>;

fn masked(surface: Surface, mask: u32) -> Masked {
    let all = packed(surface);
    return Masked(all.bits, all.glow, mask);
}

// From a vertex's place, as its index goes by the order in which models happened to load.
fn leaf_number(position: vec3f) -> u32 {
    let bits = bitcast<vec3u>(position);
    return dot(bits ^ (bits >> vec3u(16u)), vec3u(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du)) >> 30u;
}

// If all leaves took the same samples first, the sky would show through any number of their edges.
fn rotated_mask(share: f32, steps: u32) -> u32 {
    let mask = coverage_mask(share) << (steps % u32(SAMPLES));
    return (mask | (mask >> u32(SAMPLES))) & coverage_mask(1.0);
}

fn clothed(vertex: StoredVertex, stance: Stance, clip: vec4f) -> Clothed {
    return Clothed(
        clip,
        vertex.uvs,
        vertex.color * vec4f(stance.tint, 1.0),
        turned_by(stance.turn, vertex.normal),
        vec4f(turned_by(stance.turn, vertex.tangent.xyz), vertex.tangent.w),
        vec2u(vertex.material, stance.fade),
    );
}

fn surface_of(in: Clothed, is_front: bool) -> Surface {
    return material_surface(in.codes.x, in.uvs, in.color, in.normal, in.tangent, is_front).surface;
}

@vertex
fn plant_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) slot: u32) -> Clothed {
    let vertex = stored_vertex(index);
    let stance = stances[slot];
    return clothed(vertex, stance, clip_of(swayed(stance, vertex.position)));
}

// The prepass has chosen its samples.
@fragment
fn cut_surface(in: Clothed, @builtin(front_facing) is_front: bool) -> Packed {
    return packed(surface_of(in, is_front));
}

@fragment
fn solid_surface(in: Clothed) -> Packed {
    let surface = surface_of(in, true);
    if is_faded(in.codes.y, in.clip.xy) || is_in_the_way(in.codes.y, in.clip) {
        discard;
    }
    return packed(surface);
}
