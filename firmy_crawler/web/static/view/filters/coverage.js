// How many companies have each field, with a filter for those that have it and one for those that lack it.

import { h } from "shared/dom.js";
import { fieldName, share, t } from "shared/words.js";
import { FIELDS, has } from "view/filters/facets.js";
import { narrow } from "view/selection.js";

const HEADLINE = ["phones", "emails", "company_in", "company_address"];

export const coverageTiles = (selection, address) => HEADLINE.map((field) => coverage(field, selection, address));

export const coverageList = (selection, address) =>
  FIELDS.filter((field) => !HEADLINE.includes(field)).map((field) => coverage(field, selection, address));

function coverage(field, selection, address) {
  const rows = selection.without(field);
  const having = rows.reduce((count, row) => count + has(row, field), 0);
  const others = (name) => address.getAll(name).filter((each) => each !== field);
  const button = (name, count) => {
    const pressed = address.getAll(name).includes(field);
    const onclick = () =>
      narrow({ has: others("has"), lacks: others("lacks"), ...(!pressed && { [name]: [...others(name), field] }) });
    return h(
      "button.toggle",
      { onclick, ariaPressed: String(pressed), "data-key": `${name}=${field}` },
      t(`facets.${name}`, { count }),
    );
  };
  return h(
    "div.coverage",
    { role: "group", ariaLabel: fieldName(field) },
    h("span", fieldName(field)),
    h("strong", rows.length ? share(having, rows.length) : "–"),
    h("progress", { value: having, max: rows.length || 1, ariaHidden: "true" }),
    h("div", button("has", having), button("lacks", rows.length - having)),
  );
}
