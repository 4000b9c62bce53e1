// The list of pairs. Only the rows in view exist, however long it is.

import { predicateOf } from "./actions.js";
import { byId, element } from "./dom.js";
import { confidenceShown, isSuggestion, resolved } from "./filters.js";
import { commentOn, isCutOff, isEquivalence, isLone, rulingEntry, verdictOf } from "./record.js";

const ROW_REM = 3;
export const RELATION_NAMES = new Map([
  ["skos:exactMatch", "exact match"],
  ["skos:closeMatch", "close match"],
  ["skos:broadMatch", "target is broader"],
  ["skos:narrowMatch", "target is narrower"],
  ["skos:relatedMatch", "related"],
]);
export const relationName = (predicate) => RELATION_NAMES.get(predicate) ?? predicate;

/** Returns a few words on how an item stands, and the class that colours them. */
export function standing(catalogue, ledger, item) {
  const { record } = ledger.state;
  const verdict = verdictOf(catalogue, record, item);
  const predicate = predicateOf(catalogue, record, item);
  const words = [];
  if (verdict === "accepted") words.push(`accepted: ${relationName(predicate)}`);
  else if (verdict !== "undecided") words.push(verdict);
  else if (isLone(item)) words.push("no partner");
  else if (!catalogue.given.has(item.key)) words.push(catalogue.conflicts.has(item) ? "suggestion, in conflict" : isSuggestion(catalogue, item) ? "suggestion" : "not in the result");
  else if (isCutOff(catalogue, record, item)) words.push("below the cut-off");
  else if (catalogue.conflicts.has(item)) words.push("undecided, in conflict");
  else words.push(isEquivalence(predicate) ? "undecided" : `undecided: ${relationName(predicate)}`);
  const keys = [item.key, rulingEntry(catalogue, record, item)?.key];
  const isUnsaved = ledger.pending.length && keys.some((key) => record.entries.get(key) !== ledger.saved.record.entries.get(key));
  if (isUnsaved) words.push(ledger.fault ? "not saved" : "saving");
  return { text: words.join(", "), className: `standing ${verdict.replace(" ", "-")}` };
}

const rowPixels = () => ROW_REM * parseFloat(getComputedStyle(document.documentElement).fontSize);

function listRow(catalogue, ledger, listed) {
  const item = resolved(catalogue, ledger.state.record, listed);
  const { source, target } = item.ends;
  const { text, className } = standing(catalogue, ledger, item);
  const hasComment = commentOn(catalogue, ledger.state.record, item);
  return element(
    "div",
    { className: "row" },
    element("span", { className: "name" }, (source ?? target).title),
    element("span", { className: "number" }, hasComment && "✎ ", confidenceShown(catalogue, item)?.toFixed(2)),
    element("span", { className: "name quiet" }, source && target ? target.title : (source ?? target).id),
    element("span", { className }, text),
  );
}

export function drawList(catalogue, ledger, { shown, position }) {
  const [list, height] = [byId("list"), rowPixels()];
  byId("rows").style.height = `${shown.length * height}px`;
  const first = Math.floor(list.scrollTop / height);
  const rows = shown.slice(first, first + Math.ceil(list.clientHeight / height) + 2).map((item, offset) => {
    const row = listRow(catalogue, ledger, item);
    const place = first + offset;
    const attributes = { id: `row-${place}`, role: "option", "data-place": place, "aria-selected": place === position, "aria-posinset": place + 1, "aria-setsize": shown.length };
    for (const [name, value] of Object.entries(attributes)) row.setAttribute(name, value);
    Object.assign(row.style, { top: `${place * height}px`, height: `${height}px` });
    return row;
  });
  byId("rows").replaceChildren(...rows);
  if (byId(`row-${position}`)) list.setAttribute("aria-activedescendant", `row-${position}`);
  else list.removeAttribute("aria-activedescendant");
}

export function scrollToRow({ shown, position }) {
  const [list, height] = [byId("list"), rowPixels()];
  byId("rows").style.height = `${shown.length * height}px`;
  list.scrollTop = Math.max(Math.min(list.scrollTop, position * height), (position + 1) * height - list.clientHeight);
}
