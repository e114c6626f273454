// The filters beside the table, each choice with the number of companies that it would show.

import { h, redraw } from "shared/dom.js";
import { currentParams } from "shared/navigation.js";
import { compareCzech, fieldName, numberText, percentText, t } from "shared/words.js";
import { FIELDS, facetsOf, hasField } from "view/filters/facets.js";
import { fold } from "view/search.js";
import { changeSelection, clearFilters } from "view/selection.js";

const FIRST_CHOICES = 6;
const MORE_CHOICES = 50;
const TILE_FIELDS = ["phones", "emails", "company_in", "company_address"];

/** Chooses a value of a filter, or removes it if it is chosen. */
function toggleFilter(name, value) {
  const chosen = currentParams().getAll(name);
  changeSelection({ [name]: chosen.includes(value) ? chosen.filter((each) => each !== value) : [...chosen, value] });
}

/** Returns a button for each chosen filter that removes it, and one that clears all. */
export function filterChips({ chips, isNarrowed }) {
  const chip = ({ name, value, text }) =>
    h(
      "button.chip",
      { onclick: () => toggleFilter(name, value), ariaLabel: t("facets.remove", { filter: text }) },
      text,
    );
  return [chips.map(chip), isNarrowed && h("button.plain", { onclick: clearFilters }, t("facets.clear"))];
}

/** Returns the panel of filters and its `show(rows, selection, params)`. */
export function createFilters() {
  const element = h("aside.filters", { id: "filters", ariaLabel: t("facets.title") });
  const folded = new Set(["region", "org_type", "fields"]);
  const limits = new Map(); // by facet: how many choices are shown
  const searchBoxes = new Map(); // by facet; they are kept so that redrawing leaves their text and caret alone

  function show(rows, selection, params) {
    const redrawFilters = () => show(rows, selection, params);
    const groups = facetsOf(rows).map((facet) => {
      const chosen = params.getAll(facet.name);
      const offered = rows.some((row) => facet.values(row).some((value) => value !== "-"));
      return (
        (offered || chosen.length) &&
        group(facet.name, facet.title, () => choices(facet, selection, chosen), redrawFilters)
      );
    });
    redraw(
      element,
      groups,
      group("fields", t("facets.fields"), () => coverageList(selection, params), redrawFilters),
      h("p.found", { ariaHidden: "true" }, t("table.all", { count: selection.rows.length })),
    );
  }

  /** Returns a section that can be folded. `content()` is called only while it is open. */
  function group(name, title, content, redrawFilters) {
    const open = !folded.has(name);
    const onclick = () => {
      folded[open ? "add" : "delete"](name);
      redrawFilters();
    };
    const heading = h("h2", h("button", { onclick, ariaExpanded: String(open), "data-key": name }, title));
    return h("section", { role: "group", ariaLabel: title }, heading, open && content());
  }

  /**
   * Returns a facet's checkboxes. Only the search decides which there are and their order, so ticking one moves none.
   */
  function choices({ name, title, values, label, hasSearchBox }, selection, chosen) {
    const totals = countValues(selection.found, values);
    const counts = selection.without(name) === selection.found ? totals : countValues(selection.without(name), values);
    const unknownLast = (order) => (a, b) => (a === "-") - (b === "-") || order(a, b);
    const ranked = [...totals.keys()].sort(unknownLast((a, b) => totals.get(b) - totals.get(a) || (a < b ? -1 : 1)));
    const box = hasSearchBox && ranked.length > FIRST_CHOICES + 1 && searchBox(name, title);
    const list = h("div");

    function choice(value) {
      const input = { type: "checkbox", checked: chosen.includes(value), onchange: () => toggleFilter(name, value) };
      return h(
        counts.has(value) ? "label.choice" : "label.choice.quiet",
        h("input", { ...input, "data-key": `${name}=${value}` }),
        h("span", label(value)),
        " ",
        h("small", numberText(counts.get(value) ?? 0)),
      );
    }

    function draw() {
      const typed = box ? fold(box.value).trim() : "";
      const offered = typed ? ranked.filter((value) => ` ${fold(label(value))}`.includes(` ${typed}`)) : ranked;
      const limit = limits.get(name) ?? FIRST_CHOICES;
      const shown = offered.slice(0, offered.length === limit + 1 ? undefined : limit);
      if (hasSearchBox) shown.sort(unknownLast(compareCzech));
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
      searchBoxes.set(
        name,
        h("input.narrowing", { ariaLabel: label, placeholder: label, "data-key": `${name} search` }),
      );
    return searchBoxes.get(name);
  }

  return { element, show };
}

/** Returns how many rows have each of the values that `values(row)` gives. */
function countValues(rows, values) {
  const counts = new Map();
  for (const row of rows) for (const value of values(row)) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

export const coverageTiles = (selection, params) => TILE_FIELDS.map((field) => coverageTile(field, selection, params));

const coverageList = (selection, params) =>
  FIELDS.filter((field) => !TILE_FIELDS.includes(field)).map((field) => coverageTile(field, selection, params));

/** Returns a tile with the share of companies that have the field, and buttons that filter by having or lacking it. */
function coverageTile(field, selection, params) {
  const rows = selection.without(field);
  const having = rows.reduce((count, row) => count + hasField(row, field), 0);
  const others = (name) => params.getAll(name).filter((each) => each !== field);
  const button = (name, count) => {
    const pressed = params.getAll(name).includes(field);
    const onclick = () =>
      changeSelection({
        has: others("has"),
        lacks: others("lacks"),
        ...(!pressed && { [name]: [...others(name), field] }),
      });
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
    h("strong", rows.length ? percentText(having, rows.length) : "–"),
    h("progress", { value: having, max: rows.length || 1, ariaHidden: "true" }),
    h("div", button("has", having), button("lacks", rows.length - having)),
  );
}
