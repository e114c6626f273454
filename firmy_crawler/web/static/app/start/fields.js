// The parts that the forms are made of.

import { h, redraw } from "shared/dom.js";
import { problem } from "shared/notices.js";
import { compare, language, t } from "shared/words.js";
import { get, latestOnly } from "app/api.js";

const PAUSE = 350; // milliseconds without a key, after which the count is asked for

/** Keeps what `read()` gives over a reload, which a switch of language is, and returns what was kept before it. */
export function keptOverReload(name, read) {
  const key = `form ${new URLSearchParams(location.search).get("key")} ${name}`;
  addEventListener("pagehide", () => sessionStorage.setItem(key, JSON.stringify(read() ?? null)));
  return JSON.parse(sessionStorage.getItem(key));
}

/** One with a `name` keeps its state over a reload. */
export function checkbox(label, checked, name) {
  const input = h("input", { type: "checkbox" });
  input.checked = (name && keptOverReload(name, () => input.checked)) ?? checked;
  return { input, element: h("label.choice", input, h("span", label)) };
}

export function textField(id, label, hint, { required = true } = {}) {
  const input = h("input", {
    id,
    required,
    value: keptOverReload(id, () => input.value),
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

/**
 * Shows what `describe()` resolves to whenever one of `inputs` changes, and whenever `update()` is called, which
 * resolves to whether the inputs were understood. `tradesPath` lists the trades that `inputs.what` may name.
 */
export function liveCount(inputs, tradesPath, describe) {
  const element = h("div.count", { role: "status" });
  const state = () => JSON.stringify(Object.values(inputs).map((input) => [input.value, input.checked]));
  const ask = latestOnly(describe);
  let timer, refused;

  async function update({ quietly = false } = {}) {
    clearTimeout(timer);
    // The field's `change` comes with a click on one of the choices, which must then not be replaced.
    if (refused === state()) return false;
    try {
      redraw(element, await ask());
      refused = null;
      return true;
    } catch (error) {
      // Half a word is no mistake yet.
      redraw(element, !quietly && problem([h("p", error.message), choices(error.values ?? {})]));
      refused = !quietly && error.values && state();
      return false;
    }
  }

  /** Offers the nearest trades or places in place of one that is not known, and a menu of all the trades. */
  function choices({ trade, text, nearest = [] }) {
    const [input, typed] = trade ? [inputs.what, trade] : [inputs.where, text];
    if (!typed) return null;
    const pick = (word) => {
      input.value = input.value.includes(typed) ? input.value.replace(typed, () => word) : word;
      update();
    };
    const button = (word) => h("button", { type: "button", onclick: () => pick(word) }, word);
    return h("div.row.ways", nearest.map(button), trade && tradeMenu(tradesPath, pick));
  }

  for (const input of Object.values(inputs)) {
    input.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(() => update({ quietly: true }), PAUSE);
    });
    input.addEventListener("change", () => update());
  }
  update({ quietly: true }); // for what was kept over a reload
  return { element, update };
}

function tradeMenu(path, pick) {
  const label = t("places.all_trades");
  const menu = h("select", { ariaLabel: label, onchange: () => pick(menu.value) }, h("option", { value: "" }, label));
  get(path, { language }).then(
    (words) => menu.append(...words.sort(compare).map((word) => h("option", word))),
    () => menu.remove(),
  );
  return menu;
}

export const exampleButton = (label, onclick) => h("div", h("button.plain", { type: "button", onclick }, label));
