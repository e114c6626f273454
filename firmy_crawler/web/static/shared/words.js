// Czech or English, by the browser's language unless the URL names one.

import { embeddedJson, h } from "shared/dom.js";

const all = embeddedJson("words");
const asked = [new URLSearchParams(location.search).get("language"), ...navigator.languages];
const codes = asked.map((tag) => tag?.slice(0, 2).replace("sk", "cs"));

export const language = codes.find((code) => Object.hasOwn(all, code)) ?? "en";
document.documentElement.lang = language;

const { page, fields, values } = all[language];
const locale = { cs: "cs", en: "en-GB" }[language];
const plurals = new Intl.PluralRules(locale);
const numbers = new Intl.NumberFormat(locale);
const percents = new Intl.NumberFormat(locale, { style: "percent", maximumFractionDigits: 1 });

/** Translates a key, as in `t("table.range", { first, last })`. `count` chooses among an entry's plural forms. */
export function t(key, given = {}) {
  const [section, name] = key.split(".");
  const entry = page[section][name];
  const text = typeof entry === "string" ? entry : (entry[plurals.select(given.count)] ?? entry.other);
  return text.replace(/\{(\w+)\}/g, (_, slot) =>
    typeof given[slot] === "number" ? numberText(given[slot]) : given[slot],
  );
}

/** Returns the text of a message from the server. One that an earlier version stored is a plain string already. */
export const messageText = (message, wanted = language) => message?.text?.[wanted] ?? message;
/** Compares two texts in Czech order, which names of companies and towns have in either language. */
export const compareCzech = new Intl.Collator("cs", { numeric: true }).compare;

const lookUp = (table, code) => (table && Object.hasOwn(table, code) ? table[code] : undefined);
/** Returns NAME for the field `answers.NAME`, which holds the answer to a user's question, and otherwise undefined. */
export const questionOf = (field) => field.match(/^answers\.(.+)/)?.[1];
export const fieldName = (name) => questionOf(name) ?? lookUp(fields, name) ?? name.replaceAll("_", " ");
/** Returns the capitalised words for a field's coded value, or the value itself if it has none. */
export const valueName = (field, code) =>
  lookUp(lookUp(values, field.split(".")[0]), code)?.replace(/^./, (first) => first.toUpperCase()) ?? code;
export const hasFieldName = (field) => Object.hasOwn(fields, field);
export const numberText = (count) => numbers.format(count);
export const dateTimeText = (iso) => new Date(iso).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });
export const dateText = (iso) => new Date(iso).toLocaleDateString(locale, { dateStyle: "medium" });

/** Returns `part / whole` as a percentage, which is never rounded to 0% or 100%. */
export function percentText(part, whole) {
  const fraction = whole ? part / whole : 0;
  if (fraction > 0 && fraction < 0.01) return `<${percents.format(0.01)}`;
  return percents.format(fraction > 0.99 ? Math.floor(fraction * 1000) / 1000 : Math.round(fraction * 100) / 100);
}

/** Returns the button that reloads the page in the other language. */
export function languageSwitch() {
  const [other, name] = language === "cs" ? ["en", "English"] : ["cs", "Česky"];
  const onclick = () => {
    const query = new URLSearchParams(location.search);
    query.set("language", other);
    location.search = query;
  };
  return h("button.plain", { lang: other, onclick }, name);
}
