"""What must hold of a participant's screen in any browser, measured in the page."""

from pathlib import Path

_CROWDED = (Path(__file__).parents[1] / "participant" / "crowded.yaml").read_text(encoding="utf-8")

# Looks at each outcome in the moment that it is drawn, and at the whole screen when `layoutFaults` is called.
_WATCH = r"""() => {
  if (window.layoutFaults) return;
  const faults = new Set();
  const all = (selector) => [...document.querySelectorAll(selector)].filter((part) => part.offsetWidth);
  const box = (part) => part.getBoundingClientRect();

  function words() {
    const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    for (let text; (text = texts.nextNode()); ) {
      if (text.parentElement.closest(".unseen, textarea")) continue;
      for (const word of text.data.matchAll(/[\p{L}\d−\u2060£€]+(?:[.,]\d+)*/gu)) {
        const range = new Range();
        range.setStart(text, word.index);
        range.setEnd(text, word.index + word[0].length);
        const lines = [...range.getClientRects()].filter((line) => line.width >= 1);
        if (new Set(lines.map((line) => Math.round(line.top))).size > 1) faults.add(`${word[0]} is broken`);
      }
    }
    for (const part of all(".figure, .word")) {
      const [inner, outer] = [box(part), box(part.closest(".slot, .option, .option-notes"))];
      if (inner.left < outer.left || inner.right > outer.right) faults.add(`${part.textContent} sticks out`);
    }
  }

  function alike() {
    const looks = (selector, look) => new Set(all(selector).map(look)).size;
    const place = (part) => [box(part).top, box(part).height].map(Math.round).join();
    for (const selector of [".option", ".option-name", ".option-verb"]) {
      if (looks(selector, place) > 1) faults.add(`${selector} differs between the options`);
    }
    const size = (part) => getComputedStyle(part).fontSize;
    // A round's outcomes are larger than a description beside them.
    const kinds = [".slot", ".option .amount:not(.slot *)"];
    const pieces = kinds.flatMap((kind) => [`${kind} .figure`, `${kind} .word`]);
    for (const selector of [...pieces, ".chips .figure"]) {
      if (looks(selector, size) > 1) faults.add(`${selector} has two sizes`);
    }
    const below = (unit) => box(unit.lastChild).top >= box(unit.previousSibling).bottom - 2;
    const uneven = kinds.some((kind) => looks(`${kind} .unit`, below) > 1);
    if (uneven) faults.add("only some units are below their numbers");
  }

  function inView() {
    scrollTo(0, 0);
    for (const part of all(".pile, .decisive, [data-part=cost]")) {
      const { left, width, bottom } = box(part);
      const covered = !part.contains(document.elementFromPoint(left + width / 2, bottom - 3));
      if (bottom > innerHeight || covered) faults.add(`${part.textContent.trim()} is out of view`);
    }
    if (document.documentElement.scrollWidth > innerWidth) faults.add("the page scrolls sideways");
  }

  const drawn = () => document.querySelector(".slot .amount") && words();
  new MutationObserver(drawn).observe(document.body, { childList: true, subtree: true });
  window.layoutFaults = () => (words(), alike(), inView(), [...faults]);
}"""


def crowded(slug, settings):
    """A study whose screens are as full as they get. `settings` gives its locale and its unit or currency."""
    return _CROWDED.replace("slug: crowded", f"slug: {slug}\n{settings}")


def assert_well_laid_out(person):
    """No word is broken, the options look alike, and all that sampling needs is in view."""
    person.page.evaluate(_WATCH)
    faults = person.page.evaluate("layoutFaults()")
    assert faults == [], f"On {person.screen}: {faults}"
