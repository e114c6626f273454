// The facets that filter rows. A row must match one chosen value of every facet that has any chosen.

import { embeddedJson } from "shared/dom.js";
import { fieldName, messageText, questionOf, t, valueName } from "shared/words.js";
import { answerFields, valueOf } from "view/values.js";

export const { fields: FIELDS } = embeddedJson("settings");

export const hasField = (row, field) => row.filled[FIELDS.indexOf(field)] === "1";
const doubtKindsOf = (row) => [...new Set(row.doubts?.map((doubt) => doubt.kind))];

// The URL names a cause in English, so that a link shows the same companies in either language.
const causeLabels = new Map();

/** Returns why a site was not read, without the site's own name, so that equal causes count together. */
function causeOf(row) {
  if (!row.detail || row.status === "ok") return [];
  const general = (text) => text.replace(/(?:[\w-]+\.)+[a-z]{2,}/g, (host) => (host.endsWith(row.site) ? "…" : host));
  const cause = general(messageText(row.detail, "en"));
  if (!causeLabels.has(cause)) causeLabels.set(cause, general(messageText(row.detail)));
  return [cause];
}

/** Returns a facet in which a row has one value. "-" stands for none. */
const singleValueFacet = (name) => ({
  name,
  title: t(`facets.${name}`),
  values: (row) => [row[name] ?? "-"],
  label: (value) => (value === "-" ? t("facets.none") : valueName(name, value)),
});
/** Returns a facet in which a row has the list of values `of(row)`. */
const multiValueFacet = (name, of, label) => ({
  name,
  title: t(`facets.${name}`),
  values: (row) => of(row) ?? [],
  label,
});

/** Returns the facet of a user's question. An answer that lists several things, such as carriers, counts under each. */
const answerFacet = (name) => ({
  name,
  title: fieldName(name),
  values: (row) => String(valueOf(row, name) ?? "unknown").split("; "),
  label: (value) => valueName(name, value),
});

export const facetsOf = (rows) => [...answerFields(rows[0]).map(answerFacet), ...FACETS];
const answerFiltersIn = (params) => [...new Set(params.keys())].filter(questionOf);

const FACETS = [
  singleValueFacet("status"),
  multiValueFacet("check", doubtKindsOf, (kind) => valueName("doubt", kind)),
  multiValueFacet(
    "flag",
    (row) => row.flags,
    (flag) => valueName("register_flags", flag),
  ),
  singleValueFacet("industry"),
  { ...singleValueFacet("town"), hasSearchBox: true },
  singleValueFacet("region"),
  singleValueFacet("org_type"),
  multiValueFacet("cause", causeOf, (cause) => causeLabels.get(cause) ?? cause),
];

/** Returns the filters that the URL names, each with its `chips()` and its test `passes(row)`. */
export function filtersIn(params) {
  const named = [...answerFiltersIn(params).map(answerFacet), ...FACETS.filter(({ name }) => params.has(name))];
  const facets = named.map(({ name, title, values, label }) => {
    const chosen = params.getAll(name);
    const chips = () => chosen.map((value) => ({ name, value, text: `${title}: ${label(value)}` }));
    return { name, chips, passes: (row) => values(row).some((value) => chosen.includes(value)) };
  });
  const fields = ["has", "lacks"].flatMap((name) =>
    params.getAll(name).map((value) => ({
      name: value,
      chips: () => [{ name, value, text: t(`facets.${name}_field`, { field: fieldName(value) }) }],
      passes: (row) => hasField(row, value) === (name === "has"),
    })),
  );
  return [...facets, ...fields];
}

export const filterNames = (params) => [
  "q",
  "has",
  "lacks",
  ...FACETS.map(({ name }) => name),
  ...answerFiltersIn(params),
];
