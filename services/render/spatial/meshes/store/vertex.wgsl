// The vertices of all loaded models.

struct PackedVertex {
    position: vec3f,
    // Its top bit is set where the texture is mirrored.
    material: u32,
    // The normal and then the tangent, in six signed halves of a word.
    facing: vec3u,
    // The roots of its channels.
    color: u32,
    uvs: vec4f,
}

struct StoredVertex {
    position: vec3f,
    material: u32,
    normal: vec3f,
    tangent: vec4f,
    color: vec4f,
    // Both sets.
    uvs: vec4f,
}

var<storage, read> stored_vertices: array<PackedVertex>;

fn stored_vertex(index: u32) -> StoredVertex {
    let found = stored_vertices[index];
    let between = unpack2x16snorm(found.facing.y);
    let roots = unpack4x8unorm(found.color);
    return StoredVertex(
        found.position,
        found.material & 0x7fffffffu,
        vec3f(unpack2x16snorm(found.facing.x), between.x),
        vec4f(between.y, unpack2x16snorm(found.facing.z), 1.0 - 2.0 * f32(found.material >> 31u)),
        roots * roots,
        found.uvs,
    );
}
