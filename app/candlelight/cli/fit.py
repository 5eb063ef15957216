"""`candlelight fit`. It loads only the reader and the estimator, so that it starts quickly."""

from typing import Annotated, Any

import typer

from candlelight.cli.output import AsJson, print_json
from candlelight.cli.working import Arm, Columns, DrawsFile, Outcomes, Recency, Study, TableFile, pairs


def fit(
    file: TableFile,
    draws: DrawsFile = None,
    study: Study = None,
    arm: Arm = None,
    mode: Annotated[
        str | None, typer.Option(help="description or experience. By default experience, if there is any.")
    ] = None,
    prior: Annotated[str, typer.Option(help="diffuse, ignorance or carnap.")] = "carnap",
    outcomes: Outcomes = None,
    recency: Recency = None,
    model: Annotated[str, typer.Option(help="The two-stage model, or a competitor.")] = "two-stage",
    column: Columns = None,
    as_json: AsJson = False,
) -> None:
    """Fit the two-stage model to a table of choices."""
    from candlelight.analysis import twostage
    from candlelight.files.choices import read_choices

    choices = read_choices(file, draws=draws, columns=pairs("--column", column))
    settings: dict[str, Any] = {"mode": mode, "prior": prior, "outcomes": outcomes, "recency": recency}
    result = twostage.fit(choices, study=study, arm=arm, model=model, **settings)
    if as_json:
        print_json(result.to_dict())
    else:
        print(result)


def register(app: typer.Typer) -> None:
    app.command()(fit)
