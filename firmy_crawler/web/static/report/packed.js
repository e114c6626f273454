// Reads the data out of this file. The rows are ready at once; whole records are unpacked a block at a time.

import { embedded } from "shared/dom.js";

const { blockSize, download } = embedded("settings");

export const rows = [...document.querySelectorAll("script.rows")].flatMap((block) => JSON.parse(block.textContent));
rows.forEach((row, place) => (row.place = place));

// The blocks come last in the file, and the table does not wait for them.
const parsed = new Promise((resolve) => {
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", resolve);
  else resolve();
});

const blockOf = (row) => Math.floor(row.place / blockSize);

async function unpack(block) {
  await parsed;
  const binary = atob(document.querySelectorAll("script.records")[block].textContent);
  const bytes = new Uint8Array(binary.length).map((_, place) => binary.charCodeAt(place));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

export const recordOf = async (row) => (await unpack(blockOf(row)))[row.place % blockSize];

/** The workbook's rows in one language, by the ids of the given rows. A record has one for each of the user's rows. */
export async function linesOf(chosen, language) {
  await parsed;
  const lines = new Map(chosen.map((row) => [row.id, []]));
  for (let block = download.firstBlock; block < document.querySelectorAll("script.records").length; block++) {
    for (const line of await unpack(block)) lines.get(line.id)?.push(line[language]);
  }
  return lines;
}
