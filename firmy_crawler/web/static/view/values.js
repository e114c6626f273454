// How a value reads, and the words on the site that it came from.

import { h, outsideLink } from "shared/dom.js";
import { questionOf, share, t, valueName } from "shared/words.js";

const DAYS = ["Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"];
const TONES = { ok: "good", partial: "warning", unreachable: "bad", blocked: "bad" };

export const nameOf = (row) => row.name ?? t("table.nameless");
export const doubtedFields = (row) => new Set(row.doubts?.map((doubt) => doubt.field)).size;
export const doubtOfIdentity = (row) => row.doubts?.find(({ kind }) => kind.startsWith("another_"));
export const statusBadge = (status) => h(`span.badge.${TONES[status] ?? "neutral"}`, valueName("status", status));
export const phoneText = (phone) => phone?.replace(/^\+420(\d{3})(\d{3})(\d{3})$/, "+420 $1 $2 $3");
export const isEmpty = (value) =>
  value === null || value === undefined || value === "" || (typeof value === "object" && !Object.keys(value).length);

export const answerFields = (record) => Object.keys(record?.answers ?? {}).map((name) => `answers.${name}`);
/** Of a record, or for an answer also of a row. */
export const valueOf = (record, field) => (questionOf(field) ? record.answers?.[questionOf(field)] : record[field]);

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

/** Days with equal hours share a line. */
function hoursLines(hours) {
  const names = t("details.days").split(" ");
  const lines = [];
  DAYS.forEach((day, place) => {
    if (!hours[day]) return;
    if (hours[day] === hours[DAYS[place - 1]]) lines.at(-1).last = names[place];
    else lines.push({ first: names[place], spans: hours[day].replaceAll("-", "–").replaceAll(",", ", ") });
  });
  return lines.map(({ first, last, spans }) => `${first}${last ? `–${last}` : ""} ${spans}`);
}

/** Each of a field's values, followed by its evidence. */
export function valuesWithEvidence(record, field) {
  const held = valueOf(record, field);
  if (isEmpty(held)) return h("p.quiet", questionOf(field) ? valueName(field, "unknown") : t("details.missing"));
  const isList = Array.isArray(held);
  const evidence = record.evidence[field] ?? [];
  return (isList ? held : [held]).map((value) => [
    h("p.value", outsideLink(valueText(field, value))),
    evidence.filter((entry) => !isList || entry.value === value).map((entry) => quotation(entry, field)),
  ]);
}

function quotation({ page, text, sentence, method, confidence }, field) {
  // The confidence of an answer is no measured chance. A no that has no sentence rests on the pages' silence.
  const isAnswer = questionOf(field);
  if (isAnswer && method === "regex") sentence ||= t("questions.not_stated");
  const source = [
    page && outsideLink(page, page.replace(/^https?:\/\/(www\.)?|\/$/g, "")),
    valueName("method", method),
    method !== "user" && !isAnswer && t("details.sure", { share: share(Math.min(confidence, 0.99), 1) }),
  ];
  return h(
    "blockquote",
    text ? marked(sentence || text, text) : sentence,
    h(
      "small",
      source.filter(Boolean).map((part, place) => [place && " · ", h("span", part)]),
    ),
  );
}

/** The sentence may part the value's words otherwise, as where an address stands on several lines. */
function marked(sentence, text) {
  const words = text.match(/[\p{L}\d]+/gu) ?? [];
  const [found] = sentence.includes(text)
    ? [text]
    : (sentence.match(new RegExp(words.join("[^\\p{L}\\d]*"), "iu")) ?? []);
  if (!found) return sentence;
  const start = sentence.indexOf(found);
  return [sentence.slice(0, start), h("mark", found), sentence.slice(start + found.length)];
}

/** Names and values, without the empty ones. */
export function facts(pairs) {
  const stated = pairs.filter(([, value]) => value);
  return h(
    "dl.facts",
    stated.map(([name, value]) => [h("dt", name), h("dd", outsideLink(value))]),
  );
}
