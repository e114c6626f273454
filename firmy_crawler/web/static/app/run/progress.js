// How far a run has got, and the buttons that stop, continue and repeat it.

import { busyButton, errorNotice, h, notice, redraw } from "shared/dom.js";
import { hashOf, hashWith, navigate } from "shared/navigation.js";
import { messageText, numberText, t, valueName } from "shared/words.js";
import { post, showingErrors } from "app/api.js";

const BADGE_CLASSES = { running: "active", finished: "good", stopped: "warning", failed: "bad" };

export const stateBadge = (state) => h(`span.badge.${BADGE_CLASSES[state]}`, t(`run.${state}`));

/** Returns the run's progress `element`, its `actions` buttons, and `show(run)`, which updates both. */
export function createProgress(path) {
  const [actions, errorBox, card] = [h("div.row"), h("div"), h("div")];
  let shown; // the state that was last drawn, as JSON
  let isStopping;

  /** Returns a button that posts the action `name` to the run, and opens the job or run that results. */
  function button(name, style = "") {
    const work = () =>
      showingErrors(errorBox, async () => {
        const answer = await post(`${path}/${name}`);
        isStopping = name === "stop";
        if (answer.job) navigate(hashOf(answer));
        else if (answer.run) navigate(hashWith(answer));
      });
    const properties = {
      ariaBusy: isStopping ? "true" : null,
      "data-key": ["stop", "continue"].includes(name) ? "main" : name,
    };
    return busyButton(`button${style}`, t(isStopping ? "run.stopping" : `run.${name}`), work, properties);
  }

  /** Returns a notice of why the run failed. If a directory is the cause, it offers other ways to start. */
  function failure({ error, is_directory, phase }) {
    const otherWay = (name) => h("a", { href: hashOf({ start: name }) }, t(`start.${name}`));
    const ways = h(
      "div.row.ways",
      error.code === "directory.cut_short" && button("partial", ".primary"),
      t("run.other_ways"),
      ["places", "register", "list", "directory"].map(otherWay),
    );
    return errorNotice([h("p", messageText(error)), is_directory && phase === "discovering" && ways]);
  }

  function show(run) {
    isStopping &&= run.state === "running";
    if (shown === JSON.stringify([run, isStopping])) return;
    const buttons = {
      running: () => button("stop"),
      finished: () => [run.can_retry && button("retry"), button("again")],
    }[run.state]?.() ?? [button("again"), button("continue", ".primary")];
    // Buttons that are replaced while the counts move would lose a click.
    if (actions.textContent !== h("div", buttons).textContent) redraw(actions, buttons);
    const isEmptyFailure = run.error && run.phase === "discovering";
    redraw(
      card,
      run.error && failure(run),
      run.notice && notice(h("span", { role: "status" }, messageText(run.notice))),
      run.state !== "finished" && !isEmptyFailure && progressCard(run),
    );
    shown = JSON.stringify([run, isStopping]);
  }

  return { element: h("div", errorBox, card), actions, show };
}

/** Returns the card with the run's phase, its progress bar and the counts of its sites by status. */
function progressCard(run) {
  const isRunning = run.state === "running";
  const isCounted = run.phase !== "discovering";
  const parts = [
    (isRunning || !isCounted) && t(`run.${run.is_waiting ? "waiting" : run.phase}`, { count: run.leads }),
    isCounted && t("run.done", run),
    isRunning && !run.is_waiting && run.seconds_left !== null && timeLeft(run.seconds_left),
  ];
  const statuses = Object.entries(run.statuses).map(
    ([status, count]) => `${valueName("status", status)} ${numberText(count)}`,
  );
  return h(
    "div.card.meter",
    h("strong", parts.filter(Boolean).join(" · ")),
    h("progress", {
      ariaLabel: t("run.done", run),
      ...((isCounted || !isRunning) && { value: run.done, max: run.total || 1 }),
    }),
    h("div.row", h("small", statuses.join(" · ")), h("small", t(isRunning ? "run.may_close" : "run.may_continue"))),
  );
}

function timeLeft(seconds) {
  if (seconds < 60) return t("run.seconds");
  return seconds < 2 * 3600
    ? t("run.minutes", { count: Math.round(seconds / 60) })
    : t("run.hours", { count: Math.round(seconds / 3600) });
}
