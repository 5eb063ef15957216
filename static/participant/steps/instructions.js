import { present } from "../screen.js";

export function show(view, run) {
  const parts = present("instructions");
  if (view.title) parts.title.textContent = view.title;
  parts.html.innerHTML = view.html;
  parts.next.onclick = () => run.act({ type: "continue" });
}
