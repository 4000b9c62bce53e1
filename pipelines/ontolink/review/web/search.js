// Finding entities by their words and ids.

/** Drops accents and case, and makes MA_0000009 and MA:0000009 read alike. */
export function folded(text) {
  const plain = /^[ -~]*$/.test(text) ? text : text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
  return plain.toLowerCase().replace(/[_:\s]+/g, " ").trim();
}

export const searchWords = (text) => folded(text).split(" ").filter(Boolean);

/** Splits a name into its words and the gaps between them; the words are at the odd places. */
export const splitAtWords = (name) => name.split(/(\p{Lu}?[\p{Ll}\p{M}]+|\p{Lu}+(?!\p{Ll})|[\p{Lo}\p{M}]+|\p{N}+|[<>≤≥+±])/u);
export const wordsOf = (name) => splitAtWords(name).filter((_, place) => place % 2).map(folded);

export const namesOf = (entity) => [entity.label, ...(entity.synonyms ?? []).map(([text]) => text)].filter(Boolean);
export const searchTextOf = (entity) => (entity.searchText ??= folded([...namesOf(entity), entity.id, entity.iri].join(" ")));

/** Returns the entities that hold all the words: first by exact label, then by exact synonym or id, then by label. */
export function findEntities(entities, query) {
  const [words, whole] = [searchWords(query), folded(query)];
  const rank = (entity) => {
    const label = folded(entity.title);
    if (label === whole) return 0;
    if (searchTextOf(entity).includes(whole) && [...namesOf(entity), entity.id, entity.iri].some((name) => folded(name) === whole)) return 1;
    if (` ${label} `.includes(` ${whole} `)) return 2;
    return words.every((word) => label.includes(word)) ? 3 : 4;
  };
  return entities
    .filter((entity) => words.every((word) => searchTextOf(entity).includes(word)))
    .map((entity) => ({ entity, rank: rank(entity) }))
    .sort((one, other) => one.rank - other.rank || one.entity.title.length - other.entity.title.length)
    .map(({ entity }) => entity);
}

/** Finds entities with similar names, for those that the matcher has no candidates for. */
export class WordIndex {
  // Words count as the same if they begin alike, which covers plurals and most adjectives.
  static STEM_LETTERS = 5;
  // A word that more entities have says little, and would take long to follow.
  static MAX_HOLDERS = 2000;
  #holders = new Map();
  #sizes = new Map();

  static stems(entity) {
    return new Set(namesOf(entity).flatMap(wordsOf).map((word) => word.replace(/s$/, "").slice(0, WordIndex.STEM_LETTERS)));
  }

  add(entity) {
    const stems = WordIndex.stems(entity);
    this.#sizes.set(entity, stems.size);
    for (const stem of stems) if (!this.#holders.get(stem)?.push(entity)) this.#holders.set(stem, [entity]);
  }

  /** Returns the entities that share words with this one, the best first. Rare words count most. */
  similarTo(entity) {
    const shared = new Map();
    for (const stem of WordIndex.stems(entity)) {
      const holders = this.#holders.get(stem) ?? [];
      if (holders.length > WordIndex.MAX_HOLDERS) continue;
      for (const other of holders) shared.set(other, (shared.get(other) ?? 0) + Math.log(1 + this.#sizes.size / holders.length));
    }
    const scored = [...shared].map(([other, weight]) => [other, weight / Math.sqrt(this.#sizes.get(other))]);
    return scored.sort((one, other) => other[1] - one[1]).map(([other]) => other);
  }
}
