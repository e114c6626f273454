// Loads a run's companies from the server, and sends the user's decisions about them.

import { busyButton, h } from "shared/dom.js";
import { currentParams } from "shared/navigation.js";
import { language, t } from "shared/words.js";
import { download, get, post, showingErrors } from "app/api.js";
import { addCorrecting, correctableFields } from "app/run/editor.js";
import { selectRows } from "view/selection.js";

const FIRST_ROWS = 1000;
const STALE = 409; // the status with which the server refuses a decision about a value that has changed

/** Returns the state and actions that all the tabs of a run share. It calls `onChange` when its rows change. */
export function createResults(path, onChange) {
  const rowsDecidedWhileLoading = new Map();
  let hasAllRows = false;
  let pendingRequests = 0;

  const results = {
    path,
    run: null,
    rows: [],
    isFirstPart: false, // whether `rows` are only the first of the run's
    warnings: [],
    credits: [],
    version: null, // of the log of decisions, as the rows show it
    drafts: new Map(), // what is typed in the open editors, which outlasts their redrawing
    load,
    reloadIfDecidedElsewhere,
    decide,
    undo,
    record: (row) => get(`${path}/record`, { id: row.id }),
    downloads: {
      merged: () => askWhichRowsToMerge((only_changed) => save("merged", "xlsx", { only_changed })),
      report: () => save("report", "html"),
      download: () => save("workbook", "xlsx"),
    },
    editing: { fields: correctableFields, addButtons: (...about) => addCorrecting(results, ...about) },
  };

  /**
   * Stores a response of the server in `results`, keeping the rows that a decision has replaced since it was requested.
   */
  function storeRows({ rows, ...rest }) {
    Object.assign(results, rest, { rows: rows.map((row) => rowsDecidedWhileLoading.get(row.id) ?? row) });
    onChange();
  }

  /** Loads the rows. A large run shows its first rows while the rest load, and a running one shows only those. */
  async function load() {
    const isRunning = results.run.state === "running";
    const isLarge = results.run.leads > FIRST_ROWS;
    rowsDecidedWhileLoading.clear();
    hasAllRows = false;
    if (isRunning || (isLarge && !results.rows.length)) {
      const first = await get(`${path}/rows`, { first: FIRST_ROWS });
      // The progress above the table already says that a running crawl is unfinished.
      storeRows({ ...first, isFirstPart: true, warnings: isLarge ? [t(isRunning ? "run.first" : "run.rest")] : [] });
    }
    if (!isRunning) storeRows({ ...(await get(`${path}/rows`)), isFirstPart: false });
    hasAllRows = !isRunning;
  }

  /** Loads the rows again if a decision was made elsewhere: in another tab, by a command or from a workbook. */
  async function reloadIfDecidedElsewhere() {
    const known = results.version;
    const { version } = await get("decisions");
    if (!pendingRequests && known === results.version && version !== known) await load();
  }

  /** Corrects a field to `text`, or without one confirms it, if it still reads `seen`. Returns the decision's id. */
  function decide(id, field, seen, text) {
    return send(text === undefined ? "confirm" : "correct", { id, field, seen, text });
  }

  function undo(id, decision) {
    return send("undo", { id, decision });
  }

  /** Posts a decision or its undoing, updates the rows, and returns the decision's id. */
  async function send(action, body) {
    pendingRequests += 1;
    try {
      const { decision, row, version } = await post(`${path}/${action}`, body);
      // An IČO decides which site belongs to which row, so it can change other rows too.
      const isOnlyRowChanged = row && row.ico === results.rows.find(({ id }) => id === row.id)?.ico;
      if (isOnlyRowChanged) {
        rowsDecidedWhileLoading.set(row.id, row);
        storeRows({ rows: results.rows, version: version === results.version + 1 ? version : results.version });
      } else await load();
      return decision;
    } catch (error) {
      if (error.status !== STALE) throw error;
      await load();
      throw Object.assign(new Error(t("review.stale")), { isStale: true });
    } finally {
      pendingRequests -= 1;
    }
  }

  /**
   * Downloads every row that passes the view's filters, also those not loaded yet. Sending no ids means the whole run.
   */
  async function save(kind, suffix, options = {}) {
    const params = currentParams();
    const sorted = params.has("sort");
    const narrowed = selectRows([], params).isNarrowed;
    const isChosen = sorted || narrowed;
    const rows = !isChosen ? [] : hasAllRows ? results.rows : (await get(`${path}/rows`)).rows;
    const selection = selectRows(rows, params);
    const ids = selection.rows.map((row) => row.id);
    const own_rows = Object.fromEntries(
      selection.rows.map((row) => [row.id, selection.ownRows(row)]).filter(([, indexes]) => indexes),
    );
    const name = `${t(kind === "merged" ? "merged.file" : "report.file")}-${results.run.id}.${suffix}`;
    await download(`${path}/${kind}`, { ids, own_rows, sorted, narrowed, language, ...options }, name);
  }

  return results;
}

/** Opens a dialog that explains the merged list, and calls `save(onlyChanged)` with the user's choice. */
async function askWhichRowsToMerge(save) {
  const errorBox = h("div");
  const choice = (selector, label, onlyChanged) =>
    busyButton(selector, t(label), () => showingErrors(errorBox, () => save(onlyChanged).then(() => dialog.close())));
  const buttons = [
    choice("button.primary", "merged.changed", true),
    choice("button", "merged.all", false),
    h("button.plain", { onclick: () => dialog.close() }, t("editor.cancel")),
  ];
  const content = h(
    "div.fields.padded",
    h("h2", t("merged.title")),
    h("p", t("merged.about")),
    errorBox,
    h("div.row", buttons),
  );
  const dialog = h("dialog.card.question", { onclose: () => dialog.remove() }, content);
  document.querySelector("main").appendChild(dialog).showModal();
}
