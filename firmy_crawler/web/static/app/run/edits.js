// Takes corrections from a workbook that was downloaded and then edited in Excel.

import { h, redraw } from "shared/dom.js";
import { notice, toast } from "shared/notices.js";
import { fieldName, t, worded } from "shared/words.js";
import { reporting, upload } from "app/api.js";

const MOST_LINES = 200;

const cellLine = ({ outcome, id, field, text }) => `${t(`review.${outcome}`)}: ${id}, ${fieldName(field)}: ${text}`;
const listed = (lines) =>
  lines.length && notice([...lines.slice(0, MOST_LINES), "…"].slice(0, lines.length).join("\n"));

/** The cells that were taken, and why others were not, are shown in `trouble`. */
export function editsButton(results, trouble) {
  const input = h("input", { type: "file", accept: ".xlsx,.csv", hidden: true });
  input.onchange = async () => {
    const taken = await reporting(trouble, async () => {
      const answer = await upload("edits", input.files[0]);
      await results.load();
      return answer;
    });
    input.value = "";
    if (!taken) return;
    toast(t("review.taken", taken));
    redraw(trouble, listed(taken.notes.map((note) => worded(note))), listed(taken.cells.map(cellLine)));
  };
  return h("div", input, h("button.plain", { onclick: () => input.click() }, t("review.edits")));
}
