// Reads a typed probability, and says it back. The unit of a lone number is per cent.

import { decimal, normalise, readNumber } from "./numbers.js";

const words = (list) => list.toLowerCase().split(",").map((word) => word.trim());

/**
 * `{readings, ratio, problem}`: every probability that the entry may mean, whether it was written as a ratio, and
 * the key of a string to show if there is no reading. Where there are several, only the participant can pick.
 */
export function readProbability(entry, { locale, strings }) {
  const text = normalise(entry, locale);
  const ratio = splitRatio(text, strings);
  const values = ratio ? readRatio(ratio, locale, strings) : readPercentage(text);
  const readings = [...new Set(values.filter((value) => value >= 0 && value <= 1))];
  const problem = values.length ? "probability_range" : "probability_unreadable";
  return { readings, ratio: Boolean(ratio), problem: readings.length ? null : problem };
}

function readPercentage(text) {
  const number = text.replace(/^% ?| ?%$/, "");
  const value = decimal(number);
  if (value === null) return [];
  // Without the sign, 0.5 may be meant on the scale from 0 to 1.
  return number === text && value <= 1 ? [decimal(number, -2), value] : [decimal(number, -2)];
}

function splitRatio(text, strings) {
  const spelt = words(strings.probability_in_words).sort((a, b) => b.length - a.length);
  const sign = ["/", ":", ...spelt].find((candidate) => text.split(candidate).length === 2);
  return sign && { sign, sides: text.split(sign).map((side) => side.trim()) };
}

function readRatio({ sign, sides }, locale, strings) {
  const [parts, wholes] = sides.map((side) => readCount(side, locale, strings));
  return parts.flatMap((part) =>
    wholes.flatMap((whole) => {
      if (part < 0 || whole < 0) return [];
      // "1:4" and "50/50" may be odds.
      const maybeOdds = sign === ":" || (sign === "/" && part + whole === 100);
      return maybeOdds ? [part / whole, part / (part + whole)] : [part / whole];
    }),
  );
}

/** One side of a ratio: "36", "658,008", "one", "a million" or "2.5 million". */
function readCount(text, locale, strings) {
  const count = (rest) => (words(strings.probability_one_words).includes(rest) ? [1] : readNumber(rest, locale));
  for (const [index, forms] of words(strings.probability_scale_words).entries()) {
    const word = forms.split("/").find((form) => text.endsWith(form));
    if (word) return count(text.slice(0, -word.length).trim() || "1").map((value) => value * 1000 ** (index + 1));
  }
  return count(text);
}

/** The key of the string that says a probability in two ways, and the values for it. */
export function describeProbability(probability, locale) {
  const short = String(probability).replace(/^[0.]*|e.*$/g, "").length <= 10;
  // Enough digits that nothing short of certainty reads as 100%.
  const digits = short ? 10 : Math.min(15, 3 + Math.floor(-Math.log10(1 - probability)));
  const percent = new Intl.NumberFormat(locale, { style: "percent", maximumSignificantDigits: digits }).format(probability);
  if (probability === 0) return ["probability_impossible", { percent }];
  if (probability === 1) return ["probability_certain", { percent }];

  const [part, whole] = frequency(probability);
  const exact = Math.abs(part / whole / probability - 1) < 1e-12;
  return [exact ? "probability_exact" : "probability_rounded", { percent, part, whole }];
}

function frequency(probability) {
  const hundredths = Math.round(probability * 100);
  if (hundredths / 100 === probability) return [hundredths, 100];
  if (probability < 0.1) return [1, Math.round(1 / probability)];
  if (probability <= 0.99) return [hundredths, 100];
  const whole = Math.round(1 / (1 - probability));
  return [whole - 1, whole];
}
