"""Fits that give up some speed to need less memory. Their results are the same to the last digit."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from candlelight.fitting.protocols import Prediction, Predictor, Values

Build = Callable[[], Predictor]
# The one predictor that is kept, by what built it.
_latest: ContextVar[dict[Build, Predictor] | None] = ContextVar("latest", default=None)


@contextmanager
def sparing_memory() -> Iterator[None]:
    """Within this block, large predictors are built again whenever their turn comes. Give no executor."""
    token = _latest.set({})
    try:
        yield
    finally:
        _latest.reset(token)


def is_sparing() -> bool:
    """Whether this is within `sparing_memory`."""
    return _latest.get() is not None


def large_predictor(build: Build) -> Predictor:
    """What `build` gives; or within `sparing_memory`, a stand-in that keeps none of its arrays."""
    latest = _latest.get()
    return build() if latest is None else _Rebuilt(build, latest)


class _Rebuilt(Predictor):
    def __init__(self, build: Build, latest: dict[Build, Predictor]) -> None:
        self._build, self._latest = build, latest
        built = self._built()
        self.analytic, self.features, self.floors = built.analytic, built.features, built.floors

    def _built(self) -> Predictor:
        if self._build not in self._latest:
            self._latest.clear()
            self._latest[self._build] = self._build()
        return self._latest[self._build]

    def __call__(self, values: Values, by: Sequence[str]) -> Prediction:
        return self._built()(values, by)
