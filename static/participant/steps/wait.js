import { present, sleep } from "../screen.js";

const POLL_MS = 1_000;

export async function show(view, run) {
  present("wait").html.innerHTML = view.html;
  do await sleep(POLL_MS);
  while (!(await run.refresh()));
}
