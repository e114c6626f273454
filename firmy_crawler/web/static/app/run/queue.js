// The values that wait for a decision, one entry for each company and field.

import { h } from "shared/dom.js";
import { hashWith } from "shared/navigation.js";
import { fieldName, t, valueName } from "shared/words.js";
import { byRank, nameOf } from "view/values.js";

const [ENTRIES_BEFORE, ENTRIES_SHOWN] = [3, 10];

export const entryKey = (field, id) => `${field} ${id}`;

/** Returns one entry for each of the row's doubted fields. */
function queueEntriesOf(row, newKeys) {
  const byField = Map.groupBy(row.doubts, (doubt) => doubt.field);
  return [...byField].map(([field, doubts]) => {
    const key = entryKey(field, row.id);
    return { key, row, field, doubts, isNew: newKeys.has(key) };
  });
}

/** Puts the doubts that the list's previous run did not have first, and orders each group by rank. */
const newAndUsefulFirst = (one, other) => other.isNew - one.isNew || byRank(one.doubts[0], other.doubts[0]);

/**
 * Returns the queue after the rows have changed from `before` to `rows`.
 *
 * Entries keep their places, also the decided ones, whose rows no longer have the doubt. Added entries go last, with
 * those in `newKeys` first. The entry that is `shown` stays even if it was decided elsewhere, so that a key press that
 * was meant for it cannot decide the next one.
 */
export function updatedQueue(entries, before, rows, shown, newKeys) {
  const unchanged = new Set(before);
  const byId = new Map(rows.map((row) => [row.id, row]));
  const fresh = new Map(); // the entries of each changed row, by its id
  for (const row of rows.filter((each) => !unchanged.has(each)))
    fresh.set(row.id, row.doubts ? queueEntriesOf(row, newKeys) : []);
  const kept = entries.filter((entry) => {
    const waiting = fresh.get(entry.row.id);
    if (!waiting) return byId.has(entry.row.id);
    entry.row = byId.get(entry.row.id);
    const index = waiting.findIndex(({ field }) => field === entry.field);
    // A decision ends its field's doubts, so one that has doubts again was undone.
    if (index >= 0) Object.assign(entry, ...waiting.splice(index, 1), { outcome: null });
    else if (entry === shown) entry.outcome ??= "elsewhere";
    return index >= 0 || entry.outcome;
  });
  return kept.concat([...fresh.values()].flat().sort(newAndUsefulFirst));
}

/** Returns a list of links to the entries around the one at `index`. */
export function queueList(entries, index) {
  const first = Math.max(0, Math.min(index - ENTRIES_BEFORE, entries.length - ENTRIES_SHOWN));
  const item = (entry) => {
    const state = entry.outcome
      ? h("span.good", `✓ ${t(`review.${entry.outcome}`)}`)
      : valueName("doubt", entry.doubts[0].kind);
    const link = {
      href: hashWith({ at: entry.key }),
      ariaCurrent: entry === entries[index] ? "true" : null,
      "data-key": entry.key,
    };
    return h(
      "li",
      h(
        "a",
        link,
        h("strong", nameOf(entry.row), entry.isNew && [" ", h("span.number", t("review.new"))]),
        h("small", fieldName(entry.field), " · ", state),
      ),
    );
  };
  return h("ol", entries.slice(first, first + ENTRIES_SHOWN).map(item));
}
