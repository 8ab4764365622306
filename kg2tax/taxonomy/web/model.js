// The run's classes and candidates. A class goes by its number, and TOP stands for owl:Thing.
//
// An *item* is a class with one possible parent: { child, parent, row }. `row` is its place among
// the candidates, if it is one. An item with no parent is the class itself, and one with `into` is a
// tag that may be the same as that one. One with `split` is a way to split the class by its values.
import { data } from "../../review/web/data.js";
import { localName } from "../../review/web/search.js";

export const TOP = -1;
export const { classes, candidates } = data;
export const invented = new Set(data.invented);
export const defined = new Set(data.defined);
export const splits = data.splits.map((split) => ({
  child: split.base,
  split,
  isLikely: split.verdict === "kind",
}));
export const splitOf = new Map(splits.flatMap((item) => item.split.classes.map((id) => [id, item])));
export const MINTED = "urn:kg2tax:class#";

// Columns of few distinct words are stored as numbers.
const wordIn = (column) => (row) => column.words[column.codes[row]];
export const [outcomeOf, statusOf, reasonOf, basisOf] = [
  "outcome",
  "status",
  "reason",
  "basis",
].map((name) => wordIn(candidates[name]));
// By the run that made this page.
export const wasWritten = ({ row }) => row !== undefined && outcomeOf(row) === "written";
export const isKnown = ({ row }) => row !== undefined && statusOf(row) !== "new";

const firstRow = new Map();
candidates.child.forEach((child, row) => {
  if (!firstRow.has(child)) firstRow.set(child, row);
});
export function candidatesOf(child) {
  const found = [];
  for (let row = firstRow.get(child); candidates.child[row] === child; row++) {
    found.push({ child, parent: candidates.parent[row], row });
  }
  return found;
}

export const itemFor = (child, parent) =>
  candidatesOf(child).find((item) => item.parent === parent) ?? { child, parent };
const numbers = new Map();
classes.iri.forEach((iri, id) => numbers.set(iri, id));
export const knownClass = (iri) => numbers.get(iri);

// A decision may name a class that the run has not met.
export function classFor(iri) {
  if (!numbers.has(iri)) {
    numbers.set(iri, classes.iri.push(iri) - 1);
    const name = localName(iri) || iri;
    classes.name.push(
      iri.startsWith(MINTED) ? name.replace(/_[^_]*$/, "").replaceAll("_", " ") : name,
    );
    classes.subjects.push(0);
  }
  return numbers.get(iri);
}

export const probabilityOf = ({ row }) => (candidates.probability[row] ?? NaN) / 1000;
// Only tags and defined classes share subjects. For any other class the share is NaN.
const otherTags = new Set(data.otherTags);
export const isTag = (id) => id < data.tagCount || otherTags.has(id);
// Those of the data and the ontology.
const [runClasses, unreal] = [classes.iri.length, new Set(data.unreal)];
export const isReal = (id) => id < runClasses && !unreal.has(id);
export const isMadeUp = (id) => !isReal(id) && classes.iri[id].startsWith(MINTED);
export const originOf = (id) => (defined.has(id) ? "defined" : "invented");
const hasMembers = (id) => isTag(id) || defined.has(id);
export const shareOf = ({ child, parent, row }) =>
  hasMembers(child) && hasMembers(parent) ? candidates.support[row] / classes.subjects[child] : NaN;
