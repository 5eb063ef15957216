"""`candlelight payments`: what is due, and the batches that pay it."""

import sys
from typing import Annotated, Literal

import typer

from candlelight.cli.database import as_operator
from candlelight.cli.output import AsJson, print_json, say
from candlelight.cli.study import Slug

commands = typer.Typer(help="See what is due, and make and mark payment batches.", no_args_is_help=True)
BatchId = Annotated[int, typer.Argument(help="The batch's number.", min=1, max=2**63 - 1)]


def register(app: typer.Typer) -> None:
    app.add_typer(commands, name="payments")


@commands.command("list")
def list_payments(slug: Slug, as_json: AsJson = False) -> None:
    """List what is due, with the arguments that pay it, and the batches so far."""
    from candlelight.core.wording import count
    from candlelight.design.payment import money
    from candlelight.server.payments import batches, dues

    def sum_of(group: dues.Due | dues.ScreenOuts) -> str:
        return f"{money(group.amount, group.currency)} to {count(group.people, 'person', 'people')}"

    listed = batches.listed(*as_operator(), slug)
    if as_json:
        print_json(listed.model_dump(mode="json"))
        return
    for due in listed.due:
        options = {"currency": due.currency, "prolific-study": due.prolific_study, "obstacle": due.obstacle}
        given = " ".join(f"--{name}={value}" for name, value in options.items() if value)
        print(f"Due: {sum_of(due)} ({due.route} {given}). {dues.OBSTACLES.get(due.obstacle, '')}".strip())
    for fees in listed.screen_outs:
        print(f"Screen-out fees: {sum_of(fees)} from {fees.recruiter}. Say who pays them with screen-outs.")
    if not listed.due and not listed.screen_outs:
        print("Nothing is waiting for a batch.")
    for made in listed.made:
        at = made.marked_at or made.sent_at or made.created_at
        by = made.marked_by or f"{'prepared by ' if made.sent_at else ''}{made.created_by or 'unknown'}"
        print(
            f"{made.name}: {money(made.amount, made.currency)}, {made.state} {at:%Y-%m-%d %H:%M} UTC ({by})"
        )


@commands.command()
def batch(
    slug: Slug,
    route: Literal["prolific", "sheet"],
    currency: Annotated[str | None, typer.Option(help="As `list` gives it.")] = None,
    prolific_study: Annotated[str | None, typer.Option(help="As `list` gives it.")] = None,
    obstacle: Annotated[
        Literal["currency", "invalid_id", "repeated_id", "unlinked"] | None,
        typer.Option(help="For a sheet of people whom Prolific cannot pay."),
    ] = None,
) -> None:
    """Make a batch for up to 200 people, and print its CSV."""
    from candlelight.server.payments import batches

    narrowing = {"currency": currency, "prolific_study": prolific_study, "obstacle": obstacle or ""}
    db, operator = as_operator()
    made = batches.create(db, operator, slug, route, **narrowing)
    say(made.summary)
    sys.stdout.buffer.write(made.as_file())


@commands.command()
def file(slug: Slug, batch_id: BatchId) -> None:
    """Print a batch's CSV again."""
    from candlelight.server.payments import batches

    found = batches.contents(*as_operator(), slug, batch_id)
    sys.stdout.buffer.write(found.as_file())
    if found.state == "paid":
        say(f"{found.name} has been paid already.")


@commands.command()
def mark(slug: Slug, batch_id: BatchId, outcome: Literal["paid", "withdrawn"]) -> None:
    """Record that a batch was paid, or withdraw it so that its payments are due again. Both are final."""
    from candlelight.server.payments import batches

    marked = batches.mark(*as_operator(), slug, batch_id, outcome)
    say(f"{marked.name} is {marked.state}.")


@commands.command()
def screen_outs(
    slug: Slug, recruiter: Literal["prolific", "connect"], payer: Literal["recruiter", "batch"]
) -> None:
    """Say whether the recruiter itself pays the screen-out fees so far, or a batch must."""
    from candlelight.core.wording import count
    from candlelight.server.payments import dues

    fees = dues.assign_screen_outs(*as_operator(), slug, recruiter, payer)
    by = "a batch" if payer == "batch" else "the recruiter"
    say(f"{count(fees, 'screen-out fee')} will be paid by {by}.")
