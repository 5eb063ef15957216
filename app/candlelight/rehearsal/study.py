"""A whole rehearsal: many simulated studies at several sizes, and what they add up to."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from candlelight.analysis.models.equivalents import with_error
from candlelight.analysis.population import FEWEST_CHOICES
from candlelight.core.choices import Mode
from candlelight.core.errors import InvalidInput, NotEnoughData, TooLarge
from candlelight.core.parallel import generator, spread_chunks
from candlelight.core.progress import Progress, silent
from candlelight.design import Design
from candlelight.rehearsal import claims, identification, power
from candlelight.rehearsal.claims import Reference
from candlelight.rehearsal.forecast import Forecast, make_forecast
from candlelight.rehearsal.plan import SimulationPlan
from candlelight.rehearsal.recovery import Recovery, recover, relative_precision
from candlelight.rehearsal.replication import Replication, replicate
from candlelight.rehearsal.truth import Truth

# Limits in numbers simulated: two for a judgment, or for a choice between two-outcome options.
MOST_PER_STUDY = 4_000_000
MOST_IN_ALL = 2_000_000_000
_PER_CHUNK, _FIT_COST = 150_000, 10  # about a third of a second; and how many times as long fitting takes
# Unless set. A study of choices takes a population fit for each condition, so fewer are simulated.
# One with feedback has many times as many choices.
REPLICATIONS, FITTED_REPLICATIONS, FEEDBACK_REPLICATIONS = 500, 120, 40

# For the power curves: multiples of the size asked for, and their shares of its replications.
_OTHER_SIZES = {1 / 4: 0.1, 1 / 2: 0.2, 2: 0.2, 4: 0.05}
_SMALLEST, _FEWEST = 10, 50  # people, and replications
# Errors shrink with the root of the size only from about this many people in a condition. A smaller study
# is projected from some further studies of that size.
_REFERENCE_PEOPLE, _REFERENCE_STUDIES = 60, 60
_MOST_SHRINKING = 4  # nothing is projected for studies that are smaller than those by more than this
_FORECAST = 2000  # people
# A large population shows what is true of judgments and choice rates. It is at least 50 studies, and within
# these bounds it grows with the replications, so that its own error stays below theirs.
_POPULATION_TIMES, _POPULATION = 50, (2000, 20_000)

# Streams of random numbers. A study's own starts at its size times `_PER_SIZE`.
_FOR_POPULATION, _FOR_FORECAST, _FOR_RESAMPLING = range(3)
_PER_SIZE = 10**6


@dataclass(frozen=True)
class Rehearsal:
    participants: int
    replications: int
    seed: int
    wanted_power: float
    wanted_precision: float
    margin: float
    finish: float  # the share of those who start
    population: int
    projected_from: int  # the size of the studies from which the population model's figures are scaled
    warnings: list[str]
    power: list[power.Power]
    contrasts: list[str]  # by name
    modes: dict[str, Mode]  # by the name of a condition, as are the next two
    recovery: dict[str, dict[str, Recovery]]
    flagged: dict[str, dict[str, int]]  # replications, by flag
    forecast: Forecast


def rehearse(
    design: Design,
    *,
    participants: int,
    replications: int | None = None,
    seed: int = 0,
    wanted_power: float = 0.8,
    wanted_precision: float = 0.1,
    margin: float = 0.05,
    progress: Progress = silent,
    executor: Executor | None = None,
) -> Rehearsal:
    """`participants` is the number who start, over all arms. Those who leave are not replaced."""
    plan = SimulationPlan.of(design)
    _check_left_out(design, plan)
    usual = FITTED_REPLICATIONS if plan.most_choices >= FEWEST_CHOICES else REPLICATIONS
    replications = replications or (FEEDBACK_REPLICATIONS if plan.played else usual)
    cells = plan.allocate(participants)
    each = plan.numbers_per_person(cells)
    _check_size(plan, participants, replications, each)
    most_times = int(MOST_PER_STUDY / each / participants)

    def simulate(counts: Mapping[int, int], label: str, fit: bool) -> dict[int, list[Replication]]:
        chunks = list(_chunks(counts, each * (_FIT_COST if fit and plan.fitted else 1)))
        work = partial(_replicate, plan, margin, seed, fit)
        done = iter(spread_chunks(work, chunks, label=label, progress=progress, executor=executor))
        return {size: [next(done) for _ in range(count)] for size, count in counts.items()}

    enough = int(np.clip(participants * replications, *_POPULATION))
    times = min(max(_POPULATION_TIMES, math.ceil(enough / participants)), most_times)
    progress("Simulating a large population", 0, 0)
    limit = replicate(plan, cells * times, margin, generator(seed, _FOR_POPULATION), fit=False)
    if not limit.finished:
        raise NotEnoughData("None of these simulated people finish the study. Lower their drop-out.")
    finish, truth = limit.finished / (participants * times), Truth.of(plan)

    studies = simulate({participants: replications}, "Simulating studies", fit=True)
    larger = min(_reference_size(plan, finish), participants * most_times)
    asked = reference = Reference(participants, studies[participants], participants >= larger)
    if larger > participants and replications >= power.FEWEST_REPLICATIONS:
        more = {larger: min(replications, _REFERENCE_STUDIES)}
        reference = Reference(larger, simulate(more, "Simulating larger studies", fit=True)[larger])
    sizes = {round(participants * factor): share for factor, share in _OTHER_SIZES.items()}
    sizes = {size: share for size, share in sizes.items() if size >= max(_SMALLEST, len(plan.cells))}
    if limit.readings:
        counts = {n: min(replications, max(_FEWEST, round(s * replications))) for n, s in sizes.items()}
        studies |= simulate(counts, "Simulating other sizes", fit=False)

    rng, model = generator(seed, _FOR_RESAMPLING), with_error(plan.people.choice_model)
    fewest = math.ceil(larger / _MOST_SHRINKING)
    flags = Counter(flag for study in asked.studies for flag in study.flags)
    seen = cells * min(math.ceil(_FORECAST / participants), most_times)
    return Rehearsal(
        participants=participants,
        replications=replications,
        seed=seed,
        wanted_power=wanted_power,
        wanted_precision=wanted_precision,
        margin=margin,
        finish=finish,
        population=participants * times,
        projected_from=reference.participants,
        warnings=identification.warnings(design),
        power=[
            *claims.measure(
                truth.differences, model, asked, reference, list(sizes), fewest, wanted_power, rng
            ),
            *(
                power.measure(test, own, power.holds(test, own), studies, participants, wanted_power, rng)
                for test, own in limit.readings.items()
            ),
        ],
        contrasts=list(dict.fromkeys(contrast for contrast, _ in truth.differences)),
        modes=truth.modes,
        recovery={
            condition: _recovery(condition, medians, asked, reference, wanted_precision, fewest)
            for condition, medians in truth.medians.items()
        },
        flagged={
            condition: {code: n for (own, code), n in sorted(flags.items()) if own == condition}
            for condition in truth.modes
        },
        forecast=make_forecast(design, plan, seen, participants, generator(seed, _FOR_FORECAST)),
    )


def _reference_size(plan: SimulationPlan, finish: float) -> int:
    """How many must start for the smallest arm's fit to behave as a large one. 0 if there is no such fit."""
    arms = [trials.arm for trials in plan.fitted]
    if not arms or plan.most_choices < FEWEST_CHOICES:
        return 0
    share = float(plan.arm_weights[arms].min() / plan.arm_weights.sum())
    return math.ceil(_REFERENCE_PEOPLE / share / finish)


def _check_left_out(design: Design, plan: SimulationPlan) -> None:
    """Blocks may be left out, with a warning, unless the rest would be empty or its bonus wrong."""
    pays_bonus = design.payment is not None and design.payment.bonus is not None
    for name, paid in plan.left_out.items():
        cause = f"This study cannot be rehearsed: its block '{name}' does not say how it is simulated"
        if paid and pays_bonus:
            raise InvalidInput(f"{cause}, and the bonus depends on it.")
        if not (plan.fitted or plan.questions):
            raise InvalidInput(f"{cause}, and no other block can be simulated.")


def _check_size(plan: SimulationPlan, participants: int, replications: int, each: float) -> None:
    if participants < len(plan.cells):
        raise InvalidInput(f"This study has {len(plan.cells)} cells, so it needs as many participants.")
    # The large population must be several times the study, or it is no yardstick.
    if participants > (most := int(MOST_PER_STUDY / each / 4)):
        raise TooLarge(f"A study of this length can be rehearsed with at most {most:,} participants.")
    if replications > (most := int(MOST_IN_ALL / each / participants)):
        raise TooLarge(f"A study of this size can be rehearsed at most {most:,} times in one go.")


def _chunks(counts: Mapping[int, int], each: float) -> Iterator[list[tuple[int, int]]]:
    for size, count in counts.items():
        step = int(np.clip(_PER_CHUNK / (size * each), 1, 10))
        for start in range(0, count, step):
            yield [(size, index) for index in range(start, min(start + step, count))]


def _replicate(
    plan: SimulationPlan, margin: float, seed: int, fit: bool, chunk: Sequence[tuple[int, int]]
) -> list[Replication]:
    cells = plan.allocate(chunk[0][0])
    return [
        replicate(plan, cells, margin, generator(seed, size * _PER_SIZE + index), fit=fit)
        for size, index in chunk
    ]


def _recovery(
    condition: str,
    medians: Mapping[str, float | None],
    asked: Reference,
    reference: Reference,
    wanted: float,
    fewest: int,
) -> dict[str, Recovery]:
    """An interval's width falls with the root of the size, which gives the size for the `wanted` one."""
    found = {}
    for name, median in medians.items():
        own, larger = (
            [s.medians.get(condition, {}).get(name) for s in r.studies] for r in (asked, reference)
        )
        precision = relative_precision(larger, median) if reference.large_enough else None
        size = math.ceil(reference.participants * (precision / wanted) ** 2) if precision else math.inf
        needed = int(max(size, fewest)) if size <= power.MOST_NEEDED else None
        found[name] = replace(recover(own, median), needed=needed)
    return found
