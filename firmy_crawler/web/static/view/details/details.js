// The panel with one company. It lies over the table, which therefore never moves, and fills a narrow screen.

import { errorNotice, h, isTyping, redraw } from "shared/dom.js";
import { hashWith, navigate } from "shared/navigation.js";
import { t } from "shared/words.js";
import { companySections } from "view/details/company.js";
import { nameOf } from "view/values.js";

const narrowScreen = matchMedia("(max-width: 1100px)");
const close = () => navigate(hashWith({ open: null }));

/** Returns the panel and its `show(row)`. `step(by)` opens a neighbouring company, and `onClose(id)` restores focus. */
export function createDetails({ source, step, onClose, signal }) {
  const title = h("h2", { id: "company", tabIndex: -1 });
  const body = h("div.body");
  const button = (name, symbol, onclick) =>
    h("button.icon", { onclick, ariaLabel: t(`details.${name}`), title: t(`details.${name}`) }, symbol);
  const buttons = [
    button("previous", "‹", () => step(-1)),
    button("next", "›", () => step(1)),
    button("close", "×", close),
  ];
  const element = h("dialog.details", { "aria-labelledby": "company" }, h("header", title, buttons), body);
  let shown = null;
  let isClickedInside = false;

  // The second half of a double click on a row may land in the panel, and must not press anything there.
  element.addEventListener("mousedown", (event) => (isClickedInside ||= event.detail === 1));
  element.addEventListener(
    "click",
    (event) => {
      if (event.detail < 2 || isClickedInside) return;
      event.preventDefault();
      event.stopPropagation();
    },
    { capture: true },
  );
  element.oncancel = close;
  element.onkeydown = (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by && !isTyping(event)) step(by);
  };
  addEventListener("keydown", (event) => event.key === "Escape" && shown && !event.defaultPrevented && close(), {
    signal,
  });
  narrowScreen.addEventListener("change", () => shown && open(), { signal });

  function open() {
    element.close();
    element[narrowScreen.matches ? "showModal" : "show"]();
  }

  /** Shows the row's company, or closes the panel if there is no row. */
  async function show(row = null) {
    const before = shown;
    shown = row;
    if (row === before) return;
    if (!row) {
      element.close();
      return onClose(before.id);
    }
    redraw(title, nameOf(row));
    if (row.id !== before?.id) {
      const isStepping = element.open && buttons.includes(document.activeElement);
      isClickedInside = isStepping;
      redraw(body);
      if (!element.open) open();
      if (!isStepping) title.focus({ preventScroll: true });
    }
    const content = await source.record(row).then(
      (record) => companySections(row, record, source.editing),
      (error) => errorNotice(error.message),
    );
    if (shown === row) redraw(body, content);
  }

  return { element, show };
}
