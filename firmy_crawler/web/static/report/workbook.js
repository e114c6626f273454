// Writes a plain XLSX. Every cell is text, so an IČO keeps its zeros and nothing can become a formula.

const SCHEMAS = "http://schemas.openxmlformats.org";
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const LONGEST_CELL = 32_767;
const ROWS_FOR_WIDTH = 200;
const WIDEST = 34;
const [GZIP_HEADER, GZIP_TRAILER] = [10, 8]; // the trailer is the CRC-32 and the size
const [VERSION, DEFLATED, FIRST_DAY] = [20, 8, 0x21];
// The numbers of the styles. Those from FILLED on are text on each of the colours.
const [TEXT, HEADER, FILLED] = [1, 2, 3];
const fill = (colour) =>
  `<fill><patternFill patternType="solid"><fgColor rgb="FF${colour.slice(1)}"/></patternFill></fill>`;
const filledText = (_, index) => `<xf numFmtId="49" fillId="${index + 2}" applyNumberFormat="1" applyFill="1"/>`;
const styles = (
  colours,
) => `<styleSheet ${MAIN}><fonts><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>${colours.map(fill).join("")}</fills><borders><border/></borders>
<cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf/><xf numFmtId="49" applyNumberFormat="1"/><xf fontId="1" applyFont="1"/>${colours.map(filledText).join("")}</cellXfs>
<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`;

/** Returns a cell's text for XML, cut to Excel's limit and without control characters. */
const escaped = (text) =>
  String(text)
    .slice(0, LONGEST_CELL)
    .replace(/[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g, " ")
    .replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
/** Returns the letters of a column, counted from 0 as "A". */
const columnLetters = (column) =>
  (column < 26 ? "" : columnLetters(Math.floor(column / 26) - 1)) + String.fromCharCode(65 + (column % 26));

/**
 * Returns an XLSX file. A sheet has a `name`, a `header`, `rows`, and perhaps the indexes of its `folded` columns.
 * A row has `cells`, and perhaps `fills`, which are pairs of an index and one of the `colours`.
 */
export function workbook(sheets, colours) {
  const names = sheets.map(({ name }) => name);
  const parts = [...names.map((_, index) => ["worksheet", `sheet${index + 1}.xml`]), ["styles", "styles.xml"]];
  const override = ([type, file]) =>
    `<Override PartName="/xl/${file}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml"/>`;
  const listed = names.map((name, index) => `<sheet name="${escaped(name)}" sheetId="${index + 1}" r:id="r${index}"/>`);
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
    "xl/styles.xml": [styles(colours)],
    ...Object.fromEntries(sheets.map((each, index) => [`xl/sheet${index + 1}.xml`, sheet(each, colours)])),
  });
}

const relationships = (targets) => [
  `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">`,
  ...targets.map(
    ([type, target], index) => `<Relationship Id="r${index}" Type="${RELATIONS}/${type}" Target="${target}"/>`,
  ),
  "</Relationships>",
];

/** Returns the pieces of a sheet's XML, with its header and first column frozen. */
function sheet({ header, rows, folded = [] }, colours) {
  const table = [{ cells: header }, ...rows];
  const columns = header.map((_, column) => columnLetters(column));
  const width = (column) =>
    Math.min(WIDEST, 4 + Math.max(...table.slice(0, ROWS_FOR_WIDTH).map(({ cells }) => String(cells[column]).length)));
  const outline = (column) =>
    folded.includes(column) ? ' hidden="1" outlineLevel="1"' : folded.includes(column + 1) ? ' collapsed="1"' : "";
  const line = ({ cells, fills }, row) => {
    const filled = new Map(fills);
    const cell = (text, column) => {
      const style = filled.has(column) ? FILLED + colours.indexOf(filled.get(column)) : row ? TEXT : HEADER;
      const start = `<c r="${columns[column]}${row + 1}" s="${style}"`;
      if (text !== "") return `${start} t="inlineStr"><is><t>${escaped(text)}</t></is></c>`;
      return filled.has(column) ? `${start}/>` : "";
    };
    return `<row r="${row + 1}">${cells.map(cell).join("")}</row>`;
  };
  const range = `A1:${columns.at(-1)}${table.length}`;
  return [
    `<worksheet ${MAIN}><sheetPr><outlinePr summaryRight="0"/></sheetPr><sheetViews><sheetView workbookViewId="0">`,
    '<pane xSplit="1" ySplit="1" topLeftCell="B2" activePane="bottomRight" state="frozen"/></sheetView></sheetViews>',
    `<sheetFormatPr defaultRowHeight="15" outlineLevelCol="${folded.length ? 1 : 0}"/><cols>`,
    ...columns.map(
      (_, at) => `<col min="${at + 1}" max="${at + 1}" width="${width(at)}" customWidth="1"${outline(at)}/>`,
    ),
    "</cols><sheetData>",
    table.map(line).join(""),
    `</sheetData><autoFilter ref="${range}"/><ignoredErrors><ignoredError sqref="${range}" numberStoredAsText="1"/></ignoredErrors></worksheet>`,
  ];
}

const uint16s = (...values) => new Uint16Array(values);
const uint32s = (...values) => new Uint32Array(values);

/**
 * Returns a ZIP archive of `files`, which has the pieces of each file's text under its path. The browser's gzip
 * supplies both the compressed bytes and their checksum.
 */
async function zip(files) {
  const [entries, directory] = [[], []];
  let offset = 0;
  for (const [path, pieces] of Object.entries(files)) {
    const gzip = await new Response(new Blob(pieces).stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer();
    const [checksum, size] = new Uint32Array(gzip.slice(-GZIP_TRAILER));
    const data = gzip.slice(GZIP_HEADER, -GZIP_TRAILER);
    const about = [
      uint16s(VERSION, 0, DEFLATED, 0, FIRST_DAY),
      uint32s(checksum, data.byteLength, size),
      uint16s(path.length, 0),
    ];
    entries.push(new Blob(["PK\x03\x04", ...about, path, data]));
    directory.push("PK\x01\x02", uint16s(VERSION), ...about, uint16s(0, 0, 0), uint32s(0, offset), path);
    offset += entries.at(-1).size;
  }
  const listing = new Blob(directory);
  const end = ["PK\x05\x06", uint16s(0, 0, entries.length, entries.length), uint32s(listing.size, offset), uint16s(0)];
  return new Blob([...entries, listing, ...end]);
}
