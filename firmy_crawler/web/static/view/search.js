// Finds companies by whatever a person has at hand: a name, an address, a phone, an IČO, a link or an e-mail.

const SHORTEST_CODE = 5; // fewer digits are a house or district number, which must match whole
const SHORTEST_INFIX = 4; // "servis" finds "Autoservis", but "ova" only starts words
// A label that was copied along with its value, as in "mob. 603 418 299" or "E-mail: info@alfa.cz".
const LABEL =
  /(?<![^\s,;])(?:(?:tel(?:efon)?|mob(?:ile?)?|gsm|fax|phone|[tm](?=[.:])|ico?|dic)[:.\/ ]*(?=(?:cz ?)?[+(]*\d[\d ().-]{4})|(?:e-?mail|web|tel\.?\/fax\.?): *)/g;
const NUMBER = /^(?:cz)? ?([+(]*\d[\d ().\/–-]*)$/;
const LINK = /^(?:[a-z]+:\/*)?(?:www\.)?([^\s\/?#]*(?:@[^\s\/?#]*|\.[a-z]{2,}))(?::\d+)?([\/?#]\S*)?$/;
const LIMITED_COMPANY = /(?<![a-z])(?:spol\.? ?)?s\.? ?r\.? ?o(?![a-z])\.?/g; // the ways to write "s.r.o."
const INITIALS = /(?<![\p{L}\d])[a-z](?:(?:\. ?| ?[&+] ?)[a-z](?![\p{L}\d]))+/gu; // "T.J.", "a. s." or "J&S"

/** Returns the text in lower case and without diacritics. */
export const fold = (text) =>
  text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();
const withoutCountry = (digits) => digits.replace(/^(?:00)?420(?=\d{9}$)/, "");

/** Returns words between single spaces, with phones and postcodes as one word each, and "|" between values. */
function normalizeWords(folded) {
  const joined = folded.replace(
    /(?:(?:\+|\b00)420[ -]?|\b)(\d{3})[ .-]?(\d{3})[ .-]?(\d{3})\b|\b(\d{3}) (\d\d)\b/g,
    "$1$2$3$4$5",
  );
  return ` ${joined.replace(/[^\p{L}\d|]+/gu, " ")} `;
}

/** Returns the searchable text of a company together with some of the user's rows that lead to it. */
function searchTexts(row, ownRows) {
  const cells = ownRows.flat().map(([, cell]) => cell);
  const values = [row.name, row.brand, row.site, row.ico, row.town, row.phone, row.email, row.searchable, ...cells];
  const folded = fold(values.filter(Boolean).join(" | "));
  return { folded, plain: normalizeWords(folded), site: row.site };
}

// The texts are made on first use, since most reports are opened for a look and never searched.
const textsOf = (row) => (row.texts ??= searchTexts(row, row.cells ?? []));
const namesOf = (row) => (row.names ??= normalizeWords(fold([row.name, row.brand].filter(Boolean).join(" | "))));

/**
 * Returns two functions for a typed text. `find(rows)` gives the matching rows, the best first.
 * `ownRows(row)` gives the indexes of those of the user's rows in `row.cells` that match, or null if all do.
 */
export function searchFor(typed) {
  const { test, rank = () => 0 } = parseQuery(fold(typed).replace(/\s+/g, " ").replace(LABEL, "").trim());

  function ownRows(row) {
    if (!(row.cells?.length > 1)) return null;
    const matching = [...row.cells.keys()].filter((index) => test(searchTexts(row, [row.cells[index]])));
    return matching.length < row.cells.length ? matching : null;
  }

  function find(rows) {
    const byRank = [];
    for (const row of rows) if (test(textsOf(row)) && ownRows(row)?.length !== 0) (byRank[rank(row)] ??= []).push(row);
    return byRank.flat();
  }

  return { find, ownRows };
}

/** Returns a `test(texts)` and perhaps a `rank(row)` for a query, which is a number, a link or e-mail, or words. */
function parseQuery(query) {
  const number = query.match(NUMBER)?.[1];
  const digits = number && withoutCountry(number.replace(/^\(?\+420/, "").replace(/\D/g, ""));
  if (digits?.length >= SHORTEST_CODE) {
    const grouped = normalizeWords(number).trim(); // as in an account or a house number
    return { test: (texts) => texts.plain.includes(digits) || texts.plain.includes(` ${grouped} `) };
  }
  const [, host, path] = query.match(LINK) ?? [];
  return host ? linkSearch(host, path) : wordSearch(query);
}

/** Searches for a whole host, so `alfa.cz` does not find `betalfa.cz`. A link to an inner page finds its site. */
function linkSearch(host, path = "") {
  const whole = (text) => new RegExp(`${text.startsWith("@") ? "" : "(?<![a-z\\d-])"}${text.replace(/\W/g, "\\$&")}`);
  const page = path.replace(/[?#].*|\/$/g, "");
  const link = whole(host + page);
  const isOn = (site) => site === host || (site?.includes("/") && `${host}${page}/`.startsWith(`${site}/`));
  return { test: (texts) => isOn(texts.site) || link.test(texts.folded), rank: (row) => (isOn(row.site) ? 0 : 1) };
}

/** Searches for all the words. A short number must follow the word that it was typed after. */
function wordSearch(query) {
  // Initials become one term in capitals, which tells them from the start of a word.
  const marked = query
    .replace(/\||\b(?:https?:\/\/|www\.|cz ?(?=\d{8}))/g, " ")
    .replace(LIMITED_COMPANY, (form, at) => (at || form !== "sro" ? " SRO " : form))
    .replace(INITIALS, (initials) => initials.replace(/[^a-z]/g, "").toUpperCase());
  const terms = normalizeWords(marked).match(/\S+(?: \d{1,4}(?= ))*/g);
  if (!terms) return { test: () => !query };
  const patterns = terms.map(termPattern);
  const wholeWords = terms.map((term) => new RegExp(` ${withOptionalSpaces(term)} `, "u"));
  const nameStart = new RegExp(`(?:^|\\|) ${terms.map(withOptionalSpaces).join(" ")} `, "u");
  const hasAll = (wanted, text) => wanted.every((pattern) => pattern.test(text));
  const bestFirst = [
    (row) => nameStart.test(namesOf(row)),
    (row) => hasAll(wholeWords, namesOf(row)),
    (row) => hasAll(patterns, namesOf(row)),
    (row) => hasAll(wholeWords, textsOf(row).plain),
    () => true,
  ];
  return { test: (texts) => hasAll(patterns, texts.plain), rank: (row) => bestFirst.findIndex((fits) => fits(row)) };
}

/** Returns a pattern that also matches initials or a short word written with dots: "TJ" matches "T.J.". */
const withOptionalSpaces = (term) =>
  term.replace(/^(?:[A-Z]+|[a-z]{2,3})(?= |$)/, (word) => [...word.toLowerCase()].join(" ?"));

/**
 * Returns the pattern for one word and its numbers. A long word may stand inside another, a short one only starts it.
 */
function termPattern(term) {
  const [word, ...numbers] = term.split(" ");
  if (/^\d+$/.test(word) && word.length < SHORTEST_CODE) return new RegExp(` ${term} `);
  const whole = ` ${withOptionalSpaces(word)}(?= )`;
  const partial = word.length < SHORTEST_INFIX ? ` ${word}` : word;
  // "Kovářská 14" is also "Kovářská 640/14".
  const end = numbers.length ? `\\S* (?:\\d{1,4} )?${numbers.join(" ")}[a-z]? ` : "";
  return new RegExp(`(?:${partial}|${whole})${end}`, "u");
}
