// Everything that is known of one company, most useful first.

import { embeddedJson, externalLink, h, notice } from "shared/dom.js";
import { dateText, fieldName, hasFieldName, language, messageText, questionOf, t, valueName } from "shared/words.js";
import { FIELDS } from "view/filters/facets.js";
import {
  answerFields,
  definitionList,
  identityDoubt,
  isEmpty,
  statusBadge,
  valueText,
  valuesWithEvidence,
} from "view/values.js";

const MAIN_FIELDS = ["phones", "emails", "company_name", "trade_name", "company_in", "vat_id", "company_address"];
const SUMMARY_FIELDS = ["industry", "org_type", "municipality", "district", "region", "cms", "is_shop", "found_by"];
const FIELDS_WITH_EVIDENCE = [
  ...MAIN_FIELDS,
  ...FIELDS.filter((field) => ![...MAIN_FIELDS, ...SUMMARY_FIELDS, "description"].includes(field)),
];
const { placePrefix: PLACE_PREFIX } = embeddedJson("settings");
const LISTING_KEYS = ["name", "categories", "address", "rating", "url"];

/** Returns the sections of a company's details. In the app, `editing` has the correctable `fields` and `addButtons`. */
export function companySections(row, record, editing) {
  const doubtsOf = (field) => row.doubts?.filter((doubt) => doubt.field === field) ?? [];
  const decided = Object.keys(record.decided ?? {});
  const editable = editing?.fields ?? [];
  const isMarked = (field) => doubtsOf(field).length || decided.includes(field);
  const others = [...SUMMARY_FIELDS, "description"].filter((field) => isMarked(field) || editable.includes(field));
  const quoted = [...FIELDS_WITH_EVIDENCE, ...others].filter(
    (field) => !isEmpty(record[field]) || isMarked(field) || (editing && MAIN_FIELDS.includes(field)),
  );
  const fieldSection = (field) => {
    // A doubt about the register's answer or a directory's entry has no field in the record.
    const isInRecord = field in record || questionOf(field);
    const values = isInRecord ? valuesWithEvidence(record, field) : h("p.value", record.texts[field]);
    const element = section(fieldName(field), values, doubtsOf(field).map(doubtNote));
    editing?.addButtons(row, record, field, element);
    return element;
  };
  const missing = [...new Set([...decided, ...editable])].filter(
    (field) => !quoted.includes(field) && !questionOf(field),
  );
  const brief = SUMMARY_FIELDS.filter((field) => !quoted.includes(field) && !isEmpty(record[field]));
  return [
    introduction(row, record),
    [...answerFields(record), ...quoted].map(fieldSection),
    record.branches.length && section(fieldName("branches"), record.branches.map(branchParagraph)),
    brief.length &&
      section(
        t("details.about"),
        definitionList(brief.map((field) => [fieldName(field), valueText(field, record[field])])),
      ),
    !isEmpty(record.register) && section(t("details.register"), registerFacts(record.register)),
    record.listings.map((listing) => section(t("details.listing"), listingFacts(listing))),
    row.cells?.map((cells) => section(t("details.row"), definitionList(cells))),
    missing.map(fieldSection),
  ];
}

const section = (title, ...content) => h("section", h("h3", title), content);
const doubtNote = ({ kind, theirs }) =>
  h("p.doubt", valueName("doubt", kind), theirs && [": ", h("strong", messageText(theirs))]);
const branchParagraph = ({ name, ...rest }) =>
  h("p.branch", name && h("strong", name, "\n"), valueText("branches", rest));

/** Returns the top of the details: the status, site and description, and any warning about the company. */
function introduction(row, record) {
  const doubt = identityDoubt(row);
  const when = Date.parse(record.crawled_at) && t("details.crawled", { day: dateText(record.crawled_at) });
  return h(
    "div.introduction",
    h("p", statusBadge(row.status), " ", row.site && externalLink(record.url, row.site), " ", h("small", when)),
    row.detail && h("p.quiet", messageText(row.detail)),
    record.aliases.length && h("p.quiet", t("details.aliases", { sites: record.aliases.join(", ") })),
    record.description && h("p", record.description),
    doubt && notice(valueName("doubt", doubt.kind), doubt.theirs && `: ${messageText(doubt.theirs)}`),
    row.flags && notice(`${t("details.register")}: ${valueText("register_flags", row.flags)}`),
  );
}

/** Returns what the register says of the company, without the register's name before each label. */
function registerFacts({ flags, ...register }) {
  register.directors &&= register.directors.map(({ name, role }) => (role ? `${name} (${role})` : name));
  const named = Object.entries(register)
    .map(([key, value]) => [`register_${key}`, value])
    .filter(([column]) => hasFieldName(column));
  return definitionList(
    named.map(([column, value]) => [fieldName(column).replace(/^[^:]*: /, ""), valueText(column, value)]),
  );
}

/** Returns what a listing says. A place's categories are a Czech name, if there is one, and then its English code. */
function listingFacts(listing) {
  if (listing.id.startsWith(PLACE_PREFIX))
    listing = { ...listing, categories: listing.categories.at(language === "cs" ? 0 : -1)?.replaceAll("_", " ") };
  return definitionList([
    ...LISTING_KEYS.map((key) => [t(`listing.${key}`), valueText(key, listing[key])]),
    ...["phones", "emails"].map((field) => [fieldName(field), valueText(field, listing[field])]),
  ]);
}
