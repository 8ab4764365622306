// What the ontology rules out. A run refuses the same, in kg2tax/ontology/conflicts.py.
// Classes go by their IRIs here, and an edge is [child, parent].
import { data } from "./data.js";
import { decided } from "./decisions.js";
import { addTo, reached } from "./graphs.js";

const inTerms = (rows) => rows.map((row) => row.map((at) => data.rules.terms[at]));
const [statedEdges, impliedEdges, relatedPairs, disjointSets, typeSets] = [
  "stated",
  "implied",
  "related",
  "disjoint",
  "typeSets",
].map((name) => inTerms(data.rules[name]));
const [retired] = inTerms([data.rules.deprecated]).map((terms) => new Set(terms));

function neighbours(edges, from = 0) {
  const found = new Map();
  for (const edge of edges) addTo(found, edge[from], edge[1 - from]);
  return (iri) => found.get(iri) ?? [];
}

const isKept = ([child, parent]) => decided("axiom", child, parent)?.verb !== "reject";
const [statedAbove, impliedAbove] = [statedEdges, impliedEdges].map((edges) => neighbours(edges));
const assertedAbove = (iri) => [
  ...statedAbove(iri).filter((parent) => isKept([iri, parent])),
  ...impliedAbove(iri),
];

// Whether the ontology puts the child under the parent, once its rejected axioms are left out.
export const isAsserted = (child, parent) => reached(child, assertedAbove).has(parent);

// The pairs of classes that these edges bring into conflict: disjoint ones that share a class or a
// subject, and related ones of which one stands above the other. Each key says where they meet.
function clashesOf(edges, becomes) {
  const [found, below] = [new Map(), neighbours(edges, 1)];
  const note = (place, pair) => found.set(`${place} ${[...pair].sort().join(" ")}`, pair);
  for (const members of disjointSets) {
    const holders = new Map();
    for (const member of members)
      for (const iri of reached(member, below)) addTo(holders, iri, member);
    for (const [iri, pair] of holders) if (pair.length > 1) note(iri, pair);
    typeSets.forEach((types, at) => {
      const pair = new Set(types.flatMap((type) => holders.get(becomes(type)) ?? []));
      if (pair.size > 1) note(at, [...pair]);
    });
  }
  const above = neighbours(edges);
  for (const pair of relatedPairs)
    if (pair.some((iri, at) => reached(iri, above).has(pair[1 - at]))) note("related", pair);
  return found;
}

// Why a taxonomy cannot stand beside the ontology, if it cannot. Only its `changed` edges can be at
// fault. `parentsOf` and `allEdges` give the whole, and `merged` has the tags that become others.
export function conflictOf({ changed, parentsOf, allEdges, merged = new Map(), nameOf }) {
  const same = [...merged].flatMap((pair) => [pair, pair.toReversed()]);
  const sameAs = neighbours(same);
  const above = (iri) => [...assertedAbove(iri), ...sameAs(iri), ...parentsOf(iri)];
  for (const [child, parent] of changed) {
    const isNew = !isAsserted(child, parent);
    const axiom = `${nameOf(child)} under ${nameOf(parent)}`;
    if (reached(parent, isNew ? above : parentsOf).has(child))
      return `${axiom} would close a cycle, since ${nameOf(parent)} stands under ${nameOf(child)}`;
    if (isNew && retired.has(parent)) return `${nameOf(parent)} is deprecated`;
  }
  if (!(disjointSets.length || relatedPairs.length) || !(changed.length || merged.size))
    return null;
  const asserted = [...statedEdges.filter(isKept), ...impliedEdges];
  const before = clashesOf(asserted, (iri) => iri);
  const after = clashesOf([...asserted, ...same, ...allEdges()], (iri) => merged.get(iri) ?? iri);
  for (const [key, pair] of after) {
    if (before.has(key)) continue;
    const both = pair.map(nameOf).join(" and ");
    return key.startsWith("related ")
      ? `${both} are related, so neither may stand above the other`
      : `${both} are disjoint, and would have a class or a subject in common`;
  }
  return null;
}

// The same for some accepted edges alone.
export const conflictAmong = (edges, nameOf) =>
  conflictOf({ changed: edges, parentsOf: neighbours(edges), allEdges: () => edges, nameOf });
