"""The power of the report's claims about parameters.

At the size asked for, it is the share of simulated studies whose report makes the claim. Population fits cost
too much to repeat at every size, so other sizes are projected: the mean of a real effect's z score grows with
the root of the size, each study keeps its own deviations from the means, and Holm's rule is applied anew.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from candlelight.analysis.models import Model
from candlelight.core.choices import Bools, Floats
from candlelight.core.significance import LEVEL
from candlelight.rehearsal.power import FEWEST_REPLICATIONS, MOST_NEEDED, Basis, Needed, Point, Power
from candlelight.rehearsal.readings import Test
from candlelight.rehearsal.replication import Effect, Replication
from candlelight.rehearsal.shares import Share

ANY_GAP = Test("any_gap", "Any difference", "parameters")
_RESAMPLES, _MOST_STUDIES = 100, 1000
_STEPS = 2 ** (np.arange(-40, 41) / 4)  # the multiples of the reference size at which power is projected
_CLEAR = 3  # Monte Carlo errors by which a mean z score must differ from 0, to be scaled up


@dataclass(frozen=True)
class Reference:
    """Simulated studies of one size."""

    participants: int
    studies: Sequence[Replication]
    large_enough: bool = True  # to project from


def holm_rejects(z: Floats) -> Bools:
    """Holm's rule along the last axis of normal scores, in which NaN stands for no test."""
    from scipy.special import ndtri

    size, tests = np.nan_to_num(np.abs(z)), z.shape[-1]
    ranked = -np.sort(-size, axis=-1)
    left = np.clip((~np.isnan(z)).sum(axis=-1, keepdims=True) - np.arange(tests), 1, None)
    critical = -ndtri(LEVEL / 2 / np.arange(1, tests + 1))
    passed = np.logical_and.accumulate(ranked > critical[left - 1], axis=-1)
    return np.asarray(size >= np.where(passed, ranked, np.inf).min(axis=-1, keepdims=True))


def measure(
    differences: Mapping[Effect, float],
    model: Model,
    asked: Reference,
    reference: Reference,
    sizes: Sequence[int],
    fewest: int,
    wanted: float,
    rng: Generator,
) -> list[Power]:
    """The power of each claim, given the true `differences`.

    `sizes` are those of the curves, and `fewest` is the smallest size to which the `reference` is projected.
    """
    sizes = [size for size in sizes if size >= fewest]
    effects, claims = list(differences), _claims(list(differences), model)
    real = np.array([differences[effect] != 0 for effect in effects], bool)
    projection = _Projection.of(reference, effects, real, list(claims.values()), rng)
    curves = projection.shares(np.array(sizes) / reference.participants) if projection else None
    needed = projection.needed(wanted, fewest) if projection else [None] * len(claims)
    found = []
    for index, (test, own) in enumerate(claims.items()):
        hits = sum(not study.claimed.isdisjoint(own) for study in asked.studies)
        untested = sum(study.z.keys().isdisjoint(own) for study in asked.studies)
        points = {
            size: Point(size, Share.resampled(curves[place, :, index], len(reference.studies)), None)
            for place, size in enumerate(sizes)
            if curves is not None
        }
        points[asked.participants] = Point(
            asked.participants, Share.counted(hits, len(asked.studies)), untested
        )
        largest = max((differences[effect] for effect in own), key=abs)
        difference = largest if test.parameter else math.nan
        found.append(Power(test, difference, largest != 0, dict(sorted(points.items())), None, needed[index]))
    return found


def _claims(effects: Sequence[Effect], model: Model) -> dict[Test, list[Effect]]:
    """Each claim, with the effects of which any one makes it."""
    claims = {ANY_GAP: list(effects)} if effects else {}
    for effect in effects:
        name = effect[1]
        claims.setdefault(Test(name, model.symbol(name), "parameters", parameter=name), []).append(effect)
    if len({contrast for contrast, _ in effects}) > 1:
        for contrast, name in effects:
            whole = ANY_GAP._replace(name=f"{contrast}/{ANY_GAP.name}", scope=contrast)
            claims.setdefault(whole, []).append((contrast, name))
            test = Test(f"{contrast}/{name}", model.symbol(name), "parameters", contrast, parameter=name)
            claims[test] = [(contrast, name)]
    return claims


@dataclass(frozen=True)
class _Projection:
    """The first axis has the studies as they are, and then resamples of them."""

    participants: int
    z: Floats  # (resamples, studies, effects)
    means: Floats  # (resamples, 1, effects); 0 where there is no effect to grow
    members: Floats  # (effects, claims)
    clear: Bools  # by effect

    @classmethod
    def of(
        cls,
        reference: Reference,
        effects: Sequence[Effect],
        real: Bools,
        claims: Sequence[Sequence[Effect]],
        rng: Generator,
    ) -> "_Projection | None":
        studies = reference.studies[:_MOST_STUDIES]
        if len(studies) < FEWEST_REPLICATIONS or not any(study.z for study in studies):
            return None
        rows = np.vstack([np.arange(len(studies)), rng.choice(len(studies), (_RESAMPLES, len(studies)))])
        z = np.array([[study.z.get(effect, np.nan) for effect in effects] for study in studies])[rows]
        tested = np.maximum((~np.isnan(z)).sum(axis=1, keepdims=True), 1)
        means = np.nansum(z, axis=1, keepdims=True) / tested * real
        members = np.array([[effect in own for own in claims] for effect in effects], float)
        clear = np.abs(means[0, 0]) * np.sqrt(tested[0, 0]) > _CLEAR
        return cls(reference.participants, z, means, members, clear)

    def shares(self, multiples: Floats) -> Floats:
        """(multiples of the size, resamples, claims): the share of studies that make each claim."""
        scores = (self.z + self.means * (math.sqrt(multiple) - 1) for multiple in multiples)
        return np.array([(holm_rejects(z) @ self.members > 0).mean(axis=1) for z in scores])

    def needed(self, wanted: float, fewest: int) -> list[Needed | None]:
        """By claim. None where no effect behind it stands out from the Monte Carlo error."""
        if not self.clear.any():
            return [None] * self.members.shape[1]
        steps = _STEPS[fewest <= _STEPS * self.participants]
        shares, roots = self.shares(steps), np.sqrt(steps * self.participants)
        found: list[Needed | None] = []
        for curves, clear in zip(shares.T, self.clear @ self.members > 0, strict=True):
            rising = np.maximum.accumulate(curves, axis=1) + 1e-9 * np.arange(len(roots))
            sizes = np.array([np.interp(wanted, curve, roots, right=np.inf) for curve in rising]) ** 2
            basis: Basis = "at most" if rising[0, 0] >= wanted else "projected"
            found.append(Needed.of(sizes, basis) if clear and sizes[0] <= MOST_NEEDED else None)
        return found
