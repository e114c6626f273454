// What rows can be narrowed by. Choices within a facet widen the view, and each further facet narrows it.

import { embedded } from "shared/dom.js";
import { fieldName, questionOf, t, valueName, worded } from "shared/words.js";
import { answerFields, valueOf } from "view/values.js";

export const { fields: FIELDS } = embedded("settings");

export const has = (row, field) => row.filled[FIELDS.indexOf(field)] === "1";
const checksOf = (row) => [...new Set(row.doubts?.map((doubt) => doubt.kind))];

// The address names a cause in English, so that a link shows the same companies in either language.
const causeLabels = new Map();

/** Returns why a site was not read, without the site's own name, so that equal causes count together. */
function causeOf(row) {
  if (!row.detail || row.status === "ok") return [];
  const general = (text) => text.replace(/(?:[\w-]+\.)+[a-z]{2,}/g, (host) => (host.endsWith(row.site) ? "…" : host));
  const cause = general(worded(row.detail, "en"));
  if (!causeLabels.has(cause)) causeLabels.set(cause, general(worded(row.detail)));
  return [cause];
}

const single = (name, of = (row) => row[name]) => ({
  name,
  title: t(`facets.${name}`),
  values: (row) => [of(row) ?? "-"],
  label: (value) => (value === "-" ? t("facets.none") : valueName(name, value)),
});
const several = (name, of, label) => ({ name, title: t(`facets.${name}`), values: (row) => of(row) ?? [], label });

/** An answer that lists several things, such as carriers, counts under each. */
const answerFacet = (name) => ({
  name,
  title: fieldName(name),
  values: (row) => String(valueOf(row, name) ?? "unknown").split("; "),
  label: (value) => valueName(name, value),
});

export const facetsOf = (rows) => [...answerFields(rows[0]).map(answerFacet), ...FACETS];
const answersIn = (address) => [...new Set(address.keys())].filter(questionOf);

const FACETS = [
  single("status"),
  several("check", checksOf, (kind) => valueName("doubt", kind)),
  several(
    "flag",
    (row) => row.flags,
    (flag) => valueName("register_flags", flag),
  ),
  single("industry"),
  { ...single("town"), isSearched: true },
  single("region"),
  single("org_type"),
  several("cause", causeOf, (cause) => causeLabels.get(cause) ?? cause),
];

/** The filters that an address names, each with its words and its test. */
export function filtersIn(address) {
  const named = [...answersIn(address).map(answerFacet), ...FACETS.filter(({ name }) => address.has(name))];
  const facets = named.map(({ name, title, values, label }) => {
    const chosen = address.getAll(name);
    const chips = () => chosen.map((value) => ({ name, value, text: `${title}: ${label(value)}` }));
    return { name, chips, passes: (row) => values(row).some((value) => chosen.includes(value)) };
  });
  const fields = ["has", "lacks"].flatMap((name) =>
    address.getAll(name).map((value) => ({
      name: value,
      chips: () => [{ name, value, text: t(`facets.${name}_field`, { field: fieldName(value) }) }],
      passes: (row) => has(row, value) === (name === "has"),
    })),
  );
  return [...facets, ...fields];
}

export const filterNames = (address) => ["q", "has", "lacks", ...FACETS.map(({ name }) => name), ...answersIn(address)];
