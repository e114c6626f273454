// The moments between starting a crawl and its run being in the store. A refusal is shown here.

import { go, only } from "shared/address.js";
import { h, redraw } from "shared/dom.js";
import { problem } from "shared/notices.js";
import { t, worded } from "shared/words.js";
import { get, poll, post, reporting } from "app/api.js";
import { announceScreen } from "app/screens.js";

export function showLaunch(parent, address, signal) {
  const path = `crawls/${encodeURIComponent(address.get("job"))}`;
  const [heading, trouble] = [h("h1", t("start.starting")), h("div")];
  const cancel = h("button", { onclick: () => reporting(trouble, () => post(`${path}/stop`)) }, t("start.cancel"));
  const card = h("div.card.fields.padded", h("progress", { ariaLabel: t("start.starting") }), h("div", cancel));
  redraw(parent, h("div.narrow", h("div.heading", heading), trouble, card));
  announceScreen(heading);
  const waiting = new AbortController();

  poll(
    () =>
      reporting(trouble, async () => {
        const job = await get(path);
        if (signal.aborted) return;
        if (job.run) go(only({ run: job.run }), { replace: true });
        else if (job.error) {
          waiting.abort();
          heading.textContent = t("start.refused");
          card.replaceWith(problem(worded(job.error)), h("button", { onclick: () => history.back() }, t("start.back")));
        }
      }),
    AbortSignal.any([signal, waiting.signal]),
    300,
  );
}
