// A ZIP archive. The browser's gzip supplies both the compressed bytes and their checksum.

const [GZIP_HEADER, GZIP_TRAILER] = [10, 8]; // the trailer is the CRC-32 and the size
const [VERSION, DEFLATED, FIRST_DAY] = [20, 8, 0x21];

const shorts = (...values) => new Uint16Array(values);
const longs = (...values) => new Uint32Array(values);

/** `files` has the pieces of each file's text under its path. */
export async function zip(files) {
  const [entries, directory] = [[], []];
  let offset = 0;
  for (const [path, pieces] of Object.entries(files)) {
    const gzip = await new Response(new Blob(pieces).stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer();
    const [checksum, size] = new Uint32Array(gzip.slice(-GZIP_TRAILER));
    const data = gzip.slice(GZIP_HEADER, -GZIP_TRAILER);
    const about = [
      shorts(VERSION, 0, DEFLATED, 0, FIRST_DAY),
      longs(checksum, data.byteLength, size),
      shorts(path.length, 0),
    ];
    entries.push(new Blob(["PK\x03\x04", ...about, path, data]));
    directory.push("PK\x01\x02", shorts(VERSION), ...about, shorts(0, 0, 0), longs(0, offset), path);
    offset += entries.at(-1).size;
  }
  const listing = new Blob(directory);
  const end = ["PK\x05\x06", shorts(0, 0, entries.length, entries.length), longs(listing.size, offset), shorts(0)];
  return new Blob([...entries, listing, ...end]);
}
