// Czech or English, by the browser's language unless the address names one.

import { embedded, h } from "shared/dom.js";

const all = embedded("words");
const asked = [new URLSearchParams(location.search).get("language"), ...navigator.languages];
const codes = asked.map((tag) => tag?.slice(0, 2).replace("sk", "cs"));

export const language = codes.find((code) => Object.hasOwn(all, code)) ?? "en";
document.documentElement.lang = language;

const { page, fields, values } = all[language];
const locale = { cs: "cs", en: "en-GB" }[language];
const plurals = new Intl.PluralRules(locale);
const numbers = new Intl.NumberFormat(locale);
const percents = new Intl.NumberFormat(locale, { style: "percent", maximumFractionDigits: 1 });

/** `t("table.range", { first, last })`. An entry with plural forms goes by `count`. */
export function t(key, given = {}) {
  const [section, name] = key.split(".");
  const entry = page[section][name];
  const text = typeof entry === "string" ? entry : (entry[plurals.select(given.count)] ?? entry.other);
  return text.replace(/\{(\w+)\}/g, (_, slot) => (typeof given[slot] === "number" ? number(given[slot]) : given[slot]));
}

/** A message from Python has its `text` in each language. One that an earlier version stored is a plain string. */
export const worded = (message, wanted = language) => message?.text?.[wanted] ?? message;
/** Names of companies and towns are in Czech order, whatever the page's language. */
export const { compare } = new Intl.Collator("cs", { numeric: true });

const lookUp = (table, code) => (table && Object.hasOwn(table, code) ? table[code] : undefined);
/** Wherever a field is named, an answer to the user's own question is `answers.NAME`. */
export const questionOf = (field) => field.match(/^answers\.(.+)/)?.[1];
export const fieldName = (name) => questionOf(name) ?? lookUp(fields, name) ?? name.replaceAll("_", " ");
export const valueName = (field, code) =>
  lookUp(lookUp(values, field.split(".")[0]), code)?.replace(/^./, (first) => first.toUpperCase()) ?? code;
export const hasName = (field) => Object.hasOwn(fields, field);
export const number = (count) => numbers.format(count);
export const moment = (iso) => new Date(iso).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });
export const day = (iso) => new Date(iso).toLocaleDateString(locale, { dateStyle: "medium" });

/** Only all is 100%, and only none is 0%. */
export function share(part, whole) {
  const fraction = whole ? part / whole : 0;
  if (fraction > 0 && fraction < 0.01) return `<${percents.format(0.01)}`;
  return percents.format(fraction > 0.99 ? Math.floor(fraction * 1000) / 1000 : Math.round(fraction * 100) / 100);
}

export function languageSwitch() {
  const [other, name] = language === "cs" ? ["en", "English"] : ["cs", "Česky"];
  const onclick = () => {
    const query = new URLSearchParams(location.search);
    query.set("language", other);
    location.search = query;
  };
  return h("button.plain", { lang: other, onclick }, name);
}
