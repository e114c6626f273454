// The parts that the forms are made of.

import { errorNotice, h, redraw } from "shared/dom.js";
import { compareCzech, language, t } from "shared/words.js";
import { get, latestOnly } from "app/api.js";

const PAUSE_MILLISECONDS = 350; // milliseconds without a key, after which the count is asked for

/** Saves what `read()` returns when the page reloads, as on a switch of language. Returns what was last saved. */
export function persistOverReload(name, read) {
  const key = `form ${new URLSearchParams(location.search).get("key")} ${name}`;
  addEventListener("pagehide", () => sessionStorage.setItem(key, JSON.stringify(read() ?? null)));
  return JSON.parse(sessionStorage.getItem(key));
}

/** Returns a checkbox's `input` and its labelled `element`. One with a `name` keeps its state over a reload. */
export function checkbox(label, checked, name) {
  const input = h("input", { type: "checkbox" });
  input.checked = (name && persistOverReload(name, () => input.checked)) ?? checked;
  return { input, element: h("label.choice", input, h("span", label)) };
}

/** Returns a text `input`, which keeps its value over a reload, and its `element` with the label and hint. */
export function textField(id, label, hint, { required = true } = {}) {
  const input = h("input", {
    id,
    required,
    value: persistOverReload(id, () => input.value),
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
 * Returns an `element` that shows what `describe()` resolves to whenever one of `inputs` changes or the returned
 * `update()` is called. The route `tradesPath` lists the trades that `inputs.what` may name.
 */
export function liveCount(inputs, tradesPath, describe) {
  const element = h("div.count", { role: "status" });
  const state = () => JSON.stringify(Object.values(inputs).map((input) => [input.value, input.checked]));
  const ask = latestOnly(describe);
  let timer;
  let refused; // the state of the inputs whose error is being shown

  /**
   * Shows the count or the error, and returns whether the inputs were understood. With `quietly`, no error is shown.
   */
  async function update({ quietly = false } = {}) {
    clearTimeout(timer);
    // A click on an offered choice first fires the field's `change`. Redrawing the choices then would lose the click.
    if (refused === state()) return false;
    try {
      redraw(element, await ask());
      refused = null;
      return true;
    } catch (error) {
      // While the user is still typing, an unknown word is not an error.
      redraw(element, !quietly && errorNotice([h("p", error.message), choices(error.values ?? {})]));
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
      timer = setTimeout(() => update({ quietly: true }), PAUSE_MILLISECONDS);
    });
    input.addEventListener("change", () => update());
  }
  update({ quietly: true }); // for what was kept over a reload
  return { element, update };
}

/** Returns a menu of all the trades at the route `path`, which calls `pick(trade)`. */
function tradeMenu(path, pick) {
  const label = t("places.all_trades");
  const menu = h("select", { ariaLabel: label, onchange: () => pick(menu.value) }, h("option", { value: "" }, label));
  get(path, { language }).then(
    (words) => menu.append(...words.sort(compareCzech).map((word) => h("option", word))),
    () => menu.remove(),
  );
  return menu;
}

export const exampleButton = (label, onclick) => h("div", h("button.plain", { type: "button", onclick }, label));
