// A vertex of an animated model, in the pose that rigs/ has worked out for its instance.

// Every rig, as rigs/packing.py lays it out.
var<storage, read> rig_data: array<vec4u>;
// For each instance: where its vertices, morph offsets and morph weights begin, then its joints.
var<storage, read> rig_poses: array<vec4u>;

// In the model's space.
struct Deformed {
    position: vec3f,
    normal: vec3f,
    tangent: vec4f,
}

// Three rows of a matrix, so a point goes on its left.
fn posed_joint(pose: u32, joint: u32) -> mat3x4f {
    let at = pose + 1u + 3u * joint;
    return mat3x4f(
        bitcast<vec4f>(rig_poses[at]),
        bitcast<vec4f>(rig_poses[at + 1u]),
        bitcast<vec4f>(rig_poses[at + 2u]),
    );
}

// The joints come strongest first, so most vertices read only one or two.
fn posed_skin(pose: u32, packed: vec4u) -> mat3x4f {
    var skin = posed_joint(pose, packed.x & 0xffffu);
    let others = vec3f(unpack2x16unorm(packed.z).y, unpack2x16unorm(packed.w));
    if (others.x > 0.0) {
        skin = skin * (1.0 - others.x - others.y - others.z);
        skin += posed_joint(pose, packed.x >> 16u) * others.x;
        if (others.y > 0.0) {
            skin += posed_joint(pose, packed.y & 0xffffu) * others.y;
            skin += posed_joint(pose, packed.y >> 16u) * others.z;
        }
    }
    return skin;
}

// `pose` is not 0. `vertex` counts through the model's primitives.
fn deform(pose: u32, vertex: u32) -> Deformed {
    let starts = rig_poses[pose];
    let at = starts.x + 3u * vertex;
    let place = rig_data[at];
    let facing = rig_data[at + 1u];
    var position = bitcast<vec3f>(place.xyz);
    var normal = vec3f(unpack2x16snorm(facing.x), unpack2x16snorm(facing.y).x);
    var tangent = vec4f(unpack2x16snorm(facing.z), unpack2x16snorm(facing.w));
    for (var index = 0u; index < (facing.y >> 16u); index++) {
        let offset_at = starts.y + 2u * (place.w + index);
        let offset = rig_data[offset_at];
        let weight = bitcast<f32>(rig_poses[starts.z + offset.w].x);
        if (weight != 0.0) {
            let bend = rig_data[offset_at + 1u];
            position += bitcast<vec3f>(offset.xyz) * weight;
            normal += vec3f(unpack2x16float(bend.x), unpack2x16float(bend.y).x) * weight;
            tangent += vec4f(unpack2x16float(bend.z), unpack2x16float(bend.w)) * weight;
        }
    }
    let skin = posed_skin(pose, rig_data[at + 2u]);
    // Scaled to about 1, since a model in millimetres would take the cofactors out of range.
    let sizes = abs(skin[0].xyz) + abs(skin[1].xyz) + abs(skin[2].xyz);
    let shrink = 1.0 / (sizes.x + sizes.y + sizes.z + 1e-20);
    let m = mat3x3f(skin[0].xyz, skin[1].xyz, skin[2].xyz) * shrink;
    let cofactors = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    let mirror = select(1.0, -1.0, dot(m[0], cofactors[0]) < 0.0);
    return Deformed(
        vec4f(position, 1.0) * skin,
        normalize(normal * cofactors + 1e-12) * mirror,
        vec4f(normalize(tangent.xyz * m + 1e-12), tangent.w * mirror),
    );
}
