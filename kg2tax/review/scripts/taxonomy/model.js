// The run's classes and candidates. A class goes by its number, and TOP stands for owl:Thing.
//
// An *item* is a class with one possible parent: { child, parent, row }. `row` is its place among
// the candidates, if it is one. An item with no parent is the class itself.
import { data } from "../shared/data.js";
import { localName, spaced } from "../shared/search.js";

export const TOP = -1;
export const { classes, candidates } = data;
export const invented = new Set(data.invented);

// Columns of few distinct words are stored as numbers.
const wordIn = (column) => (row) => column.words[column.codes[row]];
export const [outcomeOf, statusOf, reasonOf, basisOf] = [
  "outcome",
  "status",
  "reason",
  "basis",
].map((name) => wordIn(candidates[name]));
export const isWritten = ({ row }) => row !== undefined && outcomeOf(row) === "written";
export const isKnown = ({ row }) => row !== undefined && statusOf(row) !== "new";

export function addTo(lists, key, item) {
  if (lists.has(key)) lists.get(key).push(item);
  else lists.set(key, [item]);
}

const firstRow = new Map();
export const writtenAbove = new Map();
candidates.child.forEach((child, row) => {
  if (!firstRow.has(child)) firstRow.set(child, row);
});
for (const [child, parent] of data.tree.child.map((child, at) => [child, data.tree.parent[at]])) {
  addTo(writtenAbove, child, parent);
}

export function candidatesOf(child) {
  const found = [];
  for (let row = firstRow.get(child); candidates.child[row] === child; row++) {
    found.push({ child, parent: candidates.parent[row], row });
  }
  return found;
}

export const itemFor = (child, parent) =>
  candidatesOf(child).find((item) => item.parent === parent) ?? { child, parent };
// The strongest first.
export const parentsOf = (id) => writtenAbove.get(id) ?? [TOP];
export const leadingItem = (id) =>
  writtenAbove.has(id)
    ? itemFor(id, parentsOf(id)[0])
    : (!invented.has(id) && candidatesOf(id)[0]) || { child: id };

export function pathTo(id) {
  const path = [];
  for (let step = id; step !== TOP; step = parentsOf(step)[0]) path.push(step);
  return path.reverse();
}

export const largestFirst = Array.from({ length: data.inTree }, (_, id) => id).sort(
  (a, b) => classes.subjects[b] - classes.subjects[a] || a - b,
);
export const childrenOf = new Map();
for (const id of largestFirst) for (const parent of parentsOf(id)) addTo(childrenOf, parent, id);

// All that `next` leads to from `start`, which is among them.
export function reached(start, next) {
  const found = new Set([start]);
  for (const id of found) for (const other of next(id) ?? []) found.add(other);
  return found;
}

export const subtree = (id) => reached(id, (at) => childrenOf.get(at));

// The subjects in each class's cluster or below it, by strongest parents. A class may have none of
// its own.
export const totals = [...classes.members];
for (const id of [
  ...reached(TOP, (at) => childrenOf.get(at)?.filter((child) => parentsOf(child)[0] === at)),
].reverse()) {
  if (id !== TOP && writtenAbove.has(id)) totals[parentsOf(id)[0]] += totals[id];
}

// Where a graph does not state ancestors, a main branch may have few subjects of its own.
export const weightOf = (id) => Math.max(classes.subjects[id], totals[id] ?? 0);
for (const siblings of childrenOf.values()) siblings.sort((a, b) => weightOf(b) - weightOf(a));

const numbers = new Map();
classes.iri.forEach((iri, id) => numbers.set(iri, id));
export const knownClass = (iri) => numbers.get(iri);

// A decision may name a class that the run has not met.
export function classFor(iri) {
  if (!numbers.has(iri)) {
    numbers.set(iri, classes.iri.push(iri) - 1);
    classes.name.push(localName(iri) || iri);
    classes.subjects.push(0);
  }
  return numbers.get(iri);
}

const searchWords = [];
export const wordsOf = (id) => (searchWords[id] ??= spaced(classes.name[id]));

export const probabilityOf = ({ row }) => (candidates.probability[row] ?? NaN) / 1000;
// Only tags can share subjects. For any other class the share is NaN.
export const isTag = (id) => id < data.tagCount;
export const shareOf = ({ child, parent, row }) =>
  isTag(child) && isTag(parent) ? candidates.support[row] / classes.subjects[child] : NaN;
