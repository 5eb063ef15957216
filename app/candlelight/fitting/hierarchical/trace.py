"""The sampler's draws as users get them: in the table's units, and in ArviZ's layout."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from candlelight.core.errors import InvalidInput
from candlelight.fitting.hierarchical.model import Hierarchy, Place
from candlelight.fitting.hierarchical.sampling import Chains
from candlelight.fitting.people import personal_values

if TYPE_CHECKING:
    import xarray as xr

STEPS = "chain", "draw"


def import_arviz() -> ModuleType:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FutureWarning)  # ArviZ announces its next version on import
            import arviz
    except ImportError:
        raise InvalidInput(
            "The hierarchical model needs the extra `bayes`: pip install '.[bayes]'."
        ) from None
    found: ModuleType = arviz
    return found


def as_tree(modes: Sequence[str], sampled: Mapping[Hierarchy, Chains]) -> "xr.DataTree":
    """`modes` names the levels of all the hierarchies, in order."""
    import xarray as xr

    diverging = np.any([draws.diverging for draws in sampled.values()], axis=0)
    steps = dict(zip(STEPS, map(np.arange, diverging.shape), strict=True))
    variables: dict[str, Any] = {}
    names = iter(modes)
    for hierarchy, draws in sampled.items():
        for place in hierarchy.places:
            variables |= dict(_level(next(names), hierarchy, place, draws))
        if hierarchy.correlated:
            variables["correlated_parameter"] = list(hierarchy.correlated)
            variables["correlation"] = (
                (*STEPS, "correlated_parameter"),
                hierarchy.unpack(draws.populations)[2],
            )
    posterior = xr.Dataset(variables, steps)
    if len(modes) == 2:
        described, experienced = (
            posterior[f"{mode}_median"].rename({f"{mode}_parameter": "gap_parameter"}) for mode in modes
        )
        posterior["gap"] = experienced - described  # over the parameters that both have
    stats = xr.Dataset({"diverging": (STEPS, diverging)}, steps)
    return xr.DataTree.from_dict({"posterior": posterior, "sample_stats": stats})


def _level(mode: str, hierarchy: Hierarchy, place: Place, draws: Chains) -> Iterator[tuple[str, Any]]:
    """One mode's variables, and the labels of their dimensions."""
    level, space, size = place.level, place.level.space, len(place.personal)
    parameter, participant, coefficient = (
        f"{mode}_{own}" for own in ("parameter", "participant", "coefficient")
    )
    means, spreads, _ = hierarchy.unpack(draws.populations)
    means = means[..., place.coordinates]
    reported = space.reported(means.reshape(-1, len(space.names)).T)
    medians = np.transpose([reported[name] for name in space.names]).reshape(means.shape)
    people = draws.people[:, :, place.people[:, None], place.personal]
    for own, effects in zip(people, means[..., size:], strict=True):  # a chain at a time, to save memory
        points = np.concatenate([own, effects[:, None].repeat(len(place.people), axis=1)], axis=2)
        values = personal_values(level.likelihood, space, points.reshape(-1, len(space.names)).T)
        own[:] = np.transpose([*values.values()]).reshape(own.shape)
    yield parameter, list(level.names)
    yield participant, list(level.likelihood.participants)
    yield f"{mode}_median", ((*STEPS, parameter), medians[..., :size])
    yield f"{mode}_spread", ((*STEPS, parameter), spreads[..., place.personal] * space.units)
    yield f"{mode}_person", ((*STEPS, participant, parameter), people)
    if level.effects:
        yield coefficient, list(space.names[size:])
        yield f"{mode}_effect", ((*STEPS, coefficient), medians[..., size:])
