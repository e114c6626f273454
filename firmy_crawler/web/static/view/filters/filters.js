// The filters beside the table, each choice with the number of companies that it would show.

import { current } from "shared/address.js";
import { h, redraw } from "shared/dom.js";
import { compare, number, t } from "shared/words.js";
import { coverageList } from "view/filters/coverage.js";
import { facetsOf } from "view/filters/facets.js";
import { fold } from "view/search.js";
import { clearFilters, narrow } from "view/selection.js";

const FIRST_CHOICES = 6;
const MORE_CHOICES = 50;

export function toggle(name, value) {
  const chosen = current().getAll(name);
  narrow({ [name]: chosen.includes(value) ? chosen.filter((each) => each !== value) : [...chosen, value] });
}

export function chips({ chips, isNarrowed }) {
  const chip = ({ name, value, text }) =>
    h("button.chip", { onclick: () => toggle(name, value), ariaLabel: t("facets.remove", { filter: text }) }, text);
  return [chips.map(chip), isNarrowed && h("button.plain", { onclick: clearFilters }, t("facets.clear"))];
}

export function createFilters() {
  const element = h("aside.filters", { id: "filters", ariaLabel: t("facets.title") });
  const folded = new Set(["region", "org_type", "fields"]);
  const limits = new Map(); // by facet: how many choices are shown
  const searchBoxes = new Map(); // by facet; they are kept so that redrawing leaves their text and caret alone

  function show(rows, selection, address) {
    const again = () => show(rows, selection, address);
    const groups = facetsOf(rows).map((facet) => {
      const chosen = address.getAll(facet.name);
      const offered = rows.some((row) => facet.values(row).some((value) => value !== "-"));
      return (
        (offered || chosen.length) && group(facet.name, facet.title, () => choices(facet, selection, chosen), again)
      );
    });
    redraw(
      element,
      groups,
      group("fields", t("facets.fields"), () => coverageList(selection, address), again),
      h("p.found", { ariaHidden: "true" }, t("table.all", { count: selection.rows.length })),
    );
  }

  /** The content of a folded group is not computed. */
  function group(name, title, content, again) {
    const open = !folded.has(name);
    const onclick = () => {
      folded[open ? "add" : "delete"](name);
      again();
    };
    const heading = h("h2", h("button", { onclick, ariaExpanded: String(open), "data-key": name }, title));
    return h("section", { role: "group", ariaLabel: title }, heading, open && content());
  }

  /** The search alone decides which choices there are and in what order, so that ticking one moves none. */
  function choices({ name, title, values, label, isSearched }, selection, chosen) {
    const totals = countValues(selection.found, values);
    const counts = selection.without(name) === selection.found ? totals : countValues(selection.without(name), values);
    const unknownLast = (order) => (a, b) => (a === "-") - (b === "-") || order(a, b);
    const ranked = [...totals.keys()].sort(unknownLast((a, b) => totals.get(b) - totals.get(a) || (a < b ? -1 : 1)));
    const box = isSearched && ranked.length > FIRST_CHOICES + 1 && searchBox(name, title);
    const list = h("div");

    function choice(value) {
      const input = { type: "checkbox", checked: chosen.includes(value), onchange: () => toggle(name, value) };
      return h(
        counts.has(value) ? "label.choice" : "label.choice.quiet",
        h("input", { ...input, "data-key": `${name}=${value}` }),
        h("span", label(value)),
        " ",
        h("small", number(counts.get(value) ?? 0)),
      );
    }

    function draw() {
      const typed = box ? fold(box.value).trim() : "";
      const offered = typed ? ranked.filter((value) => ` ${fold(label(value))}`.includes(` ${typed}`)) : ranked;
      const limit = limits.get(name) ?? FIRST_CHOICES;
      const shown = offered.slice(0, offered.length === limit + 1 ? undefined : limit);
      if (isSearched) shown.sort(unknownLast(compare));
      shown.push(...chosen.filter((value) => !shown.includes(value)));
      const hidden = offered.filter((value) => !shown.includes(value)).length;
      const onclick = () => {
        limits.set(name, hidden ? limit + MORE_CHOICES : FIRST_CHOICES);
        draw();
      };
      const more = t(hidden ? "facets.more" : "facets.fewer", { count: hidden });
      redraw(
        list,
        shown.map(choice),
        (hidden || limit > FIRST_CHOICES) && h("button.plain", { onclick, "data-key": `${name} more` }, more),
        !shown.length && h("p.quiet", t("facets.empty")),
      );
    }

    if (box) box.oninput = draw;
    draw();
    return [box, list];
  }

  function searchBox(name, title) {
    const label = t("facets.search", { title });
    if (!searchBoxes.has(name))
      searchBoxes.set(name, h("input.narrowing", { ariaLabel: label, placeholder: label, "data-key": `${name} search` }));
    return searchBoxes.get(name);
  }

  return { element, show };
}

function countValues(rows, values) {
  const counts = new Map();
  for (const row of rows) for (const value of values(row)) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}
