// A plain XLSX. Every cell is text, so an IČO keeps its zeros and nothing can become a formula.

import { zip } from "report/zip.js";

const SCHEMAS = "http://schemas.openxmlformats.org";
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const LONGEST_CELL = 32_767;
const ROWS_FOR_WIDTH = 200;
const [TEXT, HEADER] = [1, 2];
const STYLES = `<styleSheet ${MAIN}><fonts><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills><borders><border/></borders>
<cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf/><xf numFmtId="49" applyNumberFormat="1"/><xf fontId="1" applyFont="1"/></cellXfs>
<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`;

const escaped = (text) =>
  text
    .slice(0, LONGEST_CELL)
    .replace(/[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g, " ")
    .replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const letters = (column) =>
  (column < 26 ? "" : letters(Math.floor(column / 26) - 1)) + String.fromCharCode(65 + (column % 26));

/** `sheets` has a table under each name: rows of text, the header first. */
export function workbook(sheets) {
  const names = Object.keys(sheets);
  const parts = [...names.map((_, place) => ["worksheet", `sheet${place + 1}.xml`]), ["styles", "styles.xml"]];
  const override = ([type, file]) =>
    `<Override PartName="/xl/${file}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml"/>`;
  const listed = names.map((name, place) => `<sheet name="${escaped(name)}" sheetId="${place + 1}" r:id="r${place}"/>`);
  return zip({
    "[Content_Types].xml": [
      `<Types xmlns="${SCHEMAS}/package/2006/content-types">`,
      '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>',
      ...[["sheet.main", "workbook.xml"], ...parts].map(override),
      "</Types>",
    ],
    "_rels/.rels": relationships([["officeDocument", "xl/workbook.xml"]]),
    "xl/_rels/workbook.xml.rels": relationships(parts),
    "xl/workbook.xml": [`<workbook ${MAIN} xmlns:r="${RELATIONS}"><sheets>`, ...listed, "</sheets></workbook>"],
    "xl/styles.xml": [STYLES],
    ...Object.fromEntries(names.map((name, place) => [`xl/sheet${place + 1}.xml`, sheet(sheets[name])])),
  });
}

const relationships = (targets) => [
  `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">`,
  ...targets.map(
    ([type, target], place) => `<Relationship Id="r${place}" Type="${RELATIONS}/${type}" Target="${target}"/>`,
  ),
  "</Relationships>",
];

function sheet(table) {
  const columns = table[0].map((_, column) => letters(column));
  const width = (column) =>
    Math.min(45, 4 + Math.max(...table.slice(0, ROWS_FOR_WIDTH).map((row) => row[column].length)));
  const cell = (text, column, row) =>
    text &&
    `<c r="${columns[column]}${row + 1}" s="${row ? TEXT : HEADER}" t="inlineStr"><is><t>${escaped(text)}</t></is></c>`;
  const range = `A1:${columns.at(-1)}${table.length}`;
  return [
    `<worksheet ${MAIN}><sheetViews><sheetView workbookViewId="0">`,
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><cols>',
    ...columns.map(
      (_, column) => `<col min="${column + 1}" max="${column + 1}" width="${width(column)}" customWidth="1"/>`,
    ),
    "</cols><sheetData>",
    table
      .map((cells, row) => `<row r="${row + 1}">${cells.map((text, column) => cell(text, column, row)).join("")}</row>`)
      .join(""),
    `</sheetData><autoFilter ref="${range}"/><ignoredErrors><ignoredError sqref="${range}" numberStoredAsText="1"/></ignoredErrors></worksheet>`,
  ];
}
