// Suggestions under a text field. A <datalist> would hide those that differ in diacritics, such as zubař for "zubar".

import { h, redraw } from "shared/dom.js";
import { latestOnly } from "app/api.js";

/** `ask(typed)` gives `{ text, hint }` for each. With `several`, they complete what follows the last comma. */
export function suggest(input, ask, { several = false } = {}) {
  const list = h("ul.suggestions", {
    id: `${input.id}-suggestions`,
    role: "listbox",
    ariaLabel: input.id,
    hidden: true,
  });
  const askLatest = latestOnly(async (typed) => (typed ? ask(typed) : []));
  const kept = () => (several ? input.value.replace(/[^,]*$/, "") : "");
  let [options, active] = [[], -1];
  Object.assign(input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
  input.setAttribute("aria-controls", list.id);
  input.after(list);

  function show(found, place = -1) {
    [options, active] = [found, place];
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
    input.ariaExpanded = String(!list.hidden);
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
  }

  function choose(text) {
    input.value = `${kept()} ${text}`.trim();
    show([]);
    input.dispatchEvent(new Event("change"));
  }

  list.onmousedown = (event) => event.preventDefault(); // the field keeps the focus
  input.addEventListener("blur", () => show([]));
  input.addEventListener("input", async () => {
    const found = await askLatest(input.value.slice(kept().length).trim()).catch(() => []);
    if (document.activeElement === input) show(found);
  });
  input.addEventListener("keydown", (event) => {
    if (!options.length) return;
    if (event.key === "ArrowDown") show(options, (active + 1) % options.length);
    else if (event.key === "ArrowUp") show(options, (Math.max(active, 0) || options.length) - 1);
    else if (event.key === "Enter") choose(options[Math.max(active, 0)].text);
    else if (event.key === "Escape") show([]);
    else return;
    event.preventDefault();
  });
}
