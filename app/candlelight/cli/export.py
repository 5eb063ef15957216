"""`candlelight export` and `candlelight verify`."""

from pathlib import Path
from typing import Annotated

import typer

from candlelight.cli.database import as_operator
from candlelight.cli.output import AsJson, print_json, say
from candlelight.core.progress import shown_progress

_LISTED = 20


def register(app: typer.Typer) -> None:
    app.command()(export)
    app.command()(verify)


def export(
    slug: Annotated[str, typer.Argument(help="The study's short name.")],
    out: Annotated[Path, typer.Option(help="A folder, or a file that ends in .zip or .xlsx.")],
    format: Annotated[
        str, typer.Option(help="Such as csv, xlsx, parquet, psychds, dfedb or archive.")
    ] = "csv",
    include_test: Annotated[bool, typer.Option("--include-test", help="Add bots and previews.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write a study's data, from one snapshot. The server may keep running."""
    from candlelight.core.wording import count
    from candlelight.server.exports import service as exports

    db, operator = as_operator()
    with shown_progress() as progress:
        manifest = exports.save(db, operator, slug, format, "all" if include_test else "real", out, progress)
    if as_json:
        print_json(manifest.model_dump(mode="json"))
    else:
        print(f"Wrote {out}: " + ", ".join(f"{table} {rows:,}" for table, rows in manifest.rows.items()))
    if manifest.simulated:
        say(manifest.simulated)
    elif tests := exports.offers(db, operator, slug).test_runs:
        say(f"Left out {count(tests, 'test run')} (bots and previews). --include-test adds them.")


def verify(
    archive: Annotated[Path, typer.Argument(exists=True, help="An archive: the zip file, or its folder.")],
    as_json: AsJson = False,
) -> None:
    """Compute an archive's report again from its data, and compare every number."""
    from candlelight.core.errors import Conflict
    from candlelight.server.exports import archives

    with shown_progress() as progress:
        checked = archives.verify(archive, progress)
    if as_json:
        print_json(checked.model_dump())
    if checked.altered:
        raise Conflict(f"These files are missing or were changed: {', '.join(checked.altered[:_LISTED])}.")
    if checked.differences:
        versions = f"Candlelight {checked.made_by} made the archive, and this is {checked.checked_by}."
        heading = f"The report differs in {len(checked.differences):,} places. {versions}"
        raise Conflict("\n".join([heading, *checked.differences[:_LISTED]]))
    if as_json:
        return
    numbers = f"{'' if checked.unchecked else 'all '}{checked.numbers:,} numbers"
    same = f"All {checked.files:,} files are intact, and {numbers} came out the same"
    if checked.unidentified:
        same += (
            f", except in {len(checked.unidentified):,} places that rest on fits which the report flags as "
            "not identified. Those fit the data equally well. --json lists them"
        )
    if checked.improved:
        same += (
            f". This version finds a higher likelihood for {len(checked.improved):,} of the fits that are "
            f"flagged as unreliable; the archive's estimates still give the archive's likelihood. --json "
            f"lists them"
        )
    if checked.unchecked:
        same += (
            f". This version writes a different report, so the archive's sentences and its other "
            f"{checked.unchecked:,} numbers were not checked. Candlelight {checked.made_by} checks them all"
        )
    print(same + ".")
