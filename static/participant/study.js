// What the server wrote into the page about the study, and its wording.

export const study = JSON.parse(document.getElementById("study").textContent);

const numbers = new Intl.NumberFormat(study.locale, { maximumSignificantDigits: 15 });

/** The study's string for `key`, with its {placeholders} filled. Numbers follow the study's locale. */
export function say(key, values = {}) {
  return study.strings[key].replace(/\{(\w+)\}/g, (_, name) =>
    typeof values[name] === "number" ? numbers.format(values[name]) : values[name],
  );
}
