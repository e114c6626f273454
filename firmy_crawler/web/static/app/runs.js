// The list of earlier runs.

import { only } from "shared/address.js";
import { h, redraw } from "shared/dom.js";
import { moment, number, t } from "shared/words.js";
import { get, loading, poll, reporting } from "app/api.js";
import { stateBadge } from "app/run/progress.js";
import { announceScreen } from "app/screens.js";

export function showRuns(parent, _, signal) {
  const [heading, trouble, list] = [h("h1", t("app.runs")), h("div"), h("div.card", loading())];
  redraw(parent, h("div.narrow", h("div.heading", heading), trouble, list));
  announceScreen(heading);
  let shown;
  poll(
    () =>
      reporting(trouble, async () => {
        const runs = await get("runs");
        if (shown !== JSON.stringify(runs)) redraw(list, runs.length ? table(runs) : h("p.empty", t("runs.none")));
        shown = JSON.stringify(runs);
      }),
    signal,
    2000,
  );
}

function table(runs) {
  const line = (run) =>
    h(
      "tr",
      h(
        "td",
        h("a", { href: only({ run: run.id }), "data-key": run.id }, run.name),
        h("small", t("run.started", { id: run.id, moment: moment(run.started_at) })),
      ),
      h("td.whole", stateBadge(run.state)),
      h("td.whole", run.done === run.total ? number(run.total) : `${number(run.done)} / ${number(run.total)}`),
    );
  const header = ["name", "state", "sites"].map((name) => h("th", { scope: "col" }, t(`runs.${name}`)));
  return h("table.simple", h("thead", h("tr", header)), h("tbody", runs.map(line)));
}
