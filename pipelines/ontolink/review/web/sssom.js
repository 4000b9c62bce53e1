// Reads and writes SSSOM TSV. A table is {header, prefixes, columns, rows}.
// `header` maps each metadata key to its lines of YAML, which pass through untouched. A row maps columns to its filled cells.

export const NO_TERM = "sssom:NoTermFound";

const BUILT_IN_PREFIXES = {
  owl: "http://www.w3.org/2002/07/owl#",
  rdf: "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
  rdfs: "http://www.w3.org/2000/01/rdf-schema#",
  semapv: "https://w3id.org/semapv/vocab/",
  skos: "http://www.w3.org/2004/02/skos/core#",
  sssom: "https://w3id.org/sssom/",
};
const IDENTIFIER_COLUMN = /_(id|source|field|category|justification|preprocessing)$|^curation_rule$/;
const FORMULA_START = /^[=+\-@\t\r]/;

const prefixOf = (curie) => curie.slice(0, Math.max(curie.indexOf(":"), 0));
const unquoted = (cell) => cell.slice(1, -1).replaceAll('""', '"');

const respelt = (column, cell, rename) => (IDENTIFIER_COLUMN.test(column) ? cell.split("|").map(rename).join("|") : cell);

/** Adds a namespace to a map under its prefix, or under a numbered one if that is taken, and returns the prefix. */
function declare(namespaces, prefix, namespace) {
  let free = prefix;
  for (let number = 2; (namespaces.get(free) ?? namespace) !== namespace; number++) free = `${prefix}_${number}`;
  namespaces.set(free, namespace);
  return free;
}

/** The prefixes under which every row of the page is written. They only grow. */
export class Prefixes {
  namespaces = new Map(Object.entries({ ...BUILT_IN_PREFIXES, orcid: "https://orcid.org/" }));

  /** Returns a CURIE's IRI, a term list's own id for a placeholder IRI, or "" for "no term found". */
  expand(curie) {
    if (curie === NO_TERM) return "";
    const prefix = prefixOf(curie);
    const namespace = this.namespaces.get(prefix);
    const iri = namespace === undefined ? curie : namespace + curie.slice(prefix.length + 1);
    return iri.startsWith("urn:ontolink:") ? iri.replace(/^urn:ontolink:(source|target):/, "") : iri;
  }

  /** Takes in another map, and returns a function that rewrites its CURIEs, or null if none of its prefixes means something else here. */
  merge(others) {
    const renamed = new Map();
    for (const [prefix, namespace] of others) {
      const free = declare(this.namespaces, prefix, namespace);
      if (free !== prefix) renamed.set(prefix, free);
    }
    if (!renamed.size) return null;
    return (curie) => curie.replace(/^[^:]*(?=:)/, (prefix) => renamed.get(prefix) ?? prefix);
  }

  /** Returns a table whose rows are spelt with these prefixes. It keeps its own, for being written again. */
  adopt(table) {
    const rename = this.merge(table.prefixes);
    if (!rename) return table;
    const renamedRow = (row) => Object.fromEntries(Object.entries(row).map(([column, cell]) => [column, respelt(column, cell, rename)]));
    return { ...table, rows: table.rows.map(renamedRow) };
  }
}

function yamlScalar(text) {
  if (text.startsWith('"')) return JSON.parse(text);
  return text.startsWith("'") ? text.slice(1, -1).replaceAll("''", "'") : text;
}

/** Returns the text that a header gives for a key, if any. */
export function headerValue(header, key) {
  const folded = header.get(key)?.map((line) => line.trim()).join(" ");
  return folded && yamlScalar(folded.slice(folded.indexOf(":") + 1).trim());
}

function readHeader(lines) {
  const header = new Map();
  const indent = lines[0]?.search(/\S/) ?? 0;
  let block = [];
  for (const line of lines.map((indented) => indented.slice(indent))) {
    const key = line.match(/^([^\s#-][^:]*):/)?.[1];
    if (key) header.set(key, (block = []));
    block.push(line);
  }
  const entries = (header.get("curie_map") ?? []).slice(1).map((line) => line.trim().match(/^(.+?): +(.+)$/));
  header.delete("curie_map");
  return { header, prefixes: new Map(entries.filter(Boolean).map((entry) => entry.slice(1).map(yamlScalar))) };
}

function* records(lines, separator) {
  const cellPattern = new RegExp(`("(?:[^"]|"")*"(?!")|(?!")[^${separator}]*)(${separator}|$)`, "y");
  const complete = (text) => {
    const cells = [];
    cellPattern.lastIndex = 0;
    for (let found; (found = cellPattern.exec(text)); ) {
      cells.push(found[1].startsWith('"') ? unquoted(found[1]) : found[1]);
      if (!found[2]) return cells;
    }
    return null;
  };
  let open = "";
  for (const line of lines) {
    const text = (open + line).replace(/\r$/, "");
    const cells = text.includes('"') ? complete(text) : text.split(separator);
    open = cells ? "" : `${open}${line}\n`;
    if (cells) yield cells;
  }
  if (open) throw new Error("a quoted cell is not closed");
}

/** Reads SSSOM, also after a spreadsheet has saved it. */
export function readSssom(text) {
  const lines = text.replace(/^\ufeff/, "").split("\n");
  const start = lines.findIndex((line) => !/^"?#/.test(line) && /subject_id/i.test(line));
  if (start < 0) throw new Error("it is not an SSSOM table: no row has the heading subject_id");
  const comments = lines
    .slice(0, start)
    .map((line) => line.replace(lines[start].includes("\t") ? /\s+$/ : /[\s,;]+$/, ""))
    .map((line) => (line.startsWith('"#') ? unquoted(line) : line))
    .filter((line) => line.startsWith("#"));
  const [headings, ...body] = records(lines.slice(start), lines[start].match(/[\t,;]/)?.[0] ?? "\t");
  const columns = headings.map((heading) => (/^\s*(subject|predicate|object)_\w+\s*$/i.test(heading) ? heading.trim().toLowerCase() : heading));
  const rows = [];
  for (const cells of body) {
    const row = {};
    cells.forEach((cell, place) => {
      if (cell && columns[place]) row[columns[place]] = cell[0] === "'" && FORMULA_START.test(cell.slice(1)) ? cell.slice(1) : cell;
    });
    if (cells.some((cell) => cell.trim())) rows.push(row);
  }
  return { ...readHeader(comments.map((line) => line.slice(1))), columns: columns.filter(Boolean), rows };
}

function tsvCell(value) {
  // A spreadsheet would evaluate a text that begins like a formula.
  const text = FORMULA_START.test(value) && Number.isNaN(Number(value)) ? `'${value}` : value;
  return /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Writes rows under a table's columns and prefixes, and any more that they need. */
export class SssomWriter {
  // The whole record is written at each decision, so a row's line is made only once.
  #lines = new WeakMap();

  constructor(table, prefixes) {
    this.columns = new Set(table.columns);
    this.declared = new Map(table.prefixes);
    this.prefixFor = new Map([...table.prefixes].reverse().map(([prefix, namespace]) => [namespace, prefix]));
    this.namespaces = prefixes.namespaces;
  }

  /** Spells one of the page's CURIEs as this table does. Other tools refuse two prefixes for one namespace. */
  #spell = (curie) => {
    const prefix = prefixOf(curie);
    const namespace = this.namespaces.get(prefix);
    if (namespace === undefined || this.declared.get(prefix) === namespace || BUILT_IN_PREFIXES[prefix] === namespace) return curie;
    if (!this.prefixFor.has(namespace)) this.prefixFor.set(namespace, declare(this.declared, prefix, namespace));
    return this.prefixFor.get(namespace) + curie.slice(prefix.length);
  };

  write(header, rows) {
    const known = this.columns.size;
    for (const row of rows) if (!this.#lines.has(row)) for (const column in row) this.columns.add(column);
    if (this.columns.size > known) this.#lines = new WeakMap();
    const columns = [...this.columns];
    const lineOf = (row) => {
      if (!this.#lines.has(row)) this.#lines.set(row, columns.map((column) => (row[column] ? tsvCell(respelt(column, row[column], this.#spell)) : "")).join("\t"));
      return this.#lines.get(row);
    };
    const body = rows.map(lineOf);
    const yamlText = (text) => (/^[a-z][\w/:#.-]*[\w/#]$/i.test(text) && !/^(yes|no|on|off|true|false|null)$/i.test(text) ? text : JSON.stringify(text));
    const curieMap = [...this.declared].map((entry) => `  ${entry.map(yamlText).join(": ")}`);
    const comments = [curieMap.length ? "curie_map:" : "curie_map: {}", ...curieMap, ...[...header.values()].flat()];
    return [...comments.map((line) => `#${line}`), columns.map(tsvCell).join("\t"), ...body, ""].join("\n");
  }
}
