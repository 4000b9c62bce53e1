// The dialog in which a curator searches for the right partner.

import { otherSide } from "./catalogue.js";
import { partnerLines } from "./detail.js";
import { byId, counted, element, setText } from "./dom.js";
import { quoted } from "./reasons.js";
import { findEntities } from "./search.js";

const RESULTS_SHOWN = 30;

export function openPicker(catalogue, record, entity, choose) {
  const [dialog, input, results] = ["picker", "pick-search", "pick-results"].map(byId);
  const side = otherSide(entity.side);
  // A table does not say what kind its rows are, so the other side may have none of this family.
  const sameFamily = catalogue.entities[side].filter((other) => other.family === entity.family);
  const entities = sameFamily.length ? sameFamily : catalogue.entities[side];
  let [found, active] = [[], -1];

  function take(place) {
    if (!found[place]) return;
    dialog.close();
    choose(found[place]);
  }

  function activate(place) {
    active = Math.min(place, results.children.length - 1);
    [...results.children].forEach((option, at) => option.setAttribute("aria-selected", at === active));
    results.children[active]?.scrollIntoView({ block: "nearest" });
    if (active >= 0) input.setAttribute("aria-activedescendant", results.children[active].id);
    else input.removeAttribute("aria-activedescendant");
  }

  function search() {
    const query = input.value.trim();
    found = query ? findEntities(entities, query) : catalogue.partnersFor(entity, RESULTS_SHOWN);
    const option = (partner, place) =>
      element("div", { id: `option-${place}`, className: "choice", role: "option", onclick: () => take(place) }, ...partnerLines(catalogue, record, entity, partner));
    results.replaceChildren(...found.slice(0, RESULTS_SHOWN).map(option));
    results.hidden = !found.length;
    input.setAttribute("aria-expanded", found.length > 0);
    const first = found.length > RESULTS_SHOWN ? `; these are the first ${RESULTS_SHOWN}` : "";
    if (query) setText("pick-count", found.length ? `${counted(found.length, "entity", "entities")} found${first}.` : "Nothing found.");
    else setText("pick-count", "Type a name or an id, or choose with the arrow keys.");
    // Nothing is chosen for a curator who has asked for nothing.
    activate(query ? 0 : -1);
  }

  input.oninput = search;
  input.onkeydown = (event) => {
    const handler = { ArrowDown: () => activate(active + 1), ArrowUp: () => activate(Math.max(active - 1, 0)), Enter: () => take(active) }[event.key];
    if (!handler || event.isComposing) return;
    event.preventDefault();
    handler();
  };
  setText("pick-title", `A partner for ${quoted(entity.title)}`);
  input.value = "";
  dialog.showModal();
  input.focus();
  search();
}
