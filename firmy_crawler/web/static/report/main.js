// The report: the view on the records that this file holds.

import { embedded, h, saveFile } from "shared/dom.js";
import { notice } from "shared/notices.js";
import { day, language, languageSwitch, t, worded } from "shared/words.js";
import { linesOf, recordOf, rows } from "report/packed.js";
import { workbook } from "report/workbook.js";
import { showView } from "view/view.js";

const { title, today, warnings, credits } = embedded("settings");
const { colours, sheets: layouts } = embedded("settings").download;

const byRank = (one, other) => one.rank.map((part, place) => part - other.rank[place]).find(Boolean) ?? 0;

/** `ownRows(row)` has the places of those of the user's rows that the search matched, or is null for all. */
async function download({ rows: chosen, ownRows }) {
  const lines = await linesOf(chosen, language);
  const companies = chosen.flatMap(
    (row) => ownRows?.(row)?.map((place) => lines.get(row.id)[place]) ?? lines.get(row.id),
  );
  // Several rows of one site share its doubts.
  const checks = new Map(companies.flatMap((line) => line.checks).map((check) => [check.cells.join("\n"), check]));
  const sheets = [
    { ...layouts[language].companies, rows: companies },
    { ...layouts[language].check, rows: [...checks.values()].sort(byRank) },
  ];
  const notes = [...warnings, ...credits].map((note) => worded(note));
  const name = t("report.notes");
  if (notes.length) sheets.push({ name, header: [name], rows: notes.map((note) => ({ cells: [note] })) });
  saveFile(await workbook(sheets, colours), `${t("report.file")}.xlsx`);
}

const content = h("div");
document.title = title;
document.querySelector("main").replaceChildren(
  h(
    "header.heading",
    h("div", h("h1", title), h("p.quiet", t("report.made", { day: day(`${today}T12:00`) }))),
    languageSwitch(),
  ),
  ...warnings.map((warning) => notice(worded(warning))),
  content,
  h(
    "footer",
    credits.map((credit) => h("p", worded(credit))),
  ),
);
showView(content, { rows, record: recordOf, downloads: { download } });
