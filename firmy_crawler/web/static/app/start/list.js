// Starts from the user's own list, and shows first how its columns were understood.

import { embedded, h, redraw } from "shared/dom.js";
import { t } from "shared/words.js";
import { get, latestOnly, loading, post, reporting, upload } from "app/api.js";
import { checkbox, exampleButton } from "app/start/fields.js";

const { megabytes } = embedded("settings");

export function listForm(demo) {
  const input = h("input", {
    type: "file",
    accept: ".xlsx,.xlsm,.csv,.tsv,.txt",
    onchange: () => take(input.files[0]),
  });
  const invitation = h("strong", t("list.drop"));
  const zone = h("label.drop", input, invitation, h("small", t("list.formats", { megabytes })));
  const [trouble, preview] = [h("div"), h("div.fields")];
  const find = checkbox(t("list.find"), true);
  const latest = latestOnly((ask) => ask());
  let chosen = null;

  async function read(ask, column = "") {
    chosen = null;
    redraw(preview, loading());
    const list = await reporting(trouble, () => latest(ask));
    const choose = (name) => read(() => get(`lists/${list.upload}`, { column: name }), name);
    chosen = list && { upload: list.upload, column };
    invitation.textContent = t(list ? "list.another" : "list.drop");
    zone.classList.toggle("small", Boolean(list));
    redraw(
      preview,
      list && [description(list), columnChoice(list, column, choose), list.with_website < list.rows && find.element],
    );
    if (column) preview.querySelector("select")?.focus();
  }

  async function take(file) {
    if (!file) return;
    await read(() => upload("lists", file));
    input.value = ""; // so that the same file, saved again, counts as a change
  }

  // Anywhere on the page: a file that missed the zone would otherwise replace the app in this tab.
  addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  addEventListener("dragleave", () => zone.classList.remove("over"));
  addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    if (zone.isConnected) take(event.dataTransfer.files[0]);
  });

  function values() {
    if (!chosen) throw new Error(t("list.missing"));
    return { ...chosen, find: find.input.checked };
  }

  const example = demo && exampleButton(t("list.example"), () => read(() => post("lists/example")));
  return { element: h("div.fields", zone, example, trouble, preview), values };
}

function description({ name, rows, with_website, columns }) {
  const line = ({ header, role, samples }) =>
    h(
      "tr",
      h("td", h("strong", header)),
      h("td", h(`span.badge.${role ? "good" : "neutral"}`, t(`roles.${role ?? "none"}`))),
      h("td.quiet", samples.join(" · ")),
    );
  const header = ["column", "role", "sample"].map((each) => h("th", { scope: "col" }, t(`list.${each}`)));
  return [
    h("strong", { role: "status" }, t("list.rows", { name, count: rows, sites: with_website })),
    h("div.card", h("table.simple.columns", h("thead", h("tr", header)), h("tbody", columns.map(line)))),
  ];
}

function columnChoice({ columns }, column, choose) {
  const options = columns.map(({ header }) => h("option", { value: header, selected: header === column }, header));
  const select = h(
    "select",
    { onchange: () => choose(select.value) },
    h("option", { value: "" }, t("list.automatic")),
    options,
  );
  return columns.length > 1 && h("label.row", t("list.websites"), select);
}
