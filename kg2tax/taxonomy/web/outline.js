// What each decision on a taxonomy means. ../outline.py does the same.
import { data } from "../../review/web/data.js";
import { decided, decisionsOn } from "../../review/web/decisions.js";
import { addTo, reached } from "../../review/web/graphs.js";
import {
  classFor,
  classes,
  defined,
  invented,
  isReal,
  isTag,
  knownClass,
  splitOf,
} from "./model.js";

function byChild([children, parents]) {
  const found = new Map();
  children.forEach((child, at) => addTo(found, child, parents[at]));
  return found;
}

export const [parentsBefore, fallbacks] = [data.outline.parents, data.outline.fallbacks].map(
  byChild,
);
const optional = new Set(data.outline.optional);
export const splitDecision = ({ base, path }) => decided("split", classes.iri[base], path);
export const edgeKey = (child, parent) => child * 2 ** 24 + parent;

// What each tag is merged into in the end: null if it is dropped, or itself if merges run in a circle.
function retagged(idOf) {
  const steps = new Map();
  for (const { verb, values } of decisionsOn("tag"))
    if (verb !== "keep") steps.set(idOf(values.TAG), verb === "drop" ? null : idOf(values.INTO));
  const endOf = (tag) => {
    const ends = [...reached(tag, (id) => (steps.has(id) ? [steps.get(id)] : []))];
    return steps.has(ends.at(-1)) ? tag : ends.at(-1);
  };
  const tags = [...steps.keys()].filter((id) => isTag(id) || defined.has(id));
  return new Map(tags.map((tag) => [tag, endOf(tag)]));
}

// The taxonomy as the decisions leave it. `leftOut` has the keys of edges that give way to them.
export function asDecided(leftOut = new Set()) {
  // An invented class that is given a real one's IRI is merged into that.
  const [becomes, ownIris, wanted] = [new Map(), new Map(), new Map()];
  for (const { values } of decisionsOn("class iri")) {
    const [id, other] = [classFor(values.CLASS), knownClass(values.IRI)];
    if (isReal(other)) becomes.set(id, other);
    else ownIris.set(values.IRI, id);
  }
  const idOf = (iri) => ownIris.get(iri) ?? classFor(iri);
  for (const question of ["class name", "class iri", "class"])
    for (const { verb, values } of decisionsOn(question))
      wanted.set(classFor(values.CLASS), verb !== "reject");
  const tags = retagged(idOf);
  const own = (id) => becomes.get(id) ?? id;
  const kept = (id) => own(tags.get(id) ?? id);
  const isGone = (id) => tags.get(id) === null || wanted.get(id) === false;
  // A line about a class goes before one about its split. Dropping a tag drops its splits.
  function isWanted(id) {
    const { split } = splitOf.get(id) ?? {};
    if (wanted.has(id)) return wanted.get(id);
    if (split && splitDecision(split)) return splitDecision(split).verb === "accept";
    return !optional.has(id) && tags.get(split?.base) !== null;
  }
  const isPassed = (id) => tags.get(id) === null || (invented.has(id) && !isWanted(id));

  const [accepted, rejected] = [new Map(), new Set(leftOut)];
  for (const { verb, values } of decisionsOn("axiom")) {
    const [child, parent] = [idOf(values.CHILD), idOf(values.PARENT)];
    if (tags.has(child)) continue;
    if (verb === "reject") rejected.add(edgeKey(own(child), own(parent)));
    else if (!isGone(child) && !isGone(parent) && own(child) !== kept(parent))
      addTo(accepted, own(child), kept(parent));
  }

  // A class that is not written hands its children on to its own parents.
  function standing(child, parents = [], seen = new Set()) {
    return parents.flatMap((parent) => {
      const isRejected = [parent, kept(parent)].some((id) => rejected.has(edgeKey(child, id)));
      if (isRejected || seen.has(parent)) return [];
      seen.add(parent);
      const isHandedOn = isPassed(parent) || kept(parent) === child;
      return isHandedOn ? standing(child, parentsBefore.get(parent), seen) : [kept(parent)];
    });
  }

  const isTouched = (id) => tags.has(id) || becomes.has(id) || isPassed(id);
  const [written, changed] = [new Map(), []];
  const waiting = new Set([
    ...data.outline.classes.filter((id) => !isPassed(id)).map(kept),
    ...accepted.keys(),
  ]);
  for (const child of waiting) {
    const [before = [], given = []] = [parentsBefore.get(child), accepted.get(child)];
    let parents = before;
    if (given.length || before.some((id) => isTouched(id) || rejected.has(edgeKey(child, id)))) {
      let others = standing(child, before);
      if (!others.length && !given.length) others = standing(child, fallbacks.get(child));
      parents = [...new Set(data.outline.isStrict && given.length ? given : [...given, ...others])];
      for (const parent of parents) if (!before.includes(parent)) changed.push([child, parent]);
    }
    if (data.outline.isStrict && !given.length) parents = parents.slice(0, 1);
    written.set(child, parents);
    for (const parent of parents) waiting.add(parent);
  }
  return { written, changed, accepted, tags };
}

// Without the edges that others imply, unless they are accepted.
export function reduced({ written, accepted }) {
  const above = (id) => written.get(id);
  const direct = (child, parents) =>
    parents.filter(
      (parent) =>
        accepted.get(child)?.includes(parent) ||
        !parents.some((other) => other !== parent && reached(other, above).has(parent)),
    );
  return new Map(
    [...written].map(([id, parents]) => [id, parents.length > 1 ? direct(id, parents) : parents]),
  );
}
