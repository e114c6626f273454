// Typing a field's right value. The server checks it as `firmy correct` does.

import { embedded, h } from "shared/dom.js";
import { toast } from "shared/notices.js";
import { fieldName, t, valueName } from "shared/words.js";
import { reporting } from "app/api.js";

const { correctable } = embedded("settings"); // by field: the values to choose from, if it has a fixed set

export const isCorrectable = (field) => Object.hasOwn(correctable, field);

/** Appends the form to `parent`. `save(text)` may throw, and `onClose` follows both saving and giving up. */
export function openEditor(parent, { field, record, save, onClose }) {
  const text = record.texts[field];
  const options = correctable[field]?.map((value) =>
    h("option", { value, selected: value === text }, valueName(field, value)),
  );
  const input = options ? h("select", h("option"), options) : h("input", { value: text, spellcheck: false });
  input.ariaLabel = fieldName(field);
  const trouble = h("div");
  const close = () => {
    form.remove();
    onClose?.();
  };
  const buttons = h(
    "div.row",
    h("button.primary", t("editor.save")),
    h("button", { type: "button", onclick: close }, t("editor.cancel")),
  );
  const form = h(
    "form.editor",
    input,
    Array.isArray(record[field]) && h("small", t("editor.several")),
    trouble,
    buttons,
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    reporting(trouble, () => save(input.value).then(close));
  };
  form.onkeydown = (event) => {
    event.stopPropagation();
    if (event.key !== "Escape") return;
    event.preventDefault();
    close();
  };
  parent.querySelector(".editor")?.remove();
  parent.append(form);
  input.focus();
  input.select?.();
}

/** Gives a field's section of the details its buttons. */
export function addCorrecting(results, row, record, field, section) {
  if (!isCorrectable(field)) return;
  const decide = (action, text) =>
    results
      .decide(action, row.id, field, text)
      .then(() => toast(t(action === "undo" ? "review.undone" : "editor.saved")));
  const open = () =>
    openEditor(section, { field, record, save: (text) => decide("correct", text), onClose: () => edit.focus() });
  const edit = h(
    "button.plain",
    { onclick: open, ariaLabel: t("editor.edit_field", { field: fieldName(field) }), "data-key": field },
    t("editor.edit"),
  );
  const undo =
    record.corrected.includes(field) &&
    h(
      "button.plain",
      { onclick: () => decide("undo").catch((error) => toast(error.message)), "data-key": field },
      t("editor.undo"),
    );
  section.firstChild.after(h("div.correcting", undo, edit));
}
