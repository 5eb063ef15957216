"""Builds a large simulated study in seconds: a few runs are played through the engine, and then copied.

    python benchmarks/large_study.py sqlite:///large.db --participants 5000

The runs are stored as real ones from Prolific, so that every page and export has its full work to do.
"""

import argparse
import random
from datetime import timedelta

from sqlalchemy import BigInteger, Insert, Table, bindparam, insert, select, text, update

from candlelight import design
from candlelight.core.secrets import new_secret
from candlelight.server.actors import OPERATOR
from candlelight.server.db.database import Database
from candlelight.server.db.migrate import open_database
from candlelight.server.exclusions import rules
from candlelight.server.exclusions import service as exclusions
from candlelight.server.participation import bots
from candlelight.server.payments.tables import ledger
from candlelight.server.runs.tables import events, identities, runs, steps, visits
from candlelight.server.studies import service as studies
from candlelight.server.studies.access import require

SLUG = "large"
PLAYED = 50
PAYMENT = "\npayment: {currency: GBP, fee: 2.5, bonus: {rate: 0.02, endowment: 1, cap: 3}}\n"


def build(db: Database, participants: int, template: str = "gap") -> None:
    """In the template `gap` half of them sample, about 800 draws each."""
    source = design.templates()[template].replace(f"slug: {template}", f"slug: {SLUG}")
    source = source.replace("minimum: 1 ", "minimum: 7 ").replace("\ntitle: ", "\ntitle: Simulated - ")
    studies.open_source(db, OPERATOR, source + PAYMENT * ("\npayment:" not in source), {})
    for measure in rules.DEFAULTS:  # they would exclude stand-ins that take no time
        exclusions.remove_rule(db, OPERATOR, SLUG, measure)
    bots.fill(db, SLUG, min(PLAYED, participants), kind="real", seed=1)
    chance = random.Random(1)
    with db.write() as connection:
        study_id = require(connection, OPERATOR, SLUG, "owner").id
        played = connection.execute(select(runs).filter_by(study_id=study_id).order_by(runs.c.arm)).all()
        for kind, route in (("fee", "recruiter"), ("bonus", "prolific")):
            connection.execute(update(ledger).filter_by(study_id=study_id, kind=kind).values(route=route))
        for number in range(participants):
            model = played[number % len(played)]
            run_id, minutes = model.id, timedelta(minutes=chance.lognormvariate(2.6, 0.3))
            own = {"reference": f"SIM{study_id}-{number:05d}", "started_at": model.ended_at - minutes}
            if number < len(played):
                connection.execute(update(runs).filter_by(id=run_id).values(own))
            else:
                copy = model._asdict() | own | {"key_digest": new_secret()}
                del copy["id"]
                run_id = connection.execute(insert(runs).returning(runs.c.id), copy).scalar_one()
                for table in (steps, events, visits, ledger):
                    connection.execute(_COPY[table], {"model": model.id, "copy": run_id})
            identity = {"study_id": study_id, "recruiter": "prolific", "person": f"{number:024x}"}
            connection.execute(insert(identities).values(run_id=run_id, **identity))
        if not db.is_sqlite:
            connection.execute(text("ANALYZE"))


def _copying(table: Table) -> Insert:
    kept = [column for column in table.c if column.name not in ("id", "run_id")]
    rows = select(bindparam("copy", type_=BigInteger), *kept).where(table.c.run_id == bindparam("model"))
    return insert(table).from_select([table.c.run_id, *kept], rows)


_COPY = {table: _copying(table) for table in (steps, events, visits, ledger)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("database_url")
    parser.add_argument("--participants", type=int, default=5000)
    parser.add_argument("--template", choices=list(design.templates()), default="gap")
    options = parser.parse_args()
    build(open_database(options.database_url), options.participants, options.template)
