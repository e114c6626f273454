// Starts from a trade and a place, and says beforehand how many companies that means.

import { h, redraw } from "shared/dom.js";
import { problem } from "shared/notices.js";
import { language, t } from "shared/words.js";
import { get, latestOnly } from "app/api.js";
import { exampleButton, textField } from "app/start/fields.js";
import { suggest } from "app/start/suggestions.js";

const PAUSE = 350; // milliseconds without a key, after which the count is asked for

export function placesForm(demo) {
  const [what, where] = ["what", "where"].map((name) => textField(name, t(`places.${name}`), t(`places.${name}_hint`)));
  const answer = h("div.count", { role: "status" });
  const values = () => ({ what: what.input.value, where: where.input.value });
  const ask = latestOnly(async ({ what, where }) => what.trim() && where.trim() && get("places", { what, where }));
  let timer;

  async function count({ quietly = false } = {}) {
    clearTimeout(timer);
    try {
      const found = await ask(values());
      redraw(
        answer,
        found && (found.count === null ? h("p.quiet", t("places.absent")) : h("strong", t("places.count", found))),
      );
    } catch (error) {
      redraw(answer, !quietly && problem(error.message)); // half a word is no mistake yet
    }
  }

  suggest(what.input, (typed) => get("trades", { typed, language }), { several: true });
  suggest(where.input, (typed) => get("areas", { typed }));
  for (const { input } of [what, where]) {
    input.addEventListener("change", () => count());
    input.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(() => count({ quietly: true }), PAUSE);
    });
  }
  const example =
    demo &&
    exampleButton(t("places.example"), () => {
      [what.input.value, where.input.value] = [demo.what, demo.where];
      count();
    });
  return { element: h("div.fields", h("div.pair", what.element, where.element), example, answer), values };
}
