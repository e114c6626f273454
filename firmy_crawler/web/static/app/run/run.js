// One run: how it is going, and its companies, the values to check and the changes.

import { h, notice, redraw } from "shared/dom.js";
import { focusHeading, onNavigate, switchScreens, tabLinks } from "shared/navigation.js";
import { dateTimeText, messageText, numberText, t } from "shared/words.js";
import { get, loading, poll, showingErrors } from "app/api.js";
import { showChanges } from "app/run/changes.js";
import { createProgress, stateBadge } from "app/run/progress.js";
import { createResults } from "app/run/results.js";
import { showReview } from "app/run/review.js";
import { countDoubtedFields } from "view/values.js";
import { showView } from "view/view.js";

// Each takes a parent, the results and a signal, and returns a function to call when the results have changed.
const TABS = { companies: showView, check: showReview, changes: showChanges };
const tabOf = (params) => Object.keys(TABS).find((name) => name === params.get("tab")) ?? "companies";

/** Shows the run that the URL names in `parent`, and polls its state until `signal` aborts. */
export function showRun(parent, params, signal) {
  const path = `runs/${parseInt(params.get("run")) || 0}`;
  const [heading, about, errorBox, notes, credits] = [h("h1"), h("p.quiet"), h("div"), h("div"), h("footer")];
  const [tabs, body] = [h("nav.tabs", { ariaLabel: t("runs.name") }), h("div", loading())];
  const progress = createProgress(path);
  const results = createResults(path, showResults);
  redraw(
    parent,
    h("div.heading", h("div", heading, about), progress.actions),
    errorBox,
    progress.element,
    notes,
    tabs,
    body,
    credits,
  );
  let refreshTab, latestParams;
  let loadedAt; // the run's state and progress when its rows were last loaded

  function showStatus(run) {
    if (heading.textContent !== run.name) {
      heading.textContent = run.name;
      focusHeading(heading);
    }
    redraw(about, stateBadge(run.state), " · ", t("run.started", { id: run.id, moment: dateTimeText(run.started_at) }));
    progress.show(run);
    results.run = run;
  }

  function showTabs(shown) {
    latestParams = shown;
    const doubts = results.rows.reduce((count, row) => count + countDoubtedFields(row), 0);
    const tab = (name) => ({
      changes: { tab: name !== "companies" && name, open: null, page: null, at: null },
      label: [t(`run.${name}`), name === "check" && doubts && [" ", h("span.number", numberText(doubts))]],
      isCurrent: name === tabOf(shown),
    });
    redraw(tabs, tabLinks(Object.keys(TABS).map(tab)));
  }

  /** Redraws whatever depends on the rows. The first call also starts showing the tabs. */
  function showResults() {
    if (signal.aborted) return;
    redraw(
      notes,
      results.warnings.map((warning) => notice(messageText(warning))),
    );
    redraw(
      credits,
      results.credits.map((credit) => h("p", messageText(credit))),
    );
    if (refreshTab) {
      showTabs(latestParams);
      return refreshTab();
    }
    onNavigate(showTabs, signal);
    switchScreens(
      tabOf,
      (shown, tabSignal) => {
        const content = h("div");
        redraw(body, content);
        refreshTab = TABS[tabOf(shown)](content, results, tabSignal);
      },
      signal,
    );
  }

  poll(
    () =>
      showingErrors(errorBox, async () => {
        const run = await get(path);
        if (signal.aborted) return;
        showStatus(run);
        // A quick retry may start and finish between two polls, which changes only the time of finishing.
        const stage = `${run.state} ${run.done} ${run.finished_at}`;
        if (stage === loadedAt) return results.reloadIfDecidedElsewhere();
        await results.load();
        loadedAt = stage;
      }),
    signal,
  );
}
