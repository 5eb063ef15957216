"""`candlelight hierarchical`: the Bayesian model, with the sampler's draws as a file if wanted."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from candlelight.cli.output import AsJson, say
from candlelight.cli.working import (
    Arm,
    Columns,
    DrawsFile,
    Export,
    Fix,
    ModelName,
    Out,
    Outcomes,
    Recency,
    Study,
    TableFile,
    Tie,
    Vary,
    deliver,
    in_a_folder,
    model_settings,
    pairs,
)
from candlelight.core.progress import shown_progress


def hierarchical(
    file: TableFile,
    draws: DrawsFile = None,
    study: Study = None,
    arm: Arm = None,
    mode: Annotated[str | None, typer.Option(help="description or experience. By default both.")] = None,
    prior: Annotated[str | None, typer.Option(help="diffuse, ignorance or carnap (the default).")] = None,
    outcomes: Outcomes = None,
    recency: Recency = None,
    model: ModelName = None,
    fix: Fix = None,
    tie: Tie = None,
    vary: Vary = None,
    setting: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="draws_per_chain, warm_up, chains or seed."),
    ] = None,
    column: Columns = None,
    trace: Annotated[
        Path | None,
        typer.Option(
            help="Write every posterior draw of the pooled model as NetCDF, for ArviZ.", callback=in_a_folder
        ),
    ] = None,
    out: Out = None,
    export: Export = None,
    as_json: AsJson = False,
) -> None:
    """Fit the hierarchical Bayesian model: the population, each person, and the gap."""
    from candlelight.analysis.bayes.kinds import KIND, present, sample
    from candlelight.analysis.common.sources import job_for
    from candlelight.core.executors import Pool

    given = {
        "study": study,
        "arm": arm,
        "mode": mode,
        "prior": prior,
        "outcomes": outcomes,
        "recency": recency,
    } | model_settings(model, fix, tie, vary)
    settings = KIND.parse({name: value for name, value in given.items() if value} | pairs("--set", setting))
    job = job_for(file, KIND.reads, draws=draws, columns=pairs("--column", column), mode=settings.mode)
    with shown_progress() as progress, Pool() as pool:
        job = replace(job, progress=progress, executor=pool)
        found = sample(settings, job)
        result = present(settings, job, found)
    deliver(result, as_json, out, export)
    if trace:
        found.trace.to_netcdf(trace)
        say(f"Wrote {trace}")


def register(app: typer.Typer) -> None:
    app.command()(hierarchical)
