"""The interpreter's instructions, which are also all that a host can ask of it.

A value is one word: a number's millionths, an actor's entity id (0 for none), 1 or 0 for a truth,
a `Mark`, or a place in one of the catalog's lists. A list is a handle, of which 0 is the empty one.
A place is an actor, or a point, which is a handle too. Handles last until the loop in which they
were made goes round, or their routine returns.

Reading an actor that is gone gives 0, and a step on one does nothing.
"""

from enum import IntEnum, auto


class Op(IntEnum):
    # These use the instruction's argument. A routine begins with ENTER, whose argument is its
    # number of locals, of which the first two are its arguments. It ends with RETURN, which pops.
    ENTER = 0
    RETURN = auto()
    CONSTANT = auto()
    LOAD = auto()
    STORE = auto()
    DROP = auto()
    JUMP = auto()
    JUMP_UNLESS = auto()  # pops
    LIST = auto()  # pops so many values, and pushes a list of them
    FOR = auto()  # pops a list, to walk it with the four locals from the argument
    NEXT = auto()  # pushes whether there is another, and puts it in the fourth of those locals

    # Each of the rest pops what its comment names, which was pushed in that order, and pushes one.
    ADD = auto()  # a, b
    SUBTRACT = auto()  # a, b
    MULTIPLY = auto()  # a, b
    DIVIDE = auto()  # a, b
    REMAINDER = auto()  # a, b
    LESS = auto()  # a, b
    GREATER = auto()  # a, b
    EQUAL = auto()  # a, b
    NOT = auto()  # a
    MINIMUM = auto()  # a, b
    MAXIMUM = auto()  # a, b
    ABSOLUTE = auto()  # a
    SQUARE_ROOT = auto()  # a
    ROUND = auto()  # a, mode: 0 floor, 1 ceiling, 2 nearest, 3 toward zero
    COSINE = auto()  # degrees, which go to the nearest whole
    SINE = auto()  # degrees

    # Of the instance whose code is running. In an ability, holder and source are the caster.
    HOLDER = auto()
    SOURCE = auto()
    BEARER = auto()  # the projectile in a flight, and otherwise the holder
    TARGET = auto()  # an activation's actor if it has one; or its point; or one unit along its aim
    MEMBERS = auto()  # role -> list
    CELL = auto()  # cell
    OWN_STACKS = auto()
    OWN_LEFT = auto()  # in its clock's ticks, or in events
    OWN_ELAPSED = auto()
    EVENT = auto()  # field
    EVENT_TAGGED = auto()  # mark
    IS_UNDER = auto()  # tag, tag

    WORLD = auto()  # the actor that has the global links
    NOW = auto()
    CURRENT = auto()  # whose turn it is
    EXISTS = auto()  # actor
    STAT = auto()  # actor, stat
    POOL = auto()  # actor, pool
    POOL_MAX = auto()  # actor, pool -> FOREVER if it has none
    LINK = auto()  # actor, link -> 0 once what it points at is gone
    HAS = auto()  # actor, mark
    STACKS = auto()  # actor, mark
    REMAINING = auto()  # actor, mark -> the world's ticks, or FOREVER
    CAST_LEFT = auto()  # actor -> its clock's ticks
    CAST_ELAPSED = auto()  # actor
    BUSY = auto()  # actor
    ORDERED = auto()  # actor, property or 0
    SIDE = auto()  # actor -> what its allegiance points at, or else itself
    FOE = auto()  # actor, actor -> whether both exist, and on different sides
    ALLY = auto()  # actor, actor
    SEES = auto()  # side, actor
    PLAYER = auto()  # actor -> the number of the player seated at it or at its side, or -1
    SEATED = auto()  # player, as a number -> actor
    KEEPER = auto()  # item
    PILE_OF = auto()  # item -> pile
    CAN = auto()  # caster, ability, place or 0 -> whether it passes the checks

    POINT = auto()  # x, y
    X = auto()  # place
    Y = auto()  # place
    PLACED = auto()  # place -> whether it stands anywhere
    DISTANCE = auto()  # place, place -> FAR if either stands nowhere
    TOWARD = auto()  # from, to, step, keep -> point
    FACT = auto()  # fact, place, place or 0

    # Lists of actors are in the order of their making, and piles from the top.
    ALL = auto()  # mark, whether items in piles count
    WITHIN = auto()  # mark, place, radius
    PILE = auto()  # actor, pile
    NEW_LIST = auto()  # room, a plain count
    APPEND = auto()  # list, value
    LENGTH = auto()  # list -> a plain count
    COUNT = auto()  # list -> a number
    FIRST = auto()  # list -> 0 if it is empty
    CONTAINS = auto()  # list, value
    TAKE = auto()  # list, a number -> its first so many
    NEAREST = auto()  # list, place. The place itself is passed over, and the older wins a tie
    SORT = auto()  # list, keys (each actor's in turn), keys for each, a bit for each descending key

    RANDOM = auto()  # stream -> from 0 up to 1
    ROLL = auto()  # stream, low, high -> a whole number, both included
    PICK = auto()  # stream, list

    # Steps. `given` is a list of a property and its value in turn, and `links` of a link and an
    # actor. `tags` are packed. One that is refused gives 0.
    SET_CELL = auto()  # cell, value
    SET_EVENT = auto()  # field, value: the subject or the amount, in a rule before it
    REFUSE = auto()  # text, in a rule before an event
    REFLECT = auto()  # in a rule before Contact
    END_SELF = auto()  # stacks, or 0 for all. An activation is stopped
    DEAL = auto()  # source, target, pool, amount, tags -> what it took
    HEAL = auto()  # source, target, pool, amount, tags -> what it gave
    CHANGE_POOL = auto()  # source, actor, pool, change
    SET_POOL = auto()  # source, actor, pool, amount
    SET_LINK = auto()  # actor, link, to
    APPLY = auto()  # source, actor, effect, stacks, lasts or USUAL, counts, scope, given -> number
    REMOVE = auto()  # actor, mark, stacks or 0 for all, the only source or 0
    OFFER = auto()  # source, actor, choice, options or USUAL for any, given -> its number
    RAISE = auto()  # source, subject, event, amount, tags
    CREATE = auto()  # source, archetype, place or 0, links, given, keeper, pile, entity or 0
    DESTROY = auto()  # source, actor
    # caster, ability, targets, point or 0, X, given, grant or 0, count or 0, flags, tags -> count.
    ACTIVATE = auto()
    INTERRUPT = auto()  # actor
    RELEASE_OF = auto()  # actor, ability or 0
    MOVE = auto()  # item, keeper or 0 for into play, pile, whether on top
    SHUFFLE = auto()  # stream, actor, pile
    PUT = auto()  # actor, place, whether it travels there through what lies between
    REQUEST = auto()  # source, target, command, amount
    DRAW = auto()  # stream, table, how many, actor, given -> a list of the rows' plain places
    RESEED = auto()  # stream, number
    TURN = auto()  # actor or 0
    SEAT = auto()  # actor, player

    # Only for hosts. An activation is named by its first caster and that one's count, and an
    # instance by its number. Both are plain.
    BEGIN = auto()  # makes the world's actor, whose `on_start` is the content's `start`
    ADVANCE = auto()  # one tick
    CANCEL = auto()  # origin, count
    RELEASE = auto()  # origin, count
    REPORT = auto()  # origin, count, the actor met or 0, given
    REMOVE_INSTANCE = auto()  # number, stacks or 0
    RESCHEDULE = auto()  # number, lasts, counts, scope
    PRICE = auto()  # as ACTIVATE's first seven -> a list of a pool and an amount in turn
    HELD = auto()  # actor, or 0 for all -> a list of the rows of the instances that it bears
    ACTIVATION = auto()  # origin, count -> its row, or 0
    MEMBERS_OF = auto()  # row, role -> list
    TIMING = auto()  # row -> a list: elapsed, length, left and to the next beat in ticks, and rate
    WAITS = auto()  # whether nothing runs, and the content's `waits` holds
    HIDE = auto()  # side, a list of those it sees or USUAL to ask `sight`. Only for a preview
    UNSEEN = auto()  # side -> a list of the actors that it does not see
    SIGHTS = auto()  # side or 0, a `rows.Looking` -> a list: how each actor in turn is seen
    NOTICE = auto()  # actor: the side that SIGHTS is asked of sees it
    AMOUNTS = auto()  # -> a list: each actor's pools in turn, as they read, or FOREVER if unspent
    TAKE_PLACES = auto()  # a list: an entity, x and y in turn
    LOSE = auto()  # a list of actors whose entities are gone
    ROW_OF = auto()  # actor -> its row, or 0
    CHECK = auto()  # as ACTIVATE, but it only looks -> whether it would be taken
    EVALUATE = auto()  # a formula, the row of the instance that reads it
    GIVE = auto()  # effect, keeper, item: as when the item enters a pile that grants
    ABANDON = auto()  # ability or 0, caster, a list of cells: stops an activation that has no stage
    PACK = auto()
    UNPACK = auto()  # words


class Field(IntEnum):
    """What `EVENT` reads."""

    SUBJECT = 0
    SOURCE = 1
    AMOUNT = 2
    NAME = 3
    REASON = 4
    DEPTH = 5


class Role(IntEnum):
    """The lists that an instance keeps."""

    TARGETS = 0
    MET = 1
    INSIDE = 2
    OPTIONS = 3


# `ACTIVATE`'s flags. A step's `cast` needs no grant. A free one pays no cost, starts no cooldown
# and runs beside whatever else does.
UNGRANTED, FREE = 1, 2
USUAL = -(2**63)
FOREVER = 2**63 - 1
# Further than any two places are apart, and small enough to do sums with.
FAR = 4 * 10**15
