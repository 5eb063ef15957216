"""What the study builder reads and says: options, pasted rows, clauses, changes and oversights."""

from random import Random

import pytest

from candlelight import design
from candlelight.core.errors import InvalidInput
from candlelight.core.option_words import option_in_words, read_option
from candlelight.core.prospects import Prospect
from candlelight.design import editing
from candlelight.design.builder import panels, problem_table
from candlelight.design.builder.changes import between_versions
from candlelight.design.builder.oversights import oversights
from candlelight.design.builder.parts import build
from candlelight.design.versions import Snapshot
from candlelight.tasks.clauses import as_clause


def edited(template, *changes):
    source = design.templates()[template]
    for *place, value in changes:
        source = editing.put(source, tuple(place), value)
    return source


def test_an_option_survives_being_put_into_words_and_into_the_file():
    chance = Random(1)
    for _ in range(300):
        weights = [chance.randint(1, 10 ** chance.randint(1, 4)) for _ in range(chance.randint(1, 5))]
        amounts = [
            round(chance.uniform(-1, 1) * 10 ** chance.randint(0, 9), chance.randint(0, 3)) for _ in weights
        ]
        option = Prospect.of(zip(amounts, (weight / sum(weights) for weight in weights), strict=True))
        read = problem_table.written_option(
            problem_table.cell_value(option_in_words(option.pairs(), exact=True))
        )
        assert read.outcomes == option.outcomes
        assert read.probabilities == pytest.approx(option.probabilities, abs=1e-11)


@pytest.mark.parametrize(
    "words",
    [
        "4,5 with 80%, otherwise −1",
        "4.5 with 0,8 or -1",
        " -1 WITH 1/5; 4.5 with 80 %.",
        "4.5 with .8, else –1",
    ],
)
def test_an_option_is_read_as_people_type_it(words):
    assert read_option(words).pairs() == [(4.5, 0.8), (-1, 0.2)]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("1,500 for sure", "thousands or decimals"),
        ("4 with 80, otherwise 0", "add %"),
        ("4 with 80%", "add up to 0.8"),
        ("4 with 100%, otherwise 0", "already add up to 100%"),
        ("4 or 0", "write it as"),
    ],
)
def test_an_unclear_option_is_refused(words, cause):
    with pytest.raises(InvalidInput, match=cause):
        read_option(words)


@pytest.mark.parametrize(
    "rows",
    [
        "p\t4 with 80%, otherwise 0\t3",
        "Name\tFirst\tSecond\r\np\t4 with 80%, otherwise 0\t3 for sure\r\n\r\n",
        "p\t4\t0,8\t0\t0,2\t3\t1\t\t",
        "b_x1\tb_p1\tproblem\ta_x1\ta_x2\ta_p1\ta_p2\n3\t1\tp\t4\t0\t0.8\t0.2\n",
    ],
)
def test_pasted_rows_give_the_same_problem(rows):
    [problem] = problem_table.read_pasted(rows)
    assert (problem.name, problem.a.pairs(), problem.b.pairs()) == ("p", [(4, 0.8), (0, 0.2)], [(3, 1)])


@pytest.mark.parametrize(
    ("sentence", "story", "clause"),
    [
        ("The ankle is broken.", "", "the ankle is broken"),
        ("Rain falls.", "There may be rain.", "rain falls"),
        ("Mr. X wins", "Mr. X has a ticket.", "Mr. X wins"),
        ("A wins.", "Two teams, A and B, play a match.", "A wins"),
        ("Anna leaves at 5 p.m.", "", "Anna leaves at 5 p.m."),
        ("NO card is blue", "", "NO card is blue"),
    ],
)
def test_a_whole_sentence_becomes_a_clause(sentence, story, clause):
    assert as_clause(sentence, story) == clause


def test_a_version_that_is_frozen_keeps_its_questions():
    frozen = design.load(design.templates()["own-scenario"]).model_dump(mode="json")
    frozen["blocks"][0]["event"] = "The ferry sails."
    assert design.Design.model_validate(frozen).blocks[0].event == "The ferry sails."


def test_the_timeline_sets_arms_side_by_side():
    rows = panels.timeline(build(design.templates()["gap-paid"]))
    assert [[(cell.block.name, cell.width) for cell in row] for row in rows] == [
        [(0, 1), (1, 1)],
        [(2, 2)],
        [(3, 2)],
        [(4, 1), (5, 1)],
    ]


def test_changes_are_told_in_words():
    before = design.templates()["classic"]
    after = edited(
        "classic",
        ("payment", "fee", "1.50"),
        ("blocks", 4, "format", None),
        ("blocks", 6, "questions", 0, None),
        ("blocks", 3, None),
        ("problems", "warm-up", "list", 0, "b", "5"),
    )
    found = between_versions(*(Snapshot(source, design.load(source)) for source in (before, after)))
    assert list(map(str, found)) == [
        "Payment › Fee: It was “1.00”, and is now “1.50”.",
        "Comprehension quiz “A quick check”: It was removed.",
        "Choices from description › How are the chances shown: It was “As an array of icons”, and is now "
        "“As 80%”.",
        "Questionnaire “about you” › Question 1 “age”: It was removed.",
        "Problem set “warm-up”: In the problem “warm-up-1”, option B was “4 for sure”, and is now “5 for "
        "sure”.",
    ]


@pytest.mark.parametrize("template", design.templates())
def test_a_template_is_warned_only_of_its_consent_form(template):
    source = design.templates()[template]
    assert [each.panel for each in oversights(source, design.load(source), {})] == ["consent"]


BONUS = ("payment", {"currency": "GBP", "bonus": {"rate": "1"}})
CLINIC = [
    ("blocks", 0, "title", "The clinic"),
    ("blocks", 0, "text", "A runner limps in."),
    ("blocks", 0, "event", "she can walk"),
    ("blocks", 0, "partition", ["it is broken", "it is not"]),
    ("blocks", 0, "evidence", {"text": "It is swollen."}),
]


@pytest.mark.parametrize(
    ("template", "changes", "warned"),
    [
        ("own-scenario", CLINIC, ["still explains the template’s study", "that the ferry sails?” is left"]),
        ("gap", [BONUS], ["never told about the bonus"]),
        ("gap", [BONUS, ("blocks", 4, {"type": "instructions", "text": "A bonus!"})], ["never told about"]),
        ("gap-paid", [("blocks", 2, "arms", ["description"]), ("blocks", 3, None)], ["People in experience"]),
        ("gap-paid", [("payment", "bonus", "rate", "0.05")], ["template’s amounts of money"]),
        ("feedback", [("blocks", 5, "rounds", "10")], ["but you changed “Rounds of each problem”"]),
        ("gap", [("blocks", 0, "text", "Win a bonus!")], ["the study pays none"]),
        ("gap", [("blocks", 0, "text", "![a](my good.gif)")], ["a picture will not show"]),
        ("gap", [("blocks", 0, "title", "![a](good.gif)")], ["cannot hold pictures"]),
        ("gap", [("blocks", 0, "text", "![a](good.gif) ![b](bad.png)")], ["“bad.png” will not show"]),
    ],
)
def test_review_warns_of_oversights(template, changes, warned):
    source, files = (
        edited(template, ("consent", "Ours."), *changes),
        {"good.gif": b"GIF89a", "bad.png": b"%PDF"},
    )
    found = [each.text for each in oversights(source, design.load(source, files), files)]
    assert len(found) == len(warned) and all(map(str.__contains__, found, warned)), found


def test_the_first_template_pays_what_its_instructions_say():
    name, source = next(iter(design.templates().items()))
    paid = design.load(source)
    bonus, worst = (
        paid.payment.bonus,
        min(x for p in paid.problems["main"] for x in p.a.outcomes + p.b.outcomes),
    )
    assert name == "gap-paid" and float(bonus.endowment) + worst * float(bonus.rate) >= 0
    assert (
        f"£{bonus.endowment}" in paid.blocks[2].text
        and f"adds {bonus.rate * 100:.0f}p" in paid.blocks[2].text
    )
