from collections import Counter

import pytest
from scipy.stats import binomtest

from candlelight import design
from candlelight.design.generator import Generator
from support.playing import HEAD, Sitting, play, study

SIX = "problems: {six: {classic: true}}\n"


def only_plan(loaded, seed="seed"):
    return loaded.plan(loaded.cells()[0], seed)


def test_parts_swap_places_around_fixed_blocks():
    parts = {"start": "", "a1": "a", "a2": "a", "pause": "", "b": "b", "c": "c", "end": ""}
    blocks = "".join(f"- {{type: instructions, text: x, name: {n}, part: {p} }}\n" for n, p in parts.items())
    loaded = study(f"arms: [{{name: all, weight: 3}}]\ncounterbalance: [a, b, c]\nblocks:\n{blocks}")
    orders = {cell.name: " ".join(step.stage for step in loaded.plan(cell, "")) for cell in loaded.cells()}
    assert len(set(orders.values())) == 6 and {cell.weight for cell in loaded.cells()} == {0.5}
    assert orders["all/c>a>b"] == "start c pause a1 a2 b end"


def test_subsets_orders_and_sides_are_random_and_a_subset_is_shared_between_blocks():
    loaded = study(
        SIX
        + "blocks:\n- {type: description, problems: six, pick: 3}\n- {type: sampling, problems: six, pick: 3}"
    )
    plans = [only_plan(loaded, str(seed)) for seed in range(600)]
    for plan in plans:
        assert {step.problem.name for step in plan[:3]} == {step.problem.name for step in plan[3:]}
        assert [step.trial for step in plan] == [1, 2, 3, 4, 5, 6]
    firsts = Counter(plan[0].problem.name for plan in plans)
    assert len(firsts) == 6 and all(binomtest(n, 600, 1 / 6).pvalue > 1e-3 for n in firsts.values())
    assert binomtest(sum(plan[0].a_side for plan in plans), 600).pvalue > 1e-3
    assert binomtest(sum(plan[0].problem == plan[3].problem for plan in plans), 600, 1 / 3).pvalue > 1e-3


def test_practice_and_checks_stay_out_of_the_analysis():
    loaded = design.load(design.templates()["classic"])
    for cell in loaded.cells():
        run = play(loaded, cell, "seed")
        assert sorted(row["problem"] for row in run.rows("choices")) == [f"classic-{n}" for n in range(1, 7)]
        assert [row["role"] for row in run.rows("practice_choices")] == ["practice", "check"]
        assert all(row["problem"].startswith("classic") for row in run.rows("draws"))


@pytest.mark.parametrize(("option", "flags"), [(0, {}), (1, {"failed_check": 1})])
def test_choosing_the_dominated_option_is_flagged(option, flags):
    loaded = study(SIX + "blocks: [{type: description, problems: six, checks: 20}]")
    checks = [step for step in only_plan(loaded) if step.role == "check"]
    assert len(checks) == 20
    for step in checks:
        assert min(step.problem.a.outcomes) > max(step.problem.b.outcomes)
        sitting = Sitting(step)
        sitting.act({"type": "choose", "side": step.across(option)})
        assert sitting.flags == flags


@pytest.mark.parametrize(
    ("settings", "format", "shown"),
    [
        ("currency: GBP", "percentages", [("£1,234.50", "2.5%"), ("−£0.125", "97.5%"), ("£3.00", "100%")]),
        (
            "unit: pts",
            "frequencies",
            [("1,234.5 pts", "5 in 200"), ("−0.125 pts", "195 in 200"), ("3 pts", "200 in 200")],
        ),
        (
            "locale: de_DE\ncurrency: eur",
            "percentages",
            [("1.234,50 €", "2,5 %"), ("−0,125 €", "97,5 %"), ("3,00 €", "100 %")],
        ),
    ],
)
def test_descriptions_follow_the_locale_and_match_the_side_that_is_recorded(settings, format, shown):
    problems = "problems: {s: {list: [{a: [[-0.125, 97.5%], [1234.5, 1/40]], b: 3}]}}"
    loaded = study(f"{settings}\n{problems}\nblocks: [{{type: description, problems: s, format: {format}}}]")
    sides = set()
    for seed in "abcdef":
        sitting = Sitting(only_plan(loaded, seed)[0])
        options = sitting.view()["options"]
        risky = int(len(options[1]["outcomes"]) == 2)
        outcomes = options[risky]["outcomes"] + options[1 - risky]["outcomes"]
        assert [
            tuple(o[key].replace("\u00a0", " ") for key in ("amount", "chance")) for o in outcomes
        ] == shown
        sitting.act({"type": "choose", "side": risky})
        [row] = sitting.rows("choices")
        assert (row["choice"], row["a_x1"], row["a_p1"]) == ("A", 1234.5, 0.025)
        sides.add((risky, row["a_side"]))
    assert sides == {(0, "left"), (1, "right")}


def test_a_small_risk_never_reads_as_none():
    wording = study("blocks: [{type: instructions, text: x}]").wording
    assert [wording.percentage(p) for p in (1e-9, 1 - 1e-6, 1 / 3)] == ["0.0000001%", "99.9999%", "33.33%"]


def test_markdown_is_rendered_and_html_stays_text():
    text = "**b** <script>x</script> [a](javascript:x) ![dot](<my dot.png>)\n\n| a |\n|--:|\n| 1 |"
    body = "blocks:\n- type: instructions\n  text: |\n" + "".join(
        f"    {line}\n" for line in text.split("\n")
    )
    assert design.referenced_files(HEAD + body) == ["my dot.png"]
    loaded = study(body, {"my dot.png": b"dot"})
    step = only_plan(loaded)[0]
    assert "ZG90" not in step.model_dump_json()  # the picture is stored once, with the design
    html = loaded.wording.illustrated(step.view({}, ""))["html"]
    assert "<strong>b</strong>" in html and "&lt;script&gt;" in html and "<td>1</td>" in html
    assert 'src="data:image/png;base64,ZG90"' in html and "href" not in html and "style" not in html


def test_any_text_can_be_replaced_and_languages_set_the_direction():
    loaded = study(
        "locale: ar\nstrings: {ending_full_title: Voll}\nendings: {done: {text: Bye}}\ndebriefing: Why\n"
        "blocks: [{type: instructions, text: x}]"
    )
    assert loaded.landing()["direction"] == "rtl"
    assert loaded.ending("full")["title"] == "Voll" and "Why" not in loaded.ending("full")["html"]
    assert loaded.ending("done")["html"] == "<p>Bye</p>\n<p>Why</p>\n"


def test_someone_who_fails_a_quiz_after_the_rigged_draw_is_debriefed():
    loaded = study(
        "blocks: [{type: cards}, {type: quiz, questions: [{text: q, options: [a, b], correct: a}]}]"
    )
    assert "not drawn at random" in loaded.ending("failed_quiz")["html"]


@pytest.mark.parametrize("largest", [0.2, 3, 30, 101, 5e6])
def test_generated_problems_span_the_domains_and_have_no_obvious_answer(largest):
    problems = Generator(largest=largest, seed=7).problems()
    assert problems == Generator(largest=largest, seed=7).problems() != Generator(largest=largest).problems()
    kinds = Counter()
    for problem in problems:
        amounts = problem.a.outcomes + problem.b.outcomes
        assert max(map(abs, amounts)) <= largest
        assert not problem.a.dominates(problem.b) and not problem.b.dominates(problem.a)
        assert 20 % problem.a.denominator() == 20 % problem.b.denominator() == 0
        kinds[max(amounts) > 0, min(amounts) < 0, len(amounts)] += 1
    assert list(kinds.values()) == [8] * 6
    assert sum(min(p.a.probabilities + p.b.probabilities) <= 0.2 for p in problems) >= 24
