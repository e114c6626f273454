// Which rows an address shows, and in what order.

import { changed, current, go } from "shared/address.js";
import { compare, valueName } from "shared/words.js";
import { filterNames, filtersIn } from "view/filters/facets.js";
import { searchFor } from "view/search.js";

export const COLUMNS = ["name", "ico", "town", "phone", "email", "status"];

/**
 * Returns the `rows` that pass the search and the filters, and those `found` by the search alone.
 * `without(name)` gives the rows as they would be with that one filter lifted, which is what its counts are of.
 * `ownRows(row)` tells which of the user's rows of one site the search matched, as `searchFor` does.
 */
export function select(rows, address) {
  const query = address.get("q")?.trim();
  const search = query && searchFor(query);
  const ordered = sortedOnce(rows, address.get("sort") ?? "");
  let found = search ? search.find(rows) : ordered;
  if (search && ordered !== rows) {
    // An order that the user has chosen goes before the ranking.
    const kept = new Set(found);
    found = ordered.filter((row) => kept.has(row));
  }
  const filters = filtersIn(address);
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

/** Equal for addresses that show the same rows. */
export const selectionKey = (address) =>
  JSON.stringify([...filterNames(address), "sort"].map((name) => [name, address.getAll(name)]));

export const narrow = (changes, options) => go(changed({ ...changes, page: null }), options);
export const clearFilters = () => narrow(Object.fromEntries(filterNames(current()).map((name) => [name, null])));

let latest = {};

/** Sorting costs more than any filter, so typing in a sorted table must not repeat it. */
function sortedOnce(rows, sort) {
  if (latest.rows !== rows || latest.sort !== sort) latest = { rows, sort, ordered: sorted(rows, sort) };
  return latest.ordered;
}

function sorted(rows, sort) {
  const column = sort.replace("-", "");
  if (!COLUMNS.includes(column)) return rows;
  const sign = sort.startsWith("-") ? -1 : 1;
  const text = (row) => (column === "status" ? valueName("status", row.status) : row[column]);
  return rows.toSorted((a, b) => !a[column] - !b[column] || sign * compare(text(a), text(b))); // empty cells last
}
