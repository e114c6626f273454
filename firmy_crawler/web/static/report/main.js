// Starts the report. Its rows are ready at once, and whole records are unpacked from the file a block at a time.

import { embeddedJson, h, notice, saveFile } from "shared/dom.js";
import { dateText, language, languageSwitch, messageText, t } from "shared/words.js";
import { workbook } from "report/workbook.js";
import { byRank } from "view/values.js";
import { showView } from "view/view.js";

const { title, today, warnings, credits, blockSize } = embeddedJson("settings");
const { colours, firstBlock, sheets: layouts } = embeddedJson("settings").download;

const rows = [...document.querySelectorAll("script.rows")].flatMap((block) => JSON.parse(block.textContent));
rows.forEach((row, index) => (row.index = index));

// The blocks come last in the file, and the table does not wait for them.
const parsed = new Promise((resolve) => {
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", resolve);
  else resolve();
});

/** Returns the JSON of the compressed block with this number. */
async function unpack(block) {
  await parsed;
  const binary = atob(document.querySelectorAll("script.records")[block].textContent);
  const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** Returns the whole record of a table row. */
const recordOf = async (row) => (await unpack(Math.floor(row.index / blockSize)))[row.index % blockSize];

/** Returns the workbook rows of the chosen companies in one language, by id. Each of the user's rows has its own. */
async function workbookRowsOf(chosen, language) {
  await parsed;
  const lines = new Map(chosen.map((row) => [row.id, []]));
  for (let block = firstBlock; block < document.querySelectorAll("script.records").length; block++) {
    for (const line of await unpack(block)) lines.get(line.id)?.push(line[language]);
  }
  return lines;
}

/**
 * Saves a workbook of the selected rows. `ownRows(row)` gives the indexes of the user's matching rows, or null for all.
 */
async function download({ rows: chosen, ownRows }) {
  const lines = await workbookRowsOf(chosen, language);
  const companies = chosen.flatMap(
    (row) => ownRows(row)?.map((index) => lines.get(row.id)[index]) ?? lines.get(row.id),
  );
  // Several rows of one site share its doubts.
  const checks = new Map(companies.flatMap((line) => line.checks).map((check) => [check.cells.join("\n"), check]));
  const sheets = [
    { ...layouts[language].companies, rows: companies },
    { ...layouts[language].check, rows: [...checks.values()].sort(byRank) },
  ];
  const notes = [...warnings, ...credits].map((note) => messageText(note));
  const name = t("report.notes");
  if (notes.length) sheets.push({ name, header: [name], rows: notes.map((note) => ({ cells: [note] })) });
  saveFile(await workbook(sheets, colours), `${t("report.file")}.xlsx`);
}

const content = h("div");
document.title = title;
document.querySelector("main").replaceChildren(
  h(
    "header.heading",
    h("div", h("h1", title), h("p.quiet", t("report.made", { day: dateText(`${today}T12:00`) }))),
    languageSwitch(),
  ),
  ...warnings.map((warning) => notice(messageText(warning))),
  content,
  h(
    "footer",
    credits.map((credit) => h("p", messageText(credit))),
  ),
);
showView(content, { rows, record: recordOf, downloads: { download } });
