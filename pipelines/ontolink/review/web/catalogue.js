// What the page knows besides the decisions: both graphs, the alignment, and ontolink's scores. It is record.js's "project".
//
// An item is a row of the list: a pair with `ends`, its two entities. A lone entity's other end is null.

import { SIDES, entriesOf, isDenial, isEquivalence, isLone, loneOf, mainRow, pairOf } from "./record.js";
import { WordIndex, folded, namesOf, searchTextOf } from "./search.js";
import { NO_TERM, readSssom } from "./sssom.js";

const ENTITIES_PER_PAUSE = 1000;
const LABEL_COLUMNS = { source: "subject_label", target: "object_label" };
export const ID_COLUMNS = { source: "subject_id", target: "object_id" };
export const otherSide = (side) => (side === "source" ? "target" : "source");
export const statedLabel = (entry, side) => mainRow(entry)?.[LABEL_COLUMNS[side]];
export const isCalled = (entity, label) => !entity.label || label === entity.label || namesOf(entity).some((name) => folded(name) === folded(label));

export class Catalogue {
  entities = {};
  #byIri = {};
  hasWordIndexes = false;
  #items = new Map();
  #wordIndexes = {};
  #hasInverseLinks = false;

  constructor(data, prefixes) {
    this.names = { source: data.names[0], target: data.names[1] };
    this.table = prefixes.adopt(readSssom(data.alignment));
    this.given = entriesOf(this.table.rows, prefixes);
    const rename = prefixes.merge(Object.entries(data.prefixes));
    SIDES.forEach((side, place) => {
      this.entities[side] = data.entities[place];
      this.#byIri[side] = new Map();
      for (const entity of this.entities[side]) {
        if (rename) entity.id = rename(entity.id);
        entity.kind ??= "class";
        entity.iri = prefixes.expand(entity.id);
        entity.title = entity.label || entity.id;
        entity.side = side;
        entity.family = data.families[entity.kind];
        entity.candidates = null;
        this.#byIri[side].set(entity.iri, entity);
      }
    });
    this.takeScores(data.scores);
  }

  /** Takes the scores of the first match, or of a later one. */
  takeScores(scores) {
    const { source: sources, target: targets } = this.entities;
    for (const entity of this.scores ? [...sources, ...targets] : []) entity.candidates = null;
    for (const item of this.#items.values()) Object.assign(item, { rank: Infinity, score: undefined });
    this.scores = scores;
    this.chosen = new Set(scores.chosen);
    scores.sources.forEach((row, score) => {
      (sources[row].candidates ??= []).push(score);
      (targets[scores.targets[score]].candidates ??= []).push(score);
    });
    const itemAt = (source, target) => this.between(sources[source], targets[target]);
    this.listed = scores.listed.map((score, rank) => Object.assign(itemAt(scores.sources[score], scores.targets[score]), { rank, score }));
    this.conflicts = new Map(scores.conflicts.map(([source, target, reason]) => [itemAt(source, target), reason]));
  }

  entity(side, iri) {
    return this.#byIri[side].get(iri);
  }

  /** Returns the one item of a pair. An entity that the graph lacks is described by the pair's own rows. */
  itemOf(pair, ends) {
    let item = this.#items.get(pair.key);
    if (item) return item;
    const end = (side) => {
      if (!pair[side]) return null;
      const entity = this.entity(side, pair[side]);
      if (entity) return entity;
      const row = pair.rows && mainRow(pair);
      const [label, id] = [row?.[LABEL_COLUMNS[side]] ?? "", row ? (row[ID_COLUMNS[side]] ?? "") : pair[side]];
      return { id, label, iri: pair[side], title: label || id, side, kind: "", isGone: true };
    };
    item = { key: pair.key, source: pair.source, target: pair.target, ends: ends ?? { source: end("source"), target: end("target") }, rank: Infinity, score: undefined };
    this.#items.set(pair.key, item);
    return item;
  }

  /** Returns the item of two entities, given in either order. */
  between(one, other) {
    const [source, target] = one.side === "source" ? [one, other] : [other, one];
    return this.itemOf(pairOf(source.iri, target.iri), { source, target });
  }

  alone(entity) {
    return this.itemOf(loneOf(entity.side, entity.iri), { source: null, target: null, [entity.side]: entity });
  }

  /** Returns a pair's place among the scores, or null if ontolink has not scored it. */
  scoreOf(pair) {
    const item = this.itemOf(pair);
    if (item.score === undefined) {
      const isThisPair = (score) => this.entities.target[this.scores.targets[score]] === item.ends.target;
      item.score = item.ends.source?.candidates?.find(isThisPair) ?? null;
    }
    return item.score;
  }

  /** Returns ontolink's confidence that a pair is an exact match, if it has scored the pair. */
  scoredConfidence(pair) {
    return this.scores.confidences[this.scoreOf(pair)];
  }

  /** Returns ontolink's confidence; or the alignment's, for a pair that has no score or is stated in another relation. */
  confidenceOf(pair) {
    if (isLone(pair)) return undefined;
    const row = mainRow(this.given.get(pair.key));
    if (!row || isDenial(row)) return this.scoredConfidence(pair);
    const stated = row.confidence ? Number(row.confidence) : undefined;
    return isEquivalence(row.predicate_id) ? (this.scoredConfidence(pair) ?? stated) : stated;
  }

  /** Returns the ids and labels for a new row about a pair. */
  cellsOf(pair) {
    const endOf = (side) => (pair[side] ? (this.entity(side, pair[side]) ?? (pair.ends ?? this.itemOf(pair).ends)[side]) : { id: NO_TERM });
    const [source, target] = SIDES.map(endOf);
    return { subject_id: source.id, subject_label: source.label, object_id: target.id, object_label: target.label };
  }

  /** Returns an entity's possible partners: ontolink's candidates by confidence, and then entities with similar names. */
  partnersFor(entity, count, except) {
    const side = otherSide(entity.side);
    const scores = (entity.candidates ?? []).toSorted((one, other) => this.scores.confidences[other] - this.scores.confidences[one]);
    const found = new Set(scores.map((score) => this.entities[side][this.scores[`${side}s`][score]]));
    found.delete(except);
    for (const other of found.size < count ? (this.#wordIndexes[side]?.similarTo(entity) ?? []) : []) {
      if (other !== except && (entity.isGone || other.family === entity.family) && found.add(other).size >= count) break;
    }
    return [...found].slice(0, count);
  }

  /** Returns an entity's links as [heading, other entity or name], with its children and parts. */
  linksOf(entity) {
    if (!this.#hasInverseLinks) {
      this.#hasInverseLinks = true;
      for (const entities of Object.values(this.entities)) {
        for (const from of entities) for (const [heading, row] of from.links ?? []) if (typeof row === "number") (entities[row].inverse ??= []).push([heading, from]);
      }
    }
    const inverseHeadings = new Map([["Parents", "Children"], ["Types", "Instances"], ["Domain", "Domain of"], ["Range", "Range of"]]);
    return [
      ...(entity.links ?? []).map(([heading, row]) => [heading, typeof row === "number" ? this.entities[entity.side][row] : row]),
      ...(entity.inverse ?? []).map(([heading, from]) => [inverseHeadings.get(heading) ?? `${heading} (inverse)`, from]),
    ];
  }

  /** Prepares the searches. For large graphs that takes seconds, so it pauses often and the page stays responsive. */
  async indexWords() {
    for (const side of ["target", "source"]) {
      const index = new WordIndex();
      for (const [row, entity] of this.entities[side].entries()) {
        index.add(entity);
        searchTextOf(entity);
        if ((row + 1) % ENTITIES_PER_PAUSE === 0) await new Promise((resume) => setTimeout(resume));
      }
      this.#wordIndexes[side] = index;
    }
    this.hasWordIndexes = true;
  }
}
