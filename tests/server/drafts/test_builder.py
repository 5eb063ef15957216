"""The study builder's form, without its scripts."""

import json
from html import unescape

import pytest

from candlelight import design
from candlelight.design.builder.parts import block_kinds
from candlelight.design.document import YamlDocument
from candlelight.server.drafts import adoption
from support.builder import BuilderTab
from support.dashboard import Experimenter

pytestmark = pytest.mark.slow


@pytest.fixture
def start(owner):
    def start(template, at=""):
        slug = f"built-{len(owner.api.get('/studies').json())}"
        owner.api.post("/studies", json={"template": template, "slug": slug}).raise_for_status()
        return BuilderTab(owner, f"/studies/{slug}", at)

    return start


@pytest.mark.parametrize("template", design.templates())
def test_visiting_the_pages_changes_nothing(start, template):
    tab = start(template)
    before = tab.saved
    for name, page in tab.form.buttons:
        if (name == "at" and page not in ("strings", "more", "people")) or (
            template == "blank" and name == "at"
        ):
            assert tab.go(page).status == 200
    assert (tab.save(), tab.saved) == (303, before)


def test_people_under_feedback_have_fields_that_take_a_decimal_comma(start):
    tab = start("feedback", "people").fill({"people.feedback.c": "1,500"})
    assert tab.save() == 422
    assert tab.fill({"people.feedback.c": "1,5"}).save() == 303
    assert tab.design.people.feedback == {"c": 1.5}


def test_settings_change_and_every_comment_stays(start):
    tab = start("gap")
    before = tab.saved
    tab.fill({"quota": "60", "currency": "EUR"}).go("consent").fill({"consent": "Über: #1\r\n\r\n- yes"})
    tab.go("arms").fill({"arms[1].name": "told"})
    tab.go("blocks[4]").fill({"blocks[4].history": "true", "blocks[4].disclose": "list"})
    tab.go("problems.main").fill({"problems.main.generate.domains": ["gains"], "name:problems.main": "mine"})
    assert tab.save() == 303
    loaded = tab.design
    assert (loaded.quota, loaded.consent.strip()) == (60, "Über: #1\n\n- yes")
    assert (loaded.currency, loaded.unit) == ("EUR", None)
    assert (loaded.blocks[3].history, loaded.blocks[3].disclose, loaded.blocks[3].problems) == (
        True,
        "list",
        "mine",
    )
    assert [block.arms for block in loaded.blocks] == [["told"], ["experience"]] * 2
    assert all(min(problem.a.outcomes) >= 0 for problem in loaded.problems["mine"])
    assert all(line.partition("#")[2] in tab.saved for line in before.splitlines())


def test_rounds_frequencies_and_scales_can_be_set_up(start):
    tab = start("feedback", "blocks[6]")
    tab.fill({"blocks[6].labels": "Tea\r\nCoffee", "blocks[6].seconds": "2.5"}).press(
        "add:blocks[6].per_problem"
    )
    name = tab.design.problems["main"][0].name
    tab.fill({"blocks[6].per_problem[1].problem": name, "blocks[6].per_problem[1].described": "A"})
    tab.go("blocks[5]").fill({"blocks[5].estimates": "true", "blocks[5].described": "B"}).press("check")
    tab.fill({"blocks[5].ask_for": "frequency"}).go("blocks").press("add/questions:blocks")
    item = {"text": "Bold?", "options": "No\r\nYes", "scale": "boldness"}
    tab.fill({f"blocks[7].questions[1].{name}": value for name, value in item.items()}).press("check")
    tab.fill({"blocks[7].questions[1].scores": "0\r\n2", "blocks[7].questions[1].reverse": "true"})
    assert tab.save() == 303, tab.form.errors
    *_, sampling, feedback, questions = tab.design.blocks
    assert (sampling.described, sampling.ask_for) == ("B", "frequency")
    assert (feedback.labels, feedback.seconds, feedback.per_problem[0].described) == (
        ["Tea", "Coffee"],
        2.5,
        "A",
    )
    assert [questions.questions[0].score(answer) for answer in (0, 1)] == [2, 0]


def test_only_fields_that_apply_are_shown_and_a_mistake_stands_at_its_field(start):
    tab = start("gap", "blocks[4]")
    before = tab.saved
    assert "set:blocks[4].draws" not in tab.form.visible
    assert tab.fill({"blocks[4].maximum": "many"}).save() == 422
    assert tab.form.errors == {"blocks[4].maximum": "This must be a whole number."}
    assert tab.fill({"blocks[4].rule": "matched"}).save() == 422
    assert "set:blocks[4].maximum" not in tab.form.visible
    assert tab.form.errors == {"blocks[4].draws": "Fill this in."}
    assert tab.fill({"blocks[4].draws": "7"}).save() == 422
    assert "Use a multiple of 20" in tab.form.errors["blocks[4].draws"]
    assert tab.saved == before
    assert tab.fill({"blocks[4].draws": "20"}).save() == 303
    assert tab.design.blocks[3].limits() == (20, 40, 40)


def test_a_rule_about_two_settings_uses_their_labels(start):
    tab = start("gap-paid", "payment")
    assert tab.fill({"payment.bonus.floor": "2", "payment.bonus.cap": "1"}).save() == 422
    assert tab.form.errors == {"payment.bonus.cap": "“Largest bonus”, 1, is below “Smallest bonus”, 2."}


def test_blocks_are_added_moved_duplicated_and_removed_with_undo(start):
    tab = start("gap", "blocks").fill({"new:arm": "experience", "new:after": "blocks[2]"})
    tab.press("add/instructions:blocks").fill({"blocks[3].text": "Mine", "blocks[3].name": "mine"})
    tab.press("move/down:blocks[3]").press("duplicate:blocks[5]").press("remove:blocks[6]").press("undo")
    assert tab.save() == 303
    loaded = tab.design
    names = [block.name for block in loaded.blocks if block.is_in("experience")]
    assert names == ["how to sample", "sampling", "mine", "mine 2"]
    assert [block.name for block in loaded.blocks if block.is_in("description")] == [
        "how to choose",
        "description",
    ]


def test_a_button_that_typing_has_overtaken_does_nothing_and_the_typing_stays(start):
    tab = start("gap", "blocks[3]")
    before = [block.type for block in tab.design.blocks]
    tab.fill({"blocks[3].arms": ["description", "experience"]}).press("check")
    # Back in one arm, the block is that arm's last, and has nowhere to move down to.
    tab.fill({"blocks[3].arms": ["description"], "blocks[3].name": "mine"}).press("move/down:blocks[3]")
    assert (tab.status, tab.save()) == (200, 303)
    assert [block.type for block in tab.design.blocks] == before
    assert tab.design.blocks[2].name == "mine"


def test_an_arm_goes_with_its_own_blocks_and_a_taken_name_is_refused_as_typed(start):
    tab = start("gap", "arms").fill({"arms[1].name": "Experience", "arms[1].weight": "3"})
    assert tab.save() == 422
    assert "taken" in tab.form.errors["arms[1].name"] and tab.form.fields["set:arms[1].weight"] == ["3"]
    tab.fill({"arms[1].name": "told"}).press("remove:arms[1]")
    assert "2 blocks that only this arm had" in tab.text and tab.save() == 303
    assert [block.name for block in tab.design.blocks] == ["how to sample", "sampling"]


def test_a_yoked_block_keeps_its_donor_when_another_sampling_block_comes_first(start):
    tab = start("gap", "blocks").fill({"new:arm": "description"}).press("add/yoked:blocks")
    tab.go("blocks").fill({"new:after": "consent"}).press("add/sampling:blocks")
    tab.fill({"blocks[1].name": "first"}).go("blocks[5]").fill({"blocks[5].name": "donors"})
    assert tab.save() == 303
    assert tab.design.blocks[5].donor == "donors"


@pytest.mark.parametrize("kind", block_kinds())
def test_every_kind_of_block_has_a_form_and_a_preview_from_the_start(start, kind):
    tab = start("gap", "blocks").fill({"new:arm": "description"}).press(f"add/{kind}:blocks")
    assert YamlDocument(tab.source).data["blocks"][4]["type"] == kind
    assert "set:blocks[5].name" in tab.form.visible and "data-screen" in tab.text


def test_a_scenario_replaces_all_blocks_and_shows_its_finished_questions(start):
    tab = start("own-scenario", "blocks[3]")
    for number in (3, 2, 1):
        tab.press(f"remove:blocks[{number}]")
    tab.press("add/scenario:blocks").fill(
        {
            "blocks[1].text": "A runner comes to the clinic.",
            "blocks[1].event": "She can walk.",
            "blocks[1].partition": "The ankle is broken.\nThe ankle is sprained.",
            "blocks[1].evidence[1].text": "It is swollen.",
        }
    )
    tab.press("add:blocks[1].evidence").fill({"blocks[1].evidence[2].text": "It looks normal."})
    assert "Suppose that the ankle is broken. How probable is it then that she can walk?" in tab.text
    assert tab.fill({"blocks[1].questions.G|B": "If it is broken?"}).save() == 303
    loaded = tab.design
    assert loaded.blocks[0].levels() == ["evidence 1", "evidence 2"]
    assert loaded.blocks[0].asked(loaded.wording)["G|B"] == "If it is broken?"


def test_a_lone_evidence_becomes_one_of_several_and_keeps_its_comments(start):
    tab = start("lottery-ultimatum", "blocks[2]").press("add:blocks[2].evidence")
    assert tab.fill({"blocks[2].evidence[2].text": "No number matches."}).save() == 303
    assert len(tab.design.blocks[1].evidence) == 2 and "the true odds" in tab.saved


def test_problems_are_edited_pasted_and_replaced_by_another_source(start):
    tab = start("gap", "problems.main")
    generated = tab.design.problems
    tab.press("source/list:problems.main").press("add:problems.main.list").press(
        "remove:problems.main.list[49]"
    )
    assert (tab.press("add:problems.main.list").save(), tab.design.problems) == (303, generated)
    tab.fill({"paste:problems.main": "4\t0,8\t0\t0,2\t3\t1\nbad\t1\thalf"}).press(
        "paste/replace:problems.main"
    )
    assert "row 2" in tab.form.errors["paste:problems.main"]
    tab.fill({"paste:problems.main": "4\t0,8\t0\t0,2\t3\t1"}).press("paste/replace:problems.main")
    assert tab.form.fields["set:problems.main.list[1].a"] == ["4 with 80%, otherwise 0"]
    assert '<td class="num">3.2</td>' in tab.text
    assert tab.fill({"problems.main.list[1].b": "5 with 30%"}).save() == 422
    assert "add up to 0.3" in tab.form.errors["problems.main.list[1].b"]
    assert tab.fill({"problems.main.list[1].b": "5 with 1/3, otherwise −1"}).save() == 303
    assert tab.design.problems["main"][0].b.pairs() == [(5, pytest.approx(1 / 3)), (-1, pytest.approx(2 / 3))]
    assert tab.press("source/classic:problems.main").save() == 303
    assert YamlDocument(tab.saved).data["problems"] == {"main": {"classic": "true"}}


def test_the_guided_upload_is_reached_with_other_edits_saved_and_the_set_as_it_was(start):
    tab = start("gap").fill({"minutes": "16"}).go("problems.main").press("source/file:problems.main")
    before = tab.design.problems
    assert tab.form.errors == {"problems.main": "Upload a spreadsheet, or choose another source."}
    assert "problem-sheet" in tab.press("guide:problems.main").text and tab.status == 303
    assert (tab.design.minutes, tab.design.problems) == (16, before)


def test_adopted_problems_can_be_undone_after_other_edits(start, owner, shared_db):
    tab = start("gap")
    before, sets = tab.saved, ("problems", "main")
    changes = [((*sets, "list"), [{"a": "1", "b": "2"}]), ((*sets, "generate"), None)]
    adoption.adopt(
        shared_db, owner.actor, tab.study[9:], [*changes, (("people", "experience", "sigma"), "2")]
    )
    tab = BuilderTab(owner, tab.study)
    assert tab.fill({"minutes": "16"}).save() == 303
    assert tab.press("restore").saved == before.replace("minutes: 15", "minutes: 16")
    assert ("do", "restore") not in tab.form.buttons


def test_two_people_keep_their_edits_and_a_clash_is_told_in_words(start, owner):
    first = start("gap")
    second, third = BuilderTab(owner, first.study), BuilderTab(owner, first.study)
    assert (
        first.fill({"title": "First", "unit": "coins"}).save() == second.fill({"minutes": "25"}).save() == 303
    )
    assert third.fill({"title": "Third"}).save() == 409
    assert "It was “Choosing between chances”, and is now “First”." in third.text
    assert (third.design.title, third.form.fields["set:title"]) == ("First", ["Third"])
    assert third.save() == 303
    assert (third.design.title, third.design.minutes, third.design.unit) == ("Third", 25, "coins")


@pytest.mark.parametrize("source", ["blocks: 3", "blocks: [a, {type: x}]", "arms: a\nproblems: [b]", "["])
def test_a_form_that_carries_a_misshapen_file_is_refused(owner, study, source):
    assert owner.post(f"{study}/design", source=source, do="save").status_code == 422


def test_the_preview_answers_actions_and_stores_nothing(start, owner):
    tab = start("gap", "blocks[4]")

    def act(*actions):
        return owner.web.post(
            f"{tab.study}/design/screen", data=tab.form.fields | {"actions": json.dumps(actions)}
        )

    draws = [{"type": "draw", "side": side} for side in (0, 1)]
    assert act(*draws).json()["drawn"] == 2
    assert act(*draws, {"type": "choose", "side": 0}).json() is None
    assert act({"type": "choose", "side": 0}).status_code == 422
    assert "frame-ancestors 'none'" in owner.web.get(f"{tab.study}/design").headers["content-security-policy"]


def test_a_viewer_can_look_at_every_block(start, owner, app, shared_db):
    study, viewer = start("gap").study, Experimenter(app, shared_db, "viewer@example.org")
    owner.api.post(f"{study}/team", json={"email": viewer.actor.email, "role": "viewer"})
    page = viewer.web.get(f"{study}/design?was=basics&at=basics&at=blocks[4]").text
    assert (
        "How do people sample?" in page and 'method="post" enctype' not in page and "Save draft" not in page
    )


def test_a_paused_study_stays_paused_and_review_tells_the_changes(start, owner):
    tab = start("gap", "blocks[4]")
    owner.api.post(f"{tab.study}/open")
    owner.api.post(f"{tab.study}/state/pause")
    tab.fill({"blocks[4].disclose": "list"}).save()
    review = unescape(owner.web.get(f"{tab.study}/open").text)
    assert "It was “Nothing”, and is now “What they are”." in review and "template’s placeholder" in review
    opened = owner.api.post(f"{tab.study}/open").json()
    assert (opened["state"], opened["version"]) == ("paused", 2)


def test_a_copy_says_what_it_leaves_behind(owner, study):
    reply = owner.post("/new", start=f"copy:{study[9:]}", name="the-copy", title="Copy")
    assert "and the hiding of results." in owner.web.get(reply.headers["location"]).text
