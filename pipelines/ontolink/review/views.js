// Builds the parts of the page. An item is a pair, or one entity with null on the other side.

const ROW_PIXELS = 44;
const BINS = 20;

function listRow(item, verdict, isSelected) {
  const fallback = item.given === null ? "near miss" : "";
  const row = element(
    "div",
    { className: "row", role: "option", ariaSelected: String(isSelected) },
    element("span", {}, (item.source ?? item.target).title),
    element("span", {}, item.confidence?.toFixed(2) ?? ""),
    element("span", { className: "quiet" }, item.source && item.target ? item.target.title : (item.source ?? item.target).id),
    element("span", { className: verdict === "accepted" ? "accepted" : verdict ? "rejected" : "quiet" }, verdict || fallback),
  );
  return row;
}

function entityCard(entity, side) {
  if (!entity) return element("article", { className: "quiet" }, `No partner in ${data.names[side]}. Press P to pick one, or N if there is none.`);
  const section = (title, text) => (text ? [element("h3", {}, title), element("p", {}, text)] : []);
  return element(
    "article",
    {},
    element("h2", {}, entity.title),
    element("p", { className: "quiet", title: entity.iri }, `${entity.id} · ${entity.kind}`),
    ...section("Other names", entity.names.join(" · ")),
    ...section("Description", entity.about),
    ...section("Under", entity.parents.map((row) => data.entities[side][row].title).join(" · ")),
  );
}

function evidencePanel(item) {
  const scores = [["Confidence", item.confidence], ["In the alignment", item.given], ...Object.entries(item.evidence ?? {})];
  return element(
    "div",
    {},
    element("h3", {}, "Evidence"),
    item.closest ? element("p", {}, `Closest names: “${item.closest[0]}” and “${item.closest[1]}”`) : null,
    ...scores
      .filter(([name, score]) => typeof score === "number" && !/Scorer$|^NeighbourMatcher$/.test(name))
      .map(([name, score]) =>
        element("div", { className: "score" }, name.replace(/\B[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`), element("meter", { value: score }), score.toFixed(2)),
      ),
  );
}

function choiceButton(entity, before, onclick) {
  return element("button", { className: "choice", onclick }, ...before, entity.title, element("span", { className: "quiet" }, ` ${entity.id}`));
}

function runnersUpPanel(item, choose) {
  const choices = (item.others ?? []).map(([row, confidence], place) =>
    choiceButton(data.entities[1][row], [element("kbd", {}, String(place + 1)), ` ${confidence.toFixed(2)} `], () => choose(data.entities[1][row])),
  );
  return element("div", {}, element("h3", {}, "Runners-up"), ...(choices.length ? choices : [element("p", { className: "quiet" }, "None.")]));
}

function histogramBars(pairs, threshold) {
  const counts = new Array(BINS).fill(0);
  for (const pair of pairs) counts[Math.min(Math.floor(pair.confidence * BINS), BINS - 1)]++;
  // Roots, so that the many certain pairs do not flatten the doubtful ones.
  const tallest = Math.sqrt(Math.max(...counts, 1));
  return counts.map((count, bin) => {
    const bar = element("div", { className: (bin + 0.5) / BINS >= threshold ? "kept" : "", title: `${count} from ${(bin / BINS).toFixed(2)}` });
    bar.style.height = `${(100 * Math.sqrt(count)) / tallest}%`;
    return bar;
  });
}
