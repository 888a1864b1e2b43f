"""Lists and points. A list is its length and then its values, and a point's handle is negative."""

from tickwork.content.rules.operations import Op
from tickwork.kernel.systems.rules.engine.calling import ask, fail, spend
from tickwork.kernel.systems.rules.engine.compiled import inline, inner, op
from tickwork.kernel.systems.rules.engine.layout import Tables
from tickwork.kernel.systems.rules.rows import COORDINATE_MAX, HEAP_PER_ROOM, Asked, Fault
from tickwork.messages.num import SCALE

_FEW = 8


@inner
def take(m: Tables, count: int) -> int:
    start = m.heap_top
    m.heap_top = start + count
    if m.heap_top > m.room * HEAP_PER_ROOM:
        fail(m, Fault.ROOM)
    return start


@op(Op.NEW_LIST)
def new_list(m: Tables, room: int) -> int:
    made = take(m, room + 1)
    m.heap[made] = 0
    return made


@op(Op.APPEND, merged=True)
def append(m: Tables, values: int, value: int) -> int:
    m.heap[values] += 1
    m.heap[values + m.heap[values]] = value
    return values


@inner
def grow(m: Tables, values: int, value: int) -> None:
    """Append to the list that is last on the heap."""
    take(m, 1)
    append(m, values, value)


@op(Op.LENGTH, merged=True)
def length_of(m: Tables, values: int) -> int:
    return m.heap[values]


@inline
def item(m: Tables, values: int, place: int) -> int:
    return m.heap[values + 1 + place]


@op(Op.COUNT, merged=True)
def _count(m: Tables, values: int) -> int:
    return m.heap[values] * SCALE


@op(Op.FIRST)
def first(m: Tables, values: int) -> int:
    return item(m, values, 0) if m.heap[values] else 0


@op(Op.CONTAINS)
def contains(m: Tables, values: int, value: int) -> bool:
    place = length_of(m, values)
    spend(m, place)
    while place and m.heap[values + place] != value:
        place -= 1
    return place > 0


@op(Op.TAKE)
def _first_so_many(m: Tables, values: int, count: int) -> int:
    made = new_list(m, 0)
    for place in range(min(count // SCALE, length_of(m, values))):
        grow(m, made, item(m, values, place))
    return made


@op(Op.POINT)
def point(m: Tables, x: int, y: int) -> int:
    if max(abs(x), abs(y)) > COORDINATE_MAX:
        fail(m, Fault.PLACE)
    start = take(m, 2)
    m.heap[start], m.heap[start + 1] = x, y
    return -start


@inline
def _precedes(m: Tables, a: int, b: int, width: int, descending: int) -> bool:
    """Of the records of `width` words that begin there."""
    for key in range(width):
        if m.heap[a + key] != m.heap[b + key]:
            return (m.heap[a + key] < m.heap[b + key]) != (descending >> key & 1 != 0)
    return False


@inner
def in_order(m: Tables, records: int, width: int, descending: int) -> int:
    """A list of where each record begins, given a list of them. Equals keep their order."""
    count = length_of(m, records) // width
    source = new_list(m, count)
    spare, heap, run = new_list(m, count), m.heap, 1
    heap[source] = heap[spare] = count
    for place in range(count):
        heap[source + 1 + place] = records + 1 + place * width
    if count <= _FEW:
        for place in range(source + 2, source + 1 + count):
            moved, at = heap[place], place
            while at > source + 1 and _precedes(m, moved, heap[at - 1], width, descending):
                heap[at], at = heap[at - 1], at - 1
            heap[at] = moved
        return source
    while run < count:
        left = 1
        while left <= count:
            middle, end = min(left + run, count + 1), min(left + 2 * run, count + 1)
            right = middle
            for place in range(left, end):
                if right < end and (
                    left == middle
                    or _precedes(m, heap[source + right], heap[source + left], width, descending)
                ):
                    heap[spare + place], right = heap[source + right], right + 1
                else:
                    heap[spare + place], left = heap[source + left], left + 1
            left = end
        source, spare, run = spare, source, 2 * run
    return source


@inline
def least_pair(m: Tables, pairs: int, passed: int) -> int:
    """Swap the least pair to just after those `passed`, and give where it begins."""
    start = least = pairs + 1 + 2 * passed
    key, tie = m.heap[start], m.heap[start + 1]
    for each in range(start + 2, pairs + 1 + length_of(m, pairs), 2):
        other_key, other_tie = m.heap[each], m.heap[each + 1]
        is_less = (other_key < key) | ((other_key == key) & (other_tie < tie))
        least += (each - least) * is_less
        key, tie = min(key, other_key), tie + (other_tie - tie) * is_less
    m.heap[least], m.heap[least + 1] = m.heap[start], m.heap[start + 1]
    m.heap[start], m.heap[start + 1] = key, tie
    return start


@inner
def last_words(m: Tables, records: int, width: int) -> int:
    """A list of each record's last word, in the records' order."""
    made = in_order(m, records, width, 0)
    for place in range(made + 1, made + 1 + length_of(m, made)):
        m.heap[place] = m.heap[m.heap[place] + width - 1]
    return made


@op(Op.SORT)
def _sort(m: Tables, values: int, keys: int, width: int, descending: int) -> int:
    made = in_order(m, keys, width, descending)
    for place in range(made + 1, made + 1 + length_of(m, made)):
        m.heap[place] = item(m, values, (m.heap[place] - keys - 1) // width)
    if m.keeps_sorts:
        m.asked[0], m.asked[1], m.asked[2], m.asked[3] = values, keys, made, m.site
        m.asked[4], m.asked[5] = m.events_before + m.event if m.event else 0, descending
        ask(m, Asked.SORTED)
    return made
