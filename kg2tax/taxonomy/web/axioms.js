// Verdicts on axioms, invented classes and synonyms, and what they settle.
import { decided, decisions, supposing, whenDecided } from "../../review/web/decisions.js";
import { counted, number } from "../../review/web/dom.js";
import { propose, record, refuse, say } from "../../review/web/toolbar.js";
import { PAST, capitalised } from "../../review/web/verdicts.js";
import { classFor, classes, invented, itemFor, probabilityOf, wasWritten } from "./model.js";
import { splitDecision } from "./outline.js";
import { inventedClass, isInTree, nameOf, stands, standsUnder } from "./standing.js";

// By child, then by parent: "accept" or "reject".
export const verdicts = new Map();

function note(before, after) {
  const { question, values } = after ?? before;
  if (question !== "axiom") return;
  const [child, parent] = [classFor(values.CHILD), classFor(values.PARENT)];
  if (!verdicts.has(child)) verdicts.set(child, new Map());
  if (after) verdicts.get(child).set(parent, after.verb);
  else verdicts.get(child).delete(parent);
}

for (const decision of decisions.values()) note(undefined, decision);
whenDecided((changes) => changes.forEach((change) => note(...change)));

export const tagDecision = (id) => decided("tag", classes.iri[id]);
export const axiomDecision = (child, parent) =>
  decided("axiom", classes.iri[child], classes.iri[parent]);

export function describe({ child, parent, into, split }) {
  if (split) return `the split of ${nameOf(child)} by ${split.path_label}`;
  if (into !== undefined) return `${nameOf(child)} as the same as ${nameOf(into)}`;
  return parent === undefined ? nameOf(child) : `${nameOf(child)} under ${nameOf(parent)}`;
}

export function verdictOn({ child, parent, into, split }) {
  if (split) return splitDecision(split)?.verb;
  if (into !== undefined)
    return (
      tagDecision(child) &&
      (tagDecision(child).values.INTO === classes.iri[into] ? "accept" : "reject")
    );
  if (parent !== undefined) return verdicts.get(child)?.get(parent);
  return invented.has(child) && inventedClass(child).verdict();
}

export const decidedItems = (child) =>
  [...(verdicts.get(child)?.keys() ?? [])].map((parent) => itemFor(child, parent));
export const acceptedAbove = (child) =>
  [...(verdicts.get(child) ?? [])]
    .filter(([, verb]) => verb === "accept")
    .map(([parent]) => parent);

// Whether other axioms have come to give what this one says.
export const isImplied = (item) =>
  item.parent !== undefined && !stands(item) && standsUnder(item.child, item.parent);

// Decisions settle more than their own axiom: what they imply, the other suggestions for a class that
// has been given a parent, and all about a class that is gone.
export function isSettled(item) {
  const { child, parent, into } = item;
  if (verdictOn(item) || !isInTree(child)) return true;
  if (item.split) return false;
  if (parent === undefined) return into === undefined ? !invented.has(child) : !isInTree(into);
  if (stands(item)) return false;
  const isPlaced = acceptedAbove(child).some((id) => !wasWritten(itemFor(child, id)));
  return (
    wasWritten(item) ||
    isPlaced ||
    isImplied(item) ||
    Boolean(tagDecision(parent) && !isInTree(parent))
  );
}

export function lineFor(verb, { child, parent, into, split }) {
  if (split) return `${verb} split <${classes.iri[child]}> ${split.path}`;
  const [low, high] = [child, into ?? parent].map((id) => `<${classes.iri[id]}>`);
  if (into !== undefined) return verb === "accept" ? `merge tag ${low} ${high}` : `keep tag ${low}`;
  return parent === undefined ? `${verb} class ${low}` : `${verb} ${low} ${high}`;
}

// Names the first class that is merged, dropped or rejected. A decision about it would have no effect.
export function goneAmong(ids) {
  const isGone = (id) =>
    (tagDecision(id) && !isInTree(id)) || decided("class", classes.iri[id])?.verb === "reject";
  const gone = ids.find(isGone);
  return gone !== undefined && `you have merged, dropped or rejected ${nameOf(gone)}`;
}

// Returns whether anything was decided.
export function give(verb, item) {
  const { child, parent, into } = item;
  if (parent === undefined && into === undefined && !item.split && !invented.has(child))
    return refuse(`${nameOf(child)} has no candidate to ${verb}. Press P to pick a parent`);
  if (parent !== undefined && goneAmong([child, parent])) return refuse(goneAmong([child, parent]));
  const title = `${capitalised(PAST[verb])} ${describe(item)}`;
  if (!record(title, [lineFor(verb, item)])) return false;
  if (verb === "reject" && isImplied(item)) say(`${title}. Other axioms still put it there.`);
  return true;
}

export function takeBack(item) {
  const { child, parent, into } = item;
  if (parent === undefined && into === undefined && invented.has(child))
    return inventedClass(child).takeBack();
  const ofClass = () =>
    parent === undefined || !isInTree(child) ? tagDecision(child) : axiomDecision(child, parent);
  const decision = item.split ? splitDecision(item.split) : ofClass();
  if (!decision) return refuse(`nothing is decided about ${describe(item)}`);
  return record(`Took back the decision on ${describe(item)}`, [], [decision]);
}

// Decides many items at once. Of the suggestions, it accepts only the first likely one of each class
// that has no written parent among the items.
export function giveAll(verb, items) {
  const placed = new Set(items.filter(stands).map(({ child }) => child));
  const isFirstLikely = (item) =>
    !(probabilityOf(item) < 0.5) && !placed.has(item.child) && placed.add(item.child);
  const isPlain = (item) =>
    verb === "reject" ||
    stands(item) ||
    (item.split ? item.isLikely : (item.parent ?? item.into) === undefined);
  const plain = items.filter(isPlain).map((item) => lineFor(verb, item));
  const doubtful = items.filter(
    (item) => !isPlain(item) && item.isLikely !== false && isFirstLikely(item),
  );
  const lines = [
    ...plain,
    ...withoutConflicts(
      plain,
      doubtful.map((item) => lineFor(verb, item)),
    ),
  ];
  const left = items.length - lines.length;
  const rest = ` It leaves ${number(left)} that are unlikely, have a rival or would conflict.`;
  const many = counted(lines.length, "proposal");
  propose(`${capitalised(PAST[verb])} ${many}`, `This ${verb}s ${many}.${left ? rest : ""}`, lines);
}

// Leaves out the lines that conflict. Nearly all are fine, so it tries them together, and splits them
// in halves only if that fails.
function withoutConflicts(given, lines) {
  if (!lines.length || !supposing([...given, ...lines], [])) return lines;
  if (lines.length === 1) return [];
  const first = withoutConflicts(given, lines.slice(0, lines.length >> 1));
  return [...first, ...withoutConflicts([...given, ...first], lines.slice(lines.length >> 1))];
}
