// Everything about the selected pair: its two entities, the reasons, and other partners.

import { otherSide } from "./catalogue.js";
import { byId, element, setText } from "./dom.js";
import { isSuggestion } from "./filters.js";
import { relationName, standing } from "./list.js";
import { quoted, reasonsFor } from "./reasons.js";
import { SIDES, decisionOn, isLone, mainRow, matchesOf, rulingEntry, verdictOf } from "./record.js";
import { folded, namesOf, splitAtWords, wordsOf } from "./search.js";

const RUNNERS_UP = 3;
// More than these are folded away.
const NAMES_SHOWN = 20;
const LINKS_SHOWN = 6;

/** Marks the words of a name that none of the other entity's names has. */
function withDifferences(name, other) {
  if (!other) return [name];
  const theirs = new Set(namesOf(other).flatMap(wordsOf));
  return splitAtWords(name).map((part, place) => (place % 2 && !theirs.has(folded(part)) ? element("mark", {}, part) : part));
}

function facts(heading, texts, shown = LINKS_SHOWN) {
  if (!texts.length) return [];
  const rest = texts.slice(shown);
  const more = rest.length > 0 && element("details", { ontoggle: () => more.lastChild.replaceChildren(rest.join(" · ")) }, element("summary", {}, `${rest.length} more`), element("span", {}));
  return [element("dt", {}, heading), element("dd", { dir: "auto" }, texts.slice(0, shown).join(" · "), more)];
}

function entityCard(catalogue, item, side) {
  const entity = item.ends[side];
  const origin = element("p", { className: "quiet" }, `${side === "source" ? "Source" : "Target"}: ${catalogue.names[side]}`);
  if (!entity) return element("article", {}, origin, element("p", {}, "No partner. Take a suggestion, pick one with P, or press N if there is none."));
  const linked = [...catalogue.linksOf(entity).map(([heading, other]) => [heading, other.title ?? other]), ...(entity.values ?? [])];
  return element(
    "article",
    {},
    origin,
    element("h2", { dir: "auto" }, ...withDifferences(entity.title, item.ends[otherSide(side)])),
    element("p", { className: "quiet", title: entity.iri }, `${entity.id} · ${entity.isGone ? "obsolete or gone" : entity.kind}`),
    element(
      "dl",
      {},
      ...facts("Other names", (entity.synonyms ?? []).map(([text, note]) => (note ? `${text} (${note})` : text)), NAMES_SHOWN),
      ...facts("Definition", entity.definitions ?? []),
      ...[...Map.groupBy(linked, ([heading]) => heading)].flatMap(([heading, group]) => facts(heading, group.map(([, text]) => text))),
    ),
  );
}

/** Returns the lines that tell a possible partner from its namesakes, and say whether it is taken. */
export function partnerLines(catalogue, record, entity, partner) {
  const pair = catalogue.between(entity, partner);
  const confidence = catalogue.scoreOf(pair) === null ? "" : `${catalogue.scoredConfidence(pair).toFixed(2)} · `;
  const [heading, place] = partner.links?.length ? catalogue.linksOf(partner)[0] : [];
  const others = matchesOf(catalogue, record, partner.side, partner.iri).filter((entry) => entry.key !== pair.key);
  const verdict = verdictOf(catalogue, record, pair);
  const marks = [
    others.length && `taken by ${quoted(catalogue.itemOf(others[0]).ends[entity.side].title)}`,
    (verdict === "accepted" || verdict === "rejected") && verdict,
  ].filter(Boolean);
  return [
    element("strong", {}, partner.title),
    marks.length > 0 && element("span", { className: "taken" }, ` ${marks.join(", ")}`),
    element("span", { className: "line quiet" }, `${confidence}${partner.id}`, heading && ` · ${heading === "Parents" ? "under" : `${heading.toLowerCase()}:`} ${place.title ?? place}`),
    partner.definitions && element("span", { className: "line quiet clipped" }, partner.definitions[0]),
  ];
}

/** Says where the pair comes from, who decided it, and what has taken its place. */
function history(catalogue, record, item) {
  const sentences = [];
  const given = mainRow(catalogue.given.get(item.key));
  if (given && !isLone(item)) {
    const confidence = given.confidence ? `, at ${Number(given.confidence).toFixed(2)}` : "";
    sentences.push(`The alignment says: ${given.predicate_modifier ? "not " : ""}${relationName(given.predicate_id)}${confidence}.`);
  } else if (isSuggestion(catalogue, item) && !decisionOn(record, item)) sentences.push("It enters the result only if you accept it.");
  if (!isLone(item) && catalogue.scoreOf(item) !== null) {
    const choice = catalogue.chosen.has(item.score) ? "" : ", and it would not match them";
    sentences.push(`ontolink's confidence in an exact match is ${catalogue.scoredConfidence(item).toFixed(2)}${choice}.`);
  }
  if (verdictOf(catalogue, record, item) !== "undecided") {
    const row = mainRow(rulingEntry(catalogue, record, item));
    const credits = [(row.author_label ?? row.author_id) && `by ${row.author_label ?? row.author_id}`, row.mapping_date && `on ${row.mapping_date}`].filter(Boolean);
    if (credits.length) sentences.push(`Decided ${credits.join(" ")}.`);
  }
  for (const entry of item.source ? matchesOf(catalogue, record, "source", item.source) : []) {
    if (entry.key !== item.key && decisionOn(record, entry)) {
      sentences.push(`Accepted for this source: ${quoted(catalogue.itemOf(entry).ends.target.title)} (${relationName(mainRow(entry).predicate_id)}).`);
    }
  }
  return sentences.join(" ");
}

function reasonList(heading, className, sentences) {
  const lines = sentences.map((sentence) => element("li", {}, sentence));
  return element("div", { className }, element("h3", {}, heading), lines.length ? element("ul", {}, ...lines) : element("p", { className: "quiet" }, "Nothing found."));
}

/** `entity` is the end of the item that stays when `choose` is given another partner for it. */
export function drawDetail(catalogue, ledger, item, entity, choose) {
  const { record } = ledger.state;
  byId("pair").hidden = !item;
  byId("nothing").hidden = Boolean(item);
  if (!item) return;
  const { text, className } = standing(catalogue, ledger, item);
  Object.assign(byId("standing"), { textContent: text, className });
  setText("history", history(catalogue, record, item));
  byId("entities").replaceChildren(...SIDES.map((side) => entityCard(catalogue, item, side)));
  const { pro, con } = isLone(item) ? {} : reasonsFor(catalogue, record, item);
  byId("reasons").replaceChildren(...(pro ? [reasonList("For", "pro", pro), reasonList("Against", "con", con)] : []));

  const focused = [...byId("choices").children].indexOf(document.activeElement);
  const choices = catalogue.partnersFor(entity, RUNNERS_UP, item.ends[otherSide(entity.side)]).map((partner, place) =>
    element("button", { className: "choice", onclick: () => choose(partner) }, element("kbd", {}, String(place + 1)), " ", ...partnerLines(catalogue, record, entity, partner)),
  );
  setText("choices-title", isLone(item) ? "Suggestions" : "Runners-up");
  byId("choices").replaceChildren(...(choices.length ? choices : [element("p", { className: "quiet" }, catalogue.hasWordIndexes ? "No other entity is alike." : "Looking for similar names…")]));
  // The focus must not stay on a button that now stands for another entity.
  if (focused >= 0) byId("list").focus({ preventScroll: true });
}
