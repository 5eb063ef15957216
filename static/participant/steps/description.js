import { offerChoice, optionName, trialLabel } from "../options.js";
import { copy, element, present } from "../screen.js";
import { say } from "../study.js";

const MARKS = 6; // pairs of colour and shape in options.css

const mark = (index) => element("span", `mark mark-${index % MARKS}`);

export function show(view, run) {
  const parts = present("description");
  parts.trial.textContent = trialLabel(view.trial);
  parts.options.append(...view.options.map((option, side) => card(option, side, view.format === "icons")));
  offerChoice(parts.options, (side) => run.act({ type: "choose", side }));
}

function card(option, side, withIcons) {
  const { button, name, icons, outcomes } = copy("description-option");
  name.textContent = optionName(side);
  icons.hidden = !withIcons;
  if (withIcons) icons.style.setProperty("--columns", Math.ceil(Math.sqrt(option.icon_total)));

  option.outcomes.forEach((outcome, index) => {
    const amount = element("bdi", "amount", outcome.amount);
    const chance = element("span", withIcons ? "unseen" : "chance", say("description_chance", outcome));
    const row = element("span", "outcome", amount, " ", chance);
    if (withIcons) {
      amount.prepend(mark(index));
      icons.append(...Array.from({ length: outcome.icons }, () => mark(index)));
    }
    outcomes.append(row, " ");
  });
  return button;
}
