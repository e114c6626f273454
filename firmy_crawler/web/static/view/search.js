// Finds companies by whatever a person has at hand: a name, an address, a phone, an IČO, a link or an e-mail.

const SHORTEST_CODE = 5; // fewer digits are a house or district number, which must match whole
const SHORTEST_INFIX = 4; // "servis" finds "Autoservis", but "ova" only starts words
// A label that was copied along with its value, as in "mob. 604 272 154" or "E-mail: info@alfa.cz".
const LABEL =
  /(?<![^\s,;])(?:(?:tel(?:efon)?|mob(?:ile?)?|gsm|fax|phone|[tm](?=[.:])|ico?|dic)[:.\/ ]*(?=(?:cz ?)?[+(]*\d[\d ().-]{4})|(?:e-?mail|web|tel\.?\/fax\.?): *)/g;
const NUMBER = /^(?:cz)? ?([+(]*\d[\d ().\/–-]*)$/;
const LINK = /^(?:[a-z]+:\/*)?(?:www\.)?([^\s\/?#]*(?:@[^\s\/?#]*|\.[a-z]{2,}))(?::\d+)?([\/?#]\S*)?$/;
const LIMITED = /(?<![a-z])(?:spol\.? ?)?s\.? ?r\.? ?o(?![a-z])\.?/g; // the ways to write "s.r.o."
const INITIALS = /(?<![\p{L}\d])[a-z](?:(?:\. ?| ?[&+] ?)[a-z](?![\p{L}\d]))+/gu; // "T.J.", "a. s." or "J&S"

export const fold = (text) =>
  text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();
const withoutCountry = (digits) => digits.replace(/^(?:00)?420(?=\d{9}$)/, "");

/** Returns words between single spaces, with phones and postcodes as one word each, and "|" between values. */
function plain(folded) {
  const joined = folded.replace(
    /(?:(?:\+|\b00)420[ -]?|\b)(\d{3})[ .-]?(\d{3})[ .-]?(\d{3})\b|\b(\d{3}) (\d\d)\b/g,
    "$1$2$3$4$5",
  );
  return ` ${joined.replace(/[^\p{L}\d|]+/gu, " ")} `;
}

/** Returns the searchable text of a company together with some of the user's rows that lead to it. */
function textsWith(row, ownRows) {
  const cells = ownRows.flat().map(([, cell]) => cell);
  const values = [row.name, row.brand, row.site, row.ico, row.town, row.phone, row.email, row.more, ...cells];
  const folded = fold(values.filter(Boolean).join(" | "));
  return { folded, plain: plain(folded), site: row.site };
}

// The texts are made on first use, since most reports are opened for a look and never searched.
const textsOf = (row) => (row.texts ??= textsWith(row, row.cells ?? []));
const namesOf = (row) => (row.names ??= plain(fold([row.name, row.brand].filter(Boolean).join(" | "))));

/**
 * Returns two functions for a typed text. `find(rows)` gives the matching rows, the best first.
 * `ownRows(row)` gives the indexes of those of the user's rows in `row.cells` that match, or null if all do.
 */
export function searchFor(typed) {
  const { test, rank = () => 0 } = parse(fold(typed).replace(/\s+/g, " ").replace(LABEL, "").trim());

  function ownRows(row) {
    if (!(row.cells?.length > 1)) return null;
    const matching = [...row.cells.keys()].filter((index) => test(textsWith(row, [row.cells[index]])));
    return matching.length < row.cells.length ? matching : null;
  }

  function find(rows) {
    const byRank = [];
    for (const row of rows) if (test(textsOf(row)) && ownRows(row)?.length !== 0) (byRank[rank(row)] ??= []).push(row);
    return byRank.flat();
  }

  return { find, ownRows };
}

function parse(query) {
  const number = query.match(NUMBER)?.[1];
  const digits = number && withoutCountry(number.replace(/^\(?\+420/, "").replace(/\D/g, ""));
  if (digits?.length >= SHORTEST_CODE) {
    const grouped = plain(number).trim(); // as in an account or a house number
    return { test: (texts) => texts.plain.includes(digits) || texts.plain.includes(` ${grouped} `) };
  }
  const [, host, path] = query.match(LINK) ?? [];
  return host ? linkSearch(host, path) : wordSearch(query);
}

/** `alfa.cz` is not `betalfa.cz`. A link to an inner page finds its site, also on a shared platform. */
function linkSearch(host, path = "") {
  const whole = (text) => new RegExp(`${text.startsWith("@") ? "" : "(?<![a-z\\d-])"}${text.replace(/\W/g, "\\$&")}`);
  const page = path.replace(/[?#].*|\/$/g, "");
  const link = whole(host + page);
  const isOn = (site) => site === host || (site?.includes("/") && `${host}${page}/`.startsWith(`${site}/`));
  return { test: (texts) => isOn(texts.site) || link.test(texts.folded), rank: (row) => (isOn(row.site) ? 0 : 1) };
}

/** Every word must be there, and a short number belongs to the word before it. */
function wordSearch(query) {
  // Initials become one term in capitals, which tells them from the start of a word.
  const marked = query
    .replace(/\||\b(?:https?:\/\/|www\.|cz ?(?=\d{8}))/g, " ")
    .replace(LIMITED, (form, at) => (at || form !== "sro" ? " SRO " : form))
    .replace(INITIALS, (initials) => initials.replace(/[^a-z]/g, "").toUpperCase());
  const terms = plain(marked).match(/\S+(?: \d{1,4}(?= ))*/g);
  if (!terms) return { test: () => !query };
  const patterns = terms.map(termPattern);
  const wholeWords = terms.map((term) => new RegExp(` ${spelled(term)} `, "u"));
  const nameStart = new RegExp(`(?:^|\\|) ${terms.map(spelled).join(" ")} `, "u");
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

/** Initials and short words may be written with or without dots: "TJ" is "T.J.", and "as" is "a.s.". */
const spelled = (term) => term.replace(/^(?:[A-Z]+|[a-z]{2,3})(?= |$)/, (word) => [...word.toLowerCase()].join(" ?"));

function termPattern(term) {
  const [word, ...numbers] = term.split(" ");
  if (/^\d+$/.test(word) && word.length < SHORTEST_CODE) return new RegExp(` ${term} `);
  const whole = ` ${spelled(word)}(?= )`;
  const partial = word.length < SHORTEST_INFIX ? ` ${word}` : word;
  // "Kovářská 14" is also "Kovářská 640/14".
  const end = numbers.length ? `\\S* (?:\\d{1,4} )?${numbers.join(" ")}[a-z]? ` : "";
  return new RegExp(`(?:${partial}|${whole})${end}`, "u");
}
