// The parts that the forms are made of.

import { h, redraw } from "shared/dom.js";
import { problem } from "shared/notices.js";
import { latestOnly } from "app/api.js";

const PAUSE = 350; // milliseconds without a key, after which the count is asked for

export function checkbox(label, checked) {
  const input = h("input", { type: "checkbox", checked });
  return { input, element: h("label.choice", input, h("span", label)) };
}

export function textField(id, label, hint, { required = true } = {}) {
  const input = h("input", {
    id,
    required,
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

/** Shows what `describe()` resolves to whenever one of `inputs` changes, and whenever `update()` is called. */
export function liveCount(inputs, describe) {
  const element = h("div.count", { role: "status" });
  const ask = latestOnly(describe);
  let timer;

  async function update({ quietly = false } = {}) {
    clearTimeout(timer);
    try {
      redraw(element, await ask());
    } catch (error) {
      redraw(element, !quietly && problem(error.message)); // half a word is no mistake yet
    }
  }

  for (const input of inputs) {
    input.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(() => update({ quietly: true }), PAUSE);
    });
    input.addEventListener("change", () => update());
  }
  return { element, update };
}

export const exampleButton = (label, onclick) => h("div", h("button.plain", { type: "button", onclick }, label));
