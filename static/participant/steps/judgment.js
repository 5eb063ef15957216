import { askProbability } from "../probability-form.js";
import { present } from "../screen.js";
import { say } from "../study.js";

export function show(view, run) {
  const parts = present("judgment");
  parts.number.textContent = say("judgment_number", view);
  parts.question.textContent = view.question;
  parts.background.hidden = !view.context_html;
  parts.context.innerHTML = view.context_html;
  askProbability(parts, (answer) => run.act({ type: "judge", ...answer }));
}
