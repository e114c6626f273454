// The values that wait for a decision, one entry for each company and field.

import { changed } from "shared/address.js";
import { h } from "shared/dom.js";
import { fieldName, t, valueName } from "shared/words.js";
import { nameOf } from "view/values.js";

const [BEFORE, SHOWN] = [3, 10];

/** Most useful first. */
export function doubtsIn(rows) {
  const entries = rows.flatMap((row) =>
    row.doubts
      ? [...Map.groupBy(row.doubts, (doubt) => doubt.field)].map(([field, doubts]) => ({
          key: `${field} ${row.id}`,
          row,
          field,
          doubts,
        }))
      : [],
  );
  const compare = (a, b) => a.map((part, place) => part - b[place]).find(Boolean) ?? 0;
  return entries.sort((a, b) => compare(a.doubts[0].rank, b.doubts[0].rank));
}

/** Entries keep their places, also the decided ones, whose rows no longer have the doubt. New ones go last. */
export function updated(entries, present) {
  const waiting = new Set(present.map((entry) => entry.key));
  const kept = entries.filter((entry) => waiting.delete(entry.key) || entry.outcome);
  return kept.concat(present.filter((entry) => waiting.has(entry.key)));
}

/** The entries around the present one, as links. */
export function queueList(entries, place) {
  const first = Math.max(0, Math.min(place - BEFORE, entries.length - SHOWN));
  const item = (entry) => {
    const state = entry.outcome
      ? h("span.good", `✓ ${t(`review.${entry.outcome}`)}`)
      : valueName("doubt", entry.doubts[0].kind);
    const link = {
      href: changed({ at: entry.key }),
      ariaCurrent: entry === entries[place] ? "true" : null,
      "data-key": entry.key,
    };
    return h("li", h("a", link, h("strong", nameOf(entry.row)), h("small", fieldName(entry.field), " · ", state)));
  };
  return h("ol", entries.slice(first, first + SHOWN).map(item));
}
