// Help while designing: a short name from the title, line numbers, and keeping one's place in the form.

function suggestName(title, name) {
  title.addEventListener("input", () => {
    if (name.dataset.typed) return;
    const words = title.value.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().match(/[a-z0-9]+/g) ?? [];
    name.value = words.slice(0, 5).join("-");
  });
  name.addEventListener("input", () => (name.dataset.typed = name.value));
}

function numberLines(source, gutter) {
  const links = [...document.querySelectorAll("[data-line]")];
  const renumber = () => {
    const count = source.value.split("\n").length;
    while (gutter.children.length > count) gutter.lastChild.remove();
    while (gutter.children.length < count) {
      gutter.append(Object.assign(document.createElement("div"), { textContent: gutter.children.length + 1 }));
    }
  };
  renumber();
  source.addEventListener("input", renumber);
  for (const link of links) {
    const index = link.dataset.line - 1;
    gutter.children[index]?.classList.add("wrong");
    link.addEventListener("click", (event) => {
      event.preventDefault();
      const lines = source.value.split("\n");
      const start = lines.slice(0, index).reduce((sum, line) => sum + line.length + 1, 0);
      source.focus({ preventScroll: true });
      source.setSelectionRange(start, start + (lines[index] ?? "").length);
      gutter.children[index]?.scrollIntoView({ block: "center" });
    });
  }
}

const name = document.getElementById("field-name");
if (name) suggestName(document.getElementById("field-title"), name);

const source = document.getElementById("source");
if (source) numberLines(source, document.querySelector(".gutter"));

const added = document.getElementById(`at-${document.querySelector("[data-focus]")?.dataset.focus}`);
added?.scrollIntoView();
(added?.querySelector("input:not([type=hidden]), textarea, select") ?? added)?.focus({ preventScroll: true });
