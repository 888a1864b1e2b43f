// A workgroup for each instance writes its pose. Matrices are three rows, as in shared/deform.wgsl.

const THREADS = 32u;
const NO_BONE = 0xffffffffu;

var<storage, read> playings: array<Playing>;
var<storage, read_write> rig_poses_out: array<vec4u>;

// What applies `inner` and then `outer`.
fn chained(outer: mat3x4f, inner: mat3x4f) -> mat3x4f {
    return mat4x4f(inner[0], inner[1], inner[2], vec4f(0.0, 0.0, 0.0, 1.0)) * outer;
}

fn composed(shift: vec3f, turn: vec4f, scale: vec3f) -> mat3x4f {
    let q = unit_turn(turn);
    let s = 2.0 * q.w * q.xyz;
    let c = 2.0 * q.w * q.w - 1.0;
    return mat3x4f(
        vec4f((2.0 * q.x * q.xyz + vec3f(c, -s.z, s.y)) * scale, shift.x),
        vec4f((2.0 * q.y * q.xyz + vec3f(s.z, c, -s.x)) * scale, shift.y),
        vec4f((2.0 * q.z * q.xyz + vec3f(-s.y, s.x, c)) * scale, shift.z),
    );
}

fn rig_matrix(at: u32) -> mat3x4f {
    return mat3x4f(rig_floats(at), rig_floats(at + 1u), rig_floats(at + 2u));
}

fn written(at: u32) -> mat3x4f {
    return mat3x4f(
        bitcast<vec4f>(rig_poses_out[at]),
        bitcast<vec4f>(rig_poses_out[at + 1u]),
        bitcast<vec4f>(rig_poses_out[at + 2u]),
    );
}

fn write_matrix(at: u32, rows: mat3x4f) {
    rig_poses_out[at] = bitcast<vec4u>(rows[0]);
    rig_poses_out[at + 1u] = bitcast<vec4u>(rows[1]);
    rig_poses_out[at + 2u] = bitcast<vec4u>(rows[2]);
}

// From the bone's space to its parent bone's. `at` is where its record lies.
fn bone_matrix(now: Instant, bone: u32, at: u32) -> mat3x4f {
    var parts: array<vec4f, 3>;
    for (var part = 0u; part < 3u; part++) {
        parts[part] = blended(now, 3u * bone + part, rig_floats(at + 4u + part), part == 1u);
    }
    return chained(rig_matrix(at + 1u), composed(parts[0].xyz, parts[1], parts[2].xyz));
}

fn morph_weight(now: Instant, instance: u32, at: u32) -> f32 {
    // Its value at rest, its slot among a clip's tracks, and the number of its name.
    let record = rig_data[at];
    var weight = bitcast<f32>(record.x);
    if (record.y != NO_BONE) {
        weight = blended(now, record.y, vec4f(weight), false).x;
    }
    return weight + select(0.0, playings[instance].morph[min(record.z, 7u)], record.z < 8u);
}

@compute @workgroup_size(32)
fn pose_instances(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let instance = group.y * groups.x + group.x;
    let row = min(instance, arrayLength(&playings) - 1u);
    let now = instant_of(playings[row]);
    let pose = playings[row].pose;
    // Of bones, joints and morph weights: how many there are, and where their records begin.
    let counts = rig_data[now.rig].xyz * u32(row == instance);
    let records = rig_data[now.rig + 1u].xyz + now.rig;
    let weights_at = pose + 1u + 3u * counts.y;
    let bones_at = weights_at + counts.z;
    if (thread == 0u && row == instance) {
        rig_poses_out[pose] = vec4u(rig_data[now.rig + 2u].xy + now.rig, weights_at, 0u);
    }
    for (var index = thread; index < counts.z; index += THREADS) {
        let weight = morph_weight(now, row, records.z + index);
        rig_poses_out[weights_at + index] = vec4u(bitcast<u32>(weight));
    }
    for (var bone = thread; bone < counts.x; bone += THREADS) {
        write_matrix(bones_at + 3u * bone, bone_matrix(now, bone, records.x + 7u * bone));
    }
    storageBarrier();
    // Each joint climbs to the root by itself, so no thread waits for its parent's.
    for (var joint = thread; joint < counts.y; joint += THREADS) {
        var whole = rig_matrix(records.y + 4u * joint + 1u);
        var above = rig_data[records.y + 4u * joint].x;
        while (above != NO_BONE) {
            whole = chained(written(bones_at + 3u * above), whole);
            above = rig_data[records.x + 7u * above].x;
        }
        write_matrix(pose + 1u + 3u * joint, whole);
    }
}
