// How far a run has got, and the buttons that stop, continue and repeat it.

import { changed, go, only } from "shared/address.js";
import { busyButton, h, redraw } from "shared/dom.js";
import { notice, problem } from "shared/notices.js";
import { number, t, valueName, worded } from "shared/words.js";
import { post, reporting } from "app/api.js";

const TONES = { running: "active", finished: "good", stopped: "warning", failed: "bad" };

export const stateBadge = (state) => h(`span.badge.${TONES[state]}`, t(`run.${state}`));

export function createProgress(path) {
  const [actions, trouble, card] = [h("div.row"), h("div"), h("div")];
  let shown, isStopping;

  function button(name, style = "") {
    const work = () =>
      reporting(trouble, async () => {
        const answer = await post(`${path}/${name}`);
        isStopping = name === "stop";
        if (answer.job) go(only(answer));
        else if (answer.run) go(changed(answer));
      });
    const properties = { ariaBusy: isStopping ? "true" : null, "data-key": ["stop", "continue"].includes(name) ? "main" : name };
    return busyButton(`button${style}`, t(isStopping ? "run.stopping" : `run.${name}`), work, properties);
  }

  /** Shows why the run failed. Where a directory is the cause, it also offers the ways on. */
  function failure({ error, is_directory, phase }) {
    const otherWay = (name) => h("a", { href: only({ start: name }) }, t(`start.${name}`));
    const ways = h(
      "div.row.ways",
      error.code === "directory.cut_short" && button("partial", ".primary"),
      t("run.other_ways"),
      ["places", "register", "list", "directory"].map(otherWay),
    );
    return problem([h("p", worded(error)), is_directory && phase === "discovering" && ways]);
  }

  function show(run) {
    isStopping &&= run.state === "running";
    if (shown === JSON.stringify([run, isStopping])) return;
    const buttons =
      {
        running: () => button("stop"),
        finished: () => [run.can_retry && button("retry"), button("again")],
      }[run.state]?.() ?? [button("again"), button("continue", ".primary")];
    // Buttons that are replaced while the counts move would lose a click.
    if (actions.textContent !== h("div", buttons).textContent) redraw(actions, buttons);
    const isEmptyFailure = run.error && run.phase === "discovering";
    redraw(
      card,
      run.error && failure(run),
      run.notice && notice(h("span", { role: "status" }, worded(run.notice))),
      run.state !== "finished" && !isEmptyFailure && meter(run),
    );
    shown = JSON.stringify([run, isStopping]);
  }

  return { element: h("div", trouble, card), actions, show };
}

function meter(run) {
  const isRunning = run.state === "running";
  const isCounted = run.phase !== "discovering";
  const parts = [
    (isRunning || !isCounted) && t(`run.${run.is_waiting ? "waiting" : run.phase}`, { count: run.leads }),
    isCounted && t("run.done", run),
    isRunning && !run.is_waiting && run.seconds_left !== null && timeLeft(run.seconds_left),
  ];
  const statuses = Object.entries(run.statuses).map(
    ([status, count]) => `${valueName("status", status)} ${number(count)}`,
  );
  return h(
    "div.card.meter",
    h("strong", parts.filter(Boolean).join(" · ")),
    h("progress", {
      ariaLabel: t("run.done", run),
      ...((isCounted || !isRunning) && { value: run.done, max: run.total || 1 }),
    }),
    h(
      "div.row",
      h("small", statuses.join(" · ")),
      h("small", t(isRunning ? "run.may_close" : "run.may_continue")),
    ),
  );
}

function timeLeft(seconds) {
  if (seconds < 60) return t("run.seconds");
  return seconds < 2 * 3600
    ? t("run.minutes", { count: Math.round(seconds / 60) })
    : t("run.hours", { count: Math.round(seconds / 3600) });
}
