// The start screen, with four ways to choose companies and any unfinished run, and the wait for a crawl to start.

import { busyButton, embeddedJson, errorNotice, h, notice, redraw } from "shared/dom.js";
import { focusHeading, hashOf, navigate, onNavigate, tabLinks } from "shared/navigation.js";
import { language, messageText, t } from "shared/words.js";
import { get, poll, post, showingErrors } from "app/api.js";
import { checkbox, exampleButton, liveCount, textField } from "app/start/fields.js";
import { listForm } from "app/start/list.js";
import { questionsForm } from "app/start/questions.js";
import { registerForm } from "app/start/register.js";
import { addSuggestions } from "app/start/suggestions.js";

const LAUNCH_POLL_MILLISECONDS = 300;
const { demo } = embeddedJson("settings");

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

/** Shows the start screen in `parent`, with the form that the URL names. */
export function showStart(parent, _, signal) {
  const [heading, waiting, tabs, fields, errorBox] = [
    h("h1", t("start.title")),
    h("div.reminders"),
    h("nav.tabs", { ariaLabel: t("start.title") }),
    h("div"),
    h("div"),
  ];
  // Whatever appears later stands beside or below the button, so that it cannot move from under the pointer.
  const count = h("div");
  const submit = h("div.submit", h("button.primary", t("start.go")), h("div.outcome", errorBox, count));
  const form = h("form.fields", { noValidate: true }, fields, questions.element, ares.element, submit);
  redraw(
    parent,
    h(
      "div.narrow",
      h("div.heading", h("div", heading, h("p.quiet", t("start.intro")))),
      h("div.card", tabs, form),
      waiting,
    ),
  );
  focusHeading(heading);
  let kind;

  onNavigate((params) => {
    kind = Object.keys(forms).find((name) => name === params.get("start")) ?? "list";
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
    redraw(errorBox);
  }, signal);

  form.onsubmit = (event) => {
    event.preventDefault();
    showingErrors(errorBox, async () => {
      const [path, values] = [`crawls/${kind}`, await forms[kind].values()];
      if (!values) return;
      refuseEmptyFields(form);
      navigate(hashOf(await post(path, { ...values, ...questions.values(), ares: ares.input.checked })));
    });
  };
  showingErrors(waiting, () => get("runs")).then((runs) => runs && redraw(waiting, runsToRemindOf(runs).map(reminder)));
}

/** Throws if a required field is empty. The browser's own warning might not be in the page's language. */
function refuseEmptyFields(form) {
  const input = form.querySelector("input:invalid");
  if (!input) return;
  input.closest("details")?.setAttribute("open", "");
  input.focus();
  throw new Error(t(input.type === "checkbox" ? "start.tick" : "start.fill", { label: input.labels[0].textContent }));
}

/** Returns the running runs, and the recent stopped ones that have something to continue and no later run. */
function runsToRemindOf(runs) {
  const isLatest = (run) => run === runs.find((other) => other.source === run.source);
  const isWorthContinuing = (run) => run.is_recent && isLatest(run) && (run.state === "failed" ? run.done : run.leads);
  return runs.filter((run) => run.state === "running" || isWorthContinuing(run));
}

/** Returns a notice about an unfinished run, with a link to it and a button that continues it. */
function reminder(run) {
  const isRunning = run.state === "running";
  const errorBox = h("div");
  const resume = () => showingErrors(errorBox, async () => navigate(hashOf(await post(`runs/${run.id}/continue`))));
  const state = run.is_waiting ? "waiting" : !isRunning && run.phase === "discovering" ? "stopped_early" : run.state;
  const text = h("span", t(`start.${state}`, run));
  const link = h("a", { href: hashOf({ run: run.id }) }, t("start.show"));
  return [
    notice(h("div.row", text, link, !isRunning && busyButton("button.primary", t("run.continue"), resume))),
    errorBox,
  ];
}

/** Returns the form that starts from a trade and a place, and says beforehand how many companies that means. */
function placesForm(demo) {
  const [what, where] = ["what", "where"].map((name) => textField(name, t(`places.${name}`), t(`places.${name}_hint`)));
  const typed = () => ({ what: what.input.value, where: where.input.value });
  const count = liveCount({ what: what.input, where: where.input }, "places/trades", async () => {
    if (!what.input.value.trim() || !where.input.value.trim()) return null;
    const found = await get("places", typed());
    return found.count === null ? h("p.quiet", t("places.absent")) : h("strong", t("places.count", found));
  });

  addSuggestions(what.input, (typed) => get("places/suggestions", { typed, language }));
  addSuggestions(where.input, (typed) => get("areas", { typed }));
  const example =
    demo &&
    exampleButton(t("places.example"), () => {
      [what.input.value, where.input.value] = [demo.what, demo.where];
      count.update();
    });
  const element = h("div.fields", h("div.pair", what.element, where.element), example);
  return { element, count: count.element, values: async () => ((await count.update()) ? typed() : null) };
}

/** Returns the form that starts from the address of a directory's list. */
function directoryForm(demo) {
  const { input, element } = textField("address", t("directory.address"), t("directory.hint"));
  input.inputMode = "url";
  const example = demo && exampleButton(t("directory.example"), () => (input.value = demo.directory));
  return { element: h("div.fields", element, example), values: () => ({ start: input.value }) };
}

/** Waits for the job that the URL names to create its run, and then opens the run or shows why there is none. */
export function showLaunch(parent, params, signal) {
  const path = `crawls/${encodeURIComponent(params.get("job"))}`;
  const [heading, errorBox] = [h("h1", t("start.starting")), h("div")];
  const cancel = h("button", { onclick: () => showingErrors(errorBox, () => post(`${path}/stop`)) }, t("start.cancel"));
  const card = h("div.card.fields.padded", h("progress", { ariaLabel: t("start.starting") }), h("div", cancel));
  redraw(parent, h("div.narrow", h("div.heading", heading), errorBox, card));
  focusHeading(heading);
  const waiting = new AbortController();

  poll(
    () =>
      showingErrors(errorBox, async () => {
        const job = await get(path);
        if (signal.aborted) return;
        if (job.run) navigate(hashOf({ run: job.run }), { replace: true });
        else if (job.error) {
          waiting.abort();
          heading.textContent = t("start.refused");
          card.replaceWith(
            errorNotice(messageText(job.error)),
            h("button", { onclick: () => history.back() }, t("start.back")),
          );
        }
      }),
    AbortSignal.any([signal, waiting.signal]),
    LAUNCH_POLL_MILLISECONDS,
  );
}
