// The editor in which the user types a field's right value. The server checks it as `firmy correct` does.

import { elementByKey, embeddedJson, h, toast } from "shared/dom.js";
import { fieldName, questionOf, t, valueName } from "shared/words.js";
import { showingErrors } from "app/api.js";

const { correctable } = embeddedJson("settings"); // by field: the values to choose from, if it has a fixed set

export const correctableFields = Object.keys(correctable);
export const isCorrectable = (field) => Object.hasOwn(correctable, field) || Boolean(questionOf(field));

/**
 * Gives `parent` the editor of a field if one is open, and returns the function that opens it. What is typed is kept in
 * `drafts`, so the editor comes back as it was when its surroundings are redrawn.
 * `save(seen, text)` may throw, and `onClose` follows both saving and giving up.
 */
export function attachEditor(parent, drafts, { field, record, save, onClose }) {
  const key = `${record.id} ${field}`;
  const show = () => {
    parent.querySelector(".editor")?.remove();
    const draft = drafts.get(key);
    const close = () => {
      drafts.delete(key);
      draft.form.remove(); // saving may have replaced the form that this call made
      onClose?.();
    };
    parent.append(editorForm(draft, field, record, save, close));
    return draft.input;
  };
  if (drafts.has(key)) show();
  return () => {
    if (!drafts.has(key)) drafts.set(key, { seen: record.texts[field], errorBox: h("div") });
    const input = show();
    input.focus();
    input.select?.();
  };
}

/** Returns a new form for the draft, which takes over the text and caret of the draft's earlier form. */
function editorForm(draft, field, record, save, close) {
  const earlier = draft.input;
  const text = earlier?.value ?? (questionOf(field) ? valueName(field, draft.seen) : draft.seen);
  const options = correctable[field]?.map((value) =>
    h("option", { value, selected: value === text }, valueName(field, value)),
  );
  const properties = { ariaLabel: fieldName(field), "data-key": `editor ${field}` };
  const input = options
    ? h("select", properties, h("option"), options)
    : h("input", { ...properties, value: text, spellcheck: false });
  if (earlier && !options) input.setSelectionRange(earlier.selectionStart, earlier.selectionEnd);
  const buttons = h(
    "div.row",
    h("button.primary", t("editor.save")),
    h("button", { type: "button", onclick: close }, t("editor.cancel")),
  );
  const advice = questionOf(field) ? t("questions.editor") : Array.isArray(record[field]) && t("editor.several");
  const hint = advice && h("small", advice);
  const form = h("form.editor", input, hint, draft.errorBox, buttons);
  form.onsubmit = (event) => {
    event.preventDefault();
    // If a save was refused because the value had changed, the user has now seen the new value and may replace it.
    const seen = draft.wasStale ? record.texts[field] : draft.seen;
    showingErrors(draft.errorBox, () =>
      save(seen, input.value).then(close, (error) => {
        draft.wasStale ||= error.isStale;
        throw error;
      }),
    );
  };
  form.onkeydown = (event) => {
    event.stopPropagation();
    if (event.key !== "Escape") return;
    event.preventDefault();
    close();
  };
  return Object.assign(draft, { input, form }).form;
}

/** Adds the buttons that correct a field and undo its correction to the field's section of the details. */
export function addCorrecting(results, row, record, field, section) {
  const undo = () =>
    results.undo(row.id, record.decided[field]).then(
      () => toast(t("review.undone")),
      (error) => toast(error.message),
    );
  const open =
    isCorrectable(field) &&
    attachEditor(section, results.drafts, {
      field,
      record,
      save: (seen, text) => results.decide(row.id, field, seen, text).then(() => toast(t("editor.saved"))),
      onClose: () => elementByKey(document, field)?.focus(),
    });
  const label = t("editor.edit_field", { field: fieldName(field) });
  section.firstChild.after(
    h(
      "div.correcting",
      field in record.decided && h("button.plain", { onclick: undo, "data-key": `undo ${field}` }, t("editor.undo")),
      open && h("button.plain", { onclick: open, ariaLabel: label, "data-key": field }, t("editor.edit")),
    ),
  );
}
