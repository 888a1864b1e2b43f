"""`Tables`: all that the interpreter reads and writes. Compiled code calls it `m`."""

from typing import Annotated

import numpy as np

from tickwork.kernel.systems.compiling.shared import Shared
from tickwork.kernel.systems.rules import rows
from tickwork.kernel.systems.rules.rows import words

# Each of these is a range, from the field of that name to the one with `_end`. The first are in
# `numbers`, and the rest in the table of their name.
NUMBER_LISTS = ("marks", "grants", "blocks", "immune", "holds", "effects", "gives")
ROW_LISTS = ("variables", "modifiers", "rules", "beats", "autos", "costs", "requirements", "rows")
# The names are the catalog's. `stats` and `hears` have a bit for each stat and event, modulo 63.
# One `is_sought` if gaining or losing it could change what a sleeping auto would find.
DEFINITION = words(
    "kind traits stats hears carried clock cell_count is_sought",
    *(f"{name} {name}_end" for name in (*NUMBER_LISTS, *ROW_LISTS)),
    "hidden until lasts counts counts_scope stacks_max stacking per_source",
    "on_start on_expired on_end area on_enter on_exit on_cross bases starts",
    "ability aim targets_max target target_text takes_x instant",
    "cooldown charge windup channel flight on_commit steps on_finished on_stopped",
    "is_held projectile speed range pierces hits repeats",
)
BY_ANYONE, BY_ORDER, BY_REPORT = range(3)
# An event's `heard` has a bit for each scope after it, then before it, and then counting it.
BEFORE_SHIFT, COUNTED_SHIFT = 3, 6

Words = Annotated[np.ndarray, np.dtype(np.int64)]


class Tables(Shared):
    IS_STEADY = True

    # From the catalog. Machines share the arrays, but for `heard` and those of facts and commands.
    code: Annotated[np.ndarray, words("op argument")]
    definitions: Annotated[np.ndarray, DEFINITION]
    numbers: Words
    variables: Annotated[np.ndarray, words("name cell default taken_by under")]
    modifiers: Annotated[np.ndarray, words("stat change amount when")]
    rules: Annotated[np.ndarray, words("event is_before scope steps priority")]
    beats: Annotated[np.ndarray, words("period steps cell clock")]
    autos: Annotated[np.ndarray, words("ability search aim when")]
    costs: Annotated[np.ndarray, words("pool amount")]
    requirements: Annotated[np.ndarray, words("test text")]
    rows: Annotated[np.ndarray, words("weight when steps")]
    searches: Annotated[np.ndarray, words("mark reach where is_steady")]
    stats: Annotated[np.ndarray, words("least most")]
    pools: Annotated[np.ndarray, words("most hidden")]
    piles: Annotated[np.ndarray, words("grants shown_to")]
    # For each tag: the first after it that is not under it, the carried bits that imply it, and
    # those that it gives.
    tags: Annotated[np.ndarray, words("end implied_by gives")]
    is_global: Words
    heard: Words
    allegiance: int
    width: int
    height: int
    cell_shift: int
    sight: int
    sightings: int
    waits: int
    push: int
    has_immunities: int
    # Where the routines begin that carry out one instruction each, for the host.
    stubs: int

    # The host's. A compiled fact is the address of a C function that returns a word. It takes the
    # word in `fact_contexts`, and then each place's actor, x, y and whether it is placed.
    callback: int
    asked: Words
    has_own_distance: int
    keeps_sorts: int
    own_commands: Words
    fact_functions: Words
    fact_contexts: Words
    keys: Words

    # State. The event in row r is number `events_before + r`, and `advanced` is where the last
    # tick's began.
    now: int
    serial: int
    current: int
    events_before: int
    advanced: int
    streams: Annotated[np.ndarray, rows.STREAM]
    actors: Annotated[np.ndarray, rows.ACTOR]
    amounts: Words
    links: Words
    instances: Annotated[np.ndarray, rows.INSTANCE]
    cells: Words
    members: Annotated[np.ndarray, rows.MEMBER]
    events: Annotated[np.ndarray, rows.EVENT]
    actors_end: int
    instances_end: int
    cells_end: int
    members_end: int
    events_end: int

    # Worked out from the state.
    world: int
    population: int
    by_id: Words
    by_cell: Words
    listeners: Words
    listeners_end: int
    # The farthest that an actor may have travelled on this tick, along either axis.
    stride: int
    # `stamp` goes up with each change that could wake an auto, and each cell has its last.
    stamp: int
    stamp_of_all: int
    stamps: Words
    visit: int
    # A bit for each instance: for each coming tick, whether to look at its clocks, and whether to
    # try its autos.
    wheel: Words
    restless: Words
    # How many searches the autos have made. Only for measuring.
    searched: int

    # For the host, after a write.
    gone: Words
    gone_end: int
    puts: Annotated[np.ndarray, rows.PUT]
    puts_end: int
    is_crowded: int
    refusal: int
    detail: int
    needed: int
    had: int
    fault: int

    # While it runs. `doer` is the instance whose code that is, and `event` what it answers.
    run_address: int
    doer: int
    event: int
    site: int
    nesting: int
    proposing: int
    # The list, by row, in which NOTICE marks actors.
    noticed: int
    work: int
    dispatched: int
    resolved: int
    stack: Words
    stack_top: int
    heap: Words
    heap_top: int
    due: Words
    areas: Words
    packed: Words
    # The ends that one call may reach.
    room: int
    actors_limit: int
    instances_limit: int
    cells_limit: int
    members_limit: int
    events_limit: int
    # What the arrays were made for, and how many words' worth of rows there were when last tidy.
    actors_planned: int
    tidy_size: int
