// A run's companies as the server gives them, and the user's decisions about them. The view's `source`.

import { current } from "shared/address.js";
import { language, t } from "shared/words.js";
import { download, get, post } from "app/api.js";
import { addCorrecting, correctableFields } from "app/run/editor.js";
import { select } from "view/selection.js";

const FIRST_ROWS = 1000;
const STALE = 409; // the status with which the server refuses a decision about a value that has changed

export function createResults(path, onChange) {
  const decidedMeanwhile = new Map(); // rows that are newer than those being loaded
  let isWhole = false;
  let sending = 0;

  const results = {
    path,
    run: null,
    rows: [],
    warnings: [],
    credits: [],
    version: null, // of the log of decisions, as the rows show it
    drafts: new Map(), // what is typed in the open editors, which outlasts their redrawing
    load,
    follow,
    decide,
    undo,
    record: (row) => get(`${path}/record`, { id: row.id }),
    downloads: { report: () => save("report", "html"), download: () => save("workbook", "xlsx") },
    editing: { fields: correctableFields, addButtons: (...about) => addCorrecting(results, ...about) },
  };

  function take({ rows, ...rest }) {
    Object.assign(results, rest, { rows: rows.map((row) => decidedMeanwhile.get(row.id) ?? row) });
    onChange();
  }

  /** A large run shows its first rows while the rest load, and a running one no more than those. */
  async function load() {
    const isRunning = results.run.state === "running";
    const isLarge = results.run.leads > FIRST_ROWS;
    decidedMeanwhile.clear();
    isWhole = false;
    if (isRunning || (isLarge && !results.rows.length)) {
      const first = await get(`${path}/rows`, { first: FIRST_ROWS });
      // The progress above the table already says that a running crawl is unfinished.
      take({ ...first, warnings: isLarge ? [t(isRunning ? "run.first" : "run.rest")] : [] });
    }
    if (!isRunning) take(await get(`${path}/rows`));
    isWhole = !isRunning;
  }

  /** Loads the rows again if a decision was made elsewhere: in another tab, by a command or from a workbook. */
  async function follow() {
    const known = results.version;
    const { version } = await get("decisions");
    if (!sending && known === results.version && version !== known) await load();
  }

  /** Corrects a field to `text`, or without one confirms it, if it still reads `seen`. Returns the decision's id. */
  function decide(id, field, seen, text) {
    return send(text === undefined ? "confirm" : "correct", { id, field, seen, text });
  }

  function undo(id, decision) {
    return send("undo", { id, decision });
  }

  async function send(action, body) {
    sending += 1;
    try {
      const { decision, row, version } = await post(`${path}/${action}`, body);
      // An IČO decides which site belongs to which row, so it can change other rows too.
      const isAlone = row && row.ico === results.rows.find(({ id }) => id === row.id)?.ico;
      if (isAlone) {
        decidedMeanwhile.set(row.id, row);
        take({ rows: results.rows, version: version === results.version + 1 ? version : results.version });
      } else await load();
      return decision;
    } catch (error) {
      if (error.status !== STALE) throw error;
      await load();
      throw Object.assign(new Error(t("review.stale")), { isStale: true });
    } finally {
      sending -= 1;
    }
  }

  /** With every row that the view's filters pass, also those that it does not hold yet. No ids mean the whole run. */
  async function save(kind, suffix) {
    const address = current();
    const sorted = address.has("sort");
    const isChosen = sorted || select([], address).isNarrowed;
    const rows = !isChosen ? [] : isWhole ? results.rows : (await get(`${path}/rows`)).rows;
    const selection = select(rows, address);
    const ids = selection.rows.map((row) => row.id);
    const own_rows = Object.fromEntries(
      selection.rows.map((row) => [row.id, selection.ownRows(row)]).filter(([, indexes]) => indexes),
    );
    const name = `${t("report.file")}-${results.run.id}.${suffix}`;
    await download(`${path}/${kind}`, { ids, own_rows, sorted, language }, name);
  }

  return results;
}
