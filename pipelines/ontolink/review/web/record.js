// The record of a review, and what follows from it. Nothing here changes a record or touches the page.
//
// A pair is {key, source, target}: two IRIs, one of which is "" where an entity stands alone.
// An entry is a pair with `rows`, the SSSOM rows about it. The rows of a lone entity say that it has no match.
// A record is {entries, cutOff}: what the curator decided, by key. An entry without rows holds a `note`, a comment on an open pair.
// A project is what the curator cannot change: {given, confidenceOf(pair), cellsOf(pair)}. `given` has the alignment's entries.

import { headerValue } from "./sssom.js";

export const EXACT = "skos:exactMatch";
export const MANUAL = "semapv:ManualMappingCuration";
export const SIDES = ["source", "target"];
export const NO_RECORD = { entries: new Map(), cutOff: 0 };

const EQUIVALENCES = new Set([EXACT, "owl:equivalentClass", "owl:equivalentProperty", "owl:sameAs"]);
// What is no decision cannot be a row, since other tools would take it for a mapping. It goes under this header key.
const NOTES_KEY = "ontolink_review";

export const pairOf = (source, target) => ({ key: `${source}\n${target}`, source, target });
export const loneOf = (side, iri) => (side === "source" ? pairOf(iri, "") : pairOf("", iri));
export const isLone = (pair) => !pair.source || !pair.target;
export const isEquivalence = (predicate) => EQUIVALENCES.has(predicate);
export const isDenial = (row) => Boolean(row.predicate_modifier) || row.predicate_id === "owl:differentFrom" || row.predicate_id === "owl:disjointWith";

/** Of the rows about one pair, the one that the page shows. */
export const mainRow = (entry) => entry?.rows.find((row) => !isDenial(row)) ?? entry?.rows[0];

/** Whether an entry's main row asserts an equivalence; for a lone entity, that it has no equivalent. */
export function isExact(entry) {
  const row = mainRow(entry);
  return Boolean(row) && !isDenial(row) && isEquivalence(row.predicate_id);
}

/** Groups SSSOM rows by pair. A row that lacks an id, as one about a literal does, is an entry of its own. */
export function entriesOf(rows, prefixes) {
  const entries = new Map();
  for (const row of rows) {
    const source = row.subject_id ? prefixes.expand(row.subject_id) : `"${row.subject_label ?? ""}"`;
    const target = row.object_id ? prefixes.expand(row.object_id) : `"${row.object_label ?? ""}"`;
    const key = `${source}\n${target}`;
    if (entries.has(key)) entries.get(key).rows.push(row);
    else entries.set(key, { key, source, target, rows: [row] });
  }
  return entries;
}

export function readRecord(table, prefixes) {
  const entries = entriesOf(table.rows, prefixes);
  const { notes = [], cutOff = 0 } = JSON.parse(headerValue(table.header, NOTES_KEY) ?? "{}");
  for (const [source, target, note] of notes) {
    const pair = pairOf(source, target);
    if (!entries.has(pair.key)) entries.set(pair.key, { ...pair, rows: [], note });
  }
  return { entries, cutOff };
}

export function writeRecord(record, header, writer) {
  const [rows, notes, lines] = [[], [], new Map(header)];
  for (const entry of record.entries.values()) {
    if (entry.rows.length) rows.push(...entry.rows);
    else notes.push([entry.source, entry.target, entry.note]);
  }
  lines.delete(NOTES_KEY);
  if (notes.length || record.cutOff) {
    // Plain ASCII comes back the same from any YAML library.
    const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
    lines.set(NOTES_KEY, [`${NOTES_KEY}: '${JSON.stringify({ cutOff: record.cutOff, notes }).replace(/[^ -~]|'/g, escaped)}'`]);
  }
  return writer.write(lines, rows);
}

const indexes = new WeakMap();

/** Returns the entries, with rows, that one entity is part of. */
function entriesAbout(entries, side, iri) {
  if (!indexes.has(entries)) indexes.set(entries, {});
  const index = indexes.get(entries);
  if (!index[side]) {
    index[side] = new Map();
    for (const entry of entries.values()) {
      if (entry.rows.length && !index[side].get(entry[side])?.push(entry)) index[side].set(entry[side], [entry]);
    }
  }
  return index[side].get(iri) ?? [];
}

const noMatches = new WeakMap();

/** Returns the curator's "no match" on either entity of a pair, if there is one. */
function noMatchOn(record, pair) {
  if (!noMatches.has(record)) {
    const lone = { source: new Map(), target: new Map() };
    for (const entry of record.entries.values()) {
      if (isLone(entry) && isExact(entry)) SIDES.forEach((side) => entry[side] && lone[side].set(entry[side], entry));
    }
    noMatches.set(record, lone);
  }
  const lone = noMatches.get(record);
  return lone.source.get(pair.source) ?? lone.target.get(pair.target);
}

export function decisionOn(record, pair) {
  const entry = record.entries.get(pair.key);
  return entry?.rows.length ? entry : undefined;
}

/** Returns the entry that says how a pair stands: the curator's decision, a "no match" that overrules it, or the alignment's. */
export function rulingEntry(project, record, pair) {
  const decision = decisionOn(record, pair);
  if (decision) return decision;
  const given = project.given.get(pair.key);
  if (!isLone(pair)) return ((!given || isExact(given)) && noMatchOn(record, pair)) || given;
  const side = pair.source ? "source" : "target";
  return isExact(given) && entriesAbout(record.entries, side, pair[side]).some(isExact) ? undefined : given;
}

/** Returns "accepted", "rejected", "no match" or "undecided". What a person settled in the alignment itself counts as decided. */
export function verdictOf(project, record, pair) {
  const entry = rulingEntry(project, record, pair);
  if (!entry) return "undecided";
  if (isLone(entry)) return "no match";
  const row = mainRow(entry);
  if (isDenial(row)) return "rejected";
  return row.mapping_justification === MANUAL || decisionOn(record, pair) ? "accepted" : "undecided";
}

/** Whether it is the curator's own decision that rules a pair. */
export function isClearable(project, record, pair) {
  const entry = rulingEntry(project, record, pair);
  return Boolean(entry && decisionOn(record, entry));
}

/** Returns the pair that a comment on this one belongs to: itself, unless a "no match" overrules it. */
export function commentHolder(project, record, pair) {
  return record.entries.get(pair.key) ?? rulingEntry(project, record, pair) ?? pair;
}

export function commentOn(project, record, pair) {
  const holder = commentHolder(project, record, pair);
  return holder.note ?? (holder.rows && mainRow(holder).comment) ?? "";
}

export function isCutOff(project, record, pair) {
  return record.cutOff > 0 && (project.confidenceOf(pair) ?? 1) < record.cutOff && verdictOf(project, record, pair) === "undecided";
}

/** Whether the result relates the two entities. */
export function isMatch(project, record, pair) {
  const entry = rulingEntry(project, record, pair);
  return Boolean(entry) && !isLone(entry) && !isDenial(mainRow(entry)) && !isCutOff(project, record, pair);
}

/** Returns the entries of the result that give an entity a partner, in any relation. */
export function matchesOf(project, record, side, iri) {
  const undecided = entriesAbout(project.given, side, iri).filter((entry) => !decisionOn(record, entry));
  return [...entriesAbout(record.entries, side, iri), ...undecided].filter((entry) => isMatch(project, record, entry));
}

/** Returns the exact matches that accepting a pair would give a second partner. None, if it is an exact match already. */
export function rivalsOf(project, record, pair, predicate) {
  if (!isEquivalence(predicate) || (isMatch(project, record, pair) && isExact(rulingEntry(project, record, pair)))) return [];
  return SIDES.flatMap((side) => matchesOf(project, record, side, pair[side])).filter((entry) => entry.key !== pair.key && isExact(entry));
}

/** Returns the decisions that give an entity another exact partner, or none, than an entry of the record `other` does. */
export function contradictedBy(record, entry, other) {
  if (!isExact(entry)) return [];
  const own = SIDES.flatMap((side) => (entry[side] ? entriesAbout(record.entries, side, entry[side]) : []));
  return own.filter((decision) => isExact(decision) && decision.key !== entry.key && !decisionOn(other, decision));
}

/** Returns what a partner that is chosen from the row `from` takes the place of: that row's pair, or else an earlier choice. */
export function supersededBy(project, record, from, pair, predicate) {
  if (isMatch(project, record, from)) return [from];
  const side = from.source === pair.source ? "source" : "target";
  const isEarlierChoice = (entry) => !project.given.has(entry.key) && (isExact(entry) || mainRow(entry).predicate_id === predicate);
  return matchesOf(project, record, side, pair[side]).filter((entry) => entry.key !== pair.key && isEarlierChoice(entry));
}

/** Returns the result: the alignment with the decisions applied. Without `denials`, the curator's own rejections are left out. */
export function resultEntries(project, record, { denials = true } = {}) {
  const result = [];
  for (const pair of new Map([...project.given, ...record.entries]).values()) {
    const entry = rulingEntry(project, record, pair);
    if (entry?.key !== pair.key || isCutOff(project, record, pair)) continue;
    if (!denials && decisionOn(record, pair) && verdictOf(project, record, pair) !== "accepted") continue;
    const noted = (row) => (row === mainRow(entry) ? { ...row, comment: pair.note } : row);
    result.push(pair.note === undefined ? entry : { ...entry, rows: entry.rows.map(noted) });
  }
  return result;
}
