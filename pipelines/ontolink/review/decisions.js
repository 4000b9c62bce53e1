// The curator's decisions: kept in the browser, and exported as SSSOM.

const STORAGE_KEY = `ontolink-review-1-${data.key}`;
const EXACT = "skos:exactMatch";

// A decision is {source, target, accepted, predicate, comment, curator}. Either end is null for "no match", and is
// otherwise {namespace, prefix, local, label}: all that the export needs, even if a later page lacks the entity.
const decisions = new Map();

const endOf = (entity) =>
  entity && { namespace: splitCurie(entity.id)[0], prefix: entity.id.split(":")[0], local: splitCurie(entity.id)[1], label: entity.label };
const iriOf = (end) => (end ? end.namespace + end.local : "");
const keyOf = (sourceIri = "", targetIri = "") => `${sourceIri}\n${targetIri}`;

function withStorage(action) {
  try {
    action();
  } catch (error) {
    byId("warning").hidden = false;
    byId("warning").textContent = `This browser cannot keep your decisions (${error.name}). Export them before you close the page.`;
  }
}

function loadDecisions() {
  withStorage(() => {
    const stored = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "[]");
    decisions.clear();
    for (const decision of stored) decisions.set(keyOf(iriOf(decision.source), iriOf(decision.target)), decision);
    byId("curator").value ||= localStorage.getItem("ontolink-curator") ?? "";
  });
}

function saveDecisions() {
  withStorage(() => {
    localStorage.setItem(STORAGE_KEY, JSON.stringify([...decisions.values()]));
    localStorage.setItem("ontolink-curator", byId("curator").value);
  });
}

function record(source, target, accepted, predicate, comment) {
  const curator = byId("curator").value.trim();
  decisions.set(keyOf(source?.iri, target?.iri), { source: endOf(source), target: endOf(target), accepted, predicate, comment, curator });
}

function tsvCell(value) {
  // A spreadsheet would evaluate a text that begins like a formula.
  const text = /^[=+\-@\t\r]/.test(value) ? `'${value}` : String(value);
  return /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

// Rows are decisions, or undecided pairs in the same shape with a confidence.
function toSssom(rows) {
  const builtIn = ["orcid", "rdf", "semapv", "skos", "sssom"];
  const prefixes = new Map(builtIn.map((prefix) => [data.namespaces[prefix], prefix]));
  const curie = (end) => {
    if (!end) return "sssom:NoTermFound";
    if (!prefixes.has(end.namespace)) {
      const isTaken = [...prefixes.values()].includes(end.prefix);
      prefixes.set(end.namespace, isTaken ? `${end.prefix}_${prefixes.size}` : end.prefix);
    }
    return `${prefixes.get(end.namespace)}:${end.local}`;
  };
  const table = rows.map((row) => {
    const isManual = row.confidence === undefined;
    const curator = isManual ? row.curator || byId("curator").value.trim() : "";
    const orcid = curator.match(/\d{4}-\d{4}-\d{4}-\d{3}[\dX]$/)?.[0];
    return [
      curie(row.source), row.source?.label ?? "", row.predicate, row.accepted ? "" : "Not", curie(row.target), row.target?.label ?? "",
      isManual ? "semapv:ManualMappingCuration" : "semapv:CompositeMatching", row.confidence ?? 1,
      orcid ? `orcid:${orcid}` : "", orcid ? "" : curator, row.comment ?? "",
    ];
  });
  const columns = [
    "subject_id", "subject_label", "predicate_id", "predicate_modifier", "object_id", "object_label",
    "mapping_justification", "confidence", "author_id", "author_label", "comment",
  ];
  return [
    "#curie_map:",
    ...[...prefixes].map(([namespace, prefix]) => `#  ${JSON.stringify(prefix)}: ${JSON.stringify(namespace)}`),
    `#license: ${data.licence}`,
    `#mapping_set_id: ${data.namespaces.sssom}mappings/${data.key}-${Date.now()}`,
    "#mapping_tool: ontolink",
    `#mapping_tool_version: "${data.version}"`,
    ...[columns, ...table].map((row) => row.map(tsvCell).join("\t")),
    "",
  ].join("\n");
}

function download(name, rows) {
  const href = URL.createObjectURL(new Blob([toSssom(rows)], { type: "text/tab-separated-values" }));
  element("a", { href, download: name }).click();
}
