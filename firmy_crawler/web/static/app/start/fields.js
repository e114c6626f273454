// The parts that the forms are made of.

import { h } from "shared/dom.js";

export function checkbox(label, checked) {
  const input = h("input", { type: "checkbox", checked });
  return { input, element: h("label.choice", input, h("span", label)) };
}

export function textField(id, label, hint) {
  const input = h("input", {
    id,
    required: true,
    autocomplete: "off",
    spellcheck: false,
    "aria-describedby": `${id}-hint`,
  });
  return {
    input,
    element: h(
      "div.field",
      h("label", { htmlFor: id }, label),
      h("div", input),
      h("small", { id: `${id}-hint` }, hint),
    ),
  };
}

export const exampleButton = (label, onclick) => h("div", h("button.plain", { type: "button", onclick }, label));
