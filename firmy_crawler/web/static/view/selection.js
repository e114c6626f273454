// Selects and orders the rows by the search, filters and sorting in the URL.

import { currentParams, hashWith, navigate } from "shared/navigation.js";
import { compareCzech, valueName } from "shared/words.js";
import { filterNames, filtersIn } from "view/filters/facets.js";
import { searchFor } from "view/search.js";

export const COLUMNS = ["name", "ico", "town", "phone", "email", "status"];

/**
 * Returns the `rows` that pass the search and the filters, and those `found` by the search alone.
 * `without(name)` gives the rows as they would be with that one filter lifted, which is what its counts are of.
 * `ownRows(row)` tells which of the user's rows of one site the search matched, as `searchFor` does.
 */
export function selectRows(rows, params) {
  const query = params.get("q")?.trim();
  const search = query && searchFor(query);
  const ordered = sortedWithCache(rows, params.get("sort") ?? "");
  let found = search ? search.find(rows) : ordered;
  if (search && ordered !== rows) {
    // An order that the user has chosen goes before the ranking.
    const kept = new Set(found);
    found = ordered.filter((row) => kept.has(row));
  }
  const filters = filtersIn(params);
  const passing = (chosen) =>
    chosen.length ? found.filter((row) => chosen.every(({ passes }) => passes(row))) : found;
  const matching = passing(filters);
  return {
    rows: matching,
    found,
    ownRows: search ? search.ownRows : () => null,
    chips: filters.flatMap(({ chips }) => chips()),
    isNarrowed: Boolean(query || filters.length),
    without: (name) =>
      filters.some((each) => each.name === name) ? passing(filters.filter((each) => each.name !== name)) : matching,
  };
}

/** Returns a text that is equal for parameters that select the same rows in the same order. */
export const selectionKey = (params) =>
  JSON.stringify([...filterNames(params), "sort"].map((name) => [name, params.getAll(name)]));

/** Changes the search, a filter or the order, and returns to the first page. */
export const changeSelection = (changes, options) => navigate(hashWith({ ...changes, page: null }), options);
export const clearFilters = () =>
  changeSelection(Object.fromEntries(filterNames(currentParams()).map((name) => [name, null])));

let latest = {};

/** Returns the sorted rows, and remembers them so that typing in a sorted table does not sort it again. */
function sortedWithCache(rows, sort) {
  if (latest.rows !== rows || latest.sort !== sort) latest = { rows, sort, ordered: sorted(rows, sort) };
  return latest.ordered;
}

/** Returns the rows sorted by the column `sort`, which descends if it starts with "-". */
function sorted(rows, sort) {
  const column = sort.replace("-", "");
  if (!COLUMNS.includes(column)) return rows;
  const sign = sort.startsWith("-") ? -1 : 1;
  const text = (row) => (column === "status" ? valueName("status", row.status) : row[column]);
  return rows.toSorted((a, b) => !a[column] - !b[column] || sign * compareCzech(text(a), text(b))); // empty cells last
}
