"""The paper's tables of estimates, pooled and by study, and its figure of weighting functions."""

from collections.abc import Iterator, Mapping, Sequence

from candlelight.analysis.models.aydogan import MODEL
from candlelight.analysis.twostage import SYMBOLS, Fit, WeightingCurve, charts, weighting_curves
from candlelight.analysis.twostage.sections import cells
from candlelight.analysis.twostage.sections.cells import CHAPTER, STARS
from candlelight.analysis.twostage.sections.fits import Fits
from candlelight.analysis.twostage.sections.parts import Parts
from candlelight.core.wording import count, listing, number, stars
from candlelight.documents.document import Cell, Figure, Number, Section, Table, Text
from candlelight.documents.theme import Spec

GROUPS_PER_TABLE = 4
NOTES = [
    "Standard errors, clustered by participant, are in brackets.",
    f"Stars are the paper's uncorrected tests of the gap, and of c against 0, and are no verdict: {STARS}",
    "The test of σ depends on the unit of the amounts.",
    "c is 0 under the diffuse prior, and the number of outcomes believed possible under ignorance.",
    f"A Bayes factor above 1 favours that prior over the diffuse one. {cells.BIC}",
]
RECENCY = {
    "second-half": "Only the later half of each option's draws was counted.",
    "phi": "The earlier half of each option's draws was weighted by an estimated φ.",
}


def column(fits: Fits, fit: Fit, names: Sequence[str]) -> dict[str, Cell]:
    """All that the paper prints about one fit, by row label."""
    gap = fits.gaps.get(fit.prior or "")
    p = {name: test.p for name, test in gap.parameters.items()} if gap else {}
    if fit.prior and fits.c_test:
        p["c"] = fits.c_test.p
    rows: dict[str, Cell] = {
        MODEL.heading(name): cells.estimate_cell(fit.parameters.get(name), stars(p.get(name)))
        for name in names
    }
    against = fit.prior not in (None, "diffuse") and fits.against_diffuse(fit)
    return rows | {
        "Participants": fit.participants,
        "Choices": fit.n,
        "Log-likelihood": fit.log_likelihood,
        "BIC": Number(value=fit.bic, strong=len(fits.ranked) > 1 and fit is fits.ranked[0]),
        "Bayes factor": cells.factor_cell(against) if against else None,
    }


def side_by_side(name: str, title: str, columns: dict[str, dict[str, Cell]], notes: list[str]) -> Table:
    labels = next(iter(columns.values()))
    rows = [[label, *(own[label] for own in columns.values())] for label in labels]
    filled = [row for row in rows if any(cell is not None for cell in row[1:])]
    return Table(name=name, title=title, columns=["Quantity", *columns], rows=filled, notes=notes)


def pooled_table(fits: Fits, pools: str) -> Table:
    names = cells.parameters_of(fits.labelled.values())
    columns = {
        f"Experience, {label}" if fit.prior else label: column(fits, fit, names)
        for label, fit in fits.labelled.items()
    }
    notes = [f"These estimates pool {pools}."] * bool(pools) + (NOTES if fits.experience else NOTES[:1])
    notes += cells.flag_notes(fits.labelled)
    return side_by_side("estimates", "Pooled estimates" if pools else "Estimates", columns, notes)


def split_tables(by: str, groups: Mapping[str, Fits], pooled: Fits) -> Iterator[Table]:
    """By study or by condition, in the layout of the paper's Table 1."""
    notes = ["Diffuse, ignorance and Carnap are fits to experience.", *NOTES]
    if pooled.gaps and not all(fits.gaps for fits in groups.values()):
        notes.append("A column with one mode has no stars for the gap, which has a section of its own.")
    for start in range(0, len(groups), GROUPS_PER_TABLE):
        titles = list(groups)[start : start + GROUPS_PER_TABLE]
        shown = [*(groups[title] for title in titles), pooled]
        names = cells.parameters_of(fit for fits in shown for fit in fits.labelled.values())
        columns = [
            {label: column(fits, fit, names) for label, fit in fits.labelled.items()} for fits in shown
        ]
        rows: list[list[Cell]] = []
        for quantity in next(iter(columns[-1].values())):
            sizes = quantity in ("Participants", "Choices")  # the same under every prior
            for label in pooled.labelled:
                found = [own[label][quantity] if label in own else None for own in columns]
                if any(cell is not None for cell in found) and not (
                    sizes and label in ("Ignorance", "Carnap")
                ):
                    fit = "Experience" if sizes and label == "Diffuse" else label
                    rows.append([quantity.partition(":")[0], fit, *found])
        flagged = [
            f"{title}: {note}" for title in titles for note in cells.flag_notes(groups[title].labelled)
        ]
        part = start // GROUPS_PER_TABLE + 1
        yield Table(
            name=f"estimates-by-{by}" + (f"-{part}" if part > 1 else ""),
            title=f"Estimates by {by}" + (f", part {part}" if part > 1 else ""),
            columns=["Quantity", "Fit", *(title or f"No {by}" for title in titles), "Pooled"],
            rows=rows,
            notes=[*notes, *flagged],
            grouped=True,
        )


def _summary(fits: Fits) -> str:
    by_mode = fits.main
    sizes = (
        f"{count(f.n, 'choice')} from {f.mode} by {count(f.participants, 'person', 'people')}"
        for f in by_mode
    )
    said = [f"One set of parameters was fitted to {listing(sizes)}."]
    for fit in by_mode:
        if fit.participants <= (
            needed := max(len(f.parameters) for f in fits.labelled.values() if f.mode == fit.mode)
        ):
            said.append(f"Standard errors and tests for {fit.mode} need at least {needed + 1} participants.")
    return " ".join(said)


def _methods(fits: Fits, studies: int) -> str:
    names = cells.parameters_of(fits.labelled.values())
    said = [
        f"To replicate the paper, everyone's choices were also fitted as one person's, with "
        f"{cells.MODEL_IN_WORDS}."
    ]
    if carnap := fits.experience.get("carnap"):
        said += [
            "Under experience, an outcome drawn n times in N draws was believed to have the probability "
            "(c/k + n)/(c + N), where k is the number of outcomes believed possible; c was 0 "
            "(diffuse prior), k (ignorance) or estimated (Carnap). "
            f"The outcomes believed possible in an option were {cells.RULES[str(carnap.outcomes)]}.",
            RECENCY.get(carnap.recency or "", ""),
        ]
    scope = f", for each of {studies} studies and for all together" if studies else ""
    said += [
        f"The parameters ({', '.join(SYMBOLS[name] for name in names)}) were estimated by pooled maximum "
        f"likelihood{', separately for description and experience' if fits.gaps else ''}{scope}.",
        "Standard errors were clustered by participant (the sandwich estimator with the observed Hessian, "
        "times G/(G − 1) for G participants).",
    ]
    return " ".join(filter(None, said))


def estimates_section(pooled: Fits, studies: Mapping[str, Fits], parts: Parts, pools: str) -> Section:
    """`pools` says what the `pooled` fits pool, if anything."""
    unfitted = pooled.main[-1].left_out
    return Section(
        name="estimates",
        chapter=CHAPTER,
        title="Estimates",
        summary=_summary(pooled) + (f" The pooled estimates join {pools}." if pools else ""),
        scope=pools and f"Pooled estimates join {pools}",
        blocks=[
            *(
                Text(text=f"There are too many conditions to split {parts.named(k)} further.", tone="note")
                for k, own in enumerate(parts.pools)
                if own
            ),
            pooled_table(pooled, pools),
            *split_tables("study", studies, pooled),
            *split_tables(parts.by, parts.titled if parts.by != "study" else {}, pooled),
        ],
        left_out=cells.left_out(unfitted, "the fits to experience"),
        methods=_methods(pooled, len(studies)),
    )


def _curves(fits: Fits) -> dict[str, list[WeightingCurve]]:
    return {
        label: own for label, fit in fits.labelled.items() if fit.converged and (own := weighting_curves(fit))
    }


def _shapes(fit: Fit) -> Iterator[str]:
    for name in ("gamma_gain", "gamma_loss"):
        if (gamma := fit.parameters.get(name)) and gamma.se:
            shape = "inverse-S" if gamma.estimate < 1 else "S-shaped"
            domain = "gains" if name == "gamma_gain" else "losses"
            yield f"{shape} for {domain} ({SYMBOLS[name]} = {number(gamma.estimate, digits=2)})"


def _readings(fits: Fits, where: str = "") -> list[str]:
    return [
        f"Under {cells.fitted(fit.mode, fit.prior)}{where}, the pooled curve is {listing(shapes)}."
        for fit in fits.main
        if (shapes := list(_shapes(fit)))
    ]


def _weighting(name: str, title: str, said: list[str], spec: Spec) -> Section:
    caption = (
        "Above the diagonal, a probability counts for more than it is. An inverse S (γ below 1) overweights "
        "rare outcomes, and an S underweights them. Bands are pointwise 95% intervals. Diffuse, "
        "ignorance and Carnap are the fits to experience."
    )
    doubt = Text(text="Do not rely on these curves: their errors are not defined.", tone="note")
    figure = Figure(name=name, title="Probability weighting", caption=caption, spec=spec)
    return Section(
        name=name,
        chapter=CHAPTER,
        title=title,
        summary=" ".join(said) or "There are too few data to say which way the weighting function bends.",
        blocks=[figure] if said else [doubt, figure],
    )


def weighting_by_condition(parts: Parts) -> list[Section]:
    """One section, or none where there is one condition or no curve."""
    curves = {
        each.name: own
        for each, fits in zip(parts.conditions, parts.fits, strict=True)
        if (own := _curves(fits))
    }
    if not curves:
        return []
    said = [line for k, fits in enumerate(parts.fits) for line in _readings(fits, f" in {parts.named(k)}")]
    title = f"Weighting curves in each {parts.by}"
    return [_weighting("weighting-by-condition", title, said, charts.weighting(curves))]


def weighting_section(fits: Fits) -> Section:
    title = "Weighting curves"
    if not (curves := _curves(fits)):
        return cells.missing(
            "weighting", title, "This needs a fit that converged, to problems with risk in them."
        )
    return _weighting("weighting", title, _readings(fits), charts.weighting({"": curves}))
