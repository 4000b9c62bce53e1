// Decisions that go out as downloads, or come in from a file or an earlier page.

import { areAlike, credit, filled } from "./actions.js";
import { ID_COLUMNS, isCalled, statedLabel } from "./catalogue.js";
import { counted, element, showNotice, signature } from "./dom.js";
import { MANUAL, SIDES, contradictedBy, decisionOn, entriesOf, pairOf, readRecord, resultEntries } from "./record.js";
import { NO_TERM, SssomWriter, readSssom } from "./sssom.js";
import { callServer, firstFormatRecords, preferences } from "./stores.js";

export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
}

/** Returns the result as a file of this name holds it. Formats other than SSSOM TSV are written by the server. */
export async function resultFile(catalogue, ledger, cellsInHeader, name) {
  const { record } = ledger.state;
  const header = new Map(catalogue.table.header);
  let entries = resultEntries(catalogue, record, { denials: name.includes(".sssom.") });
  if (entries.some((entry) => decisionOn(record, entry))) {
    // A tool or a date in the header speaks of every row, which is false of the curator's. So it moves into the others.
    for (const slot in cellsInHeader) header.delete(slot);
    entries = entries.map((entry) => (decisionOn(record, entry) ? entry : { rows: entry.rows.map((row) => ({ ...cellsInHeader, ...row })) }));
  }
  const text = new SssomWriter(catalogue.table, ledger.prefixes).write(header, entries.flatMap((entry) => entry.rows));
  return name.endsWith(".tsv") ? text : (await callServer(`download/${name}`, { method: "POST", body: new Blob([text]) })).blob();
}

function utf8(bytes) {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error("it is not UTF-8 text; save it as UTF-8, or run it through ontolink convert");
  }
}

function recordIn(text, prefixes) {
  const table = prefixes.adopt(readSssom(text));
  if (!table.columns.includes("predicate_id") || !table.columns.includes("object_id")) throw new Error("it lacks the column predicate_id or object_id");
  return readRecord(table, prefixes);
}

/** In storage format 1, a decision is {source, target, accepted, predicate, comment, curator}, and has no date. */
function recordOfFirstFormat(decisions, prefixes) {
  const idOf = (end) => {
    if (!end) return NO_TERM;
    const id = `${end.prefix}:${end.local}`;
    return prefixes.merge([[end.prefix, end.namespace]])?.(id) ?? id;
  };
  const rows = decisions.map(({ source, target, accepted, predicate, comment, curator }) => ({
    subject_id: idOf(source),
    subject_label: source?.label,
    predicate_id: predicate,
    predicate_modifier: accepted ? "" : "Not",
    object_id: idOf(target),
    object_label: target?.label,
    mapping_justification: MANUAL,
    ...credit("author", curator ?? ""),
    comment,
  }));
  return { entries: entriesOf(rows.map(filled), prefixes), cutOff: 0 };
}

/** A term list's HP:1 may be spelt as a placeholder in one file, and as its real IRI in another. */
function withOwnIds(catalogue, prefixes, entry) {
  const respelt = SIDES.map((side) => !catalogue.entity(side, entry[side]) && catalogue.entity(side, prefixes.expand(entry[side])));
  if (!respelt.some(Boolean)) return entry;
  const cells = Object.fromEntries(SIDES.flatMap((side, place) => (respelt[place] ? [[ID_COLUMNS[side], respelt[place].id]] : [])));
  const pair = pairOf(...SIDES.map((side, place) => respelt[place]?.iri ?? entry[side]));
  return { ...entry, ...pair, rows: entry.rows.map((row) => ({ ...row, ...cells })) };
}

/**
 * Sorts another record's entries into those that are `fresh`, those `differing` from a decision here, and the `misfits`,
 * whose labels are not their entities'. What has no labels to check on both sides counts only if most of the rest fits.
 */
function sortOut(catalogue, ledger, incoming, isSameProject) {
  const entries = [...incoming.entries.values()].map((entry) => withOwnIds(catalogue, ledger.prefixes, entry));
  const fitOf = (entry) => {
    const ends = SIDES.filter((side) => entry[side]).map((side) => [catalogue.entity(side, entry[side]), statedLabel(entry, side)]);
    if (ends.some(([entity, label]) => entity && label && !isCalled(entity, label))) return "wrong";
    if (!ends.every(([entity]) => entity)) return "gone";
    // Many projects share their target, so a "no match" on that side shows nothing.
    return entry.rows.length && entry.source ? "right" : "open";
  };
  const fits = Map.groupBy(entries, fitOf);
  const [right, wrong, gone, open] = ["right", "wrong", "gone", "open"].map((fit) => fits.get(fit) ?? []);
  const isOurs = right.length > wrong.length || (isSameProject && !wrong.length && !gone.length);
  const { record } = ledger.state;
  const news = (isOurs ? [...right, ...open, ...gone] : right).filter((entry) => !areAlike(record.entries.get(entry.key), entry));
  const isFresh = (entry) => (entry.rows.length ? !decisionOn(record, entry) && !contradictedBy(record, entry, incoming).length : !record.entries.has(entry.key));
  return {
    fresh: news.filter(isFresh),
    differing: news.filter((entry) => entry.rows.length && !isFresh(entry)),
    misfits: isOurs ? wrong : [...wrong, ...open, ...gone],
    cutOff: isOurs ? incoming.cutOff : 0,
  };
}

const decisionCount = (entries) => counted(entries.length, "decision");

function offerDiffering(ledger, differing, incoming, origin) {
  if (!differing.length) return;
  const replaces = () => differing.flatMap((entry) => contradictedBy(ledger.state.record, entry, incoming));
  showNotice(`${origin} has ${decisionCount(differing)} at odds with those here.`, {
    "Keep mine": () => {},
    "Use those instead": () => ledger.dispatch({ type: "load", entries: differing, replaces: replaces(), by: signature() }),
  });
}

export async function loadFile(catalogue, ledger, file) {
  let incoming;
  try {
    incoming = recordIn(utf8(await file.arrayBuffer()), ledger.prefixes);
  } catch (error) {
    return showNotice(`${file.name} was not loaded: ${error.message}.`);
  }
  const { fresh, differing, misfits, cutOff } = sortOut(catalogue, ledger, incoming, true);
  ledger.dispatch({ type: "load", entries: fresh, cutOff });
  if (fresh.length || !(differing.length || misfits.length)) showNotice(`Loaded ${counted(fresh.length, "new decision")} from ${file.name}.`);
  offerDiffering(ledger, differing, incoming, file.name);
  if (!misfits.length) return;
  showNotice(`${file.name} has ${decisionCount(misfits)} whose ids or labels are not those of these graphs. They may be another project's.`, {
    "Leave them out": () => {},
    "Load them anyway": () => ledger.dispatch({ type: "load", entries: misfits }),
  });
}

/** Offers the decisions that other pages have left in this browser, where their labels fit, and those of --known. */
export async function offerEarlierDecisions(catalogue, ledger, data) {
  const offer = (origin, name, incoming, isSameProject) => {
    const answer = `ontolink-answered-${data.project}-${data.decisionsFile ?? data.carriedKey}-${name}`;
    const { fresh, differing } = sortOut(catalogue, ledger, incoming, isSameProject);
    if (!(fresh.length + differing.length) || preferences.get(answer)) return;
    showNotice(`${origin} has ${decisionCount([...fresh, ...differing])} on these entities.`, {
      "Add them": () => {
        const now = sortOut(catalogue, ledger, incoming, isSameProject);
        ledger.dispatch({ type: "load", entries: now.fresh, cutOff: now.cutOff });
        offerDiffering(ledger, now.differing, incoming, origin);
        preferences.set(answer, "yes");
      },
      "No, thanks": () => preferences.set(answer, "no"),
    });
  };
  if (data.decisionsFile) return data.carriedKey && offer("The file of known pairs", data.carriedKey, recordIn(data.carried, ledger.prefixes), true);
  const origin = "An earlier page in this browser";
  for (const { key, version, decisions } of firstFormatRecords()) {
    offer(origin, `${key}-${version}`, recordOfFirstFormat(decisions, ledger.prefixes), key === data.firstFormatKey);
  }
  for (const { key, version, text } of await ledger.store.others()) {
    offer(origin, `${key}-${version}`, recordIn(text, ledger.prefixes), key.startsWith(data.project));
  }
}
