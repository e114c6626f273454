// The user's own questions, which any way of choosing the companies may have.

import { h } from "shared/dom.js";
import { t } from "shared/words.js";
import { checkbox, exampleButton, persistOverReload, textField } from "app/start/fields.js";

const READY_MADE = ["hiring", "languages", "carriers", "payment_methods", "certificates", "online_booking"];
const PARTS = ["name", "words", "pages"];
const EXAMPLE = { name: "Rozvoz", words: "rozvoz, rozvážíme", pages: "doprava, rozvoz" };

/** Returns the folded form of questions, and `values()`, which gives the typed and the ticked ones. */
export function questionsForm(demo) {
  const ready = READY_MADE.map((code) => ({ code, ...checkbox(t(`questions.${code}`), false, code) }));
  const rows = [];
  const own = h("div.fields");

  /** Adds the fields for one more question, and returns their inputs. */
  function addRow() {
    const fields = PARTS.map((part) =>
      textField(`question-${rows.length}-${part}`, t(`questions.${part}`), t(`questions.${part}_hint`)),
    );
    const inputs = Object.fromEntries(PARTS.map((part, index) => [part, fields[index].input]));
    // A row may stay empty. Once it has a name or pages, its words are required.
    const oninput = () => (inputs.words.required = Boolean((inputs.name.value + inputs.pages.value).trim()));
    for (const { input } of fields) input.required = false;
    oninput();
    rows.push(inputs);
    own.append(h("div.own", { oninput }, ...fields.map((field) => field.element)));
    return inputs;
  }

  function fillExample() {
    const inputs = rows.find((row) => ["", EXAMPLE.words].includes(row.words.value)) ?? addRow();
    for (const part of PARTS) inputs[part].value = EXAMPLE[part];
  }

  /** Returns the question in a row of inputs. One with no name is named after its first word or phrase. */
  const typed = ({ name, words, pages }) => ({
    name: name.value.trim() || words.value.match(/[\p{L}\d][\p{L}\d -]{0,40}/u)?.[0] || "",
    words: words.value.trim(),
    pages: pages.value.trim(),
  });
  const values = () => ({
    questions: [
      ...rows.map(typed).filter((question) => question.words),
      ...ready.filter(({ input }) => input.checked).map(({ code }) => ({ name: t(`questions.${code}`), ready: code })),
    ],
  });

  const keptRows = persistOverReload("questions", () => rows.length) ?? 1;
  while (rows.length < keptRows) addRow();
  const element = h(
    "details.questions",
    h("summary", t("questions.title")),
    h(
      "div.fields",
      h("p.quiet", t("questions.intro")),
      h("div.ready", ...ready.map((choice) => choice.element)),
      own,
      h(
        "div.row",
        exampleButton(t("questions.add"), () => addRow().name.focus()),
        demo && exampleButton(t("questions.example"), fillExample),
      ),
    ),
  );
  element.open = values().questions.length > 0;
  return { element, values };
}
