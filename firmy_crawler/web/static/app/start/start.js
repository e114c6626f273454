// The first screen: four ways to say which companies to crawl, and any run that waits for its user.

import { follow, go, only } from "shared/address.js";
import { busyButton, embedded, h, redraw } from "shared/dom.js";
import { notice } from "shared/notices.js";
import { t } from "shared/words.js";
import { get, post, reporting } from "app/api.js";
import { announceScreen, tabLinks } from "app/screens.js";
import { directoryForm } from "app/start/directory.js";
import { checkbox } from "app/start/fields.js";
import { listForm } from "app/start/list.js";
import { placesForm } from "app/start/places.js";
import { questionsForm } from "app/start/questions.js";
import { registerForm } from "app/start/register.js";

const { demo } = embedded("settings");

// Each is `{ element, values() }`, and may have a `count`. `values` resolves to null if the count shows a mistake.
// The forms outlive the screen, so that Back after a refusal finds what was typed.
const forms = {
  list: listForm(demo),
  places: placesForm(demo),
  register: registerForm(demo),
  directory: directoryForm(demo),
};
const ares = checkbox(t("start.ares"), Boolean(demo), "ares");
const questions = questionsForm(demo);

export function showStart(parent, _, signal) {
  const [heading, waiting, tabs, fields, trouble] = [
    h("h1", t("start.title")),
    h("div.reminders"),
    h("nav.tabs", { ariaLabel: t("start.title") }),
    h("div"),
    h("div"),
  ];
  // Whatever appears later stands beside or below the button, so that it cannot move from under the pointer.
  const count = h("div");
  const submit = h("div.submit", h("button.primary", t("start.go")), h("div.outcome", trouble, count));
  const form = h("form.fields", { noValidate: true }, fields, questions.element, ares.element, submit);
  redraw(
    parent,
    h(
      "div.narrow",
      h("div.heading", h("div", heading, h("p.quiet", t("start.lead")))),
      h("div.card", tabs, form),
      waiting,
    ),
  );
  announceScreen(heading);
  let kind;

  follow((address) => {
    kind = Object.keys(forms).find((name) => name === address.get("start")) ?? "list";
    redraw(
      tabs,
      tabLinks(
        Object.keys(forms).map((name) => ({
          changes: { start: name },
          label: t(`start.${name}`),
          isCurrent: name === kind,
        })),
      ),
    );
    redraw(fields, forms[kind].element);
    redraw(count, forms[kind].count);
    redraw(trouble);
  }, signal);

  form.onsubmit = (event) => {
    event.preventDefault();
    reporting(trouble, async () => {
      const [path, values] = [`crawls/${kind}`, await forms[kind].values()];
      if (!values) return;
      refuseEmptyFields(form);
      go(only(await post(path, { ...values, ...questions.values(), ares: ares.input.checked })));
    });
  };
  reporting(waiting, () => get("runs")).then((runs) => runs && redraw(waiting, unfinished(runs).map(reminder)));
}

/** The browser would say the same in its own language, which may not be the page's. */
function refuseEmptyFields(form) {
  const input = form.querySelector("input:invalid");
  if (!input) return;
  input.closest("details")?.setAttribute("open", "");
  input.focus();
  throw new Error(t(input.type === "checkbox" ? "start.tick" : "start.fill", { label: input.labels[0].textContent }));
}

/** Leaves out a run that a later one of the same companies has overtaken, and one that failed with nothing to show. */
function unfinished(runs) {
  const isLatest = (run) => run === runs.find((other) => other.source === run.source);
  const isWorthContinuing = (run) => run.is_recent && isLatest(run) && (run.state === "failed" ? run.done : run.leads);
  return runs.filter((run) => run.state === "running" || isWorthContinuing(run));
}

function reminder(run) {
  const isRunning = run.state === "running";
  const trouble = h("div");
  const resume = () => reporting(trouble, async () => go(only(await post(`runs/${run.id}/continue`))));
  const state = run.is_waiting ? "waiting" : !isRunning && run.phase === "discovering" ? "stopped_early" : run.state;
  const text = h("span", t(`start.${state}`, run));
  const link = h("a", { href: only({ run: run.id }) }, t("start.show"));
  return [
    notice(h("div.row", text, link, !isRunning && busyButton("button.primary", t("run.continue"), resume))),
    trouble,
  ];
}
