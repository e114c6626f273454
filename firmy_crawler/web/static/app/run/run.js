// One run: how it is going, and its companies, the values to check and the changes.

import { follow } from "shared/address.js";
import { h, redraw } from "shared/dom.js";
import { notice } from "shared/notices.js";
import { moment, number, t, worded } from "shared/words.js";
import { get, loading, poll, reporting } from "app/api.js";
import { showChanges } from "app/run/changes.js";
import { createProgress, stateBadge } from "app/run/progress.js";
import { createResults } from "app/run/results.js";
import { showReview } from "app/run/review.js";
import { announceScreen, switchScreens, tabLinks } from "app/screens.js";
import { doubtedFields } from "view/values.js";
import { showView } from "view/view.js";

// Each takes a parent, the results and a signal, and returns a function to call when the results have changed.
const TABS = { companies: showView, check: showReview, changes: showChanges };
const tabOf = (address) => Object.keys(TABS).find((name) => name === address.get("tab")) ?? "companies";

export function showRun(parent, address, signal) {
  const path = `runs/${parseInt(address.get("run")) || 0}`;
  const [heading, about, trouble, notes, credits] = [h("h1"), h("p.quiet"), h("div"), h("div"), h("footer")];
  const [tabs, body] = [h("nav.tabs", { ariaLabel: t("runs.name") }), h("div", loading())];
  const progress = createProgress(path);
  const results = createResults(path, showResults);
  redraw(
    parent,
    h("div.heading", h("div", heading, about), progress.actions),
    trouble,
    progress.element,
    notes,
    tabs,
    body,
    credits,
  );
  let refreshTab, loadedAt, tabsFor;

  function showStatus(run) {
    if (heading.textContent !== run.name) {
      heading.textContent = run.name;
      announceScreen(heading);
    }
    redraw(about, stateBadge(run.state), " · ", t("run.started", { id: run.id, moment: moment(run.started_at) }));
    progress.show(run);
    results.run = run;
  }

  function showTabs(shown) {
    tabsFor = shown;
    const doubts = results.rows.reduce((count, row) => count + doubtedFields(row), 0);
    const tab = (name) => ({
      changes: { tab: name !== "companies" && name, open: null, page: null, at: null },
      label: [t(`run.${name}`), name === "check" && doubts && [" ", h("span.number", number(doubts))]],
      isCurrent: name === tabOf(shown),
    });
    redraw(tabs, tabLinks(Object.keys(TABS).map(tab)));
  }

  function showResults() {
    if (signal.aborted) return;
    redraw(
      notes,
      results.warnings.map((warning) => notice(worded(warning))),
    );
    redraw(
      credits,
      results.credits.map((credit) => h("p", worded(credit))),
    );
    if (refreshTab) {
      showTabs(tabsFor);
      return refreshTab();
    }
    follow(showTabs, signal);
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
      reporting(trouble, async () => {
        const run = await get(path);
        if (signal.aborted) return;
        showStatus(run);
        const stage = `${run.state} ${run.done}`;
        if (stage === loadedAt) return results.follow();
        await results.load();
        loadedAt = stage;
      }),
    signal,
  );
}
