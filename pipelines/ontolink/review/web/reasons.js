// The reasons for and against a pair, in plain sentences.

import { otherSide } from "./catalogue.js";
import { outdatedLabel } from "./filters.js";
import { SIDES, isExact, isMatch, matchesOf } from "./record.js";
import { namesOf, wordsOf } from "./search.js";

const NEIGHBOURS_NAMED = 4;
// A candidate below this confidence is no reason against another.
const LEAST_RIVAL = 0.2;
// A hub has thousands of links, and its first ones tell enough.
const NEIGHBOURS_CHECKED = 200;

// The matcher's evidence, in percent: its name, the least that is worth a sentence, and that sentence.
const EVIDENCE_FOR = [
  ["CitesTheOther", 1, "One cites the other as a cross-reference."],
  ["SharedReferences", 1, "They share a cross-reference."],
  ["SameMeaning", 70, "The name model takes their names to mean the same."],
  ["SharedCode", 50, "They hold the same code."],
  ["ColumnsAgree", 100, "Their other columns agree."],
  ["Definitions", 40, "Their definitions are alike."],
  ["Values", 50, "Their other values are alike."],
  ["LeadOverRivals", 10, "No other candidate comes close for either of them."],
];
const EVIDENCE_AGAINST = [
  ["BroaderOrNarrower", 60, "The name model takes one name to be broader than the other."],
  ["ColumnsConflict", 100, "Some of their other columns disagree."],
  ["DomainsDiffer", 1, "Their domains are not matched classes."],
  ["RangesDiffer", 1, "Their ranges are not matched classes."],
  ["NumbersDiffer", 1, "Their names hold different numbers."],
  ["NegationDiffers", 1, "One name is negated and the other is not."],
];

export const quoted = (text) => `“${text}”`;
const inWords = (texts) => new Intl.ListFormat("en").format(texts.map(quoted));
const pairInWords = (item) => `${quoted(item.ends.source.title)} = ${quoted(item.ends.target.title)}`;

/** Returns the two names that share the most words, with the words that only one of them has. */
function closestNames({ source, target }) {
  const [lefts, rights] = [source, target].map((entity) => namesOf(entity).map((name) => ({ name, words: new Set(wordsOf(name)) })));
  let best;
  for (const left of lefts) {
    for (const right of rights) {
      const only = [[...left.words].filter((word) => !right.words.has(word)), [...right.words].filter((word) => !left.words.has(word))];
      const share = (left.words.size - only[0].length) / (left.words.size + only[1].length || 1);
      if (!best || share > best.share) best = { names: [left.name, right.name], only, share };
    }
  }
  return best;
}

function addNames(item, evidence, reasons) {
  const closest = closestNames(item.ends);
  if (!closest) return;
  const { names, only, share } = closest;
  if (share === 1) return reasons.pro.push(names[0] === names[1] ? `Both are called ${quoted(names[0])}.` : `The names ${inWords(names)} have the same words.`);
  if (share >= 0.5) reasons.pro.push(`The names ${inWords(names)} share ${share > 0.5 ? "most" : "half"} of their words.`);
  else if (evidence("AllNames") >= 70) reasons.pro.push("Their names are spelt alike.");
  if (share < 1 / 3) return reasons.con.push(`Their names have ${share ? "few words" : "no word"} in common.`);
  const differences = SIDES.flatMap((side, place) => (only[place].length ? [`only the ${side} has ${inWords(only[place])}`] : []));
  reasons.con.push(`In the closest names, ${inWords(names)}, ${differences.join(", and ")}.`);
}

function addNeighbours(catalogue, record, item, reasons) {
  const neighbours = (entity) => catalogue.linksOf(entity).filter(([, other]) => other.iri);
  const partners = (entity) => matchesOf(catalogue, record, entity.side, entity.iri).filter(isExact).map((entry) => catalogue.itemOf(entry));
  const nearTarget = new Map(neighbours(item.ends.target).map(([heading, other]) => [other, heading]));
  const matched = new Map();
  const strayParents = [];
  for (const [heading, neighbour] of neighbours(item.ends.source).slice(0, NEIGHBOURS_CHECKED)) {
    for (const pair of partners(neighbour)) {
      const otherHeading = nearTarget.get(pair.ends.target);
      if (otherHeading) matched.set(pair, [...new Set([heading, otherHeading])].join(" / ").toLowerCase());
      else if (heading === "Parents" && !isUnder(catalogue, item.ends.target, pair.ends.target)) strayParents.push(pair);
    }
  }
  for (const [pair, relation] of [...matched].slice(0, NEIGHBOURS_NAMED)) reasons.pro.push(`Their neighbours are matched (${relation}): ${pairInWords(pair)}.`);
  if (matched.size > NEIGHBOURS_NAMED) reasons.pro.push(`${matched.size - NEIGHBOURS_NAMED} more neighbours are matched.`);
  for (const { ends } of strayParents) {
    reasons.con.push(`The source's parent ${quoted(ends.source.title)} is matched to ${quoted(ends.target.title)}, which is not above the target.`);
  }
}

function isUnder(catalogue, entity, ancestor) {
  const above = new Set([entity]);
  for (const next of above) for (const [heading, row] of next.links ?? []) if (heading === "Parents" && typeof row === "number") above.add(catalogue.entities[entity.side][row]);
  return above.has(ancestor);
}

function addRivals(catalogue, record, item, reasons) {
  const confidence = catalogue.scoredConfidence(item) ?? 1;
  for (const side of SIDES) {
    const entity = item.ends[side];
    const taken = matchesOf(catalogue, record, side, entity.iri).filter((entry) => entry.key !== item.key && isExact(entry));
    const partners = taken.map((entry) => catalogue.itemOf(entry).ends[otherSide(side)]);
    const titles = partners.slice(0, NEIGHBOURS_NAMED).map((partner) => partner.title);
    if (taken.length) reasons.con.push(`The ${side} is ${isMatch(catalogue, record, item) ? "also" : "already"} matched to ${inWords(titles)}.`);
    const best = entity.candidates && catalogue.partnersFor(entity, 1)[0];
    const rival = best && !partners.includes(best) && catalogue.between(entity, best);
    if (rival && catalogue.scoredConfidence(rival) > Math.max(confidence, LEAST_RIVAL)) {
      reasons.con.push(`For the ${side}, ${quoted(best.title)} is more likely (${catalogue.scoredConfidence(rival).toFixed(2)}).`);
    }
  }
}

/** Returns {pro, con}: two lists of sentences. */
export function reasonsFor(catalogue, record, item) {
  const reasons = { pro: [], con: [] };
  const score = catalogue.scoreOf(item);
  const evidence = (name) => catalogue.scores.evidence[name]?.[score] ?? 0;
  const sentences = (table) => table.filter(([name, least]) => evidence(name) >= least).map(([, , sentence]) => sentence);
  if (catalogue.conflicts.has(item)) reasons.con.push(`A conflict rules this pair out. ${catalogue.conflicts.get(item)}`);
  for (const side of SIDES) {
    const label = outdatedLabel(catalogue, record, item, side);
    if (item.ends[side].isGone) reasons.con.push(`The ${side} is obsolete, or is not in ${catalogue.names[side]}.`);
    else if (label) reasons.con.push(`The pair was made when the ${side} was called ${quoted(label)}. Its id may now mean something else.`);
  }
  addNames(item, evidence, reasons);
  reasons.pro.push(...sentences(EVIDENCE_FOR));
  reasons.con.push(...sentences(EVIDENCE_AGAINST));
  addNeighbours(catalogue, record, item, reasons);
  addRivals(catalogue, record, item, reasons);
  return reasons;
}
