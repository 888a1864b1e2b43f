// Near placements, as triangles.

struct Cut {
    @builtin(position) @invariant clip: vec4f,
    @location(0) uvs: vec4f,
    @location(1) alpha: f32,
    // Its material and its fade.
    @location(2) @interpolate(flat) codes: vec2u,
}

struct Skinned {
    @builtin(position) @invariant clip: vec4f,
    @location(0) uvs: vec4f,
    @location(1) color: vec4f,
    @location(2) normal: vec3f,
    @location(3) tangent: vec4f,
    @location(4) @interpolate(flat) codes: vec2u,
}

// `Packed`, for some of a pixel's samples.
struct Masked {
    @location(0) albedo: vec4f,
    @location(1) normal: vec4f,
    @location(2) glow: vec4f,
    @builtin(sample_mask) mask: u32,
}

var<storage, read> stances: array<Stance>;

fn masked(surface: Surface, mask: u32) -> Masked {
    let all = packed(surface);
    return Masked(all.albedo, all.normal, all.glow, mask);
}

fn skinned(vertex: StoredVertex, stance: Stance, clip: vec4f) -> Skinned {
    return Skinned(
        clip,
        vertex.uvs,
        vertex.color * vec4f(stance.tint, 1.0),
        turned_by(stance.turn, vertex.normal),
        vec4f(turned_by(stance.turn, vertex.tangent.xyz), vertex.tangent.w),
        vec2u(vertex.material, stance.fade),
    );
}

fn surface_of(in: Skinned, is_front: bool) -> Surface {
    return material_surface(in.codes.x, in.uvs, in.color, in.normal, in.tangent, is_front).surface;
}

@vertex
fn cut_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) slot: u32) -> Cut {
    let vertex = stored_vertex(index);
    let stance = stances[slot];
    let codes = vec2u(vertex.material, stance.fade);
    return Cut(clip_of(swayed(stance, vertex.position)), vertex.uvs, vertex.color.a, codes);
}

@fragment
fn cut_depth(in: Cut, @builtin(front_facing) is_front: bool) -> @builtin(sample_mask) u32 {
    let mask = coverage_mask(material_coverage(in.codes.x, in.uvs, in.alpha, is_front));
    if mask == 0u || is_faded(in.codes.y, in.clip.xy) {
        discard;
    }
    return mask;
}

@vertex
fn plant_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) slot: u32) -> Skinned {
    let vertex = stored_vertex(index);
    let stance = stances[slot];
    return skinned(vertex, stance, clip_of(swayed(stance, vertex.position)));
}

// The prepass has chosen its samples.
@fragment
fn cut_surface(in: Skinned, @builtin(front_facing) is_front: bool) -> Packed {
    return packed(surface_of(in, is_front));
}

@fragment
fn solid_surface(in: Skinned) -> Packed {
    let surface = surface_of(in, true);
    if is_faded(in.codes.y, in.clip.xy) {
        discard;
    }
    return packed(surface);
}
