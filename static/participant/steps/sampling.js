import { amountElement, fitAmounts } from "../amounts.js";
import { description } from "../described.js";
import { normalise } from "../numbers.js";
import { offerChoice, onArrow, optionName, trialLabel } from "../options.js";
import { askProbability } from "../probability-form.js";
import { LOOKED_AWAY_MS, announce, copy, element, hold, pause, present, startClock, write } from "../screen.js";
import { say, study } from "../study.js";
import { Trial, isPause, showPause } from "../trial.js";

const BLANK_MS = 80; // between two outcomes, so that equal ones are seen to be two

export function show(view, run) {
  if (isPause(view)) showPause(view, run, show);
  else if (view.phase === "estimate") estimate(view, run);
  else sample(view, run, new Trial(view, run, show), { mayHaveMissed: true });
}

const outcomeLabel = ({ last, trial }) => say("sampling_outcome", { ...last, option: optionName(last.side, trial) });

function helpText({ rule, options }) {
  if (options.some((option) => option.description)) return say("sampling_help_one");
  return say(rule === "yoked" ? "sampling_help_yoked" : "sampling_help");
}

function sample(view, run, trial, { mayHaveMissed }) {
  const parts = present("sampling");
  parts.trial.textContent = trialLabel(view.trial);
  parts.help.textContent = helpText(view);
  trial.attach(parts.trial);
  parts.options.classList.toggle("labelled", Boolean(view.trial.labels));
  const piles = view.options.map((option, side) => {
    const pile = copy(option.description ? "sampling-described" : "sampling-option");
    pile.name.textContent = optionName(side, view.trial);
    if (option.description) pile.name.after(description(option.description));
    pile.button.onclick = () => view.options[side].can_draw && hold(() => draw(side));
    parts.options.append(pile.button);
    return pile;
  });
  onArrow(parts.options, (side) => piles[side].button.click());
  parts.finish.onclick = () => view.can_choose && choose(view, run, trial);
  fitAmounts(parts.options);

  sayIfCovering(parts, () => !parts.notes.hidden);

  // aria-disabled keeps the keyboard's place, which a disabled button would lose.
  function update(repeatLast) {
    view.options.forEach((option, side) => {
      if (option.description) return;
      piles[side].button.setAttribute("aria-disabled", !option.can_draw);
      piles[side].needed.textContent =
        option.needed && view.rule !== "yoked" ? say("sampling_needed", { count: option.needed }) : "";
    });
    parts.finish.setAttribute("aria-disabled", !view.can_choose);
    parts.drawn.textContent = say("sampling_drawn", { count: view.drawn });
    write(parts.quota, quotaLabel(view));
    write(parts.cost, view.cost && say("sampling_cost", view.cost));
    write(parts.last, repeatLast && view.last && say("sampling_last", { outcome: outcomeLabel(view) }));
    showNotes(parts.notes, view);
  }

  async function draw(side) {
    const asked = performance.now();
    const next = await trial.act({ type: "draw", side });
    if (!next) return;
    view = next;
    update(performance.now() - asked > LOOKED_AWAY_MS);
    announce(outcomeLabel(view));
    const shown = flash(piles[side], view.last.amount, view.outcome_ms);
    trial.start();
    await shown;
  }

  update(mayHaveMissed);
  trial.start();
}

/** Shows an outcome on its option for `ms`. */
export async function flash({ button, slot }, amount, ms) {
  slot.replaceChildren(amountElement(amount));
  fitAmounts(button.parentElement);
  button.classList.add("open");
  startClock();
  await pause(ms);
  slot.replaceChildren();
  button.classList.remove("open");
  await pause(BLANK_MS);
}

function quotaLabel({ rule, needed, remaining, options }) {
  if (rule !== "free") return say("sampling_remaining", { count: remaining });
  if (needed > options[0].needed + options[1].needed) return say("sampling_needed", { count: needed });
  // A distant limit stays unsaid, as it would suggest how much to draw.
  return remaining <= 10 && say("sampling_remaining", { count: remaining });
}

/** What the study discloses about the options, and their visible histories. */
function showNotes(place, view) {
  place.replaceChildren(...view.options.map((option, side) => notes(option, optionName(side, view.trial))));
  place.hidden = !place.querySelector("h2:not([hidden])");
  fitAmounts(place);
}

export function notes(option, name) {
  const parts = copy("sampling-notes");
  const counted = option.possible_count && !option.possible;
  write(parts.name, (counted || option.possible || option.history?.length) && name);
  write(parts.count, counted && say("sampling_possible_count", { count: option.possible_count }));
  for (const list of ["possible", "history"]) {
    const amounts = option[list] ?? [];
    parts[list].hidden = !amounts.length;
    parts[list].lastElementChild.append(...amounts.map((amount) => element("li", "", amountElement(amount))));
  }
  return parts.content;
}

function choose(view, run, trial) {
  const parts = present("final-choice");
  parts.trial.textContent = trialLabel(view.trial);
  trial.attach(parts.trial);
  parts.options.querySelectorAll(".option-name").forEach((name, side) => {
    name.textContent = optionName(side, view.trial);
    if (view.options[side].description) name.after(description(view.options[side].description));
  });
  parts.options.classList.toggle("labelled", Boolean(view.trial.labels));
  fitAmounts(parts.options);
  parts.help.textContent = say(view.trial.practice ? "final_help_practice" : "final_help");
  showNotes(parts.notes, view);
  parts.back.hidden = !view.options.some((option) => option.can_draw);
  parts.back.onclick = () => sample(view, run, trial, { mayHaveMissed: false });
  offerChoice(parts.options, async (side) => {
    const next = await trial.act({ type: "choose", side });
    if (next) show(next, run);
  });
}

function estimate(view, run) {
  const parts = present(view.out_of ? "frequency" : "estimate");
  const values = { ...view, option: optionName(view.side, view.trial) };
  [...parts.pointer.children].forEach((name, side) => (name.textContent = optionName(side, view.trial)));
  parts.number.textContent = say("judgment_number", view);
  parts.pointer.children[view.side].classList.add("current");
  const send = async (answer) => {
    const next = await run.act({ type: "estimate", ...answer });
    if (next) show(next, run);
  };
  if (view.out_of) return askFrequency(parts, values, send);
  const question = view.trial.labels ? "estimate_labelled" : ["estimate_left", "estimate_right"][view.side];
  parts.question.textContent = say(question, values);
  askProbability(parts, send);
}

function askFrequency(parts, values, send) {
  parts.question.textContent = say(values.ask_for === "frequency" ? "frequency_question" : "frequency_future", values);
  parts.help.textContent = say("frequency_help", values);
  parts.form.oninput = () => (parts.error.textContent = "");
  parts.form.onsubmit = () => {
    const entry = normalise(parts.entry.value, study.locale);
    if (/^\d+$/.test(entry) && Number(entry) <= values.out_of) send({ count: Number(entry) });
    else parts.error.textContent = say("frequency_help", values);
  };
}

/** A list that goes on behind the dock must not look complete. A dock that sticks is a pixel off the screen. */
export function sayIfCovering({ dock, more }, hasList = () => true) {
  const update = (changes) => (more.hidden = !hasList() || changes.pop().intersectionRatio > 0.999);
  new IntersectionObserver(update, { threshold: 0.999 }).observe(dock);
}
