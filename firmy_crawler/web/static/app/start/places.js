// Starts from a trade and a place, and says beforehand how many companies that means.

import { h } from "shared/dom.js";
import { language, t } from "shared/words.js";
import { get } from "app/api.js";
import { exampleButton, liveCount, textField } from "app/start/fields.js";
import { suggest } from "app/start/suggestions.js";

export function placesForm(demo) {
  const [what, where] = ["what", "where"].map((name) => textField(name, t(`places.${name}`), t(`places.${name}_hint`)));
  const typed = () => ({ what: what.input.value, where: where.input.value });
  const count = liveCount({ what: what.input, where: where.input }, "trades/all", async () => {
    if (!what.input.value.trim() || !where.input.value.trim()) return null;
    const found = await get("places", typed());
    return found.count === null ? h("p.quiet", t("places.absent")) : h("strong", t("places.count", found));
  });

  suggest(what.input, (typed) => get("trades", { typed, language }));
  suggest(where.input, (typed) => get("areas", { typed }));
  const example =
    demo &&
    exampleButton(t("places.example"), () => {
      [what.input.value, where.input.value] = [demo.what, demo.where];
      count.update();
    });
  const element = h("div.fields", h("div.pair", what.element, where.element), example);
  return { element, count: count.element, values: async () => ((await count.update()) ? typed() : null) };
}
