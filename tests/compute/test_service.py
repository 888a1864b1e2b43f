"""The compute service and the host's line to it, with every message encoded as on the wire."""

import random
from select import select
from time import monotonic_ns
from types import SimpleNamespace

import numpy as np
import pytest
from live import until
from msgspec.structs import replace

from tickwork.hosts.computing.line import Line
from tickwork.messages import protocol
from tickwork.messages.codec import MESSAGE_BYTES_MAX, Codec
from tickwork.messages.compute import Data, Job, Launch, Output, key_of
from tickwork.services.compute import board, shelf
from tickwork.services.compute.engine import Engine
from tickwork.services.compute.service import Compute

SOURCE = """
__global__ void add(int* to, const int* from, int n) {
    for (int i = threadIdx.x; i < n; i += 4) to[i] += from[i];
}
__global__ void spin(unsigned* to, int turns) {
    unsigned x = blockIdx.x;
    for (int turn = 0; turn < turns; turn++) x = (x ^ (x >> 7)) * 2654435761u + turn;
    to[0] ^= x;
}
"""


def data(values):
    raw = values if isinstance(values, bytes) else np.array(values, np.int32).tobytes()
    return Data(key_of(raw), raw)


def job(kernel, *arguments, due=1, blocks=1, threads=4):
    key = key_of(repr([kernel, blocks, *(getattr(a, "key", a) for a in arguments)]).encode())
    launch = Launch((blocks, 1, 1), (threads, 1, 1), budget=2**62)
    return Job(key, SOURCE, "sums.cu", kernel, launch, arguments, due)


class Wire:
    """Stands in for the socket. What the service says can be left unheard for a while."""

    def __init__(self):
        self.service, self.line = Compute(), Line(self)
        self.service.start(SimpleNamespace(inline=False), None)
        self._codec = Codec(protocol.Jobs | protocol.Results)
        self.sent, self.results = [], {}

    def _carried(self, message):
        parts = [bytes(part) for part in self._codec.encode(message)]
        assert type(message) is protocol.Jobs or sum(map(len, parts)) <= MESSAGE_BYTES_MAX
        return self._codec.decode(parts)

    def send(self, message):
        self.sent.append(message)
        self.service.handle(self._carried(message))

    def want(self, jobs):
        self.line.want([each for each in jobs if each.key not in self.results], self.results)

    def hear(self):
        assert select([self.service.wakes], [], [], 30)[0], "no result came"
        for message in self.service.poll(monotonic_ns()):
            self.results |= {r.key: r for r in self.line.hear(self._carried(message))}
        return self.results

    def result(self, wanted, beside=()):
        while wanted.key not in self.results:
            self.want([*beside, wanted])
            self.hear()
        return self.results[wanted.key]

    def bytes_sent(self):
        return sum(piece.data.nbytes for message in self.sent for piece in message.arrays)


@pytest.fixture
def wire():
    made = Wire()
    yield made
    made.service.close()


def test_neither_an_unchanged_array_nor_its_own_output_is_sent_again(wire):
    total, ones = data([0] * 1000), data([1] * 1000)
    for _ in range(20):
        total = data(wire.result(job("add", total, ones, 1000)).outputs[0])
    assert total.data == data([20] * 1000).data
    assert (wire.bytes_sent(), len(wire.sent)) == (8000, 20)
    assert wire.service.gauges() == {"jobs": 0, "held MiB": 0.0}


def test_a_task_still_gets_an_output_that_was_dropped_and_has_since_landed(wire):
    first = job("add", data([1]), data([2]), 1)
    overwrites, reads = (job("add", Output(first.key, 0), data([n]), 1) for n in (10, 20))
    wire.want([first, overwrites])
    until(lambda: not wire.service.gauges()["jobs"])
    wire.want([first, overwrites, reads])
    landed = data(wire.hear()[first.key].outputs[0])
    reads = replace(reads, arguments=(landed, *reads.arguments[1:]))
    assert wire.result(reads).outputs == (data([23]).data,)


def test_a_task_that_finishes_twice_before_it_is_heard_of_has_one_result(wire):
    twice = job("add", data([1]), data([2]), 1)
    for _ in range(2):
        wire.want([])
        wire.want([twice])
        until(lambda: not wire.service.gauges()["jobs"])
    assert wire.result(twice).outputs == (data([3]).data,)


def test_a_short_job_that_is_due_passes_a_long_one(wire):
    endless = job("spin", data([0]), 2**10, due=50, blocks=2**24)
    for number in range(5):
        short = job("add", data([number]), data([2]), 1, due=number)
        assert wire.result(short, beside=[endless]).outputs == (data([number + 2]).data,)
    assert sum(task.key == endless.key for sent in wire.sent for task in sent.tasks) == 1


def test_outputs_larger_than_a_message_come_in_pieces(wire):
    large = np.arange(MESSAGE_BYTES_MAX // 4, dtype=np.int32)
    (output,) = wire.result(job("add", data(large), data([5, 5]), 2)).outputs
    large[:2] += 5
    assert output == large.tobytes()


def test_an_array_that_stays_in_the_machine_is_never_written(wire, monkeypatch):
    monkeypatch.setattr(shelf, "SHELF_BYTES_MAX", 2**18)
    chance, tables = random.Random(0), [np.full(2**15, n, np.int32) for n in range(1, 5)]
    for count in range(40):
        to, source = chance.choices(tables, k=2)
        (output,) = wire.result(job("add", data(to), data(source), count, due=count)).outputs
        assert output == (to + source * (np.arange(2**15) < count)).tobytes()


def test_an_output_that_is_left_in_the_machine_serves_any_later_task(wire):
    chance, length = random.Random(0), 2**15
    arrays = [data(np.full(length, 1, np.int32))]
    for count in range(1, 40):
        to, source = chance.choices(arrays[-2:], k=2)
        (output,) = wire.result(job("add", to, source, count, due=count)).outputs
        before, added = (np.frombuffer(each.data, np.int32) for each in (to, source))
        assert output == (before + added * (np.arange(length) < count)).tobytes()
        arrays.append(data(output))


def test_an_empty_array_and_a_source_that_does_not_compile(wire):
    assert wire.result(job("add", data([]), data([]), 0)).outputs == (b"",)
    assert "there is no kernel 'ad'" in wire.result(job("ad", data([1]))).fault


@pytest.mark.parametrize("seed", range(4))
def test_chains_come_out_right_though_arrays_are_dropped_and_jobs_cancelled(
    wire, seed, monkeypatch
):
    monkeypatch.setattr(board, "SPARE_BYTES", 0)
    chance, arrays = random.Random(seed), [data([n] * 8) for n in range(3)]
    for _ in range(60):
        chain = []
        for due in range(chance.randint(1, 4)):
            choices = [*arrays[-4:], *(Output(earlier.key, 0) for earlier in chain)]
            chain.append(job("add", *chance.choices(choices, k=2), chance.randint(0, 8), due=due))
        chain = list({each.key: each for each in chain}.values())
        wire.want(chain)
        if chance.random() < 0.7:
            result = wire.result(chain[-1], beside=chain[:-1])
            assert result == Engine().results(chain)[-1]
            arrays.append(data(result.outputs[0]))
