"""Long work in pieces, here or on any executor, with the same result on any number of workers."""

from collections.abc import Callable, Sequence, Sized
from concurrent.futures import FIRST_COMPLETED, Executor, wait
from typing import TypeVar

import numpy as np

from candlelight.core.progress import Progress, silent

REPORT_SECONDS = 1.0

Result = TypeVar("Result")
Chunk = TypeVar("Chunk", bound=Sized)


def generator(seed: int, index: int) -> np.random.Generator:
    """The random numbers of unit `index`, which do not depend on where or with what else it is computed."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(index,)))


def spread(
    work: Callable[[range], Sequence[Result]],
    total: int,
    *,
    label: str,
    per_chunk: int,
    progress: Progress = silent,
    executor: Executor | None = None,
) -> list[Result]:
    """The results of units 0 to `total` - 1, in order. `work` must pickle, and returns one for each unit.

    If `progress` raises or a chunk fails, the chunks that have not started are cancelled.
    """
    chunks = [range(start, min(start + per_chunk, total)) for start in range(0, total, per_chunk)]
    return spread_chunks(work, chunks, label=label, progress=progress, executor=executor)


def spread_calls(
    calls: Sequence[Callable[[], Result]],
    *,
    label: str,
    progress: Progress = silent,
    executor: Executor | None = None,
) -> list[Result]:
    """`spread` for units that are each a `functools.partial` with all of its arguments."""
    return spread_chunks(_call, [[call] for call in calls], label=label, progress=progress, executor=executor)


def _call(calls: Sequence[Callable[[], Result]]) -> list[Result]:
    return [call() for call in calls]


def spread_chunks(
    work: Callable[[Chunk], Sequence[Result]],
    chunks: Sequence[Chunk],
    *,
    label: str,
    progress: Progress = silent,
    executor: Executor | None = None,
) -> list[Result]:
    """`spread` for units that carry their own data, so that a worker is sent only its share."""
    total = sum(map(len, chunks))
    progress(label, 0, total)
    if executor is None or len(chunks) == 1 or not getattr(executor, "is_parallel", True):
        results: list[Result] = []
        for chunk in chunks:
            results += work(chunk)
            progress(label, len(results), total)
        return results

    futures = [executor.submit(work, chunk) for chunk in chunks]
    try:
        done, pending = 0, set(futures)
        while pending:
            # Reporting also while nothing finishes lets the caller cancel long chunks.
            finished, pending = wait(pending, REPORT_SECONDS, FIRST_COMPLETED)
            done += sum(len(future.result()) for future in finished)
            progress(label, done, total)
    finally:
        for future in futures:
            future.cancel()
    return [result for future in futures for result in future.result()]
