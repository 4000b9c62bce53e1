"use strict";
// The page's data, and the only way in which it gets into the page: as text nodes, never as markup.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child !== null));
  return node;
}

function splitCurie(curie) {
  const colon = curie.indexOf(":");
  return [data.namespaces[curie.slice(0, colon)], curie.slice(colon + 1)];
}

const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").replaceAll("_", " ").toLowerCase();

for (const entity of data.entities.flat()) {
  entity.iri = splitCurie(entity.id).join("");
  entity.title = entity.label || entity.id;
}

function matchesSearch(entity, words) {
  entity.searchText ??= folded([entity.label, entity.id, entity.iri, ...entity.names].join(" "));
  return words.every((word) => entity.searchText.includes(word));
}

const searchWords = (input) => folded(input.value).split(/\s+/).filter(Boolean);
