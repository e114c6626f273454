// Starts from the user's own list, and shows first how its columns were understood.

import { embedded, h, redraw } from "shared/dom.js";
import { problem } from "shared/notices.js";
import { t } from "shared/words.js";
import { get, latestOnly, loading, post, reporting, upload } from "app/api.js";
import { checkbox, exampleButton, keptOverReload } from "app/start/fields.js";

const { megabytes } = embedded("settings");
const ROLES = ["none", "website", "name", "company_in", "address", "house_number", "town", "postcode", "phone", "email"];

export function listForm(demo) {
  const input = h("input", {
    type: "file",
    accept: ".xlsx,.xlsm,.xlsb,.xls,.ods,.csv,.tsv,.txt",
    onchange: () => take(input.files[0]),
  });
  const invitation = h("strong", t("list.drop"));
  const zone = h("label.drop", input, invitation, h("small", t("list.formats", { megabytes })));
  const [trouble, preview] = [h("div"), h("div.fields")];
  const find = checkbox(t("list.find"), true, "find");
  const latest = latestOnly((ask) => ask());
  let chosen = null; // the `upload`, what the user has `said` about it, and whether it `isUsable`

  const readAgain = (upload, said, focused) => read(() => get(`lists/${upload}`, asArguments(said)), said, focused);

  /** `said` has the sheet that the user has chosen, and pairs of a header and the role that they have given to it. */
  async function read(ask, said = { roles: [], sheet: "" }, focused = null) {
    chosen = null;
    // While a menu's choice is read, and if it is refused, the menus stay, so that it can be taken back.
    if (!focused) redraw(preview, loading());
    const list = await reporting(trouble, () => latest(ask));
    if (!list && focused) return;
    const say = (change, label) => readAgain(list.upload, { ...said, ...change }, label);
    const setRole = (header, role) => {
      // Only one column holds the websites, the names or the IČOs, so the column that had the role gives it up.
      const kept = said.roles.filter(([, had]) => had !== role || ["none", "phone", "email"].includes(role));
      say({ roles: [...new Map([...kept, [header, role]])] }, header);
    };
    const setSheet = (sheet) => say({ roles: [], sheet }, t("list.sheet"));
    const isUsable = list?.columns.some(({ role }) => ["website", "email", "name", "company_in"].includes(role));
    chosen = list && { upload: list.upload, said, isUsable };
    invitation.textContent = t(list ? "list.another" : "list.drop");
    zone.classList.toggle("small", Boolean(list));
    redraw(
      preview,
      list && [
        !isUsable && problem(t("list.unusable")),
        h("strong", { role: "status" }, t("list.rows", { name: list.name, count: list.rows, sites: list.with_website })),
        list.sheets.length > 1 && sheetChoice(list.sheets, said.sheet, setSheet),
        columnTable(list.columns, setRole),
        list.with_website < list.rows && find.element,
      ],
    );
    [...preview.querySelectorAll("select")].find((select) => select.ariaLabel === focused)?.focus();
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
    if (!chosen.isUsable) throw new Error(t("list.choose_column"));
    return { upload: chosen.upload, ...asArguments(chosen.said), find: find.input.checked };
  }

  const kept = keptOverReload("list", () => chosen);
  if (kept) readAgain(kept.upload, kept.said);

  const example = demo && exampleButton(t("list.example"), () => read(() => post("lists/example")));
  return { element: h("div.fields", zone, example, trouble, preview), values };
}

function asArguments({ roles, sheet }) {
  return { read_as: roles.map(([header, role]) => `${header}=${role}`).join(", "), sheet };
}

function columnTable(columns, setRole) {
  const roles = ROLES.map((role) => [role, t(`roles.${role}`)]);
  const line = ({ header, role, samples }) =>
    h(
      "tr",
      h("td", h("strong", header)),
      h(
        "td",
        choice(header, roles, role ?? "none", (picked) => setRole(header, picked)),
      ),
      h("td.quiet", samples.join(" · ")),
    );
  const header = ["column", "role", "sample"].map((each) => h("th", { scope: "col" }, t(`list.${each}`)));
  return h("div.card", h("table.simple.columns", h("thead", h("tr", header)), h("tbody", columns.map(line))));
}

function sheetChoice(sheets, sheet, setSheet) {
  const read = sheets.filter(([, isRead]) => isRead).map(([name]) => name);
  const all = sheet ? t("list.all_sheets") : `${t("list.all_sheets")}: ${read.join(", ")}`;
  const options = [["", all], ...sheets.map(([name]) => [name, name])];
  return h("label.row", t("list.sheet"), choice(t("list.sheet"), options, sheet, setSheet));
}

/** `options` are pairs of a value and its words. */
function choice(label, options, current, onPick) {
  return h(
    "select",
    { "aria-label": label, onchange: (event) => onPick(event.target.value) },
    options.map(([value, words]) => h("option", { value, selected: value === current }, words)),
  );
}
