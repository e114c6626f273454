// Finds companies by whatever a person has at hand: a name, an address, a phone, an IČO, a link or an e-mail.

const SHORTEST_CODE = 5; // fewer digits are a house or district number, which must match whole
const SHORTEST_INFIX = 4; // "servis" finds "Autoservis", but "ova" only starts words
const NUMBER = /^(?:cz|ico?|dic|tel)?[:. ]*(?:cz)? ?([+(]*\d[\d ().\/–-]*)$/;
const LIMITED = /(\S) (?:sro|spol (?:s r ?o|sro)) /; // other ways to write "s.r.o." after a name
const LINK = /^(?:[a-z]+:\/*)?(?:www\.)?([^\s\/?#]*(?:@[^\s\/?#]*|\.[a-z]{2,}))(?::\d+)?([\/?#]\S*)?$/;

const fold = (text) =>
  text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();
const withoutCountry = (digits) => digits.replace(/^(?:00)?420(?=\d{9}$)/, "");

/** Words between single spaces, with phones and postcodes as one word each, and "|" between values. */
function plain(folded) {
  const joined = folded.replace(
    /(?:(?:\+|\b00)420[ -]?|\b)(\d{3})[ .-]?(\d{3})[ .-]?(\d{3})\b|\b(\d{3}) (\d\d)\b/g,
    "$1$2$3$4$5",
  );
  return ` ${joined.replace(/[^\p{L}\d|]+/gu, " ")} `;
}

/** Made on first use, since most reports are opened for a look and never searched. */
function textsOf(row) {
  if (!row.texts) {
    const cells = (row.cells ?? []).flat().map(([, cell]) => cell);
    const values = [row.name, row.brand, row.site, row.ico, row.town, row.phone, row.email, row.more, ...cells];
    const folded = fold(values.filter(Boolean).join(" | "));
    row.texts = { folded, plain: plain(folded) };
  }
  return row.texts;
}

/** A test for rows. Every word must be there, and a short number belongs to the word before it. */
export function matcher(typed) {
  const query = fold(typed).trim().replace(/\s+/g, " ");
  const number = query.match(NUMBER)?.[1];
  const digits = number && withoutCountry(number.replace(/^\(?\+420/, "").replace(/\D/g, ""));
  if (digits?.length >= SHORTEST_CODE) {
    const grouped = plain(number).trim(); // as in an account or a house number
    return (row) => textsOf(row).plain.includes(digits) || textsOf(row).plain.includes(` ${grouped} `);
  }
  const [, host, path] = query.match(LINK) ?? [];
  if (host) return linkMatcher(host, path);
  const terms = plain(query.replaceAll("|", " ").replace(/\b(?:https?:\/\/|www\.|cz ?(?=\d{8}))/g, ""))
    .replace(LIMITED, "$1 s r o ")
    .match(/\S+(?: \d{1,4}(?= ))*/g)
    ?.map(pattern);
  return (row) => (terms ? terms.every((term) => term.test(textsOf(row).plain)) : !query);
}

/** `alfa.cz` is not `betalfa.cz`. A link to an inner page finds its site, also on a shared platform. */
function linkMatcher(host, path = "") {
  const whole = (text) => new RegExp(`${text.startsWith("@") ? "" : "(?<![a-z\\d-])"}${text.replace(/\W/g, "\\$&")}`);
  const page = path.replace(/[?#].*|\/$/g, "");
  const link = whole(host + page);
  const isOn = (site) => site === host || (site?.includes("/") && `${host}${page}/`.startsWith(`${site}/`));
  return (row) => isOn(row.site) || link.test(textsOf(row).folded);
}

function pattern(term) {
  const [word, ...numbers] = term.split(" ");
  if (/^\d+$/.test(word) && word.length < SHORTEST_CODE) return new RegExp(` ${term} `);
  const start = word.length < SHORTEST_INFIX ? " " : "";
  // "Kovářská 14" is also "Kovářská 640/14".
  const end = numbers.length ? `\\S* (?:\\d{1,4} )?${numbers.join(" ")}[a-z]? ` : "";
  return new RegExp(start + word + end, "u");
}
