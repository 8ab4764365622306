// What there is to decide, in the order of what a decision is worth, and the filters of both lists.
import { data } from "../../review/web/data.js";
import { decided } from "../../review/web/decisions.js";
import { addTo } from "../../review/web/graphs.js";
import { matcher, ranked } from "../../review/web/search.js";
import { decidedItems, isSettled, verdictOn, verdicts } from "./axioms.js";
import {
  basisOf,
  candidates,
  classes,
  invented,
  isKnown,
  knownClass,
  outcomeOf,
  probabilityOf,
  shareOf,
  splitOf,
  splits,
  wasWritten,
} from "./model.js";
import {
  childrenOf,
  leadingItem,
  parentsOf,
  subtree,
  tree,
  unplaced,
  weightOf,
  wordsOf,
} from "./standing.js";

// smict gives no probability, so (shared subjects + 1) / (subjects + 2) stands in for it. An axiom
// under an invented class has neither, and counts as 0.5.
function likelihood(item) {
  const size = classes.subjects[item.child];
  if (probabilityOf(item) >= 0) return probabilityOf(item);
  return shareOf(item) >= 0 ? (shareOf(item) * size + 1) / (size + 2) : 0.5;
}

export const affected = ({ child }) => weightOf(child);
// The chance that the run is wrong here, times the square root of the subjects that are affected.
// Without the square root, a few huge classes would fill the queue.
const worth = (item) =>
  Math.max(wasWritten(item) ? 1 - likelihood(item) : likelihood(item), 0.001) *
  Math.sqrt(1 + affected(item));

const itemAt = (row) => ({ child: candidates.child[row], parent: candidates.parent[row], row });
export const synonyms = data.synonyms.map(([child, into, evidence, isLikely]) => ({
  child,
  into,
  evidence,
  isLikely,
}));
export const questions = [
  ...splits,
  ...synonyms,
  ...[...invented].filter((id) => !splitOf.has(id)).map((child) => ({ child })),
  ...data.questions.map(itemAt),
];

// A class's suggestions stay together, at the place of its best one. A parent that is also suggested
// for the class above counts for a tenth, since accepting it there settles it here too.
const suggested = new Map();
for (const item of questions)
  if (item.row !== undefined && !wasWritten(item)) addTo(suggested, item.child, item);
const isInherited = ({ child, parent }) =>
  parentsOf(child).some((above) => suggested.get(above)?.some((other) => other.parent === parent));
const worthOfSuggestions = (child) =>
  Math.max(...suggested.get(child).map((item) => worth(item) * (isInherited(item) ? 0.1 : 1)));

function stake(item) {
  // The splits are in order already, and one decision on each settles many classes.
  if (item.split) return 2e9;
  if (item.isLikely === false) return 0;
  // An invented class needs its name, and a synonym its merge, before their axioms can be read.
  if (item.parent === undefined) return 1e9 + worth(item);
  return !wasWritten(item) && suggested.has(item.child)
    ? worthOfSuggestions(item.child)
    : worth(item);
}

const ORDERS = {
  worth: (item) => -stake(item),
  likely: (item) => -likelihood(item),
  unlikely: likelihood,
  large: (item) => -affected(item),
};

const unordered = new Set(data.unordered.flat());
const KINDS = {
  written: (item) => wasWritten(item) && !isKnown(item),
  suggested: (item) => item.row !== undefined && !wasWritten(item),
  invented: (item) => invented.has(item.child) || invented.has(item.parent),
  splits: (item) => item.split,
  synonyms: (item) => item.into !== undefined,
  gone: (item) => tree.tags.has(item.child),
  unplaced: ({ child }) => tree.above.get(child)?.length === 0 && !childrenOf(child).length,
  exceptions: (item) => wasWritten(item) && shareOf(item) < 1,
  names: (item) => item.row !== undefined && basisOf(item.row) === "names",
  unordered: (item) => unordered.has(item.child),
  withheld: (item) => item.row !== undefined && outcomeOf(item.row) === "withheld",
};

const STATES = {
  open: (item) => !isSettled(item),
  decided: verdictOn,
  accept: (item) => verdictOn(item) === "accept",
  reject: (item) => verdictOn(item) === "reject",
};

export const isFiltered = ({ q, kind, state, least, under }) =>
  Boolean(q.trim() || kind || state || least || under);

function sorted(items, order) {
  const keys = items.map(ORDERS[order]);
  return [...keys.keys()].sort((a, b) => keys[a] - keys[b] || a - b).map((at) => items[at]);
}

const askedRows = new Set(data.questions);
const inOrder = {};

// The questions, and after them whatever else has been decided. What is withheld is listed on
// request.
export function queueItems({ kind, order }) {
  if (kind === "withheld")
    return sorted([...candidates.child.keys()].map(itemAt).filter(KINDS.withheld), order);
  if (kind === "gone") return [...tree.tags.keys()].map((child) => ({ child }));
  if (kind === "unplaced") return sorted(unplaced().map(leadingItem), order);
  const others = [...verdicts.keys()]
    .flatMap(decidedItems)
    .filter(({ row }) => !askedRows.has(row));
  return (inOrder[order] ??= sorted(questions, order)).concat(others);
}

const irisOf = (id) =>
  [classes.iri[id], decided("class iri", classes.iri[id])?.values.IRI].filter(Boolean);

export function filtered(items, { q, kind, state, least, under }) {
  const below = knownClass(under) !== undefined && subtree(knownClass(under));
  const fits = (item) =>
    (!kind || KINDS[kind](item)) &&
    (!state || STATES[state](item)) &&
    (!least ||
      (least[0] === "<"
        ? likelihood(item) < least.slice(1) / 100
        : likelihood(item) >= least / 100)) &&
    (!below || below.has(item.child));
  const found = items.filter(fits);
  if (!q.trim()) return found;
  const match = matcher(q);
  const byClass = ranked(found, ({ child }) => match([wordsOf(child)], irisOf(child)));
  // "Viola bowed" names an axiom by both its ends.
  const byAxiom = ({ child, parent = child }) =>
    match([wordsOf(child), wordsOf(parent)], [classes.iri[parent]]);
  return byClass.length ? byClass : ranked(found, byAxiom);
}
