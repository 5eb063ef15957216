// The last screen: the debriefing, the payment, and the way back to the recruiter.

import { clearBrowser, clearTab } from "./memory.js";
import { copy, element, present, write } from "./screen.js";
import { say } from "./study.js";

/** Lets go of a run, and opens the link as a newcomer would. */
export function startAfresh(key) {
  clearBrowser(key);
  clearTab();
  location.reload();
}

export function afreshButton(key) {
  const { restart } = copy("start-afresh");
  restart.onclick = () => startAfresh(key);
  return restart;
}

export function showEnding({ view, entry }, key) {
  const parts = present("ending");
  parts.title.textContent = view.title;
  parts.title.dataset.ending = view.ending;
  parts.html.innerHTML = view.html;

  if (view.payout) showPayout(parts, view.payout);
  else parts.payout.remove();

  // Nobody is sent away by a timer, which would cut the debriefing short.
  const stepLeft = Boolean(view.completion_code || view.redirect);
  parts.finish.hidden = !stepLeft;
  parts.close.hidden = stepLeft;
  parts.coded.hidden = !view.completion_code;
  parts.code.textContent = view.completion_code;
  parts.copy.hidden = !navigator.clipboard; // missing on plain http
  parts.copy.onclick = () =>
    navigator.clipboard.writeText(view.completion_code).then(
      () => (parts.copy.textContent = say("finish_copied")),
      () => getSelection().selectAllChildren(parts.code),
    );
  if (view.redirect) parts.redirect.href = view.redirect;
  else parts.redirect.remove();
  parts.reminder.hidden = !stepLeft || parts.finish.getBoundingClientRect().bottom < innerHeight;

  if (entry === "seat") parts.close.after(afreshButton(key));
}

function showPayout(parts, payout) {
  parts.payoutTitle.textContent = payout.title;
  parts.story.append(...payout.story.map((sentence) => element("li", "", sentence)));
  parts.lines.append(...payout.lines.map(receiptRow));
  parts.total.append(receiptRow(payout.total));
  write(parts.note, payout.note);
}

function receiptRow({ label, amount }) {
  const heading = Object.assign(element("th", "", label), { scope: "row" });
  return element("tr", "", heading, element("td", "", amount));
}
