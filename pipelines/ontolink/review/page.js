// Holds the page's state, and connects it to the keyboard and the controls.

const pairs = data.pairs.map((pair) => ({ ...pair, source: data.entities[0][pair.source], target: data.entities[1][pair.target] }));
const itemKey = (item) => (item.key ??= keyOf(item.source?.iri, item.target?.iri));
const pairKeys = new Set(pairs.map(itemKey));
const entitiesByIri = data.entities.map((side) => new Map(side.map((entity) => [entity.iri, entity])));
let shown = [];
let position = 0;

const threshold = () => Number(byId("threshold").value);

function verdictOf(item) {
  const own = decisions.get(itemKey(item));
  if (own && item.source && item.target) return own.accepted ? "accepted" : "rejected";
  const hasNone = (item.source && decisions.has(keyOf(item.source.iri))) || (item.target && decisions.has(keyOf("", item.target.iri)));
  return hasNone ? "no match" : "";
}

// The pairs that no decision overrules: above the threshold, and with neither entity given to another.
function undecidedInResult() {
  const exact = [...decisions.values()].filter((decision) => decision.accepted && decision.predicate === EXACT);
  const [sources, targets] = ["source", "target"].map((side) => new Set(exact.map((decision) => iriOf(decision[side]))));
  return pairs.filter((pair) => pair.confidence >= threshold() && !verdictOf(pair) && !sources.has(pair.source.iri) && !targets.has(pair.target.iri));
}

function pickedByHand() {
  return [...decisions]
    .filter(([key]) => !pairKeys.has(key))
    .map(([, { source, target }]) => ({ source: entitiesByIri[0].get(iriOf(source)), target: entitiesByIri[1].get(iriOf(target)) }))
    .filter((item) => decisions.has(itemKey(item)));
}

function unmatched(side) {
  const name = side ? "target" : "source";
  const accepted = [...decisions.values()].filter((decision) => decision.accepted && decision.source && decision.target);
  const matched = new Set([...undecidedInResult().filter((pair) => !pair.negated).map((pair) => pair[name].iri), ...accepted.map((decision) => iriOf(decision[name]))]);
  return data.entities[side].filter((entity) => !matched.has(entity.iri)).map((entity) => ({ [name]: entity }));
}

const VIEWS = {
  pairs: () => [...pairs, ...pickedByHand().filter((item) => item.source && item.target)],
  open: () => pairs.filter((pair) => !verdictOf(pair)),
  near: () => pairs.filter((pair) => pair.given === null),
  decided: () => [...pairs.filter(verdictOf), ...pickedByHand()],
  0: () => unmatched(0),
  1: () => unmatched(1),
};

function refilter() {
  const words = searchWords(byId("search"));
  const isFound = (item) => !words.length || [item.source, item.target].some((entity) => entity && matchesSearch(entity, words));
  shown = VIEWS[byId("view").value]().filter(isFound);
  drawSummary();
  select(0);
}

// Only the rows in view exist, however long the list is.
function drawList() {
  const first = Math.floor(byId("list").scrollTop / ROW_PIXELS);
  const visible = shown.slice(first, first + Math.ceil(byId("list").clientHeight / ROW_PIXELS) + 2);
  Object.assign(byId("rows").style, { height: `${shown.length * ROW_PIXELS}px`, paddingTop: `${first * ROW_PIXELS}px` });
  byId("rows").replaceChildren(
    ...visible.map((item, offset) => Object.assign(listRow(item, verdictOf(item), first + offset === position), { onclick: () => select(first + offset) })),
  );
}

function drawSummary() {
  const counts = [pairs.length, decisions.size, undecidedInResult().length].map((count) => count.toLocaleString("en"));
  byId("summary").textContent = `${counts[0]} pairs · ${counts[1]} decided · ${counts[2]} undecided at ${threshold().toFixed(2)} or above`;
  byId("histogram").replaceChildren(...histogramBars(pairs, threshold()));
}

function select(wanted) {
  position = Math.max(Math.min(wanted, shown.length - 1), 0);
  const [list, top, item] = [byId("list"), position * ROW_PIXELS, shown[position]];
  list.scrollTop = Math.max(Math.min(list.scrollTop, top), top + ROW_PIXELS - list.clientHeight);
  drawList();
  byId("entities").replaceChildren(...(item ? [entityCard(item.source, 0), entityCard(item.target, 1)] : ["Nothing to show."]));
  byId("reasons").replaceChildren(...(item?.evidence ? [evidencePanel(item), runnersUpPanel(item, choose)] : []));
  const decision = item && decisions.get(itemKey(item));
  byId("predicate").value = decision?.predicate ?? item?.predicate ?? EXACT;
  byId("comment").value = decision?.comment ?? "";
  byId("accept").disabled = byId("reject").disabled = !(item?.source && item?.target);
}

// Applies a change to the selected item, stores it, and moves on by `step`.
function decide(change, step = 1) {
  if (!shown[position]) return;
  change(shown[position]);
  saveDecisions();
  drawSummary();
  select(position + step);
}

function accept(source, target) {
  decisions.delete(keyOf(source.iri));
  decisions.delete(keyOf("", target.iri));
  record(source, target, true, byId("predicate").value || EXACT, byId("comment").value);
}

const reject = (item) => item.source && item.target && record(item.source, item.target, false, EXACT, byId("comment").value);

function choose(entity) {
  byId("picker").close();
  decide((item) => {
    reject(item);
    if (item.source) accept(item.source, entity);
    else accept(entity, item.target);
  });
}

function drawPicker() {
  const words = searchWords(byId("pick-search"));
  const found = words.length ? data.entities[shown[position].source ? 1 : 0].filter((entity) => matchesSearch(entity, words)) : [];
  const best = found.sort((one, other) => one.title.length - other.title.length).slice(0, 30);
  byId("pick-results").replaceChildren(...best.map((entity) => choiceButton(entity, [], () => choose(entity))));
}

byId("accept").onclick = () => decide((item) => accept(item.source, item.target));
byId("reject").onclick = () => decide(reject);
byId("none").onclick = () =>
  decide((item) => {
    const [side, entity] = item.source ? ["source", item.source] : ["target", item.target];
    for (const [key, decision] of decisions) {
      if (decision.accepted && decision.predicate === EXACT && iriOf(decision[side]) === entity.iri) decisions.delete(key);
    }
    record(item.source, item.source ? undefined : item.target, true, EXACT, byId("comment").value);
  });
byId("undo").onclick = () =>
  decide((item) => decisions.delete(itemKey(item)) || decisions.delete(keyOf(item.source?.iri)) || decisions.delete(keyOf("", item.target?.iri)), 0);
byId("pick").onclick = () => {
  if (!shown[position]) return;
  byId("pick-search").value = "";
  drawPicker();
  byId("picker").showModal();
};
byId("pick-search").oninput = drawPicker;
byId("pick-search").onkeydown = (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  byId("pick-results").firstChild?.click();
};
byId("comment").oninput = byId("predicate").onchange = () => {
  const decision = shown[position] && decisions.get(itemKey(shown[position]));
  if (!decision) return;
  Object.assign(decision, { comment: byId("comment").value }, decision.accepted && { predicate: byId("predicate").value || EXACT });
  saveDecisions();
};
byId("curator").oninput = saveDecisions;
byId("search").oninput = byId("view").onchange = refilter;
byId("threshold").oninput = () => (["0", "1"].includes(byId("view").value) ? refilter() : drawSummary());
byId("list").onscroll = window.onresize = drawList;
byId("export-decisions").onclick = () => download("decisions.sssom.tsv", [...decisions.values()]);
byId("export-result").onclick = () => {
  const asRow = ({ source, target, negated, predicate, confidence }) => ({ source: endOf(source), target: endOf(target), accepted: !negated, predicate, confidence });
  download("result.sssom.tsv", [...decisions.values(), ...undecidedInResult().map(asRow)]);
};
// Another tab with this page has decided something; without this, the next save here would erase it.
window.onstorage = () => {
  loadDecisions();
  drawSummary();
  drawList();
};

const KEYS = {
  j: () => select(position + 1),
  k: () => select(position - 1),
  arrowdown: () => select(position + 1),
  arrowup: () => select(position - 1),
  c: () => byId("comment").focus(),
  "/": () => byId("search").focus(),
  ...Object.fromEntries(Object.entries({ a: "accept", r: "reject", n: "none", p: "pick", u: "undo" }).map(([key, id]) => [key, () => byId(id).click()])),
  ...Object.fromEntries([1, 2, 3].map((place) => [place, () => byId("reasons").querySelectorAll(".choice")[place - 1]?.click()])),
};
document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || byId("picker").open) return;
  if (event.target.matches("input:not([type=range])")) {
    if (event.key === "Enter" || event.key === "Escape") event.target.blur();
  } else if (KEYS[event.key.toLowerCase()] && !(event.target.matches("select, input") && event.key.startsWith("Arrow"))) {
    event.preventDefault();
    KEYS[event.key.toLowerCase()]();
  }
};

byId("title").textContent = document.title = `${data.names[0]} ↔ ${data.names[1]}`;
byId("threshold").value = data.threshold;
loadDecisions();
refilter();
