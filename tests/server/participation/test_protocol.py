import asyncio

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from sqlalchemy import select

from candlelight.core.errors import InvalidInput, NotFound
from candlelight.server.db.writer import Writer
from candlelight.server.participation import engine
from candlelight.server.participation.protocol import Reply
from candlelight.server.runs.tables import events, runs, visits
from support.runs import CHOOSE, DRAW_LEFT, DRAW_RIGHT, Tab, open_study, stored_answers


def rows(db, query):
    with db.read() as connection:
        return connection.execute(query).all()


def test_an_answer_is_stored_with_its_response_time(db):
    open_study(db)
    Tab(db).join().act(DRAW_LEFT)
    assert rows(db, select(events.c["number", "action", "rt_ms"])) == [(1, DRAW_LEFT, 812.5)]


def test_a_run_that_passes_several_steps_in_one_batch_meets_each_and_keeps_its_text(db):
    questions = ", ".join(f"{{name: q{n}, text: Number {n}, format: text}}" for n in range(4))
    open_study(db, blocks=f"[{{type: questions, questions: [{questions}]}}]")
    tab = Tab(db).join()
    actions = [{"type": "answer", "value": text} for text in ('"\\u0000" \\ %s', "ß 🕯 {'a': [1]}", "null")]
    messages = [tab.message(each).model_copy(update={"number": n}) for n, each in enumerate(actions, 1)]
    with db.write() as connection:
        replies = engine.apply(connection, messages)
    assert [reply.body["view"]["text"] for reply in replies] == ["Number 1", "Number 2", "Number 3"]
    assert rows(db, select(events.c.action).order_by(events.c.number)) == [(each,) for each in actions]


def test_a_repeat_within_one_batch_is_stored_once(db):
    open_study(db)
    message = Tab(db).join().message(DRAW_LEFT)
    with db.write() as connection:
        first, second = engine.apply(connection, [message, message])
    assert first == second
    assert stored_answers(db)["draws"] == 1


def test_a_reload_resumes_and_is_logged(db):
    open_study(db)
    tab = Tab(db).join()
    tab.act(DRAW_LEFT)
    assert tab.reopened().reply == tab.reply
    assert rows(db, select(runs.c.flags)) == [({"reloads": 1},)]
    assert sorted(rows(db, select(visits.c.after_number))) == [(0,), (1,)]


def test_refused_actions_change_nothing(db):
    open_study(db)
    tab = Tab(db).join()
    for action in (CHOOSE, {"type": "draw", "side": 2}, {"type": "release"}, {}):
        with pytest.raises(InvalidInput):
            tab.act(action)
    with pytest.raises(NotFound):
        Tab(db).reopened()
    assert tab.reopened().reply["next"] == 1
    assert rows(db, select(events)) == []


def test_one_bad_action_does_not_fail_its_batch(db):
    open_study(db)
    tabs = [Tab(db).join() for _ in range(7)]
    messages = [tab.message(DRAW_LEFT) for tab in tabs]
    messages[1] = tabs[1].message(CHOOSE)  # refused by the step
    messages[4] = messages[4].model_copy(update={"away_ms": float("nan")})  # raises inside the transaction

    async def submit_together():
        writer = Writer(db, engine.apply)
        return await asyncio.gather(*map(writer.submit, messages), return_exceptions=True)

    outcomes = asyncio.run(submit_together())
    assert [type(outcome) for outcome in outcomes] == [
        Reply,
        InvalidInput,
        Reply,
        Reply,
        ValueError,
        Reply,
        Reply,
    ]
    assert stored_answers(db)["draws"] == 5


def test_runs_under_way_keep_their_version(db):
    open_study(db, trials=2)
    early = Tab(db).join()
    open_study(db, trials=3)
    assert Tab(db).join().finish().reply["progress"] == [3, 3]
    assert early.finish().reply["progress"] == [2, 2]


def test_repeats_reordering_and_stale_tabs(db, scale):
    open_study(db, trials=3)

    class Protocol(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.tabs = [Tab(db).join()]
            self.current = self.tabs[0].reply
            self.accepted = []  # (message, first reply)
            self.delayed = []

        def deliver(self, tab, message):
            earlier = [reply for sent, reply in self.accepted if sent == message]
            in_turn = message.number == len(self.accepted) + 1 and self.current["kind"] != "ending"
            if in_turn and message.action == CHOOSE and not self.current["view"]["can_choose"]:
                with pytest.raises(InvalidInput):
                    tab.send(message)
                return
            outcome = tab.send(message)
            if in_turn:
                assert (outcome.status, outcome.body["next"]) == (200, message.number + 1)
                self.accepted.append((message, outcome.body))
                self.current = outcome.body
            else:
                assert outcome == (Reply(earlier[0]) if earlier else Reply(self.current, 409))

        @rule(
            which=st.integers(0, 9),
            actions=st.lists(st.sampled_from([DRAW_LEFT, DRAW_RIGHT, CHOOSE]), min_size=1),
        )
        def click(self, which, actions):
            tab = self.tabs[which % len(self.tabs)]
            for action in actions:
                self.deliver(tab, tab.message(action))

        @rule(which=st.integers(0, 9), ahead=st.integers(0, 2), action=st.sampled_from([DRAW_LEFT, CHOOSE]))
        def delay(self, which, ahead, action):
            tab = self.tabs[which % len(self.tabs)]
            self.delayed.append(
                (tab, tab.message(action).model_copy(update={"number": tab.reply["next"] + ahead}))
            )

        @precondition(lambda self: self.delayed)
        @rule(which=st.integers(0, 99))
        def arrive_late(self, which):
            self.deliver(*self.delayed[which % len(self.delayed)])

        @precondition(lambda self: self.accepted)
        @rule(which=st.integers(0, 99))
        def repeat(self, which):
            self.deliver(Tab(db), self.accepted[which % len(self.accepted)][0])

        @rule()
        def open_another_tab(self):
            self.tabs.append(self.tabs[0].reopened())
            assert self.tabs[-1].reply == self.current

        @rule()
        def join_again(self):
            assert self.tabs[0].join().reply == self.current

        @invariant()
        def stored_equals_acknowledged(self):
            own = select(events.c.action).join(runs).where(runs.c.reference == self.current["reference"])
            assert rows(db, own.order_by(events.c.number)) == [(sent.action,) for sent, _ in self.accepted]

    run_state_machine_as_test(
        Protocol, settings=settings(max_examples=scale(15, 300), stateful_step_count=30)
    )
