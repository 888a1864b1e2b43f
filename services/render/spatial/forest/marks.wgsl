// Outlined placements, at the level that the camera sees.

// A level has a solid run and a cut one at most.
const RUNS_MAX = 2u;

struct Mark {
    plant: u32,
    first_species: u32,
    color: u32,
    width: f32,
}

var<storage, read> marks: array<Mark>;

@compute @workgroup_size(64)
fn pose_marks(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= woods.marks {
        return;
    }
    let plant = plants[marks[id.x].plant];
    let kind = species[marks[id.x].first_species + (plant.look & 255u)];
    var stance = rooted(plant, kind);
    let away = apparent(distance(middle_of(stance, kind), frame.eye));
    let level = min(u32(level_in(MAIN, kind, stance.scale, away)), kind.levels - 1u);
    stance.scale *= growth_in(MAIN, away, reach_of(kind, stance.scale), luck_of(plant).w);
    stance.fade = id.x;
    stances_out[id.x] = stance;
    var slot = RUNS_MAX * id.x;
    for (var index = 0u; index < woods.runs && kind.girth * stance.scale > 0.0; index++) {
        if runs[index].group == kind.group + level {
            mesh_draws[slot] = IndexedDraw(runs[index].count, 1u, runs[index].first, 0u, id.x);
            slot++;
        }
    }
    for (; slot < RUNS_MAX * (id.x + 1u); slot++) {
        mesh_draws[slot] = IndexedDraw();
    }
}

// Its `fade` is the mark's index.
@fragment
fn mark_rim(in: Cut, @builtin(front_facing) is_front: bool) -> @location(0) vec2u {
    if cut_share(in, is_front) < 0.5 {
        discard;
    }
    return rim_texel(marks[in.codes.y].color, marks[in.codes.y].width, in.clip);
}
