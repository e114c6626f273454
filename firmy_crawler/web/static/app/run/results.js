// A run's companies as the server gives them, and the user's decisions about them. The view's `source`.

import { current } from "shared/address.js";
import { language, t } from "shared/words.js";
import { download, get, post } from "app/api.js";
import { addCorrecting } from "app/run/editor.js";

const FIRST_ROWS = 1000; // of a running crawl

export function createResults(path, onChange) {
  const results = {
    path,
    run: null,
    rows: [],
    warnings: [],
    credits: [],

    async load() {
      const isRunning = results.run.state === "running";
      const { rows, warnings, credits } = await get(`${path}/rows`, isRunning ? { first: FIRST_ROWS } : {});
      // The progress above the table already says that a running crawl is unfinished.
      const cut = results.run.leads > FIRST_ROWS ? [t("run.first")] : [];
      Object.assign(results, { rows, credits, warnings: isRunning ? cut : warnings });
      onChange();
    },

    record: (row) => get(`${path}/record`, { id: row.id }),

    /** `action` is confirm, correct, revert (the last decision) or undo (every correction of the field). */
    async decide(action, id, field, text) {
      const decided = await post(`${path}/${action}`, { id, field, text });
      results.rows = results.rows.map((row) => (row.id === id ? decided : row));
      onChange();
    },

    downloads: {
      report: (selection) => save("report", "html", selection),
      download: (selection) => save("workbook", "xlsx", selection),
    },

    editable: (...about) => addCorrecting(results, ...about),
  };

  function save(kind, suffix, { rows, isNarrowed }) {
    const sorted = current().has("sort");
    const ids = isNarrowed || sorted ? rows.map((row) => row.id) : [];
    return download(`${path}/${kind}`, { ids, sorted, language }, `${t("report.file")}-${results.run.id}.${suffix}`);
  }

  return results;
}
