// Formats values, and the evidence from the site that each came from.

import { externalLink, h } from "shared/dom.js";
import { percentText, questionOf, t, valueName } from "shared/words.js";

const DAYS = ["Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"];
const BADGE_CLASSES = { ok: "good", partial: "warning", unreachable: "bad", blocked: "bad" };

export const nameOf = (row) => row.name ?? t("table.nameless");
export const countDoubtedFields = (row) => new Set(row.doubts?.map((doubt) => doubt.field)).size;
/** Orders doubts by their ranks, which are lists of numbers. The most useful doubt comes first. */
export const byRank = (one, other) => one.rank.map((part, index) => part - other.rank[index]).find(Boolean) ?? 0;
/** Returns the row's doubt that its site belongs to another company or place, if it has one. */
export const identityDoubt = (row) => row.doubts?.find(({ kind }) => kind.startsWith("another_"));
export const statusBadge = (status) =>
  h(`span.badge.${BADGE_CLASSES[status] ?? "neutral"}`, valueName("status", status));
export const phoneText = (phone) => phone?.replace(/^\+420(\d{3})(\d{3})(\d{3})$/, "+420 $1 $2 $3");
export const isEmpty = (value) =>
  value === null || value === undefined || value === "" || (typeof value === "object" && !Object.keys(value).length);

export const answerFields = (record) => Object.keys(record?.answers ?? {}).map((name) => `answers.${name}`);
/** Returns a field of a record. An answer to the user's question can also be taken from a table row. */
export const valueOf = (record, field) => (questionOf(field) ? record.answers?.[questionOf(field)] : record[field]);

/** Returns any value as text. `separator` stands between the parts of an object, such as days of opening hours. */
export function valueText(field, value, separator = "\n") {
  if (isEmpty(value)) return "";
  if (Array.isArray(value)) return value.map((each) => valueText(field, each, ", ")).join("; ");
  if (field === "opening_hours" && typeof value === "object") return hoursLines(value).join(separator);
  if (typeof value === "object") {
    return Object.entries(value)
      .map(([name, each]) => valueText(name, each, separator))
      .filter(Boolean)
      .join(separator);
  }
  return field === "phones" ? phoneText(String(value)) : valueName(field, String(value));
}

/** Returns opening hours as lines of text. Consecutive days with equal hours share a line. */
function hoursLines(hours) {
  const names = t("details.days").split(" ");
  const lines = [];
  DAYS.forEach((day, index) => {
    if (!hours[day]) return;
    if (hours[day] === hours[DAYS[index - 1]]) lines.at(-1).last = names[index];
    else lines.push({ first: names[index], spans: hours[day].replaceAll("-", "–").replaceAll(",", ", ") });
  });
  return lines.map(({ first, last, spans }) => `${first}${last ? `–${last}` : ""} ${spans}`);
}

/** Returns the elements that show each of a field's values, followed by its evidence. */
export function valuesWithEvidence(record, field) {
  const held = valueOf(record, field);
  if (isEmpty(held)) return h("p.quiet", questionOf(field) ? valueName(field, "unknown") : t("details.missing"));
  const isList = Array.isArray(held);
  const evidence = record.evidence[field] ?? [];
  return (isList ? held : [held]).map((value) => [
    h("p.value", externalLink(valueText(field, value))),
    evidence.filter((entry) => !isList || entry.value === value).map((entry) => evidenceQuote(entry, field)),
  ]);
}

/** Returns one piece of evidence: the sentence, its page, the method and the confidence. */
function evidenceQuote({ page, text, sentence, method, confidence }, field) {
  // An answer's confidence is not a measured probability, so it is not shown. A "no" may have no sentence to quote.
  const isAnswer = questionOf(field);
  if (isAnswer && method === "regex") sentence ||= t("questions.not_stated");
  if (field === "country" && text.startsWith("language: ")) [text, sentence] = ["", t("details.by_language")];
  const source = [
    page && externalLink(page, page.replace(/^https?:\/\/(www\.)?|\/$/g, "")),
    valueName("method", method),
    method !== "user" && !isAnswer && t("details.sure", { share: percentText(Math.min(confidence, 0.99), 1) }),
  ];
  return h(
    "blockquote",
    text ? withValueMarked(sentence || text, text) : sentence,
    h(
      "small",
      source.filter(Boolean).map((part, index) => [index && " · ", h("span", part)]),
    ),
  );
}

/** Returns the sentence with the value highlighted, also if other punctuation stands between the value's words. */
function withValueMarked(sentence, text) {
  const words = text.match(/[\p{L}\d]+/gu) ?? [];
  const [found] = sentence.includes(text)
    ? [text]
    : (sentence.match(new RegExp(words.join("[^\\p{L}\\d]*"), "iu")) ?? []);
  if (!found) return sentence;
  const start = sentence.indexOf(found);
  return [sentence.slice(0, start), h("mark", found), sentence.slice(start + found.length)];
}

/** Returns a definition list of the pairs of a name and a value, without the empty values. */
export function definitionList(pairs) {
  const stated = pairs.filter(([, value]) => value);
  return h(
    "dl.facts",
    stated.map(([name, value]) => [h("dt", name), h("dd", externalLink(value))]),
  );
}
