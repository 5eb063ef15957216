"""`candlelight study`: the commands that act on stored studies."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from candlelight.cli.database import as_operator
from candlelight.cli.output import AsJson, print_json, say
from candlelight.cli.study_file import commands

Slug = Annotated[str, typer.Argument(help="The study's short name.")]


@commands.command("open")
def open_file(
    file: Path,
    replace_draft: Annotated[
        bool, typer.Option("--replace-draft", help="Discard edits in the dashboard that were never opened.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Store a study file, open it to participants, and print its link."""
    from candlelight import design
    from candlelight.rehearsal.budget import budget
    from candlelight.server.drafts import service as drafts
    from candlelight.server.studies import service as studies
    from candlelight.server.studies import site

    source = design.read_source(file)
    files = design.files_beside(file, source)
    cost = budget(design.load(source, files))  # a faulty file must not leave a new database behind
    db, operator = as_operator(create=True)
    study = studies.open_source(db, operator, source, files, replace_draft=replace_draft)
    link, warnings = (
        studies.link(site.base_url(db), study.slug),
        drafts.warnings(db, operator, study.slug),
    )
    for warning in warnings:
        say(f"Warning: {warning}")
    if as_json:
        print_json({"slug": study.slug, "link": link, "version": study.version, "warnings": warnings})
    else:
        say(f"Version {study.version} of {study.slug} is {study.state}.")
        for sentence in cost.sentences() if cost else ():
            say(sentence)
        print(link)


@commands.command("list")
def list_studies(as_json: AsJson = False) -> None:
    """List the stored studies."""
    from candlelight.server.lifecycle import listing
    from candlelight.server.studies import service as studies
    from candlelight.server.studies import site

    db, operator = as_operator()
    base_url = site.base_url(db)
    listed = [(study, studies.link(base_url, study.slug)) for study in listing.listed(db, operator)]
    if as_json:
        print_json([study.model_dump(exclude={"role"}) | {"link": link} for study, link in listed])
        return
    width = max((len(study.slug) for study, _ in listed), default=0)
    for study, link in listed:
        print(
            f"{study.slug:{width}}  {study.state:8}  {study.finished:,} of {study.started:,} finished  {link}"
        )


@commands.command()
def pause(slug: Slug) -> None:
    """Admit nobody new for now. Runs under way go on."""
    _move(slug, "pause")


@commands.command()
def resume(slug: Slug) -> None:
    """Admit participants to a paused or closed study again."""
    _move(slug, "resume")


@commands.command()
def close(slug: Slug) -> None:
    """End the collection. Runs under way go on."""
    _move(slug, "close")


def _move(slug: str, move: Literal["pause", "resume", "close"]) -> None:
    from candlelight.server.studies import service as studies

    say(f"{slug} is {studies.move(*as_operator(), slug, move).state}.")
