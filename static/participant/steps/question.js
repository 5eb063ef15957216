import { choiceFields, selected } from "../fields.js";
import { normalise, readNumber } from "../numbers.js";
import { present, write } from "../screen.js";
import { say, study } from "../study.js";

export function show(view, run) {
  const parts = present("question");
  const multiple = view.format === "multiple";
  parts.text.textContent = view.text;
  write(parts.help, view.help ?? (multiple && say("question_multiple")));
  parts.optional.hidden = parts.skip.hidden = !view.optional;

  const typed = view.long ? parts.lines : parts.line;
  const field = view.options ? parts.options : typed;
  for (const other of [parts.options, parts.line, parts.lines]) if (other !== field) other.remove();
  if (view.options) field.append(...choiceFields(multiple ? "checkbox" : "radio", "answer", view.options));
  if (view.format === "text") field.maxLength = view.max_length;
  // The keypad of some phones has no minus sign.
  if (view.format === "number" && (view.minimum ?? -1) >= 0) field.inputMode = view.whole ? "numeric" : "decimal";
  field.classList.toggle("short", view.format === "number");

  parts.form.oninput = () => (parts.error.textContent = "");
  parts.skip.onclick = () => run.act({ type: "answer", value: null });
  parts.form.onsubmit = () => {
    const { value, problem } = read(view, field);
    if (problem) parts.error.textContent = say(problem, view);
    else run.act({ type: "answer", value });
  };
}

function read(view, field) {
  const given = view.options ? selected(field) : field.value.trim();
  if (!given.length) return view.optional ? { value: null } : { problem: "question_required" };
  if (view.format !== "number") return { value: view.format === "single" ? given[0] : given };

  const [value, ...others] = readNumber(normalise(given, study.locale), study.locale);
  if (value === undefined || others.length) return { problem: "question_number" };
  if (view.whole && !Number.isInteger(value)) return { problem: "question_whole" };
  if (value < (view.minimum ?? -Infinity)) return { problem: "question_minimum" };
  if (value > (view.maximum ?? Infinity)) return { problem: "question_maximum" };
  return { value };
}
