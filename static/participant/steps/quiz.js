import { choiceFields, selected } from "../fields.js";
import { copy, present } from "../screen.js";
import { say } from "../study.js";

export function show(view, run, earlier = []) {
  const parts = present("quiz");
  if (view.title) parts.title.textContent = view.title;
  parts.tries.textContent = say("quiz_tries", { count: view.tries_left });
  parts.retry.hidden = !view.wrong.length;
  parts.background.hidden = !view.instructions_html;
  parts.instructions.innerHTML = view.instructions_html;

  const groups = view.questions.map((question, index) => {
    const { group, text, wrong } = copy("quiz-question");
    text.textContent = question.text;
    wrong.hidden = !view.wrong.includes(index);
    const fields = choiceFields("radio", `question-${index}`, question.options);
    if (wrong.hidden && index in earlier) fields[earlier[index]].control.checked = true;
    group.append(...fields);
    return group;
  });
  parts.questions.append(...groups);

  parts.form.onchange = () => (parts.error.textContent = "");
  parts.form.onsubmit = async () => {
    const answers = groups.map((group) => selected(group)[0]);
    if (answers.includes(undefined)) {
      parts.error.textContent = say("quiz_incomplete");
      groups[answers.indexOf(undefined)].querySelector("input").focus();
      return;
    }
    const again = await run.act({ type: "answer", answers });
    if (again) show(again, run, answers);
  };
}
