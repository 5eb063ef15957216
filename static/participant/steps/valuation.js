import { amountElement, fitAmounts } from "../amounts.js";
import { description } from "../described.js";
import { offerChoice, trialLabel } from "../options.js";
import { LOOKED_AWAY_MS, announce, copy, element, hold, present, write } from "../screen.js";
import { say } from "../study.js";
import { flash, notes, sayIfCovering } from "./sampling.js";

export function show(view, run) {
  const parts = present(`valuation-${view.phase}`);
  parts.trial.textContent = trialLabel(view.trial);
  showNotes(parts, view);
  const act = async (action) => {
    const next = await run.act(action);
    if (next) show(next, run);
  };
  ({ sampling, list, bisection })[view.phase](parts, view, act, run);
}

function showNotes(parts, view) {
  parts.notes.replaceChildren(notes(view, say("valuation_option")));
  parts.notes.hidden = !(view.possible || view.history?.length);
  fitAmounts(parts.notes);
}

function sampling(parts, view, act, run) {
  const pile = copy("sampling-option");
  pile.name.textContent = say("valuation_option");
  parts.options.append(pile.button);
  pile.button.onclick = () => view.remaining && hold(draw);
  parts.finish.onclick = () => view.needed || act({ type: "continue" });

  function update(repeatLast) {
    pile.button.setAttribute("aria-disabled", !view.remaining);
    parts.finish.setAttribute("aria-disabled", view.needed > 0);
    pile.needed.textContent = view.needed ? say("sampling_needed", { count: view.needed }) : "";
    parts.drawn.textContent = say("sampling_drawn", { count: view.drawn });
    // A distant limit stays unsaid, as it would suggest how much to draw.
    write(parts.quota, view.rule === "free" && view.remaining <= 10 && say("sampling_remaining", { count: view.remaining }));
    write(parts.last, repeatLast && view.last && say("sampling_last", { outcome: say("valuation_outcome", view.last) }));
    showNotes(parts, view);
  }

  async function draw() {
    const asked = performance.now();
    const next = await run.act({ type: "draw" });
    if (!next) return;
    view = next;
    update(performance.now() - asked > LOOKED_AWAY_MS);
    announce(say("valuation_outcome", view.last));
    await flash(pile, view.last.amount, view.outcome_ms);
  }

  sayIfCovering(parts, () => !parts.notes.hidden);
  update(true);
}

/** What stands under the option's name. */
const contents = (view) =>
  view.option ? description(view.option) : element("span", "outcomes", say("valuation_explored"));

function list(parts, view, act) {
  parts.name.textContent = say("valuation_option");
  parts.name.after(contents(view));
  fitAmounts(parts.options);
  const rows = view.prices.map((amount, place) => {
    const { row, price } = copy("valuation-row");
    row.ariaLabel = price.textContent = say("valuation_price", { amount });
    const [option, sure] = row.querySelectorAll("input");
    option.name = sure.name = `price-${place}`;
    option.oninput = () => option.checked && narrow(Math.max(least, place + 1), Math.max(most, place + 1));
    sure.oninput = () => sure.checked && narrow(Math.min(least, place), Math.min(most, place));
    if (view.side) row.append(option.parentElement);
    parts.rows.append(row);
    return { option, sure };
  });
  // The option is preferred to the first `least` amounts, and to none from `most` on. Rows between are open.
  let [least, most] = [0, rows.length];

  /** Fills in only what follows from the answers, since any other default would steer them. */
  function narrow(...bounds) {
    [least, most] = bounds;
    rows.forEach(({ option, sure }, place) => ([option.checked, sure.checked] = [place < least, place >= most]));
    const [low, high] = [view.prices[least - 1], view.prices[least]];
    const key = low && high ? "valuation_between" : low ? "valuation_always_option" : "valuation_always_sure";
    parts.reading.textContent = least < most ? say("valuation_open", { count: most - least }) : say(key, { low, high });
    parts.error.textContent = "";
  }

  parts.submit.onclick = () => {
    if (least === most) return act({ type: "answer", refused: least });
    parts.error.textContent = say("valuation_list_required");
    rows[least].option.scrollIntoView({ block: "center" });
  };
  sayIfCovering(parts);
}

function bisection(parts, view, act) {
  parts.offer.textContent = say("valuation_offer", view);
  const price = element("span", "outcome", amountElement(view.price), " ", element("span", "chance", say("valuation_for_sure")));
  const sure = element("span", "outcomes", price);
  sure.dataset.room = "";
  const cards = [[say("valuation_option"), contents(view)], [say("valuation_sure"), sure]];
  for (const [title, content] of view.side ? cards.reverse() : cards) {
    const { button, name } = copy("description-option");
    name.textContent = title;
    name.after(content);
    parts.options.append(button);
  }
  fitAmounts(parts.options);
  offerChoice(parts.options, (side) => act({ type: "choose", side }));
}
