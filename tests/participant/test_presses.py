"""One press is one answer, and its time is the person's own."""

import pytest

from support.lab import DESCRIPTION, READING, SAMPLING
from support.participant import Participant


def hold_down(page, key):
    for _ in range(12):
        page.keyboard.down(key)  # all but the first are repeats
        page.wait_for_timeout(60)
    page.keyboard.up(key)


def test_a_held_key_draws_once(lab, page):
    person = Participant(page).open(lab.study(SAMPLING)).advance_to("sampling")
    for presses, key in enumerate(["Enter", "Space", "ArrowLeft", "ArrowRight"], 1):
        person.option(0).focus()
        hold_down(page, key)
        person.settle()
        assert len(lab.events(person, "draw")) == presses
    assert [event.action["side"] for event in lab.events(person, "draw")] == [0, 0, 0, 1]

    person.part("finish").click()
    person.settle()
    hold_down(page, "ArrowRight")
    assert person.settle().screen == "final-choice"
    page.keyboard.press("Enter")
    assert person.settle().screen == "ending"
    assert lab.events(person, "choose")[0].action["side"] == 1


def test_a_held_enter_key_answers_one_question(lab, page):
    questions = ", ".join(f"{{name: {name}, text: Why, format: text, optional: true}}" for name in "abc")
    link = lab.study(f"{{type: questions, questions: [{questions}]}}")
    person = Participant(page).open(link).advance_to("question")
    hold_down(page, "Enter")
    assert len(lab.events(person.settle())) == 1


@pytest.mark.parametrize("gap_ms", [0, 400])
def test_a_double_click_chooses_once(lab, page, gap_ms):
    person = Participant(page).open(lab.study(DESCRIPTION)).advance_to("description")
    # Both presses are timed inside the page, where a busy machine cannot pull them apart.
    page.evaluate(
        """async (gap) => {
          const click = (detail) =>
            document.querySelector(".option").dispatchEvent(new MouseEvent("click", { detail }));
          click(1);
          await new Promise((resolve) => setTimeout(resolve, gap));
          click(2);
        }""",
        gap_ms,
    )
    assert len(lab.events(person.settle())) == 1


def test_equal_outcomes_are_shown_as_two_each_for_the_set_time(lab, page):
    link = lab.study("{type: sampling, problems: six, pick: 1, outcome_ms: 300}")
    person = Participant(page, draws=0).open(link).advance_to("sampling")
    person.part("slot").first.evaluate("""(slot) => {
      window.changes = [];
      const note = () => changes.push([slot.textContent, performance.now()]);
      new MutationObserver(note).observe(slot, { childList: true });
      window.hammer = setInterval(() => changes.length < 6 && slot.click(), 5);
    }""")
    while len(changes := page.evaluate("changes")) < 6:
        page.wait_for_timeout(100)

    texts, times = zip(*changes, strict=True)
    assert [bool(text) for text in texts] == [True, False] * 3  # of three draws from two outcomes, two agree
    assert all(end - start >= 299 for start, end in zip(times[::2], times[1::2], strict=True))
    assert all(start - end >= 79 for end, start in zip(times[1::2], times[2::2], strict=False))
    assert len(lab.events(person, "draw")) == 3


def test_response_times_start_with_the_screen_and_ignore_the_wall_clock(lab, page):
    person = Participant(page).open(lab.study(READING, DESCRIPTION)).advance_to("instructions")
    page.wait_for_timeout(1000)
    before = page.evaluate("performance.now()")
    person.step()
    page.evaluate("() => { Date.now = () => 0; }")
    page.wait_for_timeout(300)
    person.step()

    reading, choosing = lab.events(person)
    assert reading.rt_ms >= 1000
    assert 500 <= choosing.rt_ms <= page.evaluate("performance.now()") - before


def test_time_in_another_tab_is_counted_once(lab, page):
    person = Participant(page, hurry=True).open(lab.study(DESCRIPTION)).advance_to("description")
    person.look_away()
    page.wait_for_timeout(300)
    person.look_back()
    person.finish()

    first, *later = (event.away_ms for event in lab.events(person))
    assert first >= 300
    assert later == [0, 0]
    assert lab.run(person).flags["away_ms"] == first
