// Starts from the state's register, by trade, place, size and age, and says beforehand how many firms that means.

import { h, redraw } from "shared/dom.js";
import { dateText, language, t } from "shared/words.js";
import { get, latestOnly, showingErrors, upload } from "app/api.js";
import { checkbox, exampleButton, liveCount, persistOverReload, textField } from "app/start/fields.js";
import { addSuggestions } from "app/start/suggestions.js";

const SIZES = ["1-9", "10-49", "50-249", "250+", "10+", "50+"];
const LEFT_OUT = ["size_unstated", "code_too_short", "both_uncertain", "trade_unknown"];

const objectFrom = (names, make) => Object.fromEntries(names.map((name) => [name, make(name)]));

/** Returns the form of register criteria, with its count of firms. */
export function registerForm(demo) {
  const texts = objectFrom(["what", "where", "staff", "founded"], (name) =>
    textField(`register-${name}`, t(`register.${name}`), t(`register.${name}_hint`), { required: false }),
  );
  const choices = objectFrom(["sole_traders", "uncertain"], (name) => checkbox(t(`register.${name}`), false, name));
  const directors = checkbox(t("register.directors"), false, "directors");
  const exclusion = exclusionField();
  const criteria = () => ({
    ...objectFrom(Object.keys(texts), (name) => texts[name].input.value),
    ...objectFrom(Object.keys(choices), (name) => choices[name].input.checked),
  });
  const isEmpty = () => !Object.values(texts).some(({ input }) => input.value.trim());

  let confirmed; // the criteria to which the user has said yes
  /** Returns the checkbox with which the user agrees to a very large crawl of the criteria `asked`. */
  function confirmation(found, asked) {
    const label = found.counts ? t("register.confirm", found) : t("register.confirm_unknown", found);
    const { input, element } = checkbox(label, confirmed === asked);
    input.required = Boolean(found.counts); // without counts, the selection may well be small
    input.onchange = () => (confirmed = input.checked && asked);
    return element;
  }

  const fields = { ...texts, ...choices };
  const inputs = objectFrom(Object.keys(fields), (name) => fields[name].input);
  const count = liveCount(inputs, "register/trades", async () => {
    if (isEmpty()) return null;
    const asked = criteria();
    const found = await get("register", asked);
    return [
      found.counts ? description(found, asked.uncertain) : h("p.quiet", t("register.absent")),
      found.needs_confirmation && confirmation(found, JSON.stringify(asked)),
    ];
  });

  addSuggestions(texts.what.input, (typed) => get("register/suggestions", { typed, language }));
  addSuggestions(texts.where.input, (typed) => get("areas", { typed }));
  addSuggestions(texts.staff.input, (typed) =>
    SIZES.filter((size) => size.startsWith(typed) && size !== typed).map((text) => ({ text })),
  );
  const example =
    demo &&
    exampleButton(t("places.example"), () => {
      for (const [name, { input }] of Object.entries(texts)) input.value = demo.register[name] ?? "";
      count.update();
    });

  async function values() {
    if (isEmpty()) throw new Error(t("register.missing"));
    if (!(await count.update())) return null;
    const confirm = confirmed === JSON.stringify(criteria());
    return { ...criteria(), confirm, directors: directors.input.checked, exclude: exclusion.value() };
  }

  const element = h(
    "div.fields",
    h("div.pair", texts.what.element, texts.where.element),
    h("div.pair", texts.staff.element, texts.founded.element),
    example,
    h(
      "div.pair",
      exclusion.element,
      h(
        "div",
        [...Object.values(choices), directors].map(({ element }) => element),
      ),
    ),
  );
  return { element, count: count.element, values };
}

/** Returns the count of firms, how many were left out and why, and the date of the register. */
function description({ counts, snapshot, is_cut_short }, takesUncertain) {
  const reasons = (takesUncertain ? ["trade_unknown"] : LEFT_OUT).filter((reason) => counts[reason]);
  return [
    h("strong", t("register.count", { count: counts.selected })),
    reasons.map((reason) => h("p.quiet", t(`register.${reason}`, { count: counts[reason] }))),
    snapshot && h("p.quiet", t(is_cut_short ? "register.cut_short" : "register.snapshot", { day: dateText(snapshot) })),
  ];
}

/** Returns the field for a list of companies to leave out. Its `value()` throws if the file could not be read. */
function exclusionField() {
  const input = h("input", {
    id: "register-exclude",
    type: "file",
    hidden: true,
    onchange: () => chooseFile(input.files[0]),
  });
  const [chosen, errorBox] = [h("div.row"), h("div")];
  const latest = latestOnly((file) => upload("register/exclusions", file));
  let list = persistOverReload("exclude", () => list); // `{ name, upload }`, with no upload until it has been read

  /** Shows and uploads the chosen file. With no file, it clears the choice. */
  async function chooseFile(file) {
    show(file && { name: file.name });
    input.value = "";
    const read = await showingErrors(errorBox, () => file && latest(file));
    if (read && list) list.upload = read.upload;
  }

  function show(next) {
    list = next;
    const button = (selector, name, onclick) => h(selector, { type: "button", onclick, "data-key": name }, t(name));
    redraw(
      chosen,
      button("button", "register.choose_file", () => input.click()),
      list && [h("span", list.name), button("button.plain", "review.remove", () => chooseFile(null))],
    );
  }

  function value() {
    if (list && !list.upload) throw new Error(t("register.exclude_unread"));
    return list?.upload ?? "";
  }

  show(list);
  const label = h("label", { htmlFor: input.id }, t("register.exclude"));
  return { element: h("div.field", label, input, chosen, h("small", t("register.exclude_hint")), errorBox), value };
}
