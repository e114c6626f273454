// One value to decide: what was found and where, what contradicts it, and the choices.

import { externalLink, h } from "shared/dom.js";
import { fieldName, messageText, questionOf, t, valueName } from "shared/words.js";
import { showingErrors } from "app/api.js";
import { attachEditor, isCorrectable } from "app/run/editor.js";
import { nameOf, valueText, valuesWithEvidence } from "view/values.js";

const KEY_CAPS = { ArrowLeft: "←", ArrowRight: "→" };

/** Returns a button that the key with this `code` also presses. With no `onclick` it is shown as unavailable. */
export function keyButton(code, label, onclick) {
  const properties = {
    onclick: onclick || null,
    ariaDisabled: onclick ? null : "true",
    "data-key": code,
    "aria-keyshortcuts": code.replace(/^(Digit|Key)/, ""),
  };
  return h("button", properties, h("kbd", { ariaHidden: "true" }, KEY_CAPS[code] ?? code.at(-1)), h("span", label));
}

/**
 * Returns the content of the card for one queue entry. A choice calls `decide(entry, outcome, seen, text)`, where
 * `seen` is the value that the card shows.
 */
export function decisionCard(entry, record, { drafts, decide, errorBox }) {
  const { row, field, doubts, outcome } = entry;
  const editing = h("div");
  const choose =
    (outcome, text) =>
    // The second half of a double click would decide the next value, unseen.
    (event) =>
      event.detail < 2 && showingErrors(errorBox, () => decide(entry, outcome, record.texts[field], text));
  const edit = attachEditor(editing, drafts, {
    field,
    record,
    save: (seen, text) => decide(entry, "corrected", seen, text),
    onClose: () => document.querySelector(".decision")?.focus(),
  });
  const theirs = doubts.find((doubt) => doubt.usable)?.theirs;
  // From a list, only the doubted values are removed.
  const doubted = Array.isArray(record[field])
    ? record[field].filter((value) => doubts.some((doubt) => doubt.values?.includes(value)))
    : [];
  const rest = doubted.length ? record[field].filter((value) => !doubted.includes(value)).join("; ") : "";
  // Once the doubted values are gone, the same key must not remove the others.
  const canRemove = doubted.length || !(outcome || doubts.some((doubt) => doubt.values));
  const canCorrect = isCorrectable(field);
  return [
    h(
      "header",
      h("h2", nameOf(row), ": ", fieldName(field)),
      h("p", row.site && externalLink(record.url, row.site), outcome && h("span.good", ` ✓ ${t(`review.${outcome}`)}`)),
    ),
    h(
      "div.sides",
      h("section", h("h3", t("review.found")), doubtedValue(record, field)),
      h(
        "div",
        doubts
          .filter((doubt, index) => !index || doubt.theirs || doubt.values)
          .map((doubt) => objectionSection(doubt, field)),
      ),
    ),
    h(
      "div.choices",
      keyButton("Digit1", t(canCorrect ? "review.confirm" : "review.dismiss"), choose("confirmed")),
      canCorrect &&
        keyButton(
          "Digit2",
          theirs ? t("review.take", { value: theirs }) : t("review.nothing_to_take"),
          theirs && choose("corrected", theirs),
        ),
      canCorrect && keyButton("Digit3", t("review.edit"), edit),
      canCorrect &&
        keyButton(
          "Digit4",
          rest ? t("review.remove_some", { value: valueText(field, doubted) }) : t("review.remove"),
          canRemove && choose("removed", rest),
        ),
    ),
    editing,
  ];
}

/**
 * Returns the doubted value with its evidence. If the doubt is about whose site it is, returns the name and address.
 */
function doubtedValue(record, field) {
  if (field in record || questionOf(field)) return valuesWithEvidence(record, field);
  if (field.startsWith("register_"))
    return h("p.value", valueText(field, record.register[field.replace("register_", "")]));
  return ["company_name", "trade_name", "company_address"].map(
    (each) => record[each] && valuesWithEvidence(record, each),
  );
}

/** Returns the section that says why the value is doubted, and what the other side says. */
function objectionSection({ kind, theirs, columns, values }, field) {
  const value = messageText(theirs) ?? valueText(field, values);
  return h(
    "section.against",
    h("h3", valueName("doubt", kind)),
    value && h("p.value", value),
    columns && h("small", t("review.columns", { count: columns.length, names: columns.join(", ") })),
  );
}
