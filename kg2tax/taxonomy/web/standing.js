// The taxonomy that the next run will write. It follows the decisions, and refuses what conflicts.
import { data } from "../../review/web/data.js";
import { refuseWhen, whenDecided } from "../../review/web/decisions.js";
import { addTo, reached } from "../../review/web/graphs.js";
import { isReserved } from "../../review/web/lines.js";
import { conflictOf } from "../../review/web/rules.js";
import { localName, spaced } from "../../review/web/search.js";
import { invention, misidentified } from "../../review/web/verdicts.js";
import {
  TOP,
  candidatesOf,
  classes,
  invented,
  isMadeUp,
  isTag,
  itemFor,
  knownClass,
} from "./model.js";
import { asDecided, edgeKey, parentsBefore, reduced } from "./outline.js";

export const inventedClass = (id) => invention("class", classes.iri[id], classes.name[id]);
export const nameOf = (id) => (isMadeUp(id) ? inventedClass(id).name() : classes.name[id]);
const searchWords = [];
export const wordsOf = (id) =>
  isMadeUp(id) ? spaced(nameOf(id)) : (searchWords[id] ??= spaced(classes.name[id]));

// `above` has every class that is written. `tags` says what merged and dropped ones become.
export const tree = { above: null, below: null, tags: null, totals: null, least: null, edition: 0 };

export const isInTree = (id) => tree.above.has(id);
export const childrenOf = (id) => tree.below.get(id) ?? [];
// The strongest first.
export const parentsOf = (id) => (tree.above.get(id)?.length ? tree.above.get(id) : [TOP]);
export const stands = ({ child, parent }) => tree.above.get(child)?.includes(parent) ?? false;
export const standsUnder = (child, parent) =>
  reached(child, (id) => tree.above.get(id)).has(parent);
export const subtree = (id) => reached(id, childrenOf);
// The subjects of a class, or of the largest class below it, since a main branch may have few itself.
export const weightOf = (id) => Math.max(classes.subjects[id], tree.least[id] ?? 0);
export const largestFirst = () =>
  [...tree.above.keys()].sort((a, b) => weightOf(b) - weightOf(a) || a - b);
export const unplaced = () => childrenOf(TOP).filter((id) => !childrenOf(id).length);

export const leadingItem = (id) =>
  parentsOf(id)[0] !== TOP
    ? itemFor(id, parentsOf(id)[0])
    : (!invented.has(id) && candidatesOf(id)[0]) || { child: id };

export const pathTo = (id) =>
  id === TOP ? [] : [...reached(id, (at) => tree.above.get(at)?.slice(0, 1))].reverse();

function conflictIn({ written, changed, tags }) {
  const circular = [...tags].find(([tag, into]) => tag === into);
  if (circular) return `${nameOf(circular[0])} would be merged into itself`;
  if (data.tagCount > 0 && ![...written.keys()].some(isTag)) return "no tag would be left";
  const iris = (ids) => ids.map((id) => classes.iri[id]);
  const reserved = iris(changed.flat()).find(isReserved);
  if (reserved) return `${reserved} belongs to RDF or OWL itself`;
  return conflictOf({
    changed: changed.map(iris),
    parentsOf: (iri) => iris(written.get(knownClass(iri)) ?? []),
    allEdges: () =>
      [...written].flatMap(([child, parents]) => parents.map((parent) => iris([child, parent]))),
    merged: new Map([...tags].filter(([, into]) => into !== null).map(iris)),
    nameOf: (iri) => (knownClass(iri) === undefined ? localName(iri) : nameOf(knownClass(iri))),
  });
}

// A file that was not made on this page may conflict. The run has then left some edges out.
const overruled = new Set(data.overruled.map((edge) => edgeKey(...edge)));
function decidedNow() {
  const whole = asDecided();
  return overruled.size && conflictIn(whole) ? asDecided(overruled) : whole;
}

// Most decisions only confirm an edge that was there all along, and the tree need not be built again.
function changesTree([before, after]) {
  const { question, verb, values } = after ?? before;
  if (question !== "axiom" || verb !== "accept" || before || data.outline.isStrict) return true;
  const [child, parent] = [knownClass(values.CHILD), knownClass(values.PARENT)];
  return !(stands({ child, parent }) && parentsBefore.get(child)?.includes(parent));
}

function grow() {
  const decided = decidedNow();
  const [above, below, totals] = [reduced(decided), new Map(), [...classes.members]];
  for (const [child, parents] of above)
    for (const parent of parents.length ? parents : [TOP]) addTo(below, parent, child);
  Object.assign(tree, { above, below, totals, tags: decided.tags, edition: tree.edition + 1 });
  for (const [tag, into] of decided.tags)
    if (into !== null) totals[into] = (totals[into] ?? 0) + (totals[tag] ?? 0);
  const topDown = [
    ...reached(TOP, (at) => childrenOf(at).filter((child) => parentsOf(child)[0] === at)),
  ];
  for (const id of topDown) totals[id] ??= 0;
  tree.least = [];
  for (const id of topDown.slice(1).reverse()) {
    const [parent] = parentsOf(id);
    tree.least[id] = Math.max(tree.least[id] ?? 0, totals[id]);
    if (parent === TOP) continue;
    totals[parent] += totals[id];
    tree.least[parent] = Math.max(tree.least[parent] ?? 0, weightOf(id));
  }
  for (const siblings of below.values())
    siblings.sort((a, b) => weightOf(b) - weightOf(a) || a - b);
}

grow();
refuseWhen(
  (changes) => changes.some(changesTree) && (misidentified("class") || conflictIn(decidedNow())),
);
whenDecided((changes) => changes.some(changesTree) && grow());
