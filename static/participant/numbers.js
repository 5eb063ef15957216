// Reads numbers as people type them, in any locale.

/** Lower case, with plain digits, signs and spaces in place of the locale's own and the full-width ones. */
export function normalise(entry, locale) {
  const digits = new Intl.NumberFormat(locale);
  const signs = { "٫": ".", "٬": " ", "٪": "%", "−": "-", "⁄": "/", "’": " ", "'": " " };
  for (let digit = 0; digit < 10; digit++) signs[digits.format(digit)] = String(digit);
  // The space keeps "2½" from turning into 21/2.
  const plain = entry.replace(/\p{No}/gu, " $&").normalize("NFKC").toLowerCase();
  return Array.from(plain, (sign) => signs[sign] ?? sign).join("").replace(/\s+/g, " ").trim();
}

/** The value of digits with at most one point or comma, taken as the decimal mark, times 10 ** `shift`. */
export function decimal(text, shift = 0) {
  const [, digits, exponent = 0] = /^(-?(?:\d+[.,]?\d*|[.,]\d+))(?:e([-+]?\d{1,2}))?$/.exec(text) ?? [];
  // Shifting in the text gives 0.007 for 0.7%, where dividing by 100 gives 0.006999999999999999.
  return digits ? Number(`${digits.replace(",", ".")}e${Number(exponent) + shift}`) : null;
}

/** Every value that normalised text may mean. In English "1,500" is one number, but "1.500" could be two. */
export function readNumber(text, locale) {
  const mark = /^-?[1-9]\d{0,2}(?=([., ]))(?:\1\d{2})*(?:\1\d{3})+$/.exec(text)?.[1];
  const grouped = mark ? Number(text.replaceAll(mark, "")) : null;
  const localMark = new Intl.NumberFormat(locale).formatToParts(1e6).find(({ type }) => type === "group")?.value;
  return (mark && mark === localMark ? [grouped] : [decimal(text), grouped]).filter((value) => value !== null);
}
