// Goes through the doubtful and differing values. Each is confirmed or corrected with one key.

import { changed, current, follow, go } from "shared/address.js";
import { h, isTyping, redraw } from "shared/dom.js";
import { problem, toast } from "shared/notices.js";
import { t } from "shared/words.js";
import { reporting } from "app/api.js";
import { decisionCard, keyButton } from "app/run/decision.js";
import { editsButton } from "app/run/edits.js";
import { queueList, updated } from "app/run/queue.js";
import { clearFilters, select, selectionKey } from "view/selection.js";

const END = "end"; // is no entry, so the first undecided one is shown

/** The decisions that this tab has made in a run and can undo. The browser keeps them over a reload. */
function ownDecisions(path) {
  const name = `decisions ${location.search} ${path}`;
  const all = () => JSON.parse(sessionStorage.getItem(name) ?? "[]");
  const keep = (decisions) => sessionStorage.setItem(name, JSON.stringify(decisions));
  return { last: () => all().at(-1), add: (one) => keep([...all(), one]), dropLast: () => keep(all().slice(0, -1)) };
}

export function showReview(parent, results, signal) {
  const [summary, trouble, card, moves] = [
    h("div.row"),
    h("div"),
    h("div.card.decision", { tabIndex: -1 }),
    h("div.row.moves"),
  ];
  const queue = h("nav.queue", { ariaLabel: t("review.queue") });
  redraw(
    parent,
    h("div.review", h("div.row.spread", summary, editsButton(results, trouble)), h("div", card, trouble, moves), queue),
  );
  let entries, listed, listedFor, place, drawn;
  const decided = ownDecisions(results.path);
  let isBusy = false;

  const moveTo = (target) => go(changed({ at: entries[target]?.key ?? END }), { replace: true });

  function show(address) {
    const selection = select(results.rows, address);
    if (listedFor !== selectionKey(address)) [entries, listed, listedFor] = [[], [], selectionKey(address)];
    const shown = entries[place];
    if (listed !== selection.rows)
      [entries, listed] = [updated(entries, listed, selection.rows, shown), selection.rows];
    const open = entries.findIndex((entry) => !entry.outcome);
    const asked = entries.findIndex((entry) => entry.key === (address.get("at") ?? shown?.key));
    place = asked >= 0 ? asked : open >= 0 ? open : entries.length;
    const done = entries.filter((entry) => entry.outcome).length;
    const narrowed = selection.isNarrowed && [
      h("span.quiet", t("review.narrowed")),
      h("button.plain", { onclick: clearFilters }, t("facets.clear")),
    ];
    redraw(
      summary,
      entries.length && h("strong", { role: "status" }, t("review.progress", { done, total: entries.length })),
      narrowed,
    );
    redraw(queue, queueList(entries, place));
    redraw(
      moves,
      entries.length && [
        keyButton("ArrowLeft", t("review.previous"), place > 0 && (() => moveTo(place - 1))),
        keyButton("ArrowRight", t("review.next"), place < entries.length - 1 && (() => moveTo(place + 1))),
      ],
      (entries.length || decided.last()) && keyButton("KeyU", t("review.undo"), decided.last() && undo),
    );
    showCard(entries[place]);
  }

  async function showCard(entry) {
    const wanted = { about: `${entry?.key} ${entry?.outcome} ${entry ? "" : entries.length}`, row: entry?.row };
    if (drawn?.about === wanted.about && drawn.row === wanted.row) return;
    // A key must never decide a value that is not on the screen yet. A card that is only refreshed keeps the focus.
    card.inert ||= drawn?.key !== entry?.key;
    drawn = Object.assign(wanted, { key: entry?.key });
    const record = entry && (await results.record(entry.row).catch((error) => redraw(trouble, problem(error.message))));
    if (drawn !== wanted) return;
    redraw(
      card,
      entry
        ? record && decisionCard(entry, record, { drafts: results.drafts, decide, trouble })
        : h("p.empty", t(entries.length ? "review.done" : "review.none")),
    );
    card.inert = false;
    if (!card.contains(document.activeElement)) card.focus({ preventScroll: true });
  }

  async function once(work) {
    if (isBusy) return;
    isBusy = true;
    await work().finally(() => {
      isBusy = false;
      show(current());
    });
  }

  const decide = (entry, outcome, seen, text) =>
    once(async () => {
      const decision = await results.decide(entry.row.id, entry.field, seen, text);
      decided.add({ decision, id: entry.row.id, key: entry.key });
      entry.outcome = outcome;
      const here = entries.indexOf(entry);
      moveTo(entries.findIndex((each, index) => index > here && !each.outcome));
    });

  const undo = () =>
    reporting(trouble, () =>
      once(async () => {
        const { decision, id, key } = decided.last();
        await results.undo(id, decision);
        decided.dropLast();
        go(changed({ at: key }), { replace: true });
        toast(t("review.undone"));
      }),
    );

  // By the key's place: a Czech keyboard has ě, š and č where the digits are.
  addEventListener(
    "keydown",
    (event) => {
      const code = event.code.replace("Numpad", "Digit");
      const button =
        !isTyping(event) && !isBusy && !card.inert && parent.querySelector(`[data-key="${CSS.escape(code)}"]`);
      if (!button || (event.repeat && !code.startsWith("Arrow"))) return;
      event.preventDefault();
      button.click();
    },
    { signal },
  );
  follow(show, signal);
  return () => isBusy || show(current());
}
