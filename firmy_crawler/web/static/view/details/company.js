// Everything that is known of one company, most useful first.

import { h, outsideLink } from "shared/dom.js";
import { notice } from "shared/notices.js";
import { day, fieldName, hasName, questionOf, t, valueName, worded } from "shared/words.js";
import { FIELDS } from "view/filters/facets.js";
import { answerFields, doubtOfIdentity, facts, isEmpty, statusBadge, valueText, valuesWithEvidence } from "view/values.js";

const FIRST = ["phones", "emails", "company_name", "trade_name", "company_in", "vat_id", "company_address"];
const BRIEF = ["industry", "org_type", "municipality", "district", "region", "cms", "is_shop", "found_by"];
const QUOTED = [...FIRST, ...FIELDS.filter((field) => ![...FIRST, ...BRIEF, "description"].includes(field))];
const OF_A_LISTING = ["name", "categories", "address", "rating", "url"];

/** In the app, `editing` has the `fields` that can be corrected, and `addButtons` for the section of each. */
export function companySections(row, record, editing) {
  const doubtsOf = (field) => row.doubts?.filter((doubt) => doubt.field === field) ?? [];
  const decided = Object.keys(record.decided ?? {});
  const editable = editing?.fields ?? [];
  const isMarked = (field) => doubtsOf(field).length || decided.includes(field);
  const others = [...BRIEF, "description"].filter((field) => isMarked(field) || editable.includes(field));
  const quoted = [...QUOTED, ...others].filter(
    (field) => !isEmpty(record[field]) || isMarked(field) || (editing && FIRST.includes(field)),
  );
  const fieldSection = (field) => {
    // A doubt about the register's answer or a directory's entry has no field in the record.
    const isInRecord = field in record || questionOf(field);
    const values = isInRecord ? valuesWithEvidence(record, field) : h("p.value", record.texts[field]);
    const element = section(fieldName(field), values, doubtsOf(field).map(doubtNote));
    editing?.addButtons(row, record, field, element);
    return element;
  };
  const missing = [...new Set([...decided, ...editable])].filter((field) => !quoted.includes(field) && !questionOf(field));
  const brief = BRIEF.filter((field) => !quoted.includes(field) && !isEmpty(record[field]));
  return [
    introduction(row, record),
    [...answerFields(record), ...quoted].map(fieldSection),
    record.branches.length && section(fieldName("branches"), record.branches.map(branch)),
    brief.length &&
      section(t("details.about"), facts(brief.map((field) => [fieldName(field), valueText(field, record[field])]))),
    !isEmpty(record.register) && section(t("details.register"), registered(record.register)),
    record.listings.map((listing) => section(t("details.listing"), listed(listing))),
    row.cells?.map((cells) => section(t("details.row"), facts(cells))),
    missing.map(fieldSection),
  ];
}

const section = (title, ...content) => h("section", h("h3", title), content);
const doubtNote = ({ kind, theirs }) => h("p.doubt", valueName("doubt", kind), theirs && [": ", h("strong", worded(theirs))]);
const branch = ({ name, ...rest }) => h("p.branch", name && h("strong", name, "\n"), valueText("branches", rest));

function introduction(row, record) {
  const mistaken = doubtOfIdentity(row);
  const when = Date.parse(record.crawled_at) && t("details.crawled", { day: day(record.crawled_at) });
  return h(
    "div.introduction",
    h("p", statusBadge(row.status), " ", row.site && outsideLink(record.url, row.site), " ", h("small", when)),
    row.detail && h("p.quiet", worded(row.detail)),
    record.aliases.length && h("p.quiet", t("details.aliases", { sites: record.aliases.join(", ") })),
    record.description && h("p", record.description),
    mistaken && notice(valueName("doubt", mistaken.kind), mistaken.theirs && `: ${worded(mistaken.theirs)}`),
    row.flags && notice(`${t("details.register")}: ${valueText("register_flags", row.flags)}`),
  );
}

function registered({ flags, ...register }) {
  register.directors &&= register.directors.map(({ name, role }) => (role ? `${name} (${role})` : name));
  const named = Object.entries(register)
    .map(([key, value]) => [`register_${key}`, value])
    .filter(([column]) => hasName(column));
  return facts(named.map(([column, value]) => [fieldName(column).replace(/^[^:]*: /, ""), valueText(column, value)]));
}

const listed = (listing) =>
  facts([
    ...OF_A_LISTING.map((key) => [t(`listing.${key}`), valueText(key, listing[key])]),
    ...["phones", "emails"].map((field) => [fieldName(field), valueText(field, listing[field])]),
  ]);
