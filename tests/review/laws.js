// Plays generated actions on the page's logic, with no page around it, and throws if one of its laws is broken.

const PREDICATES = [EXACT, EXACT, "skos:broadMatch"];
const HEADER = "#curie_map:\n#  x: urn:x:\nsubject_id\tpredicate_id\tobject_id\n";
const curie = (iri) => (iri ? iri.replace("urn:", "") : NO_TERM);
const pairAt = (left, right) => pairOf(`urn:x:s${left}`, right === null ? "" : `urn:x:t${right}`);
const contents = (record) => JSON.stringify([record.cutOff, [...record.entries.values()].map((entry) => entry.key + spelledOut(entry)).sort()]);

function check(holds, law) {
  if (!holds) throw new Error(law);
}

/** The alignment is one to one in its exact matches. */
function smallProject() {
  const row = (left, right, cells) => ({ subject_id: `x:s${left}`, predicate_id: EXACT, object_id: `x:t${right}`, batch: "7", ...cells });
  const rows = [
    row(0, 0, { comment: "given" }),
    row(0, 0, { mapping_justification: "semapv:LogicalReasoning" }),
    row(1, 1, { mapping_justification: MANUAL, author_label: "Earlier" }),
    row(2, 0, { predicate_id: "skos:broadMatch" }),
    row(2, 2, { predicate_modifier: "Not" }),
  ];
  const prefixes = new Prefixes();
  prefixes.merge([["x", "urn:x:"]]);
  const cellsOf = (pair) => ({ subject_id: curie(pair.source), object_id: curie(pair.target) });
  return { given: entriesOf(rows, prefixes), confidenceOf: () => 0.5, cellsOf, prefixes };
}

/** Turns a generated step into the action that the page would send, with "Replace" as the answer to any question. */
function actionOf(project, record, [type, left, right, other, text]) {
  const [by, predicate, pair] = [{ curator: "Curator", date: "2020-01-01" }, PREDICATES[other], pairAt(left, right)];
  const accept = (chosen, from) => ({ type: "accept", pair: chosen, from, predicate, by, replaces: rivalsOf(project, record, chosen, predicate) });
  if (type === "choose") return accept(pairAt(left, other === right ? 3 : other), pair);
  if (type === "accept" || type === "reject") return type === "accept" ? accept(pairAt(left, right ?? 3)) : { type, pair: pairAt(left, right ?? 3), by };
  if (type === "together") return { type, by, verb: ["accept", "reject", "clear"][other], pairs: [0, 1, 2].flatMap((n) => [pairAt(left, n), pairAt(n, 3)]) };
  return { type, pair, text, by, value: [0, 0.25, 0.25][other] };
}

function playAlone(steps) {
  const project = smallProject();
  const writer = new SssomWriter(readSssom(HEADER), project.prefixes);
  let state = initialState(NO_RECORD);
  for (const step of steps) {
    const [before, action] = [state, actionOf(project, state.record, step)];
    const untouched = contents(before.record);
    state = reduce(project, before, action);
    const { record } = state;
    check(contents(before.record) === untouched, "an action leaves the earlier state as it was");
    const reread = readRecord(readSssom(writeRecord(record, new Map(), writer)), project.prefixes);
    check(contents(reread) === contents(record), "a record comes back from its text");
    const verdict = action.pair && verdictOf(project, record, action.pair);
    if (action.type === "accept") check(verdict === "accepted" && predicateOf(project, record, action.pair) === action.predicate, "an accepted pair has its relation");
    if (action.type === "reject") check(verdict === "rejected", "a rejected pair is rejected");
    if (action.type === "noMatch") check(!isMatch(project, record, action.pair) && !matchesOf(project, record, "source", action.pair.source).some(isExact), "no match leaves no exact partner");
    if (action.type === "comment") {
      check(commentOn(project, record, action.pair) === action.text, "a comment is kept");
      check(verdict === verdictOf(project, before.record, action.pair), "a comment decides nothing");
    }
    if (!["accept", "undo", "redo"].includes(action.type) && action.verb !== "accept") {
      const gained = resultEntries(project, record).filter((entry) => isMatch(project, record, entry) && !isMatch(project, before.record, entry));
      check(gained.every((entry) => project.given.has(entry.key)), "only accepting brings a new pair into the result");
    }
    const exact = [...record.entries.values()].filter(isExact);
    check(SIDES.every((side) => new Set(exact.map((entry) => entry[side] || entry.key)).size === exact.length), "no entity is given two exact answers");
    if (state.past.length > before.past.length && action.type !== "redo") {
      const undone = reduce(project, state, { type: "undo" });
      check(contents(undone.record) === untouched, "undo takes back the whole action");
      check(contents(reduce(project, undone, { type: "redo" }).record) === contents(record), "redo repeats it");
    }
  }
  while (state.past.length) state = reduce(project, state, { type: "undo" });
  check(contents(state.record) === contents(NO_RECORD), "undoing everything leaves nothing");
  check(JSON.stringify(resultEntries(project, state.record)) === JSON.stringify([...project.given.values()]), "the result is then the alignment");
}

/** Each of two tabs works on its own entities, through a store that is slow and sometimes fails. Nothing may be lost. */
async function playInTwoTabs(steps) {
  const [project, disk] = [{ ...smallProject(), given: new Map() }, { revision: 0, text: HEADER }];
  let fault = 0;
  const store = {
    read: async (revision) => (revision === disk.revision ? null : { ...disk }),
    async write(text, revision) {
      await null;
      if (fault) throw new Error("full");
      return revision === disk.revision ? Object.assign(disk, { text, revision: revision + 1 }).revision : null;
    },
  };
  const tabs = [0, 1].map(() => Object.assign(new Ledger(store, project.prefixes), { project }));
  const alone = tabs.map(() => initialState(NO_RECORD));
  await Promise.all(tabs.map((tab) => tab.sync()));
  for (const [[type, , right, other, text], tab, pauses, fails] of steps) {
    if (["together", "cutOff"].includes(type)) continue;
    const action = { ...actionOf(project, alone[tab].record, [type, tab, right, other, text]), predicate: "skos:broadMatch", replaces: [] };
    fault = fails;
    alone[tab] = reduce(project, alone[tab], action);
    tabs[tab].dispatch(action);
    for (let pause = 0; pause < pauses; pause++) await null;
  }
  fault = false;
  for (let round = 0; round < 3; round++) for (const tab of tabs) await new Promise(setTimeout).then(() => tab.sync());
  const expected = contents({ cutOff: 0, entries: new Map(alone.flatMap(({ record }) => [...record.entries])) });
  check(contents(readRecord(readSssom(disk.text), project.prefixes)) === expected, "the store holds what both tabs did");
  check(tabs.every((tab) => contents(tab.state.record) === expected && !tab.pending.length), "both tabs show it");
}

function rewritten(text) {
  const prefixes = new Prefixes();
  const table = prefixes.adopt(readSssom(text));
  return new SssomWriter(table, prefixes).write(table.header, table.rows);
}

Object.assign(window, { playAlone, playInTwoTabs, rewritten });
