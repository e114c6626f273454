// Suggestions under a text field. A <datalist> would hide those that differ in diacritics, such as zubař for "zubar".

import { h, redraw } from "shared/dom.js";
import { t } from "shared/words.js";
import { latestOnly } from "app/api.js";

// What stands before the last of several values, that value, and a radius after it, as in "Zlín; Brno+20km".
const LAST_VALUE = /^(.*[,;](?!\d))?(.*?)(\s*\+[\d\s.,km]*|\s+\d[\d.,]*\s*km\s*)?$/i;

/** Makes `input` suggest the `{ text, hint }` options that `ask(typed)` gives for the last of its values. */
export function addSuggestions(input, ask) {
  const list = h("ul.suggestions", {
    id: `${input.id}-suggestions`,
    role: "listbox",
    ariaLabel: t("start.suggestions"),
    hidden: true,
    tabIndex: -1,
  });
  const askLatest = latestOnly(async (typed) => (typed ? ask(typed) : []));
  let [options, active] = [[], -1];
  Object.assign(input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
  input.setAttribute("aria-controls", list.id);
  input.after(list);

  /** Shows the options, with the one at `index` highlighted. */
  function show(found, index = -1) {
    [options, active] = [found, index];
    const option = ({ text, hint }, each) => {
      const properties = {
        id: `${list.id}-${each}`,
        role: "option",
        ariaSelected: String(each === active),
        onclick: () => choose(text),
      };
      return h("li", properties, text, " ", h("small", hint));
    };
    redraw(list, options.map(option));
    list.hidden = !options.length;
    // The list ends above the Start button, or a click that was meant for the button would pick a suggestion.
    const buttonTop = input.form?.querySelector(".submit").getBoundingClientRect().top;
    list.style.maxHeight = `${buttonTop - list.getBoundingClientRect().top}px`;
    list.children[active]?.scrollIntoView({ block: "nearest" });
    input.ariaExpanded = String(!list.hidden);
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
  }

  /** Replaces the field's last value with `text`, if there is any, and closes the list. */
  function choose(text) {
    const [, before = "", , radius = ""] = input.value.match(LAST_VALUE);
    if (text) input.value = `${before} ${text}${radius}`.trim();
    show([]);
    input.dispatchEvent(new Event("change"));
  }

  list.onmousedown = (event) => event.preventDefault(); // the field keeps the focus
  input.addEventListener("blur", () => show([]));
  input.addEventListener("input", async () => {
    show(options); // typing leaves none of them highlighted
    const found = await askLatest(input.value.match(LAST_VALUE)[2].trim()).catch(() => []);
    if (document.activeElement === input) show(found);
  });
  input.addEventListener("keydown", (event) => {
    if (!options.length) return;
    if (event.key === "ArrowDown") show(options, (active + 1) % options.length);
    else if (event.key === "ArrowUp") show(options, (Math.max(active, 0) || options.length) - 1);
    else if (event.key === "Enter")
      choose(options[active]?.text); // with none highlighted, what was typed stays
    else if (event.key === "Escape") show([]);
    else return;
    event.preventDefault();
  });
}
