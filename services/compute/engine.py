"""Jobs run on the caller's thread, for a world that is stepped with no service."""

from collections.abc import Sequence

from tickwork.messages.compute import Job, Result
from tickwork.messages.jobs import arrays_of, inherited_fault, task_of
from tickwork.services.compute.running import Running


class Engine:
    def results(self, jobs: Sequence[Job]) -> list[Result]:
        """A job comes after those whose outputs it reads, and fails if one of them does."""
        made: dict[bytes, Result] = {}
        for job in jobs:
            if job.key not in made:
                made[job.key] = inherited_fault(job, made) or _run(job, made)
        return [made[job.key] for job in jobs]


def _run(job: Job, made: dict[bytes, Result]) -> Result:
    task = task_of(job)
    running = Running(task, arrays_of(task, job, made))
    try:
        while not (result := running.advance()):
            pass
        return result
    finally:
        running.close()
