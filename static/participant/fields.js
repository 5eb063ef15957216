// Form fields that several steps use.

import { element } from "./screen.js";

/** Radio buttons or checkboxes, none of them selected. */
export function choiceFields(type, name, labels) {
  return labels.map((label, index) => {
    const input = Object.assign(element("input"), { type, name, value: index });
    return element("label", "choice", input, element("span", "", label));
  });
}

/** The indices of the selected fields inside an element. */
export const selected = (group) => [...group.querySelectorAll(":checked")].map((input) => Number(input.value));
