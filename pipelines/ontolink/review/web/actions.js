// The named actions, which are the only way in which a record changes, with undo and redo.
//
// A state is {record, past, future, outcome}. `past` and `future` hold steps: what one action changed, before and after.
// `outcome` tells what the last action did. An action that decides carries `by`, the curator and the date.

import { EXACT, MANUAL, SIDES, commentHolder, decisionOn, isClearable, isDenial, isEquivalence, isExact, isLone, isMatch, loneOf, mainRow, matchesOf, rivalsOf, rulingEntry, supersededBy, verdictOf } from "./record.js";

// These cells tell who or what made a statement, and how sure it was. They do not carry over to another's statement.
const PROVENANCE = /^(author_|reviewer_|review_date|record_id|mapping_(tool|date|cardinality)|similarity_|semantic_similarity|curation_rule|match_string|confidence|predicate_(modifier|label))|_(match_field|preprocessing)$/;

export const initialState = (record) => ({ record, past: [], future: [], outcome: null });

export const filled = (cells) => Object.fromEntries(Object.entries(cells).filter(([, cell]) => cell));
const spelledOut = (entry) => JSON.stringify([entry?.note, entry?.rows.map((row) => Object.entries(filled(row)).sort())]);
export const areAlike = (one, other) => one === other || (Boolean(one && other) && spelledOut(one) === spelledOut(other));

export function credit(role, curator) {
  const orcid = curator.match(/\d{4}-\d{4}-\d{4}-\d{3}[\dX]$/)?.[0];
  return orcid ? { [`${role}_id`]: `orcid:${orcid}` } : { [`${role}_label`]: curator };
}

/** Collects one action's changes. Questions are answered from the record as it was before the action. */
class Draft {
  changes = new Map();
  skipped = 0;

  constructor(project, record, by) {
    Object.assign(this, { project, record, by, cutOff: record.cutOff });
  }

  put({ key, source, target }, content) {
    const [before, after] = [this.record.entries.get(key), content && { key, source, target, ...content }];
    if (areAlike(before, after)) this.changes.delete(key);
    else this.changes.set(key, { before, after });
  }

  /** The comment that a pair has itself, leaving aside any "no match" that overrules it. */
  ownComment(pair) {
    const entry = this.record.entries.get(pair.key) ?? this.project.given.get(pair.key);
    return entry?.note ?? mainRow(entry)?.comment ?? "";
  }

  /** Leaves a pair undecided, with a comment. */
  leaveOpen(pair, note = this.ownComment(pair)) {
    const isNew = note !== (mainRow(this.project.given.get(pair.key))?.comment ?? "");
    this.put(pair, isNew ? { rows: [], note } : undefined);
  }

  /** States or denies a relation. Earlier rows stay unless they contradict it, and a person's own words keep their credit. */
  decide(pair, predicate, denied, comment = this.ownComment(pair)) {
    const decision = decisionOn(this.record, pair);
    const earlier = (decision ?? this.project.given.get(pair.key))?.rows ?? [];
    const same = earlier.find((row) => row.predicate_id === predicate && isDenial(row) === denied);
    const isCompatible = (row) => {
      if (denied) return isDenial(row);
      return isDenial(row) ? row.predicate_id !== predicate && !isEquivalence(predicate) : row.predicate_id === predicate;
    };
    const others = earlier.filter((row) => row !== same && isCompatible(row));
    let row;
    if (same && decision) row = same;
    else if (same?.mapping_justification === MANUAL) row = same.reviewer_id || same.reviewer_label ? same : { ...same, ...credit("reviewer", this.by.curator) };
    else {
      const kept = Object.entries(same ?? earlier[0] ?? {}).filter(([column]) => !PROVENANCE.test(column));
      row = {
        ...this.project.cellsOf(pair),
        ...Object.fromEntries(kept),
        predicate_id: predicate,
        predicate_modifier: denied ? "Not" : "",
        mapping_justification: MANUAL,
        ...credit("author", this.by.curator),
        mapping_date: this.by.date,
      };
    }
    this.put(pair, { rows: [filled({ ...row, comment }), ...others] });
  }

  /** Denies what the alignment says of a pair, or else that it is an exact match. */
  reject(pair) {
    if (verdictOf(this.project, this.record, pair) === "rejected") return;
    const given = mainRow(this.project.given.get(pair.key));
    this.decide(pair, given && !isDenial(given) ? given.predicate_id : EXACT, true);
  }

  /** Takes a pair out of the result. Only the alignment's pairs need a rejection for that. */
  displace(pair) {
    const given = this.project.given.get(pair.key);
    if (given && !isLone(given) && !isDenial(mainRow(given))) this.reject(pair);
    else this.leaveOpen(pair);
  }
}

export function predicateOf(project, record, pair) {
  const row = [decisionOn(record, pair), project.given.get(pair.key)].map(mainRow).find((found) => found && !isDenial(found));
  return row?.predicate_id ?? EXACT;
}

const ACTIONS = {
  /** `from` is the row on which another partner was chosen, and `replaces` the rivals that the curator gave up. */
  accept(draft, { pair, predicate, from, replaces = [] }) {
    const { project, record } = draft;
    for (const side of isEquivalence(predicate) ? SIDES : []) {
      const lone = loneOf(side, pair[side]);
      if (isExact(decisionOn(record, lone))) draft.leaveOpen(lone);
    }
    for (const rival of [...replaces, ...(from ? supersededBy(project, record, from, pair, predicate) : [])]) draft.displace(rival);
    if (from && !isLone(from) && verdictOf(project, record, from) === "undecided") draft.reject(from);
    const inherited = from && isLone(from) ? draft.ownComment(from) : "";
    draft.decide(pair, predicate, false, draft.ownComment(pair) || inherited);
  },

  reject: (draft, { pair }) => draft.reject(pair),

  /** The entity on one side of the pair has no exact match. */
  noMatch(draft, { pair, side = pair.source ? "source" : "target" }) {
    const { project, record } = draft;
    const lone = loneOf(side, pair[side]);
    for (const entry of matchesOf(project, record, side, pair[side])) {
      const given = project.given.get(entry.key);
      if (entry.key !== pair.key && !isExact(entry)) continue;
      // A "no match" overrules the alignment's exact matches by itself.
      if (!given || isExact(given)) draft.leaveOpen(entry);
      else draft.displace(entry);
    }
    const note = record.entries.get(pair.key)?.note;
    if (note !== undefined && !draft.changes.get(pair.key)?.after?.rows.length) draft.put(pair, undefined);
    draft.decide(lone, EXACT, false, note ?? (draft.ownComment(lone) || mainRow(decisionOn(record, pair))?.comment || ""));
  },

  clear(draft, { pair }) {
    if (isClearable(draft.project, draft.record, pair)) draft.leaveOpen(rulingEntry(draft.project, draft.record, pair));
  },

  comment(draft, { pair, text }) {
    const holder = commentHolder(draft.project, draft.record, pair);
    const decision = decisionOn(draft.record, holder);
    if (!decision) return draft.leaveOpen(holder, text);
    draft.put(holder, { rows: decision.rows.map((row) => (row === mainRow(decision) ? filled({ ...row, comment: text }) : row)) });
  },

  /** Applies `verb` to many pairs. It overwrites no decision, and accepts no pair that would give an entity a second exact partner. */
  together(draft, { verb, pairs }) {
    const { project, record } = draft;
    const taken = { source: new Set(), target: new Set() };
    for (const pair of pairs) {
      const predicate = predicateOf(project, record, pair);
      const isNewExact = verb === "accept" && isEquivalence(predicate) && !isMatch(project, record, pair);
      const hasRival = isNewExact && (rivalsOf(project, record, pair, predicate).length || SIDES.some((side) => taken[side].has(pair[side])));
      if (hasRival || (verb !== "clear" && verdictOf(project, record, pair) !== "undecided")) draft.skipped++;
      else {
        ACTIONS[verb](draft, { pair, predicate });
        if (isNewExact) SIDES.forEach((side) => taken[side].add(pair[side]));
      }
    }
  },

  /** Takes over entries from a file or an earlier page, with their own authors and dates. */
  load(draft, { entries, cutOff, replaces = [] }) {
    for (const pair of replaces) draft.displace(pair);
    for (const { rows, note, ...pair } of entries) draft.put(pair, rows.length ? { rows } : { rows, note });
    draft.cutOff ||= cutOff ?? 0;
  },

  cutOff(draft, { value }) {
    draft.cutOff = value;
  },
};

function applied(record, step, end) {
  const entries = new Map(record.entries);
  for (const [key, change] of step.changes) {
    if (change[end]) entries.set(key, change[end]);
    else entries.delete(key);
  }
  return { entries, cutOff: step.cutOff?.[end] ?? record.cutOff };
}

/** Undoes or redoes a whole step, or none of it if another tab has since changed any of its pairs. */
function travel(state, type) {
  const [from, to, expected, wanted] = type === "undo" ? ["past", "future", "after", "before"] : ["future", "past", "before", "after"];
  const step = state[from].at(-1);
  if (!step) return { ...state, outcome: { type, changed: 0 } };
  const rest = { ...state, [from]: state[from].slice(0, -1) };
  if (![...step.changes].every(([key, change]) => areAlike(state.record.entries.get(key), change[expected]))) {
    return { ...rest, outcome: { type, changed: 0, isOvertaken: true } };
  }
  return { ...rest, record: applied(state.record, step, wanted), [to]: [...state[to], step], outcome: { type, changed: step.changes.size, step } };
}

/** Typing a comment, or dragging the cut-off, is one step. */
function continues(last, step) {
  if (last?.action.type !== step.action.type) return false;
  if (step.action.type === "cutOff") return true;
  const follows = ([key, { before }]) => last.changes.has(key) && areAlike(last.changes.get(key).after, before);
  return step.action.type === "comment" && [...step.changes].every(follows);
}

/** Returns the state after an action, and leaves the earlier state as it was. */
export function reduce(project, state, action) {
  if (action.type === "undo" || action.type === "redo") return travel(state, action.type);
  const draft = new Draft(project, state.record, action.by);
  ACTIONS[action.type](draft, action);
  const outcome = { type: action.type, changed: draft.changes.size, skipped: draft.skipped };
  const cutOff = draft.cutOff === state.record.cutOff ? null : { before: state.record.cutOff, after: draft.cutOff };
  if (!draft.changes.size && !cutOff) return { ...state, outcome };
  const step = { action, changes: draft.changes, cutOff };
  const record = applied(state.record, step, "after");
  const last = state.past.at(-1);
  if (state.future.length || !continues(last, step)) return { record, past: [...state.past, step], future: [], outcome };
  for (const [key, change] of step.changes) change.before = last.changes.get(key).before;
  if (cutOff) cutOff.before = last.cutOff.before;
  return { record, past: [...state.past.slice(0, -1), step], future: [], outcome };
}
