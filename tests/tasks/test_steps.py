import json

import pytest

from candlelight import design
from candlelight.core.errors import InvalidInput
from support.playing import Sitting, play, study


def first(loaded, kind, cell=0, seed="seed"):
    return Sitting(next(step for step in loaded.plan(loaded.cells()[cell], seed) if step.kind == kind))


@pytest.fixture(scope="module")
def cards():
    return study("blocks: [{type: cards}]")


def test_only_the_page_that_asked_sees_the_card(cards):
    sitting = first(cards, "viewing")
    assert "stimulus" not in sitting.view()
    shown = sitting.act({"type": "look"})
    assert shown == sitting.view() and not {"blue", "purple"} & set(json.dumps(shown).split('"'))
    assert sitting.view("reloaded") == {"phase": "missed"}
    for action in ({"type": "look"}, {"type": "seen", "shown_ms": 1000, "visible": True}):
        with pytest.raises(InvalidInput):
            sitting.act(action, page="reloaded")
    sitting.act({"type": "continue"}, page="reloaded")
    assert sitting.flags == {"viewing_unconfirmed": 1} and not sitting.rows("viewings")[0]["confirmed"]


def test_a_viewing_records_what_was_really_displayed(cards):
    sitting = first(cards, "viewing")
    colour = sitting.act({"type": "look"})["stimulus"]["colour"]
    sitting.act({"type": "seen", "shown_ms": 1016.7, "visible": False})
    [row] = sitting.rows("viewings")
    assert (row["group"], row["colour"], row["shown_ms"], row["visible"]) == ("blue", colour, 1016.7, False)
    assert sitting.flags == {"viewing_unconfirmed": 0, "viewing_hidden": 1}


def test_the_dim_colour_hints_at_the_card_without_settling_it(cards):
    blue, purple = (
        [
            int(first(cards, "viewing", cell, str(seed)).step.stimulus["colour"][1:3], 16)
            for seed in range(200)
        ]
        for cell in (0, 1)
    )
    redder = sum(p > b for p, b in zip(purple, blue, strict=True)) / 200
    assert 0.8 < redder < 0.99 and max(blue) > min(purple)


def test_nothing_but_the_viewing_differs_between_the_colours(cards):
    blue, purple = (
        [view for _, view in play(cards, cell, "seed").views if "stimulus" not in view]
        for cell in cards.cells()
    )
    assert blue == purple


def test_only_the_experimenter_releases_a_lab_participant():
    sitting = first(study("blocks: [{type: cards, real_cards: true}]"), "wait", cell=1)
    assert "purple" in sitting.step.release_note(sitting.state) and "purple" not in json.dumps(sitting.view())
    with pytest.raises(InvalidInput):
        sitting.act({"type": "release"})
    assert sitting.act({"type": "release"}, by_experimenter=True) is None


def test_a_judgment_keeps_its_entry_and_flags_haste(cards):
    sitting = first(cards, "judgment")
    with pytest.raises(InvalidInput, match="probability"):
        sitting.act({"type": "judge", "probability": 75, "entry": "75"})
    sitting.act({"type": "judge", "probability": 1 / 658008, "entry": "1 in 658008"}, rt_ms=200.0)
    [row] = sitting.rows("judgments")
    assert (row["probability"], row["entry"], row["rt_ms"]) == (1 / 658008, "1 in 658008", 200)
    assert sitting.flags == {"fast": 1}


def test_a_scenario_with_three_cells_and_a_picture():
    loaded = study(
        "blocks:\n- {type: scenario, text: Story, event: e, not_event: n, partition: [a, b, c],"
        " evidence: {image: sky.png, duration_ms: 300}, questions: {G: Mine}}",
        {"sky.png": b"sky"},
    )
    run = play(loaded, loaded.cells()[0], "seed")
    forms = ("B{}", "G|B{}", "B{}|G", "B{}|~G")
    assert {row["question"] for row in run.rows("judgments")} == {"G"} | {
        f.format(n) for f in forms for n in "123"
    }
    sent = [loaded.wording.illustrated(view) for _, view in run.views]
    assert [view.get("phase") for view in sent if "c2t5" in json.dumps(view)] == ["showing"]
    assert sum(view.get("question") == "Mine" for _, view in run.views) == 2


def test_evidence_is_not_shown_before_its_time():
    loaded = design.load(design.templates()["lottery-ultimatum"])
    views = [view for kind, view in play(loaded, loaded.cells()[0], "seed").views if kind == "judgment"]
    assert ["first four numbers" in view["context_html"] for view in views[:8]] == [False] * 4 + [True] * 4


QUIZ = """blocks:
- {type: instructions, text: Read me}
- {type: quiz, questions: [{text: q, options: [a, b, c], correct: b}, {text: r, options: [a, b], correct: a}]}
"""


@pytest.mark.parametrize(("second_try", "ending"), [("ba", None), ("bb", "failed_quiz")])
def test_a_quiz_counts_tries_and_keeps_the_instructions(second_try, ending):
    sitting = first(study(QUIZ), "quiz")
    view = sitting.view()
    assert "Read me" in view["instructions_html"] and "correct" not in json.dumps(view)

    def answer(letters):
        picked = [q["options"].index(letter) for q, letter in zip(view["questions"], letters, strict=True)]
        return sitting.act({"type": "answer", "answers": picked})

    again = answer("ca")
    assert (again["tries_left"], again["wrong"]) == (1, [0])
    assert answer(second_try) is None and sitting.ending == ending
    assert [(row["try"], row["correct"]) for row in sitting.rows("quiz_tries")][:3] == [
        (1, False),
        (1, True),
        (2, True),
    ]


def test_inattentive_bots_fail_the_quiz():
    loaded = study("people: {inattentive: 1}\n" + QUIZ)
    assert play(loaded, loaded.cells()[0], "seed").ending == "failed_quiz"


@pytest.mark.parametrize(
    ("settings", "refused", "value", "answer", "flags"),
    [
        ("options: [a, b], correct: a", [None, 2, [0], 0.0], 1, "b", {"failed_check": 1}),
        ("options: [a, b], correct: a, optional: true", [-1], None, None, {"failed_check": 1}),
        ("format: multiple, options: [a, b, c]", [[], [0, 0], [3], 0], [2, 0], "a; c", {}),
        ("format: number, minimum: 18, maximum: 99, whole: true", [17, 100, 20.5, "20"], 20, "20", {}),
        ("format: text, max_length: 4", [" ", "longer", 3], "=1+1", "=1+1", {}),
    ],
)
def test_questions_take_only_fitting_answers(settings, refused, value, answer, flags):
    sitting = first(
        study(f"blocks: [{{type: questions, questions: [{{name: n, text: t, {settings}}}]}}]"), "question"
    )
    assert "correct" not in sitting.view()
    for wrong in refused:
        with pytest.raises(InvalidInput):
            sitting.act({"type": "answer", "value": wrong})
    sitting.act({"type": "answer", "value": value})
    assert sitting.rows("answers")[0]["answer"] == answer and sitting.flags == flags
