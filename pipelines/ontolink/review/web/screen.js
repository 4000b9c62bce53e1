// Draws the page from two things: the ledger's state, and what the curator is looking at. It changes no decision.

import { predicateOf } from "./actions.js";
import { drawDetail } from "./detail.js";
import { byId, counted, element, setText } from "./dom.js";
import { filtered, isSuggestion, passes, resolved } from "./filters.js";
import { RELATION_NAMES, drawList, relationName, scrollToRow } from "./list.js";
import { SIDES, commentOn, isClearable, isEquivalence, isLone, isMatch, mainRow, verdictOf } from "./record.js";

const FILTERS = ["search", "group", "state", "relation", "kind", "lowest", "highest", "order"];

export class Screen {
  /** The items in the list. A decision does not remove its row, so that the curator can go back to it. */
  shown = [];
  position = 0;
  /** The relation in the menu, if the curator has changed it. It counts only once the pair is accepted. */
  relation = null;
  onChoose = () => {};
  #drawn = null;

  constructor(catalogue, ledger) {
    Object.assign(this, { catalogue, ledger });
    const options = (values, nameOf) => [...values].map((value) => element("option", { value }, nameOf(value)));
    const stated = [...catalogue.given.values(), ...this.record.entries.values()].map((entry) => mainRow(entry)?.predicate_id).filter(Boolean);
    const predicates = [...new Set([...RELATION_NAMES.keys(), ...stated])];
    byId("predicate").append(...options(predicates, relationName));
    byId("relation").append(...options(predicates.filter((predicate) => RELATION_NAMES.has(predicate) || !isEquivalence(predicate)), relationName));
    byId("kind").append(...options(new Set(SIDES.flatMap((side) => catalogue.entities[side].map((entity) => entity.kind))), String));
  }

  get record() {
    return this.ledger.state.record;
  }

  get filters() {
    return Object.fromEntries(FILTERS.map((name) => [name, byId(name).value]));
  }

  /** The selected row, as it is listed. */
  get row() {
    return this.shown[this.position];
  }

  /** The pair or lone entity that the selected row stands for. */
  get item() {
    return this.row && resolved(this.catalogue, this.record, this.row);
  }

  /** The entity for which other partners are offered. */
  get anchor() {
    const { source, target } = this.row.ends;
    return !source || (source.isGone && target && !target.isGone) ? target : source;
  }

  get predicate() {
    return this.relation ?? predicateOf(this.catalogue, this.record, this.item);
  }

  refilter(keptRow) {
    this.shown = filtered(this.catalogue, this.record, this.filters);
    this.#drawn = this.record;
    this.#drawSummary();
    this.select(this.shown.indexOf(keptRow));
  }

  select(position) {
    this.position = Math.max(Math.min(position, this.shown.length - 1), 0);
    this.relation = null;
    scrollToRow(this);
    this.draw();
    byId("detail").scrollTop = 0;
  }

  /** Moves along the list. In a small window it also scrolls to the pair, which must be seen to be decided. */
  moveOn(step) {
    if (this.#drawn !== this.record) this.#followRecord();
    this.select(this.position + step);
    const { top } = byId("entities").getBoundingClientRect();
    if (top < 0 || top > 0.7 * innerHeight) scrollBy(0, byId("detail").getBoundingClientRect().top);
  }

  /** Adds the pairs that a decision has brought into being at the end of the list, and drops those that are no more. */
  #followRecord() {
    const { catalogue, record } = this;
    const [before, row] = [this.#drawn.entries, this.row];
    this.#drawn = record;
    this.#drawSummary();
    if (SIDES.includes(this.filters.group)) return;
    const onlyIn = (entries, others) => {
      const items = [];
      for (const [key, entry] of entries) if (!others.has(key) && !catalogue.given.has(key)) items.push(catalogue.itemOf(entry));
      return items.filter((item) => !isSuggestion(catalogue, item));
    };
    const [added, removed] = [onlyIn(record.entries, before), new Set(onlyIn(before, record.entries))];
    if (!added.length && !removed.size) return;
    // The selected row stays, or the next key would decide a pair that the curator has not seen.
    const kept = this.shown.filter((item) => item === row || !removed.has(item));
    this.shown = [...new Set([...kept, ...added.filter(passes(catalogue, record, this.filters))])];
    this.position = Math.max(this.shown.indexOf(row), 0);
  }

  #drawSummary() {
    const { catalogue, record } = this;
    let [matches, decided] = [0, 0];
    for (const entry of catalogue.given.values()) matches += isMatch(catalogue, record, entry);
    for (const entry of record.entries.values()) {
      decided += entry.rows.length > 0;
      if (!catalogue.given.has(entry.key)) matches += isMatch(catalogue, record, entry);
    }
    const cutOff = record.cutOff ? ` · cut-off ${record.cutOff.toFixed(2)}` : "";
    setText("summary", `${counted(matches, "pair")} in the result · ${counted(decided, "decision")}${cutOff}`);
    setText("result-count", `${counted(matches, "pair")} in the result.`);
  }

  #drawSaving() {
    const { fault, pending, store, state } = this.ledger;
    setText("saving", fault ? "Not saved" : pending.length ? "Saving…" : `Saved in ${store.place}`);
    byId("fault").hidden = !fault;
    const atStake = pending.length ? "Your latest changes are not saved" : "Further changes cannot be saved";
    setText("fault-text", fault ? `${atStake}: ${fault}. This page keeps trying. Download your decisions before you close it.` : "");
    byId("undo").ariaDisabled = String(!state.past.length);
    byId("redo").ariaDisabled = String(!state.future.length);
  }

  #drawControls() {
    const { catalogue, record, item, predicate } = this;
    const menu = byId("predicate");
    if (![...menu.options].some((option) => option.value === predicate)) menu.append(element("option", { value: predicate }, predicate));
    menu.value = predicate;
    setText("predicate-hint", predicate === predicateOf(catalogue, record, item) || isLone(item) ? "" : "Accept to save this relation.");
    const comment = commentOn(catalogue, record, item);
    if (byId("comment").value !== comment) byId("comment").value = comment;
    byId("accept").ariaDisabled = byId("reject").ariaDisabled = String(isLone(item));
    byId("clear").ariaDisabled = String(!isClearable(catalogue, record, item));
  }

  draw() {
    if (this.#drawn !== this.record) this.#followRecord();
    const { catalogue, ledger, item, shown } = this;
    const total = SIDES.includes(this.filters.group) ? counted(shown.length, "unmatched entity", "unmatched entities") : counted(shown.length, "row");
    setText("count", shown.length ? `${(this.position + 1).toLocaleString("en")} of ${total}` : "Nothing found");
    this.#drawSaving();
    if (item) this.#drawControls();
    drawDetail(catalogue, ledger, item, item && this.anchor, this.onChoose);
    drawList(catalogue, ledger, this);
    if (byId("files").open) this.drawCutOff();
  }

  /** Draws the slider, over a histogram of the undecided pairs that it acts on. */
  drawCutOff() {
    const { catalogue, record } = this;
    const counts = new Array(20).fill(0);
    for (const entry of catalogue.given.values()) {
      if (verdictOf(catalogue, record, entry) === "undecided") counts[Math.min(Math.floor((catalogue.confidenceOf(entry) ?? 1) * counts.length), counts.length - 1)]++;
    }
    // Roots, so that the many certain pairs do not flatten the doubtful ones.
    const bar = (count, bin) => element("div", { className: (bin + 0.5) / counts.length >= record.cutOff ? "kept" : "", style: `height: ${100 * Math.sqrt(count / Math.max(...counts, 1))}%` });
    byId("histogram").replaceChildren(...counts.map(bar));
    byId("cut-off").value = record.cutOff;
    setText("cut-off-value", record.cutOff.toFixed(2));
  }
}
