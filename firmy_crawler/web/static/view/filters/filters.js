// The filters beside the table, each choice with the number of companies that it would show.

import { current } from "shared/address.js";
import { h, redraw } from "shared/dom.js";
import { number, t } from "shared/words.js";
import { coverageList } from "view/filters/coverage.js";
import { facetsOf } from "view/filters/facets.js";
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
  const limits = new Map();

  function show(rows, selection, address) {
    const again = () => show(rows, selection, address);
    const groups = facetsOf(rows).map((facet) => {
      const chosen = address.getAll(facet.name);
      const offered = rows.some((row) => facet.values(row).some((value) => value !== "-"));
      return (
        (offered || chosen.length) &&
        group(facet.name, facet.title, () => choices(facet, selection, chosen, again), again)
      );
    });
    redraw(
      element,
      groups,
      group("fields", t("facets.fields"), () => coverageList(selection, address), again),
    );
  }

  /** A folded group is not counted. */
  function group(name, title, content, again) {
    const open = !folded.has(name);
    const onclick = () => {
      folded[open ? "add" : "delete"](name);
      again();
    };
    const heading = h("h2", h("button", { onclick, ariaExpanded: String(open), "data-key": name }, title));
    return h("section", { role: "group", ariaLabel: title }, heading, open && content());
  }

  function choices({ name, values, label }, selection, chosen, again) {
    const counts = new Map(chosen.map((value) => [value, 0]));
    for (const row of selection.without(name))
      for (const value of values(row)) counts.set(value, (counts.get(value) ?? 0) + 1);
    const ranked = [...counts].sort(([a, m], [b, n]) => (a === "-") - (b === "-") || n - m || (a < b ? -1 : 1));
    const limit = limits.get(name) ?? FIRST_CHOICES;
    const shown = ranked.filter(
      ([value], place) => place < limit || ranked.length === limit + 1 || chosen.includes(value),
    );
    const choice = ([value, count]) => {
      const box = { type: "checkbox", checked: chosen.includes(value), onchange: () => toggle(name, value) };
      return h(
        "label.choice",
        h("input", { ...box, "data-key": `${name}=${value}` }),
        h("span", label(value)),
        " ",
        h("small", number(count)),
      );
    };
    const hidden = ranked.length - shown.length;
    const onclick = () => {
      limits.set(name, hidden ? limit + MORE_CHOICES : FIRST_CHOICES);
      again();
    };
    const more = h(
      "button.plain",
      { onclick, "data-key": `${name} more` },
      t(hidden ? "facets.more" : "facets.fewer", { count: hidden }),
    );
    return [
      shown.map(choice),
      (hidden || limit > FIRST_CHOICES) && more,
      !shown.length && h("p.quiet", t("facets.empty")),
    ];
  }

  return { element, show };
}
