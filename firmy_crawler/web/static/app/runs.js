// The list of earlier runs, where they can be renamed and deleted.

import { h, redraw } from "shared/dom.js";
import { focusHeading, hashOf } from "shared/navigation.js";
import { dateTimeText, numberText, t } from "shared/words.js";
import { get, loading, poll, post, showingErrors } from "app/api.js";
import { stateBadge } from "app/run/progress.js";

const POLL_MILLISECONDS = 2000;

/** Shows the list of runs in `parent`, and keeps it up to date until `signal` aborts. */
export function showRuns(parent, _, signal) {
  const [heading, errorBox, list] = [h("h1", t("app.runs")), h("div"), h("div.card", loading())];
  redraw(parent, h("div.narrow", h("div.heading", heading), errorBox, list));
  focusHeading(heading);
  let shown;
  const refresh = () =>
    showingErrors(errorBox, async () => {
      const runs = await get("runs");
      if (shown !== JSON.stringify(runs)) redraw(list, runs.length ? table(runs, ask) : h("p.empty", t("runs.none")));
      shown = JSON.stringify(runs);
    });
  const ask = (action, run) => parent.appendChild(actionDialog(action, run, refresh)).showModal();
  poll(refresh, signal, POLL_MILLISECONDS);
}

/** Asks for a run's new name, or whether to delete it. `action` is "rename" or "delete". */
function actionDialog(action, run, onDone) {
  const name = action === "rename" && h("input", { value: run.name, maxLength: 80, ariaLabel: t("runs.new_name") });
  const errorBox = h("div");
  const onsubmit = (event) => {
    event.preventDefault();
    showingErrors(errorBox, async () => {
      await post(`runs/${run.id}/${action}`, { name: name.value });
      dialog.close();
      await onDone();
    });
  };
  const cancel = h("button", { type: "button", autofocus: !name, onclick: () => dialog.close() }, t("editor.cancel"));
  const form = h(
    "form.fields",
    { onsubmit },
    h("h2", t(`runs.${action}_title`, run)),
    name,
    h("p.quiet", t(`runs.${action}_hint`)),
    errorBox,
    h("div.row", h("button.primary", t(`runs.${action}`)), cancel),
  );
  const dialog = h("dialog.card.question", { onclose: () => dialog.remove() }, form);
  return dialog;
}

/** Returns the table of runs. Its buttons call `ask(action, run)`. */
function table(runs, ask) {
  const button = (action, run) =>
    h("button.plain", { onclick: () => ask(action, run), "data-key": `${action} ${run.id}` }, t(`runs.${action}`));
  const line = (run) =>
    h(
      "tr",
      h(
        "td",
        h("a", { href: hashOf({ run: run.id }), "data-key": run.id }, run.name),
        h("small", t("run.started", { id: run.id, moment: dateTimeText(run.started_at) })),
        h("div.row", button("rename", run), run.state !== "running" && button("delete", run)),
      ),
      h("td.whole", stateBadge(run.state)),
      h(
        "td.whole",
        run.done === run.total ? numberText(run.total) : `${numberText(run.done)} / ${numberText(run.total)}`,
      ),
    );
  const header = ["name", "state", "sites"].map((name) => h("th", { scope: "col" }, t(`runs.${name}`)));
  return h("table.simple", h("thead", h("tr", header)), h("tbody", runs.map(line)));
}
