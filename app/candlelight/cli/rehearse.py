"""`candlelight rehearse` and `choose-problems`: a study file, tried on simulated people."""

from pathlib import Path
from typing import Annotated, Any

import typer

from candlelight.cli.output import AsJson, say
from candlelight.cli.working import Export, Out, deliver, pairs

StudyFile = Annotated[Path, typer.Argument(help="A study file.")]
Seed = Annotated[int | None, typer.Option(help="The same seed gives the same result; 0 unless set.")]
People = Annotated[
    list[str] | None,
    typer.Option(
        "--people",
        metavar="NAME=VALUE",
        help="Changes the simulated people: experience.gamma_gain=0.7, alpha=0.9, spread.alpha=0.3, "
        "model=prelec.",
    ),
]
Pilot = Annotated[Path | None, typer.Option(help="A table of choices. The people are taken from its fit.")]


def _given(people: list[str] | None, **settings: object) -> dict[str, Any]:
    from candlelight.rehearsal.assumptions import nested

    given = {name: value for name, value in settings.items() if value is not None}
    return given | {"people": nested(pairs("--people", people))}


def rehearse(
    file: StudyFile,
    participants: Annotated[
        int | None, typer.Option(help="How many start, over all arms; 200 unless set.")
    ] = None,
    replications: Annotated[
        int | None,
        typer.Option(
            help="How many studies to simulate; 120, 40 with feedback, or 500 if no model is fitted."
        ),
    ] = None,
    seed: Seed = None,
    power: Annotated[float | None, typer.Option(help="The power wanted; 0.8 unless set.")] = None,
    precision: Annotated[
        float | None, typer.Option(help="The precision wanted for a median; 0.1 (±10%) unless set.")
    ] = None,
    margin: Annotated[
        float | None, typer.Option(help="The equivalence test's margin; 0.05 unless set.")
    ] = None,
    people: People = None,
    pilot: Pilot = None,
    out: Out = None,
    export: Export = None,
    as_json: AsJson = False,
) -> None:
    """Simulate a study before paying for it: power, precision, duration and budget."""
    from candlelight.rehearsal import study_files

    sizes = {"participants": participants, "replications": replications}
    settings = _given(
        people, pilot=pilot, seed=seed, power=power, precision=precision, margin=margin, **sizes
    )
    deliver(study_files.rehearse(file, **settings), as_json, out, export)


def choose_problems(
    file: StudyFile,
    write: Annotated[bool, typer.Option("--write", help="Put them into the study file.")] = False,
    trials: Annotated[
        int | None, typer.Option(help="How many to choose. By default as many as now, or 24 if too few.")
    ] = None,
    parameters: Annotated[str | None, typer.Option(help="What to learn about; gamma,c unless set.")] = None,
    problem_set: Annotated[
        str | None, typer.Option("--set", help="The set to replace, if there are several.")
    ] = None,
    pool: Annotated[
        str | None, typer.Option(help="A problem set of the file. By default one is generated.")
    ] = None,
    candidates: Annotated[
        int | None, typer.Option(help="The size of a generated pool; 2,000 unless set.")
    ] = None,
    seed: Seed = None,
    people: People = None,
    pilot: Pilot = None,
    out: Out = None,
    export: Export = None,
    as_json: AsJson = False,
) -> None:
    """Choose the most informative problems of a pool for a study file."""
    from candlelight.rehearsal import study_files

    what = {"trials": trials, "parameters": parameters, "problem_set": problem_set, "pool": pool}
    settings = _given(people, pilot=pilot, seed=seed, candidates=candidates, **what)
    deliver(study_files.choose_problems(file, write=write, **settings), as_json, out, export)
    say(f"Wrote the problems into {file}" if write else f"{file} is unchanged. Add --write to put them in.")


def register(app: typer.Typer) -> None:
    app.command()(rehearse)
    app.command()(choose_problems)
