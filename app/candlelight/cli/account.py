"""`candlelight account`: the ways back in for someone who holds the database."""

from typing import Annotated

import typer

from candlelight.cli.database import as_operator
from candlelight.cli.output import AsJson, print_json, say

commands = typer.Typer(help="Invite people, reset passwords and make API tokens.", no_args_is_help=True)
Email = Annotated[str, typer.Argument(help="The account's email address.")]


def register(app: typer.Typer) -> None:
    app.add_typer(commands, name="account")


@commands.command("list")
def list_accounts(as_json: AsJson = False) -> None:
    """List the accounts."""
    from candlelight.server.accounts import service as accounts

    everyone = accounts.everyone(*as_operator())
    if as_json:
        return print_json([account.model_dump() for account in everyone])
    for account in everyone:
        print(account.email + (" (administrator)" if account.admin else ""))
    return None


@commands.command()
def invite(
    email: Email, admin: Annotated[bool, typer.Option(help="Let them invite others.")] = False
) -> None:
    """Print a one-time link that creates an account. The first account is an administrator."""
    from candlelight.server.accounts import service as accounts
    from candlelight.server.studies import site

    db, operator = as_operator(create=True)
    admin = admin or not accounts.any_exist(db)
    print(accounts.invite(db, operator, site.base_url(db), email, admin=admin))


@commands.command()
def reset(email: Email) -> None:
    """Print a one-time link that sets a new password."""
    from candlelight.server.accounts import service as accounts
    from candlelight.server.studies import site

    db, _ = as_operator()
    print(accounts.reset_link(db, site.base_url(db), email))


@commands.command()
def token(email: Email, name: Annotated[str, typer.Option(help="What it is for.")] = "command line") -> None:
    """Print a new API token that acts for an account."""
    from candlelight.server.accounts import service as accounts
    from candlelight.server.accounts import tokens

    db, _ = as_operator()
    print(tokens.issue(db, accounts.named(db, email), name).secret)
    say("It is shown this once. Revoke it on the dashboard's Account page.")
