// Which items the list shows, and in what order.

import { predicateOf } from "./actions.js";
import { isCalled, statedLabel } from "./catalogue.js";
import { SIDES, commentOn, decisionOn, isEquivalence, isExact, isLone, isMatch, matchesOf, verdictOf, EXACT } from "./record.js";
import { folded, searchTextOf, searchWords } from "./search.js";

/** Returns the pairs of the alignment, the suggestions, and whatever else the curator has touched. */
function allItems(catalogue, record) {
  const items = new Set(catalogue.listed);
  for (const entries of [catalogue.given, record.entries]) for (const entry of entries.values()) items.add(catalogue.itemOf(entry));
  return [...items];
}

export const isSuggestion = (catalogue, item) => item.rank < Infinity && !catalogue.given.has(item.key);

/** Returns the item that a row stands for. Once a partner is picked for a lone entity, that is their pair. */
export function resolved(catalogue, record, item) {
  if (!isLone(item)) return item;
  const side = item.source ? "source" : "target";
  const picked = matchesOf(catalogue, record, side, item[side]).filter((entry) => decisionOn(record, entry));
  const partner = picked.find(isExact) ?? (decisionOn(record, item) ? undefined : picked[0]);
  return partner ? catalogue.itemOf(partner) : item;
}

/** Returns the label under which the rows know one end of a pair, if the entity has no such name any more. */
export function outdatedLabel(catalogue, record, item, side) {
  const label = statedLabel(decisionOn(record, item) ?? catalogue.given.get(item.key), side);
  return label && item.ends[side] && !isCalled(item.ends[side], label) ? label : undefined;
}

function unmatched(catalogue, record, side) {
  const entries = [...catalogue.given.values(), ...record.entries.values()];
  const matched = new Set(entries.filter((entry) => isMatch(catalogue, record, entry)).map((entry) => entry[side]));
  return catalogue.entities[side].filter((entity) => !matched.has(entity.iri)).map((entity) => catalogue.alone(entity));
}

const GROUPS = {
  all: () => true,
  given: (catalogue, record, item) => catalogue.given.has(item.key),
  suggested: (catalogue, record, item) => isSuggestion(catalogue, item),
  conflicts: (catalogue, record, item) => catalogue.conflicts.has(item),
  commented: (catalogue, record, item) => commentOn(catalogue, record, item) !== "",
  outdated: (catalogue, record, item) => SIDES.some((side) => item.ends[side]?.isGone || outdatedLabel(catalogue, record, item, side)),
};

/** A lone entity counts as its best candidate, so that the promising ones can be found. */
export function confidenceShown(catalogue, item) {
  if (!isLone(item)) return catalogue.confidenceOf(item);
  const scores = (item.ends.source ?? item.ends.target)?.candidates;
  return scores ? Math.max(...scores.map((score) => catalogue.scores.confidences[score])) : undefined;
}

/** Returns a test for the filters {group, search, state, relation, kind, lowest, highest}. An empty one lets all pass. */
export function passes(catalogue, record, filters) {
  const words = searchWords(filters.search);
  const hasWords = (item) => {
    const texts = SIDES.map((side) => (item.ends[side] ? searchTextOf(item.ends[side]) : ""));
    if (record.entries.has(item.key)) texts.push(folded(commentOn(catalogue, record, item)));
    return words.every((word) => texts.some((text) => text.includes(word)));
  };
  const hasState = (verdict) => (filters.state === "decided" ? verdict !== "undecided" : verdict === filters.state);
  const hasRelation = (predicate) => (isEquivalence(predicate) ? EXACT : predicate) === filters.relation;
  // Confidences are compared as they are shown, with two decimals.
  const isInRange = (confidence) => Number(confidence?.toFixed(2)) >= Number(filters.lowest || 0) && Number(confidence.toFixed(2)) <= Number(filters.highest || 1);
  const isInGroup = GROUPS[filters.group] ?? GROUPS.all;
  return (item) =>
    isInGroup(catalogue, record, item) &&
    (!words.length || hasWords(item)) &&
    (!filters.state || hasState(verdictOf(catalogue, record, item))) &&
    (!filters.relation || (!isLone(item) && hasRelation(predicateOf(catalogue, record, item)))) &&
    (!filters.kind || SIDES.some((side) => item.ends[side]?.kind === filters.kind)) &&
    (!(filters.lowest || filters.highest) || isInRange(confidenceShown(catalogue, item)));
}

function sorted(catalogue, items, order) {
  const by = (valueOf, compare = (one, other) => one - other) =>
    items.map((item) => [valueOf(item), item]).sort(([one], [other]) => compare(one, other)).map(([, item]) => item);
  const byLabel = (side) => by((item) => (item.ends[side] ?? item.ends.source ?? item.ends.target).title, new Intl.Collator(undefined, { numeric: true }).compare);
  if (order === "lowest") return by((item) => confidenceShown(catalogue, item) ?? 2);
  if (order === "highest") return by((item) => -(confidenceShown(catalogue, item) ?? -1));
  return SIDES.includes(order) ? byLabel(order) : items;
}

/** Returns the items to show. The groups "source" and "target" are the entities of that side without a partner. */
export function filtered(catalogue, record, filters) {
  const isUnmatched = SIDES.includes(filters.group);
  const items = isUnmatched ? unmatched(catalogue, record, filters.group) : allItems(catalogue, record);
  // Of the unmatched entities, those with a likely partner are most worth an answer.
  return sorted(catalogue, items.filter(passes(catalogue, record, filters)), isUnmatched && filters.order === "worth" ? "highest" : filters.order);
}
