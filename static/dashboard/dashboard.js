// What every dashboard page does: local times, confirmation, copying, and live fragments.

const clock = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
const dialog = document.getElementById("confirm");

function localiseTimes(within) {
  for (const time of within.querySelectorAll("time[datetime]")) {
    time.title = time.textContent;
    time.textContent = clock.format(new Date(time.dateTime));
  }
}

function confirmed(question, button) {
  dialog.querySelector("p").textContent = question;
  const yes = dialog.querySelector("[value=yes]");
  yes.textContent = button?.textContent.trim() || "Confirm";
  yes.className = button?.classList.contains("danger") ? "danger" : "primary";
  dialog.returnValue = "no";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}

let approved = null;
let submitted = null;

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (form.getAttribute("method") !== "post") return;
  if (form.ariaBusy) return event.preventDefault();
  const question = submitter?.dataset.confirm ?? form.dataset.confirm;
  if (question && approved !== form) {
    event.preventDefault();
    if (await confirmed(question, submitter)) {
      approved = form;
      form.requestSubmit(submitter);
      approved = null;
    }
    return;
  }
  // Stops a double click. It wears off, since a download leaves the page in place.
  submitted = form;
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), 1500);
});

document.addEventListener("input", ({ target }) => {
  if (target.form?.matches("[data-guarded]")) target.form.dataset.unsaved = "";
});

addEventListener("beforeunload", (event) => {
  const unsaved = [...document.querySelectorAll("form[data-unsaved]")];
  if (unsaved.some((form) => form !== submitted)) event.preventDefault();
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-back]")) history.back();
  if (target.matches("[data-print]")) print();
  if (target.matches("[data-copy]")) {
    // The newer clipboard interface is missing on a lab's plain HTTP.
    getSelection().selectAllChildren(target.previousElementSibling);
    target.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
    setTimeout(() => (target.textContent = "Copy"), 2000);
  }
});

function inUse(region) {
  const typing = region.contains(document.activeElement) && document.activeElement.matches("input, select, textarea");
  return typing || dialog.open || region.matches(":active");
}

function replace(region, html) {
  const controls = () => [...region.querySelectorAll("a, button, summary")];
  const focused = controls().indexOf(document.activeElement);
  const label = document.activeElement.textContent;
  const opened = [...region.querySelectorAll("details")].map((details) => details.open);
  region.innerHTML = html;
  region.querySelectorAll("details").forEach((details, index) => (details.open = opened[index] ?? details.open));
  if (controls()[focused]?.textContent === label) controls()[focused].focus({ preventScroll: true });
  localiseTimes(region);
}

async function keepFresh(region) {
  let shown = null;
  while (!region.querySelector("[data-done]")) {
    await new Promise((resolve) => setTimeout(resolve, 1000 * region.dataset.seconds));
    if (document.hidden) continue;
    const response = await fetch(region.dataset.refresh).catch(() => null);
    if (response?.redirected) return location.reload();
    const html = response?.ok ? await response.text().catch(() => null) : null;
    document.getElementById("offline").hidden = html !== null;
    if (html === null || html === shown || inUse(region)) continue;
    replace(region, (shown = html));
    if (region.querySelector("[data-reload]")) return location.reload();
  }
}

localiseTimes(document);
document.querySelectorAll("[data-refresh]").forEach(keepFresh);
