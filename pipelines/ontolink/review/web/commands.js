// What the buttons and keys do: each turns the curator's intent into one named action.

import { ask, byId, counted, setText, showNotice, signature } from "./dom.js";
import { isSuggestion, resolved } from "./filters.js";
import { relationName } from "./list.js";
import { openPicker } from "./picker.js";
import { quoted } from "./reasons.js";
import { SIDES, isClearable, isLone, rivalsOf, supersededBy, verdictOf } from "./record.js";
import { callServer } from "./stores.js";

const inShort = ({ ends }) => SIDES.filter((side) => ends[side]).map((side) => quoted(ends[side].title)).join(" and ");

/** Returns the commands, by the id of their button. */
export function commandsOf(screen) {
  const { catalogue, ledger } = screen;
  const say = (text) => setText("last-action", text);

  /** `row` and `what` go with the action, so that undo can return to its row and name it. */
  function decide(action, what, step = 1) {
    const { row } = screen;
    const outcome = ledger.dispatch({ ...action, by: signature(), row, what }, { silently: true });
    say(outcome.changed ? `${what}.` : "Nothing changed.");
    screen.moveOn(step);
    return outcome;
  }

  async function accept(pair, from) {
    const { predicate, record } = screen;
    const superseded = new Set((from ? supersededBy(catalogue, record, from, pair, predicate) : []).map(({ key }) => key));
    const rivals = rivalsOf(catalogue, record, pair, predicate).filter(({ key }) => !superseded.has(key));
    let answer = "both";
    if (rivals.length) {
      const taken = rivals.map((rival) => inShort(catalogue.itemOf(rival))).join("; ");
      answer = await ask(`Already matched: ${taken}. What should happen when you accept ${inShort(pair)}?`, { replace: "Replace", both: "Keep both" });
    }
    if (answer) decide({ type: "accept", pair, predicate, from, replaces: answer === "replace" ? rivals : [] }, `Accepted ${inShort(pair)} (${relationName(predicate)})`);
  }

  function travel(type) {
    const { step, isOvertaken } = ledger.dispatch({ type });
    if (!step) return say(isOvertaken ? `That step is skipped: its pairs have since been changed elsewhere.` : `Nothing to ${type}.`);
    const { what, row, type: kind } = step.action;
    say(`${type === "undo" ? "Undone" : "Redone"}: ${what ?? { comment: "a comment", cutOff: "the cut-off", load: "loading decisions" }[kind]}.`);
    if (screen.shown.includes(row)) screen.select(screen.shown.indexOf(row));
  }

  async function together() {
    const items = screen.shown.map((row) => resolved(catalogue, screen.record, row));
    const open = items.filter((item) => verdictOf(catalogue, screen.record, item) === "undecided");
    const [pairs, alone] = [open.filter((item) => !isLone(item)), open.filter(isLone)];
    const decided = items.filter((item) => isClearable(catalogue, screen.record, item));
    const choices = {
      accept: [pairs, `Accept ${counted(pairs.length, "undecided pair")}`, "Accepted"],
      reject: [pairs, `Reject ${counted(pairs.length, "undecided pair")}`, "Rejected"],
      noMatch: [alone, `No match for ${counted(alone.length, "entity", "entities")}`, "No match for"],
      clear: [decided, `Clear ${counted(decided.length, "decision")}`, "Cleared"],
    };
    const offered = Object.entries(choices).filter(([, [affected]]) => affected.length);
    const verb = await ask(`Decide the ${counted(items.length, "row")} in the list together. One Undo takes it all back.`, Object.fromEntries(offered.map(([key, [, label]]) => [key, label])));
    if (!verb) return;
    const [affected, , done] = choices[verb];
    const { skipped } = decide({ type: "together", verb, pairs: affected }, `${done} ${counted(affected.length, "row")} together`, 0);
    if (skipped) say(`${done} ${counted(affected.length - skipped, "row")}. Left ${skipped} open, where an entity already has an exact partner.`);
  }

  async function matchAgain() {
    const button = byId("again");
    button.ariaDisabled = "true";
    say("Matching again…");
    try {
      const scores = await (await callServer("scores", { method: "POST", body: new Blob([ledger.text()]) })).json();
      const before = new Set(catalogue.listed);
      catalogue.takeScores(scores);
      const fresh = catalogue.listed.filter((item) => !before.has(item) && isSuggestion(catalogue, item) && verdictOf(catalogue, screen.record, item) === "undecided");
      screen.refilter(screen.row);
      say(`Matched again with your decisions: ${counted(fresh.length, "new suggestion")}, and new confidences.`);
    } catch (error) {
      say("");
      showNotice(`Matching again failed: ${error.message}.`);
    }
    button.ariaDisabled = "false";
  }

  const choose = (partner) => accept(catalogue.between(screen.anchor, partner), isLone(screen.row) ? screen.row : screen.item);
  const onItem = (command) => () => screen.item && command(screen.item);
  return {
    choose,
    accept: onItem((item) => accept(item)),
    reject: onItem((pair) => decide({ type: "reject", pair }, `Rejected ${inShort(pair)}`)),
    none: onItem((item) => decide({ type: "noMatch", pair: item, side: screen.anchor.side }, `No match for ${quoted(screen.anchor.title)}`)),
    clear: onItem((pair) => decide({ type: "clear", pair }, `Cleared the decision on ${inShort(pair)}`, 0)),
    pick: onItem(() => openPicker(catalogue, screen.record, screen.anchor, choose)),
    undo: () => travel("undo"),
    redo: () => travel("redo"),
    together,
    again: matchAgain,
  };
}
