// A run's companies as the server gives them, and the user's decisions about them. The view's `source`.

import { current } from "shared/address.js";
import { language, t } from "shared/words.js";
import { download, get, post } from "app/api.js";
import { addCorrecting } from "app/run/editor.js";
import { select } from "view/selection.js";

const FIRST_ROWS = 1000;

export function createResults(path, onChange) {
  const decidedMeanwhile = new Map(); // rows that are newer than those being loaded
  let isWhole = false;

  const results = {
    path,
    run: null,
    rows: [],
    warnings: [],
    credits: [],
    load,
    decide,
    record: (row) => get(`${path}/record`, { id: row.id }),
    downloads: { report: () => save("report", "html"), download: () => save("workbook", "xlsx") },
    editable: (...about) => addCorrecting(results, ...about),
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

  /** `action` is confirm, correct, revert (the last decision) or undo (every correction of the field). */
  async function decide(action, id, field, text) {
    decidedMeanwhile.set(id, await post(`${path}/${action}`, { id, field, text }));
    take({ rows: results.rows });
  }

  /** With every row that the view's filters pass, also those that it does not hold yet. No ids mean the whole run. */
  async function save(kind, suffix) {
    const address = current();
    const sorted = address.has("sort");
    const isChosen = sorted || select([], address).isNarrowed;
    const rows = !isChosen ? [] : isWhole ? results.rows : (await get(`${path}/rows`)).rows;
    const ids = select(rows, address).rows.map((row) => row.id);
    await download(`${path}/${kind}`, { ids, sorted, language }, `${t("report.file")}-${results.run.id}.${suffix}`);
  }

  return results;
}
