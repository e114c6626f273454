// One value to decide: what was found and where, what contradicts it, and the choices.

import { h, outsideLink } from "shared/dom.js";
import { fieldName, questionOf, t, valueName, worded } from "shared/words.js";
import { reporting } from "app/api.js";
import { attachEditor, isCorrectable } from "app/run/editor.js";
import { nameOf, valueText, valuesWithEvidence } from "view/values.js";

const KEY_CAPS = { ArrowLeft: "←", ArrowRight: "→" };

/** A button that the key with this `code` presses. With no `onclick` it is shown as unavailable. */
export function keyButton(code, label, onclick) {
  const properties = {
    onclick: onclick || null,
    ariaDisabled: onclick ? null : "true",
    "data-key": code,
    "aria-keyshortcuts": code.replace(/^(Digit|Key)/, ""),
  };
  return h("button", properties, h("kbd", { ariaHidden: "true" }, KEY_CAPS[code] ?? code.at(-1)), h("span", label));
}

/** `decide(entry, outcome, seen, text)` stores the choice. `seen` is the value that this card shows. */
export function decisionCard(entry, record, { drafts, decide, trouble }) {
  const { row, field, doubts, outcome } = entry;
  const editing = h("div");
  const choose =
    (outcome, text) =>
    // The second half of a double click would decide the next value, unseen.
    (event) =>
      event.detail < 2 && reporting(trouble, () => decide(entry, outcome, record.texts[field], text));
  const edit = attachEditor(editing, drafts, {
    field,
    record,
    save: (seen, text) => decide(entry, "corrected", seen, text),
    onClose: () => document.querySelector(".decision")?.focus(),
  });
  const theirs = doubts.find((doubt) => doubt.usable)?.theirs;
  // Of a list, only the doubted values go.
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
      h("p", row.site && outsideLink(record.url, row.site), outcome && h("span.good", ` ✓ ${t(`review.${outcome}`)}`)),
    ),
    h(
      "div.sides",
      h("section", h("h3", t("review.found")), found(record, field)),
      h(
        "div",
        doubts.filter((doubt, place) => !place || doubt.theirs || doubt.values).map((doubt) => objection(doubt, field)),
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

/** A doubt may also be about the register's answer, or about whose site it is. */
function found(record, field) {
  if (field in record || questionOf(field)) return valuesWithEvidence(record, field);
  if (field.startsWith("register_"))
    return h("p.value", valueText(field, record.register[field.replace("register_", "")]));
  return ["company_name", "trade_name", "company_address"].map(
    (each) => record[each] && valuesWithEvidence(record, each),
  );
}

function objection({ kind, theirs, columns, values }, field) {
  const value = worded(theirs) ?? valueText(field, values);
  return h(
    "section.against",
    h("h3", valueName("doubt", kind)),
    value && h("p.value", value),
    columns && h("small", t("review.columns", { count: columns.length, names: columns.join(", ") })),
  );
}
