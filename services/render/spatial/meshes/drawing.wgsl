// The vertices and pixels of entities' models.

// Each pass hands its pixels no more than they need.
struct Bare {
    @builtin(position) @invariant clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) color: vec3f,
    // Its material and its instance.
    @location(2) @interpolate(flat) of_whom: vec2u,
}

struct Masked {
    @builtin(position) @invariant clip: vec4f,
    @location(0) uvs: vec4f,
    @location(1) alpha: f32,
    @location(2) @interpolate(flat) of_whom: vec2u,
}

struct Mapped {
    @builtin(position) @invariant clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) color: vec4f,
    @location(2) @interpolate(flat) of_whom: vec2u,
    @location(3) uvs: vec4f,
    @location(4) tangent: vec4f,
}

// With its position in clip space and its directions in the world's.
fn placed_vertex(index: u32, member: u32) -> Mapped {
    let instance = &mesh_instances[member];
    var vertex = stored_vertex(index);
    if IS_POSED && (*instance).pose != 0u {
        let posed = deform((*instance).pose, index - (*instance).first_vertex);
        vertex.position = posed.position;
        vertex.normal = posed.normal;
        vertex.tangent = posed.tangent;
    }
    let to_world = (*instance).to_world;
    return Mapped(
        clip_of(vec4f(vertex.position, 1.0) * to_world),
        normalize(vec4f(vertex.normal * (*instance).unstretch, 0.0) * to_world),
        vertex.color * (*instance).tint,
        vec2u(vertex.material, member),
        vertex.uvs,
        vec4f(
            normalize(vec4f(vertex.tangent.xyz, 0.0) * to_world),
            vertex.tangent.w * (*instance).hand,
        ),
    );
}

@vertex
fn depth_vertex(
    @builtin(vertex_index) index: u32, @builtin(instance_index) slot: u32
) -> @builtin(position) vec4f {
    return placed_vertex(index, mesh_lists[slot]).clip;
}

@vertex
fn bare_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) slot: u32) -> Bare {
    let vertex = placed_vertex(index, mesh_lists[slot]);
    return Bare(vertex.clip, vertex.normal, vertex.color.rgb, vertex.of_whom);
}

@vertex
fn masked_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) slot: u32) -> Masked {
    let vertex = placed_vertex(index, mesh_lists[slot]);
    return Masked(vertex.clip, vertex.uvs, stored_vertex(index).color.a, vertex.of_whom);
}

@vertex
fn mapped_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) slot: u32) -> Mapped {
    return placed_vertex(index, mesh_lists[slot]);
}

// With what its `Model` asks for in place of the material's own.
fn finished(given: Surface, member: u32) -> Surface {
    let finish = mesh_instances[member].finish;
    var surface = given;
    surface.metallic = select(finish.x, surface.metallic, finish.x < 0.0);
    surface.roughness = select(finish.y, surface.roughness, finish.y < 0.0);
    surface.emission = min(surface.emission + surface.albedo * finish.z, vec3f(6e4));
    return surface;
}

@fragment
fn bare_pixel(point: Bare) -> Packed {
    let material = point.of_whom.x;
    let albedo = saturate(point.color) * stored_materials[material].color.rgb;
    let surface = bare_surface(material, albedo, normalize(point.normal + 1e-12));
    return packed(finished(surface, point.of_whom.y));
}

fn dressed_at(point: Mapped, is_front: bool) -> Dressed {
    let color = saturate(point.color);
    let found = material_surface(
        point.of_whom.x, point.uvs, color, point.normal, point.tangent, is_front
    );
    return Dressed(finished(found.surface, point.of_whom.y), found.alpha);
}

@fragment
fn mapped_pixel(point: Mapped, @builtin(front_facing) is_front: bool) -> Packed {
    return packed(dressed_at(point, is_front).surface);
}

@fragment
fn cut_pixel(point: Masked, @builtin(front_facing) is_front: bool) -> @builtin(sample_mask) u32 {
    // Either side casts a shadow.
    let shows = is_front || view.index >= FIRST_CASCADE;
    return coverage_mask(material_coverage(point.of_whom.x, point.uvs, point.alpha, shows));
}

@fragment
fn rim_pixel(point: Masked, @builtin(front_facing) is_front: bool) -> @location(0) vec2u {
    if material_coverage(point.of_whom.x, point.uvs, point.alpha, is_front) < 0.5 {
        discard;
    }
    let instance = &mesh_instances[point.of_whom.y];
    return rim_texel((*instance).rim_color, (*instance).rim_width, point.clip);
}

// A pane is drawn twice: its back faces, then its front ones. The instance's low bit says which.
@vertex
fn pane_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) side: u32) -> Mapped {
    var vertex = placed_vertex(index, side / 2u);
    if side % 2u == 0u && stored_materials[vertex.of_whom.x].double_sided == 0u {
        vertex.clip = vec4f(0.0, 0.0, -1.0, 1.0);
    }
    vertex.of_whom.y = side;
    return vertex;
}

@fragment
fn pane_pixel(given: Mapped) -> @location(0) vec4f {
    var point = given;
    point.of_whom.y /= 2u;
    let material = point.of_whom.x;
    let found = dressed_at(point, given.of_whom.y % 2u == 1u);
    var alpha = found.alpha;
    if stored_materials[material].blends == 0u {
        let faded = max(mesh_instances[point.of_whom.y].tint.a, 1e-6);
        alpha = faded * f32(alpha / faded >= stored_materials[material].cutoff);
    }
    alpha *= seen_share(vec2i(point.clip.xy), point.clip.z);
    if alpha <= 0.0 {
        discard;
    }
    let position = position_at(point.clip.xy, point.clip.z);
    var light = found.surface.albedo;
    if !found.surface.is_unlit {
        light = min(fogged(shaded(found.surface, position), position), vec3f(6e4));
    }
    return vec4f(light, 1.0) * alpha * water_veil(position);
}
