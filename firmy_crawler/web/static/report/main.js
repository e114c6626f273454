// The report: the view on the records that this file holds.

import { embedded, h, saveFile } from "shared/dom.js";
import { notice } from "shared/notices.js";
import { day, fieldName, languageSwitch, t } from "shared/words.js";
import { recordOf, recordsOf, rows } from "report/packed.js";
import { workbook } from "report/workbook.js";
import { FIELDS } from "view/filters/facets.js";
import { answerFields, valueOf, valueText } from "view/values.js";
import { showView } from "view/view.js";

const { title, today, warnings, credits } = embedded("settings");
const LEADING = ["company_name", "trade_name", "company_in", "phones", "emails", "company_address"];
const COLUMNS = [
  ...LEADING,
  "url",
  ...FIELDS.filter((field) => !LEADING.includes(field)),
  "municipality",
  "region",
  "status",
  "status_detail",
];

/** A line for each of the user's rows, with their own cells first. */
async function download({ rows: chosen }) {
  const own = [...new Set(chosen.flatMap((row) => row.cells?.[0].map(([header]) => header) ?? []))];
  const columns = [...COLUMNS, ...answerFields(rows[0])];
  const lines = new Map();
  for await (const [row, record] of recordsOf(chosen)) {
    const values = columns.map((field) => valueText(field, valueOf(record, field), "; "));
    const given = (row.cells ?? [[]]).map((cells) => new Map(cells));
    lines.set(
      row,
      given.map((cells) => [...own.map((header) => cells.get(header) ?? ""), ...values]),
    );
  }
  const table = [[...own, ...columns.map(fieldName)], ...chosen.flatMap((row) => lines.get(row))];
  const sheets = { [t("table.title")]: table };
  const notes = [...warnings, ...credits];
  if (notes.length) sheets[t("report.notes")] = [[t("report.notes")], ...notes.map((note) => [note])];
  saveFile(await workbook(sheets), `${t("report.file")}.xlsx`);
}

const content = h("div");
document.title = title;
document.querySelector("main").replaceChildren(
  h(
    "header.heading",
    h("div", h("h1", title), h("p.quiet", t("report.made", { day: day(`${today}T12:00`) }))),
    languageSwitch(),
  ),
  ...warnings.map((warning) => notice(warning)),
  content,
  h(
    "footer",
    credits.map((credit) => h("p", credit)),
  ),
);
showView(content, { rows, record: recordOf, downloads: { download } });
