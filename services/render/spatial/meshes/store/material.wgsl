// What a stored material makes of a point of a surface.

struct Material {
    color: vec4f,
    emissive: vec3f,
    // A bit for each of `maps` that it has.
    mapped: u32,
    metallic: f32,
    roughness: f32,
    translucency: f32,
    // 0 unless it is a cut-out.
    cutoff: f32,
    double_sided: u32,
    unlit: u32,
    bent_normals: u32,
    blends: u32,
    normal_scale: f32,
    occlusion_strength: f32,
    maps: array<MaterialMap, 5>,
}

const COLOR_MAP = 0u;
const METAL_ROUGH_MAP = 1u;
const NORMAL_MAP = 2u;
const OCCLUSION_MAP = 3u;
const EMISSIVE_MAP = 4u;

struct Dressed {
    surface: Surface,
    alpha: f32,
}

var<storage, read> stored_materials: array<Material>;

fn has_map(material: u32, slot: u32) -> bool {
    return ((stored_materials[material].mapped >> slot) & 1u) != 0u;
}

fn material_color(material: u32, uvs: vec4f) -> vec4f {
    var color = stored_materials[material].color;
    if has_map(material, COLOR_MAP) {
        color *= map_color(stored_materials[material].maps[COLOR_MAP], uvs);
    }
    return color;
}

// All but its maps. `albedo` has the material's own colour in it already.
fn bare_surface(material: u32, albedo: vec3f, normal: vec3f) -> Surface {
    let found = &stored_materials[material];
    return Surface(
        albedo,
        normal,
        (*found).roughness,
        (*found).metallic,
        1.0,
        (*found).translucency,
        (*found).emissive,
        (*found).unlit != 0u,
    );
}

fn mapped_normal(material: u32, uvs: vec4f, normal: vec3f, tangent: vec4f) -> vec3f {
    let bump = map_data(stored_materials[material].maps[NORMAL_MAP], uvs).xyz * 2.0 - 1.0;
    let right = normalize(tangent.xyz - normal * dot(normal, tangent.xyz) + 1e-9);
    let up = cross(normal, right) * select(1.0, -1.0, tangent.w < 0.0);
    let aside = (right * bump.x + up * bump.y) * stored_materials[material].normal_scale;
    return normalize(aside + normal * max(bump.z, 1e-3));
}

// The normal and the tangent are in the world, and of any length.
fn material_surface(
    material: u32, uvs: vec4f, color: vec4f, normal: vec3f, tangent: vec4f, is_front: bool
) -> Dressed {
    let found = &stored_materials[material];
    let tinted = material_color(material, uvs) * color;
    var surface = bare_surface(material, tinted.rgb, normalize(normal + 1e-12));
    if has_map(material, METAL_ROUGH_MAP) {
        let texel = map_data((*found).maps[METAL_ROUGH_MAP], uvs);
        surface.roughness *= texel.g;
        surface.metallic *= texel.b;
    }
    if has_map(material, NORMAL_MAP) {
        surface.normal = mapped_normal(material, uvs, surface.normal, tangent);
    }
    if has_map(material, OCCLUSION_MAP) {
        let open = map_data((*found).maps[OCCLUSION_MAP], uvs).r;
        surface.occlusion = mix(1.0, open, (*found).occlusion_strength);
    }
    if has_map(material, EMISSIVE_MAP) {
        surface.emission *= map_color((*found).maps[EMISSIVE_MAP], uvs).rgb;
    }
    surface.normal *= select(-1.0, 1.0, is_front || (*found).bent_normals != 0u);
    return Dressed(surface, tinted.a);
}

// The share of the pixel that a cut-out covers. It is 1 for any other material.
fn material_coverage(material: u32, uvs: vec4f, vertex_alpha: f32, is_front: bool) -> f32 {
    let cutoff = stored_materials[material].cutoff;
    var share = 1.0;
    if cutoff > 0.0 {
        let alpha = material_color(material, uvs).a * vertex_alpha;
        share = saturate((alpha - cutoff + 1e-4) / clamp(fwidth(alpha), 1e-4, 1.0) + 0.5);
        // What is quite clear or quite solid stays so, whatever is beside it.
        share = select(share, f32(alpha >= cutoff), abs(alpha - 0.5) > 0.499);
    }
    return select(0.0, share, is_front || stored_materials[material].double_sided != 0u);
}

// What is drawn in the "outline" phase: a colour, and the rim's width in pixels.
fn rim_texel(color: u32, width: f32, position: vec4f) -> vec2u {
    return vec2u(color, bitcast<u32>(width * view.focal * position.w));
}
