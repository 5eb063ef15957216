"""The run engine: turns a batch of requests into stored events and replies, inside one transaction."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ARRAY, Connection, Text, any_, bindparam, func, insert, select, update

from candlelight.core.errors import CandlelightError, Conflict, NotFound
from candlelight.core.secrets import digest
from candlelight.server.db.bulk import insert_rows, update_rows
from candlelight.server.db.schema import now
from candlelight.server.exclusions import service as exclusions
from candlelight.server.participation import devices
from candlelight.server.participation.admission import admit, end_early, exit_of, why_unknown
from candlelight.server.participation.protocol import Act, Arrival, Look, Reply, Request
from candlelight.server.participation.replies import ending_view
from candlelight.server.payments import settlement
from candlelight.server.platforms.channels import Way
from candlelight.server.runs import assignment, returning
from candlelight.server.runs.history import SPEC_TEXT, histories, planned_step
from candlelight.server.runs.tables import events, runs, steps, visits
from candlelight.server.studies.frozen import frozen_design
from candlelight.server.studies.tables import versions
from candlelight.tasks.base import Context, Ending, Event, Json, Step, Transition

EXPERIMENTER_PAGE = "experimenter"
VISITS_LIMIT = 500  # later page loads are still served and counted, but not listed
_PRESENCE = timedelta(seconds=5)  # a waiting page that polls more often than this writes nothing
_READING = timedelta(minutes=30)  # for this long after the last answer, an open page is a sign of life
_LAPSING = timedelta(seconds=30)  # a hold with less left could run out before its renewal is committed


@dataclass(slots=True)
class Run:
    id: int
    key_digest: str
    study_id: int
    version_id: int
    reference: str
    kind: str
    seed: str
    entry: Way
    arm: str
    length: int
    started_at: datetime
    position: int
    state: Json | None
    number: int
    flags: dict[str, int]
    seen_at: datetime
    holds_until: datetime
    ending: Ending | None
    # The step after the present one, so that runs which move on together need no query each.
    next_position: int | None
    next_spec: str | None


_CHANGING = ("position", "state", "number", "flags", "seen_at", "holds_until")
_COLUMNS = [*(runs.c[field.name] for field in fields(Run)[:-2]), steps.c.position, SPEC_TEXT]
# Locked in order of id, so that two workers cannot deadlock.
_LOCKED = (
    select(*_COLUMNS)
    .outerjoin(steps, (steps.c.run_id == runs.c.id) & (steps.c.position == runs.c.position + 1))
    .order_by(runs.c.id)
    .with_for_update(of=runs)
)
_BY_KEYS = {
    "sqlite": _LOCKED.where(runs.c.key_digest.in_(bindparam("digests", expanding=True))),
    # The same text for a batch of any size, so that it is planned once.
    "postgresql": _LOCKED.where(runs.c.key_digest == any_(bindparam("digests", type_=ARRAY(Text)))),
}


def apply(connection: Connection, requests: Sequence[Request]) -> list[Reply | Exception]:
    """The writer's `apply`."""
    outcomes: dict[int, Reply | Exception] = {}
    arrivals = [(index, request) for index, request in enumerate(requests) if isinstance(request, Arrival)]
    # Studies are locked before runs, and in order of slug.
    for index, arrival in sorted(arrivals, key=lambda pair: pair[1].slug):
        try:
            if (turned_away := admit(connection, arrival)) is not None:
                outcomes[index] = Reply(turned_away)
        except CandlelightError as error:
            outcomes[index] = error

    messages = [request.join if isinstance(request, Arrival) else request for request in requests]
    digests = [digest(message.key) for message in messages]
    locked = connection.execute(_BY_KEYS[connection.dialect.name], {"digests": digests})
    found = {row.key_digest: Run(*row) for row in locked.all()}
    batch = _Batch(connection)
    for index, message in enumerate(messages):
        if index in outcomes:
            continue
        run = found.get(digests[index])
        request, number = requests[index], run and run.number
        try:
            if run is None:
                raise why_unknown(connection, digests[index])
            if isinstance(message, Act):
                outcomes[index] = batch.act(run, message)
            else:
                simulated = isinstance(request, Arrival) and (request.vouched or run.kind == "bot")
                outcomes[index] = batch.look(run, message, with_plan=simulated)
        except CandlelightError as error:
            if run is not None and run.number != number:
                raise  # part of the action is written, and must be rolled back
            outcomes[index] = error
    batch.flush()
    return [outcomes[index] for index in range(len(requests))]


def release(connection: Connection, run_id: int, number: int) -> None:
    """Lets a run past the step at which it waits for the experimenter.

    `number` is `runs.number` as the experimenter saw it, so that a double click cannot release two steps.
    """
    row = connection.execute(_LOCKED.where(runs.c.id == run_id)).first()
    if row is None:
        raise NotFound("There is no such run.")
    run, batch = Run(*row), _Batch(connection)
    if run.state is None or run.number != number or batch.step(run).release_note(run.state) is None:
        raise Conflict("This participant is not waiting at that step any more.")
    waited_ms = (batch.at - batch.last_action_at(run)).total_seconds() * 1000
    action = Act.model_construct(
        key="", page=EXPERIMENTER_PAGE, number=number + 1, action={"type": "release"}, rt_ms=waited_ms
    )
    batch.act(run, action, by_experimenter=True)
    batch.flush()


class _Batch:
    """Gathers changes, so that a whole batch is written by two statements."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.at = now()
        self._events: list[dict[str, Any]] = []
        self._changed: dict[int, Run] = {}

    def flush(self) -> None:
        if self._events:
            insert_rows(self.connection, events, self._events)
        if self._changed:
            changes = {
                run.id: {name: getattr(run, name) for name in _CHANGING} for run in self._changed.values()
            }
            update_rows(self.connection, runs, changes)
        self._events, self._changed = [], {}

    def step(self, run: Run) -> Step:
        spec = run.next_spec if run.next_position == run.position else None
        return planned_step(self.connection, run.id, run.seed, run.position, spec)

    def last_action_at(self, run: Run) -> datetime:
        at = self.connection.scalar(select(events.c.at).filter_by(run_id=run.id, number=run.number))
        return at or run.started_at

    def look(self, run: Run, message: Look, *, with_plan: bool) -> Reply:
        if run.state is not None:
            devices.require(frozen_design(self.connection, run.version_id), message.device)
            self._attend(run, message.page, waiting=self.step(run).release_note(run.state) is not None)
        body = self._reply(run, message.page)
        if message.device and run.kind == "real":  # a page that has just opened, and needs the run's texts
            body["version"] = self.connection.scalar(select(versions.c.number).filter_by(id=run.version_id))
        if with_plan:
            plan = select(steps.c.spec).where(steps.c.run_id == run.id).order_by(steps.c.position)
            body["plan"] = self.connection.scalars(plan).all()
            body["person"] = self.connection.scalar(select(runs.c.simulated_person).filter_by(id=run.id))
        return Reply(body)

    def act(self, run: Run, message: Act, *, by_experimenter: bool = False) -> Reply:
        if run.state is None or message.number != run.number + 1:
            return self._out_of_turn(run, message)
        step = self.step(run)
        by_experimenter = by_experimenter or run.kind == "bot"  # nobody sits with a bot to release it
        context = Context(f"{run.seed}/{run.position}", message.page, message.rt_ms, by_experimenter)
        record = step.decide(run.state, message.action, context)
        if not self._keeps_place(run):
            return Reply(self._reply(run, message.page))
        self._events.append(
            {
                "run_id": run.id,
                "number": message.number,
                "position": run.position,
                "page": message.page,
                "action": message.action,
                "record": record,
                "rt_ms": message.rt_ms,
                "away_ms": message.away_ms,
                "at": self.at,
            }
        )
        transition = step.evolve(run.state, Event(record, message.rt_ms))
        self._advance(run, transition)
        for flag, count in (*transition.flags.items(), ("away_ms", round(message.away_ms))):
            _add_flag(run, flag, count)
        run.seen_at = self.at
        self._renew(run)
        if run.ending is not None:
            self._finish(run)
        return Reply(self._reply(run, message.page))

    def _advance(self, run: Run, transition: Transition) -> None:
        run.number += 1
        run.state, run.ending = transition.state, transition.ending
        if run.ending is not None:
            run.state = None
        elif run.state is None:
            run.position += 1
            if run.position == run.length:
                run.ending = "done"
            else:
                run.state = self.step(run).start()

    def _attend(self, run: Run, page: str, *, waiting: bool) -> None:
        """Notes that a page has the run open. One that is `waiting` is held up by the experimenter."""
        known = select(func.count()).select_from(visits).filter_by(run_id=run.id, page=page)
        reloaded, idle = not self.connection.scalar(known), self.at - run.seen_at
        if not (reloaded or waiting or idle < _READING) or not self._keeps_place(run):
            return
        if reloaded:
            self._log_reload(run, page)
        if reloaded or (waiting and idle > _PRESENCE):
            run.seen_at = self.at
        if idle > _PRESENCE or run.seen_at == self.at or run.holds_until <= self.at + _LAPSING:
            self._renew(run)

    def _keeps_place(self, run: Run) -> bool:
        """Ends a run as `full` if its hold has lapsed and no place is free. Else `_renew` must follow."""
        if run.kind != "real" or run.holds_until > self.at + _LAPSING:
            return True
        self.flush()
        if assignment.may_go_on(self.connection, run.study_id, run.version_id, run.arm, run.holds_until):
            return True
        end_early(self.connection, run.id, "full")
        run.state, run.ending = None, "full"
        return False

    def _renew(self, run: Run) -> None:
        design = frozen_design(self.connection, run.version_id)
        run.holds_until = assignment.reserved_until(design, run.started_at, self.at, run.ending)
        if assignment.LEFT in run.flags and run.ending is None:
            run.holds_until = self.at
        self._changed[run.id] = run

    def _log_reload(self, run: Run, page: str) -> None:
        _add_flag(run, "reloads", 1)
        if run.flags["reloads"] <= VISITS_LIMIT:
            gap_ms = (self.at - run.seen_at).total_seconds() * 1000
            self.connection.execute(
                insert(visits),
                {"run_id": run.id, "page": page, "after_number": run.number, "gap_ms": gap_ms, "at": self.at},
            )

    def _finish(self, run: Run) -> None:
        self.flush()
        design = frozen_design(self.connection, run.version_id)
        payout = settlement.settle(self.connection, run, design, histories(self.connection, [run.id])[run.id])
        ended = update(runs).filter_by(id=run.id).values(ending=run.ending, ended_at=self.at, payout=payout)
        self.connection.execute(ended)
        if run.ending == "done":
            exclusions.screen(self.connection, run.id)

    def _out_of_turn(self, run: Run, message: Act) -> Reply:
        """An identical repeat gets the first answer again; anything else gets the current view."""
        self.flush()
        of_run = select(events).where(events.c.run_id == run.id)
        first = self.connection.execute(of_run.where(events.c.number == message.number)).first()
        if first is None or (first.page, first.action) != (message.page, message.action):
            return Reply(self._reply(run, message.page), 409)
        earlier = self.connection.execute(
            of_run.where(events.c.position == first.position, events.c.number <= first.number).order_by(
                "number"
            )
        ).all()
        then = replace(run, position=first.position, number=earlier[0].number - 1, ending=None)
        step = self.step(then)
        then.state = step.start()
        for event in earlier:
            assert then.state is not None
            self._advance(then, step.evolve(then.state, Event(event.record, event.rt_ms)))
        return Reply(self._reply(then, message.page))

    def _reply(self, run: Run, page: str) -> Json:
        if run.state is None:
            kind, view = "ending", self._ending_view(run)
        else:
            step = self.step(run)
            wording = frozen_design(self.connection, run.version_id).wording
            kind, view = step.kind, wording.illustrated(step.view(run.state, page))
        return {
            "next": run.number + 1,
            "reference": run.reference,
            "preview": run.kind != "real",
            "entry": run.entry,
            "progress": [run.position, run.length],
            "position": run.position,
            "kind": kind,
            "view": view,
        }

    def _ending_view(self, run: Run) -> Json:
        assert run.ending is not None
        payout = self.connection.scalar(select(runs.c.payout).filter_by(id=run.id))
        way_out = exit_of(self.connection, run.id, run.ending)
        view = ending_view(frozen_design(self.connection, run.version_id), run.ending, way_out, payout)
        if run.ending == "done" and (later := returning.invitations(self.connection, run.study_id, run.id)):
            view["follow_ups"] = later
        return view


def _add_flag(run: Run, flag: str, count: int) -> None:
    if count:
        run.flags[flag] = run.flags.get(flag, 0) + count
        if not run.flags[flag]:
            del run.flags[flag]
