// Reads the data out of this file. The rows are ready at once; whole records are unpacked a block at a time.

import { embedded } from "shared/dom.js";

const { blockSize } = embedded("settings");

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

/** Pairs of a row and its record, in no set order. */
export async function* recordsOf(chosen) {
  for (const [block, members] of Map.groupBy(chosen, blockOf)) {
    const records = await unpack(block);
    for (const row of members) yield [row, records[row.place % blockSize]];
  }
}
