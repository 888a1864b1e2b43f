// What each view draws. Nothing here is atomic: where surfaces tie, the same one must always win.

struct Batch {
    first: u32,
    count: u32,
    level: u32,
    first_member: u32,
    members: u32,
    // Where its list begins, among a view's.
    slot: u32,
}

struct Pane {
    center: vec3f,
    member: u32,
    // Of the indices of its back faces, and of its front ones.
    firsts: vec2u,
    count: u32,
    level: u32,
}

struct IndexedDraw {
    count: u32,
    instances: u32,
    first: u32,
    base_vertex: u32,
    first_instance: u32,
}

var<storage, read> mesh_batches: array<Batch>;
var<storage, read> mesh_panes: array<Pane>;
var<storage, read> mesh_lists: array<u32>;
var<storage, read_write> mesh_lists_out: array<u32>;
// Each view's batches, and then two for each pane.
var<storage, read_write> mesh_draws_out: array<IndexedDraw>;
var<storage, read> pane_distances: array<f32>;
var<storage, read_write> pane_distances_out: array<f32>;
var<workgroup> listed: array<u32, 64>;

fn member_shows(member: u32, level: u32, index: u32) -> bool {
    let mark = mesh_marks[member];
    return mark >> 8u == level && ((mark >> index) & 1u) != 0u;
}

// A workgroup takes one batch in one view, and each of its threads a run of the members.
@compute @workgroup_size(64)
fn list_batches(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let batch = mesh_batches[id.x];
    let run = select(0u, (batch.members + 63u) / 64u, is_view_on(id.y));
    let start = batch.first_member + thread * run;
    let end = min(start + run, batch.first_member + batch.members);
    var count = 0u;
    for (var member = start; member < end; member++) {
        count += u32(member_shows(member, batch.level, id.y));
    }
    listed[thread] = count;
    workgroupBarrier();
    let first_slot = id.y * census.slots + batch.slot;
    var slot = first_slot;
    for (var other = 0u; other < thread; other++) {
        slot += listed[other];
    }
    for (var member = start; member < end; member++) {
        if member_shows(member, batch.level, id.y) {
            mesh_lists_out[slot] = member;
            slot++;
        }
    }
    if thread == 63u {
        let draw = IndexedDraw(batch.count, slot - first_slot, batch.first, 0u, first_slot);
        mesh_draws_out[id.y * census.batches + id.x] = draw;
    }
}

// Negative for one that does not show.
@compute @workgroup_size(64)
fn measure_panes(@builtin(global_invocation_id) id: vec3u) {
    if id.x < census.panes {
        let pane = mesh_panes[id.x];
        let center = vec4f(pane.center, 1.0) * mesh_instances[pane.member].to_world;
        let away = distance(center, frame.eye);
        let shows = member_shows(pane.member, pane.level, MAIN) && is_finite(vec3f(away));
        pane_distances_out[id.x] = select(-1.0, away, shows);
    }
}

// A pane's place in the order is the number of those that are behind it.
@compute @workgroup_size(64)
fn sort_panes(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= census.panes {
        return;
    }
    let own = pane_distances[id.x];
    var behind = 0u;
    for (var other = 0u; other < census.panes; other++) {
        let away = pane_distances[other];
        behind += u32(away > own || (away == own && other < id.x));
    }
    let pane = mesh_panes[id.x];
    for (var side = 0u; side < 2u; side++) {
        let instance = 2u * pane.member + side;
        let draw = IndexedDraw(pane.count, u32(own >= 0.0), pane.firsts[side], 0u, instance);
        mesh_draws_out[VIEWS_MAX * census.batches + 2u * behind + side] = draw;
    }
}
