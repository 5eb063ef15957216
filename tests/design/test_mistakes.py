import pickle
from random import Random

import pytest

from candlelight import design
from support.playing import HEAD, play, study

SIX = "problems: {six: {classic: true}}\n"
READ = "blocks:\n- {type: instructions, text: Hello}\n"
ARMS = "arms: [{name: one}, {name: two}]\n"
STORY = "blocks:\n- {type: scenario, text: t, event: e, partition: [a, b], "


def listed(a):
    return f"problems:\n  s:\n    list:\n    - {{a: {a}, b: 3}}\n{READ}"


# The three lines of HEAD come first.
@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        ("titel: x\n" + READ, 4, "Did you mean 'title'?"),
        (SIX + "blocks:\n- type: description\n  problems: six\n  formt: icons", 8, "Did you mean 'format'?"),
        (SIX + "blocks:\n- type: description\n  problems: six\n  format: icon", 8, "Did you mean 'icons'?"),
        ("blocks:\n- text: x\n  type: instruction", 6, "Did you mean 'instructions'?"),
        ("blocks:\n- text: x", 5, "needs a 'type'"),
        ("blocks:\n- type: instructions", 5, "'text' is missing"),
        ("blocks:\n- {type: instructions, text: Hello, world}", 5, "quote that text"),
        ("blocks:\n- type: instructions\n  text: Note: this", 6, "text that has a colon"),
        ("blocks:\n\t- type: instructions", 5, "Indent with spaces"),
        (
            "problems:\n  s: {list: [{name: x, a: 1, b: 3}]}\n  t: {list: [{name: X, a: 2, b: 3}]}\n" + READ,
            6,
            "a different problem is also called 'X'",
        ),
        ("title: again\n" + READ, 4, "set twice"),
        ("minutes: 2,5\n" + READ, 4, "decimal point"),
        ("minutes: nan\n" + READ, 4, "finite"),
        ("locale: klingon\n" + READ, 4, "de-DE"),
        ("currency: pounds\n" + READ, 4, "GBP"),
        ("payment:\n  currency: GBP\n  bonus: {rat: 2}\n" + READ, 6, "Did you mean 'rate'?"),
        ("people: {experience: {gama_gain: 1}}\n" + READ, 4, "Did you mean 'gamma_gain'?"),
        ("people: {experience: {sigma: 0}}\n" + READ, 4, "above 0"),
        ("problems:\n  s:\n    generate: {cout: 3}\n" + READ, 6, "Did you mean 'count'?"),
        ("problems:\n  s: {file: gone.csv}\n" + READ, 5, "'gone.csv' is missing"),
        ("problems:\n  s: {file: ../p.csv}\n" + READ, 5, "plain name"),
        ("debriefing: '![x](https://example.org/x.png)'\n" + READ, 4, "not an address"),
        ("strings: {text_agin: x}\n" + READ, 4, "Did you mean 'text_again'?"),
        ("strings: {text_question: 'Is {evnt}?'}\n" + READ, 4, "Did you mean 'event'?"),
        (listed("[[4, 0.8]]"), 7, "add up to 0.8"),
        (listed("[[4, 80], [0, 20]]"), 7, "add % for per cent"),
        (listed("[[1, 0.33], [2, 0.33], [3, 0.33]]"), 7, "1/3"),
        (listed("[4, 0.8]"), 7, "pairs"),
        (listed("[[4, 1/0]]"), 7, "not a probability"),
        (SIX + "blocks:\n- {type: sampling, problems: sixx}", 6, "Did you mean 'six'?"),
        (SIX + "blocks:\n- {type: sampling, problems: six, pick: 7}", 6, "only 6"),
        (SIX + "blocks:\n- {type: sampling, problems: six, rule: matched, draws: 20}", 6, "a multiple of 40"),
        (SIX + "blocks:\n- {type: sampling, problems: six, rule: fixed}", 6, "needs 'draws'"),
        (SIX + "blocks:\n- {type: sampling, problems: six, minimum: 6, maximum: 10}", 6, "at least 12"),
        (SIX + "blocks:\n- {type: description, problems: six, checks: six}", 6, "dominates"),
        (
            "problems: {s: {list: [{a: [[9, 1e-9], [0, 0.999999999]], b: 1}]}}\n"
            "blocks:\n- {type: description, problems: s, format: icons}",
            6,
            "cannot be shown exactly",
        ),
        (ARMS + "blocks:\n- {type: instructions, text: x, arms: [onee]}", 6, "Did you mean 'one'?"),
        (ARMS + "blocks:\n- {type: instructions, text: x, arms: [one]}", 4, "no block is for the arm 'two'"),
        ("arms: [{name: one}, {name: One}]\n" + READ, 4, "is taken"),
        ("blocks:\n- {type: instructions, text: x, part: a}", 5, "add 'a' to 'counterbalance'"),
        (
            SIX + ARMS + "blocks:\n- {type: sampling, problems: six}\n- {type: yoked, donor: sampling}",
            8,
            "exactly one arm",
        ),
        ("blocks:\n- {type: quiz, questions: [{text: q, options: [red, blue], correct: blu}]}", 5, "'blue'?"),
        (STORY + "evidence: {txt: x}}", 5, "Did you mean 'text'?"),
        (STORY + "evidence: [{text: x}, {text: y}]}", 5, "its own 'group'"),
        (STORY + "evidence: {text: x}, questions: {B3: q}}", 5, "no question 'B3'"),
        (
            "problems: {s: {generate: {count: 1300}}}\n"
            "blocks: [{type: sampling, problems: s}, {type: description, problems: s}]",
            5,
            "over 2,500 steps",
        ),
        ("deep: " + "[" * 250_000, 4, "nested"),
        ("deep: " + "[" * 21 + "]" * 21, 4, "nested"),
        ("wide: [" + "1," * 140_000 + "]", 4, "over 100,000 values"),
        ("title2: é\n\nx: \x01", 6, "not valid YAML"),
        ('x: "\\ud800"', 4, "not valid YAML"),
        ("loop: &a [*a]", 4, "aliases"),
        ("x: " + "y" * 300_000, 1, "300,000 characters"),
        (
            "x: [&a0 [x, x]" + "".join(f", &a{n + 1} [{f'*a{n}, ' * 9}]" for n in range(12)) + "]",
            4,
            "aliases",
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_is_reported_with_its_line_and_a_remedy(body, line, words):
    with pytest.raises(design.StudyFileError) as caught:
        study(body)
    first = caught.value.mistakes[0]
    assert first.line == line and words in first.message, caught.value


def test_all_mistakes_come_at_once_and_cross_processes():
    with pytest.raises(design.StudyFileError) as caught:
        study("quota: none\nminutes: -1\n" + READ)
    assert [(m.line, m.place) for m in caught.value.mistakes] == [(4, "quota"), (5, "minutes")]
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_a_spreadsheets_mistake_names_its_row():
    sheet = b"problem;a_x1;a_p1;b_x1;b_p1\nfine;4,5;1;3;1\nwrong;4;0,8;3;1\n"
    with pytest.raises(design.StudyFileError, match=r"line 4, problems.s.file: p.csv, row 3, column a_p1"):
        study("problems: {s: {file: p.csv}}\n" + READ, {"p.csv": sheet})


def test_a_plan_too_large_to_store_is_refused():
    scenario = "{type: scenario, text: *long, event: e, partition: [a, b, c, d], evidence: {text: x}}"
    first = scenario.replace("*long", "&long " + "word " * 9000)
    with pytest.raises(design.StudyFileError, match="shorter texts"):
        study(f"blocks: [{first}{f', {scenario}' * 19}]")


def test_text_stays_as_typed_and_anchors_work():
    loaded = study(
        "strings:\nblocks:\n- type: questions\n  questions:\n"
        "  - &q {name: a, text: q, options: [no, true, 1.50, 007, 2024-13-45]}\n  - {<<: *q, name: b}"
    )
    assert loaded.blocks[0].questions[1].options == ["no", "true", "1.50", "007", "2024-13-45"]


def test_an_accent_is_the_same_however_it_was_typed():
    loaded = study(
        "blocks: [{type: quiz, questions: [{text: q, options: [gr\u00fcn, rot], correct: gru\u0308n}]}]"
    )
    assert loaded.blocks[0].questions[0].correct == "grün"


def test_a_damaged_template_is_refused_or_can_be_run(scale):
    chance = Random(1)
    values = [
        "",
        "0",
        "-1",
        "1",
        "[]",
        "{}",
        "[[]]",
        "[{}]",
        "x",
        "~",
        "1e999",
        "{a: b}",
        "[~]",
        "'![](a)'",
        "é",
    ]
    for _ in range(scale(quick=150, full=5000)):
        lines = chance.choice(list(design.templates().values())).splitlines()
        index = chance.choice([i for i, line in enumerate(lines) if ": " in line and line[0] != "#"])
        name = lines[index].rpartition(": ")[0] if chance.random() < 0.5 else lines[index].partition(": ")[0]
        closing = "}" * (name.count("{") - name.count("}"))
        lines[index] = f"{name}: {chance.choice(values)}{closing}"
        try:
            loaded = design.load("\n".join(lines))
        except design.StudyFileError as error:
            assert 1 <= error.mistakes[0].line <= len(lines) + 1
        else:
            assert play(loaded, chance.choice(loaded.cells()), "seed").sittings


@pytest.mark.parametrize(
    "source", ["", "just words", "- a", HEAD + "---\n" + HEAD, "a: \x01", "%YAML 9.9\n---"]
)
def test_what_is_no_study_file_is_refused(source):
    with pytest.raises(design.StudyFileError):
        design.load(source)
