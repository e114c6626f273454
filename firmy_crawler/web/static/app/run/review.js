// Goes through the doubtful and differing values. Each is confirmed or corrected with one key.

import { errorNotice, h, isTyping, notice, redraw, toast } from "shared/dom.js";
import { currentParams, hashWith, navigate, onNavigate } from "shared/navigation.js";
import { fieldName, messageText, t } from "shared/words.js";
import { loading, post, showingErrors, upload } from "app/api.js";
import { decisionCard, keyButton } from "app/run/decision.js";
import { entryKey, queueList, updatedQueue } from "app/run/queue.js";
import { clearFilters, selectRows, selectionKey } from "view/selection.js";

const MOST_LINES = 200; // of the list of what an edited workbook changed
const END = "end"; // a key that no entry has, so the first undecided entry is shown

/** Returns the stack of decisions that this browser tab has made in a run and can undo. It survives a reload. */
function ownDecisions(path) {
  const name = `decisions ${location.search} ${path}`;
  const all = () => JSON.parse(sessionStorage.getItem(name) ?? "[]");
  const keep = (decisions) => sessionStorage.setItem(name, JSON.stringify(decisions));
  return { last: () => all().at(-1), add: (one) => keep([...all(), one]), dropLast: () => keep(all().slice(0, -1)) };
}

/** Shows the tab of values to check in `parent`, and returns a function that redraws it. */
export function showReview(parent, results, signal) {
  const [summary, errorBox, card, moves] = [
    h("div.row"),
    h("div"),
    h("div.card.decision", { tabIndex: -1 }, loading()),
    h("div.row.moves"),
  ];
  const queue = h("nav.queue", { ariaLabel: t("review.queue") });
  redraw(
    parent,
    h(
      "div.review",
      h("div.row.spread", summary, editsButton(results, errorBox)),
      h("div", card, errorBox, moves),
      queue,
    ),
  );
  let entries, index, drawnCard; // `index` is that of the entry on the card
  let queuedRows, queuedSelectionKey; // what `entries` were made from
  const decided = ownDecisions(results.path);
  let isBusy = false;

  const moveTo = (target) => navigate(hashWith({ at: entries[target]?.key ?? END }), { replace: true });

  let newKeys; // of the entries that the list's previous run did not have
  let wasFirstPart; // `results.isFirstPart` when `newKeys` was fetched

  /** Fetches which doubts are new, once all the rows are there, and then builds the queue again. */
  async function loadNewKeys() {
    [newKeys, wasFirstPart] = [null, results.isFirstPart];
    const ids = wasFirstPart ? [] : results.rows.filter((row) => row.doubts).map((row) => row.id);
    const doubts = ids.length && (await showingErrors(errorBox, () => post(`${results.path}/new-doubts`, { ids })));
    [newKeys, queuedSelectionKey] = [new Set((doubts || []).map(([field, id]) => entryKey(field, id))), null];
    if (!signal.aborted) show(currentParams());
  }

  /**
   * Updates the queue from the selected rows, and shows the entry that the URL names, or else the first undecided one.
   */
  function show(params) {
    if (wasFirstPart !== results.isFirstPart) return loadNewKeys();
    if (!newKeys) return;
    const selection = selectRows(results.rows, params);
    if (queuedSelectionKey !== selectionKey(params))
      [entries, queuedRows, queuedSelectionKey] = [[], [], selectionKey(params)];
    const shown = entries[index];
    if (queuedRows !== selection.rows)
      [entries, queuedRows] = [updatedQueue(entries, queuedRows, selection.rows, shown, newKeys), selection.rows];
    const open = entries.findIndex((entry) => !entry.outcome);
    const asked = entries.findIndex((entry) => entry.key === (params.get("at") ?? shown?.key));
    index = asked >= 0 ? asked : open >= 0 ? open : entries.length;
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
    redraw(queue, queueList(entries, index));
    redraw(
      moves,
      entries.length && [
        keyButton("ArrowLeft", t("review.previous"), index > 0 && (() => moveTo(index - 1))),
        keyButton("ArrowRight", t("review.next"), index < entries.length - 1 && (() => moveTo(index + 1))),
      ],
      (entries.length || decided.last()) && keyButton("KeyU", t("review.undo"), decided.last() && undo),
    );
    showCard(entries[index]);
  }

  /** Fetches the entry's record and draws its card, unless that card is already shown. */
  async function showCard(entry) {
    const wanted = { about: `${entry?.key} ${entry?.outcome} ${entry ? "" : entries.length}`, row: entry?.row };
    if (drawnCard?.about === wanted.about && drawnCard.row === wanted.row) return;
    // A key must never decide a value that is not on the screen yet. A card that is only refreshed keeps the focus.
    card.inert ||= drawnCard?.key !== entry?.key;
    drawnCard = Object.assign(wanted, { key: entry?.key });
    const record =
      entry && (await results.record(entry.row).catch((error) => redraw(errorBox, errorNotice(error.message))));
    if (drawnCard !== wanted) return;
    redraw(
      card,
      entry
        ? record && decisionCard(entry, record, { drafts: results.drafts, decide, errorBox })
        : h("p.empty", t(entries.length ? "review.done" : "review.none")),
    );
    card.inert = false;
    if (!card.contains(document.activeElement)) card.focus({ preventScroll: true });
  }

  /** Runs `work` unless other work is under way, and then redraws. */
  async function oneAtATime(work) {
    if (isBusy) return;
    isBusy = true;
    await work().finally(() => {
      isBusy = false;
      show(currentParams());
    });
  }

  const decide = (entry, outcome, seen, text) =>
    oneAtATime(async () => {
      const decision = await results.decide(entry.row.id, entry.field, seen, text);
      decided.add({ decision, id: entry.row.id, key: entry.key });
      entry.outcome = outcome;
      const here = entries.indexOf(entry);
      moveTo(entries.findIndex((each, later) => later > here && !each.outcome));
    });

  const undo = () =>
    showingErrors(errorBox, () =>
      oneAtATime(async () => {
        const { decision, id, key } = decided.last();
        await results.undo(id, decision);
        decided.dropLast();
        navigate(hashWith({ at: key }), { replace: true });
        toast(t("review.undone"));
      }),
    );

  // Keys are matched by their position, because a Czech keyboard has ě, š and č where the digits are.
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
  onNavigate(show, signal);
  return () => isBusy || show(currentParams());
}

const cellLine = ({ outcome, id, field, text }) => `${t(`review.${outcome}`)}: ${id}, ${fieldName(field)}: ${text}`;
/** Returns a notice with at most MOST_LINES of the lines, if there are any. */
const linesNotice = (lines) =>
  lines.length && notice([...lines.slice(0, MOST_LINES), "…"].slice(0, lines.length).join("\n"));

/** Returns the button that uploads an edited workbook. What was taken from it, and what was not, goes in `errorBox`. */
function editsButton(results, errorBox) {
  const input = h("input", { type: "file", accept: ".xlsx,.csv", hidden: true });
  input.onchange = async () => {
    const taken = await showingErrors(errorBox, async () => {
      const answer = await upload("edits", input.files[0]);
      await results.load();
      return answer;
    });
    input.value = "";
    if (!taken) return;
    toast(t("review.taken", taken));
    redraw(errorBox, linesNotice(taken.notes.map((note) => messageText(note))), linesNotice(taken.cells.map(cellLine)));
  };
  return h("div", input, h("button.plain", { onclick: () => input.click() }, t("review.edits")));
}
