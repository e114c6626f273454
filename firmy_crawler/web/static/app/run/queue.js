// The values that wait for a decision, one entry for each company and field.

import { changed } from "shared/address.js";
import { h } from "shared/dom.js";
import { fieldName, t, valueName } from "shared/words.js";
import { nameOf } from "view/values.js";

const [BEFORE, SHOWN] = [3, 10];

function entriesOf(row) {
  const byField = Map.groupBy(row.doubts, (doubt) => doubt.field);
  return [...byField].map(([field, doubts]) => ({ key: `${field} ${row.id}`, row, field, doubts }));
}

function byUse({ doubts: [a] }, { doubts: [b] }) {
  const place = a.rank.findIndex((part, each) => part !== b.rank[each]);
  return place < 0 ? 0 : a.rank[place] - b.rank[place];
}

/**
 * The queue after the rows have changed from `before` to `rows`. Entries keep their places, also the decided ones,
 * whose rows no longer have the doubt. New ones go last, the most useful first. The entry that is `shown` stays even if
 * it was decided elsewhere, so that a key that was meant for it cannot decide the next one.
 */
export function updated(entries, before, rows, shown) {
  const same = new Set(before);
  const byId = new Map(rows.map((row) => [row.id, row]));
  const fresh = new Map();
  for (const row of rows.filter((each) => !same.has(each))) fresh.set(row.id, row.doubts ? entriesOf(row) : []);
  const kept = entries.filter((entry) => {
    const waiting = fresh.get(entry.row.id);
    if (!waiting) return byId.has(entry.row.id);
    entry.row = byId.get(entry.row.id);
    const place = waiting.findIndex(({ field }) => field === entry.field);
    // A decision ends its field's doubts, so one that has doubts again was undone.
    if (place >= 0) Object.assign(entry, ...waiting.splice(place, 1), { outcome: null });
    else if (entry === shown) entry.outcome ??= "elsewhere";
    return place >= 0 || entry.outcome;
  });
  return kept.concat([...fresh.values()].flat().sort(byUse));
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
