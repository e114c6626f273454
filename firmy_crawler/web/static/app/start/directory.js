// Starts from the address of a directory's list.

import { h } from "shared/dom.js";
import { t } from "shared/words.js";
import { exampleButton, textField } from "app/start/fields.js";

export function directoryForm(demo) {
  const { input, element } = textField("address", t("directory.address"), t("directory.hint"));
  input.inputMode = "url";
  const example = demo && exampleButton(t("directory.example"), () => (input.value = demo.directory));
  return { element: h("div.fields", element, example), values: () => ({ start: input.value }) };
}
