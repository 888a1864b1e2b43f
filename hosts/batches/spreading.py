"""A batch's worlds on a cluster, in chunks that are long enough to hide what a job costs."""

from collections import deque
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any, cast

from tickwork.hosts.batches.playing import Job, Result, Script, play_chunk
from tickwork.hosts.cluster.died import Died

if TYPE_CHECKING:
    from tickwork.hosts.cluster.cluster import Cargo, Cluster

_CHUNK_S = 1.0
# Chunks shrink to this as the end nears, so that all the workers finish together.
_CHUNK_S_MIN = 0.03
_CHUNKS_LEFT_PER_SLOT = 6


def spread(
    cluster: "Cluster", cargo: "Cargo", script: Script, jobs: list[Job], seconds_max: float
) -> Iterator[Result]:
    """As they finish. A chunk whose process died is played again world by world."""
    waiting, suspects = deque(jobs), deque[Job]()
    world_s = _CHUNK_S

    def chunks() -> Iterator[tuple[Script, list[Job]]]:
        while suspects or waiting:
            if suspects:
                yield script, [suspects.popleft()]
                continue
            share = len(waiting) / (cluster.slots * _CHUNKS_LEFT_PER_SLOT)
            count = int(min(max(share, _CHUNK_S_MIN / world_s), _CHUNK_S / world_s, len(waiting)))
            yield script, [waiting.popleft() for _ in range(max(count, 1))]

    while suspects or waiting:
        with closing(cast(Any, cluster.results(play_chunk, cargo, chunks(), seconds_max))) as done:
            for (_, chunk), outcome in done:
                if not isinstance(outcome, Died):
                    results, seconds = outcome
                    # It follows a slower world at once, and faster ones by steps.
                    world_s = max(seconds / len(chunk), world_s / 4)
                    yield from results
                elif len(chunk) > 1:
                    suspects += chunk
                else:
                    yield Result(chunk[0].row, None, "", "error", {}, outcome.message)
