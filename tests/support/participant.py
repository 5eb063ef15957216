"""A person at a browser, who can complete any study.

    person = complete(page, link, reload_midway=True, hurry=True)
    person.answers("choose"), person.reference, person.ending

For finer control: `Participant(page).open(link)`, then `.step()`, `.advance_to(screen)` and `.finish()`.
"""

import random
import time

from axe_playwright_python.sync_playwright import Axe

PATIENCE_S = 90
DOUBLE_TAP_S = 0.45  # taps closer than this are one double tap, which the page counts once

_SETTLED = """(patience) => new Promise((resolve, reject) => {
  const main = document.querySelector("main");
  // A step may let go and take hold again within one task, so the check waits for the next.
  const { port1, port2 } = new MessageChannel();
  port2.onmessage = check;
  const watcher = new MutationObserver(() => port1.postMessage(null));
  const deadline = AbortSignal.timeout(patience);
  deadline.onabort = () => reject(new Error(`Still busy on ${main.dataset.screen}`));
  function check() {
    if (main.hasAttribute("data-busy")) return;
    watcher.disconnect();
    resolve(main.dataset.screen);
  }
  watcher.observe(main, { attributes: true });
  check();
})"""

# Longer timers are the page's patience with the server, which must stay as it is.
_HURRY = """{
  const later = setTimeout;
  window.setTimeout = (work, ms, ...rest) => later(work, ms <= 5000 ? ms / 20 : ms, ...rest);
  const still = new CSSStyleSheet();
  still.replaceSync("*, ::before { animation: none !important; }");
  still.insertRule("::-webkit-progress-value { transition: none !important; }");
  document.adoptedStyleSheets = [still];
}"""

_SET_HIDDEN = """(hidden) => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""

# Entries in every accepted form, with the probability that each means.
ENTRIES = {"35": 0.35, "2,5": 0.025, "1/4": 0.25, "3 in 5": 0.6, "72.5%": 0.725, "80": 0.8, "0.5%": 0.005}


class Participant:
    """`by` is mouse, keyboard or touch (which needs a context with `has_touch`).

    `knows` holds the texts of right answers, for quizzes and attention checks. `hurry` shortens the page's
    pauses twentyfold and stops its animations. `on_screen(person)` is called before each screen is answered.
    """

    def __init__(self, page, *, by="mouse", knows=(), draws=2, seed=0, hurry=False, on_screen=None):
        self.page, self.by, self.knows, self.draws, self.on_screen = page, by, set(knows), draws, on_screen
        self.chance = random.Random(seed)
        self.screen, self._tapped_at = None, 0
        self.log = []  # what was answered, in order, each a dict with a `type`
        if hurry:
            page.add_init_script(_HURRY)

    def open(self, link):
        self.page.goto(link)
        return self.settle()

    def reload(self):
        self.page.reload()
        return self.settle()

    def settle(self):
        """Waits until the page takes presses again."""
        self.screen = self.page.evaluate(_SETTLED, PATIENCE_S * 1000)
        return self

    def step(self):
        """Gives one answer, or makes one draw."""
        if self.on_screen:
            self.on_screen(self)
        getattr(self, "_" + self.screen.replace("-", "_"), self._read)()
        return self.settle()

    def advance_to(self, screen):
        while self.screen != screen:
            assert self.screen not in ("ending", "message"), f"Never reached {screen}: {self.text()}"
            self.step()
        return self

    def finish(self, *, reload_midway=False):
        while reload_midway and self.screen != "ending" and not self._halfway():
            self.step()
        if reload_midway:
            self.reload()
        self.advance_to("ending")
        if self.on_screen:
            self.on_screen(self)
        return self

    def answers(self, kind):
        """Of one type: draw, choose, round, rate, judge, estimate or answer."""
        return [answer for answer in self.log if answer["type"] == kind]

    @property
    def reference(self):
        return self.page.locator("#reference").text_content().rpartition(" ")[2]

    @property
    def ending(self):
        return self.page.locator("[data-ending]").get_attribute("data-ending")

    def text(self):
        return self.page.locator("main").inner_text().replace("\N{WORD JOINER}", "")

    def part(self, name):
        return self.page.locator(f"main [data-part={name}]")

    def option(self, side):
        return self.page.locator("main .option").nth(side)

    def press(self, control):
        if self.by == "keyboard":
            self._tab_to(control)
            self.page.keyboard.press("Enter")
        elif self.by == "touch":
            time.sleep(max(0, self._tapped_at + DOUBLE_TAP_S - time.monotonic()))
            control.tap()
            self._tapped_at = time.monotonic()
        else:
            control.click()

    def tick(self, group, index):
        """Selects a radio button or a checkbox."""
        boxes = group.locator("input")
        if self.by != "keyboard":
            return self.press(boxes.nth(index))
        radio = boxes.first.get_attribute("type") == "radio"
        self._tab_to(boxes if radio else boxes.nth(index))
        if radio:
            self._tab_to(boxes.nth(index), key="ArrowDown")
        return self.page.keyboard.press("Space")

    def write(self, field, text):
        if self.by == "keyboard":
            self._tab_to(field)
            self.page.keyboard.type(text)
        else:
            field.fill(text)

    def draw(self, side):
        self.press(self.option(side))
        self.settle()
        amount = self.page.locator("#announcement").text_content().rpartition(": ")[2]
        self.log.append({"type": "draw", "side": side, "amount": amount})

    def look_away(self):
        """A headless browser never hides a tab, so the page is only told that it is hidden."""
        self.page.evaluate(_SET_HIDDEN, True)

    def look_back(self):
        self.page.evaluate(_SET_HIDDEN, False)

    def _tab_to(self, controls, key="Tab"):
        for _ in range(60):
            if controls.evaluate_all("all => all.includes(document.activeElement)"):
                return
            self.page.keyboard.press(key)
        raise AssertionError(f"The keyboard cannot reach {controls}")

    def _halfway(self):
        return self.page.locator("#progress").evaluate("bar => bar.position >= 0.5")

    def _read(self):
        self.press(self.page.locator("main button.primary"))

    def _wait(self):
        """Returns after a moment, whether or not the experimenter has released the step."""
        time.sleep(0.2)

    def _pick(self, group):
        labels = group.locator("label").all_inner_texts()
        known = [label for label in labels if label in self.knows]
        label = known[0] if known else self.chance.choice(labels)
        self.tick(group, labels.index(label))
        return label

    def _quiz(self):
        for group in self.part("group").all():
            self._pick(group)
        self.press(self.part("submit"))

    def _question(self):
        if self.part("options").count():
            value = self._pick(self.part("options"))
        else:
            field = self.page.locator("main :is(input, textarea)")
            value = "30" if "short" in (field.get_attribute("class") or "") else "Fine"
            self.write(field, value)
        self.log.append({"type": "answer", "question": self.part("text").inner_text(), "value": value})
        self.press(self.part("submit"))
        assert self.page.locator("main .error:not(:empty)").count() == 0, self.text()

    def _description(self):
        side = self.chance.randrange(2)
        self.log.append({"type": "choose", "side": side})
        self.press(self.option(side))

    _final_choice = _description

    def _feedback(self):
        if self.part("next").is_visible():
            return self.press(self.part("next"))
        side = self.chance.randrange(2)
        self.press(self.option(side))
        self.settle()
        said = self.page.locator("#announcement").text_content()
        return self.log.append({"type": "round", "side": side, "said": said})

    def _choice_confidence(self):
        buttons = self.part("ratings").locator("button")
        index = self.chance.randrange(buttons.count())
        self.log.append({"type": "rate", "confidence": index + 1})
        self.press(buttons.nth(index))

    def _frequency(self):
        count = self.chance.randrange(2)
        self.log.append({"type": "estimate", "question": self.part("question").inner_text(), "count": count})
        self.write(self.part("entry"), str(count))
        self.press(self.part("submit"))

    def _sampling(self):
        (left, right, may_choose), tally, needs = self.page.evaluate("""() => {
          const buttons = [...document.querySelectorAll("main :is(.option, .decisive)")];
          return [
            buttons.map((button) => button.ariaDisabled === "false"),
            document.querySelector("[data-part=drawn]").textContent,
            buttons.map((button) => button.querySelector(".option-need")?.textContent),
          ];
        }""")
        sides = [side for side, allowed in enumerate((left, right)) if allowed]
        if may_choose and (not sides or int(tally.rpartition(" ")[2]) >= self.draws):
            self.press(self.part("finish"))
        else:
            self.draw(self.chance.choice([side for side in sides if needs[side]] or sides))

    def _valuation_sampling(self):
        drawn = int(self.part("drawn").text_content().rpartition(" ")[2])
        may_draw, may_go = (
            c.get_attribute("aria-disabled") == "false" for c in (self.option(0), self.part("finish"))
        )
        self.press(
            self.part("finish") if may_go and (drawn >= self.draws or not may_draw) else self.option(0)
        )

    def _valuation_list(self):
        rows = self.page.locator("main .price-row")
        sure = int(rows.first.locator("label").last.locator("[data-part=price]").count())  # its side
        refused = self.chance.randrange(1, rows.count())
        self.tick(rows.nth(refused - 1), 1 - sure)
        self.tick(rows.nth(refused), sure)
        self.log.append({"type": "value", "refused": refused, "reading": self.part("reading").inner_text()})
        self.press(self.part("submit"))

    _valuation_bisection = _description

    def _judgment(self, kind="judge"):
        entry = self.chance.choice(list(ENTRIES))
        question = self.part("question").inner_text()
        self.log.append({"type": kind, "question": question, "entry": entry, "probability": ENTRIES[entry]})
        self.write(self.part("entry"), entry)
        self.press(self.part("submit"))

    def _estimate(self):
        self._judgment("estimate")


def complete(page, link, *, reload_midway=False, **manner):
    """Plays a study from its link to its ending. `manner` is as for `Participant`."""
    return Participant(page, **manner).open(link).finish(reload_midway=reload_midway)


def assert_accessible(page):
    # Text caught while it fades in would count as too pale.
    page.evaluate("document.getAnimations().forEach((animation) => animation.cancel())")
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()
