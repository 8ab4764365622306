// Decisions about axioms and invented classes.
import { decided, decisions, whenDecided } from "../shared/decisions.js";
import { counted, number } from "../shared/dom.js";
import { record, say } from "../shared/toolbar.js";
import { PAST, capitalised, invention } from "../shared/verdicts.js";
import {
  addTo,
  candidatesOf,
  childrenOf,
  classFor,
  classes,
  invented,
  isKnown,
  isWritten,
  itemFor,
  knownClass,
  outcomeOf,
  reached,
  writtenAbove,
} from "./model.js";

// By child, then by parent: "accept" or "reject".
export const verdicts = new Map();

function note(before, after) {
  const { question, values } = after ?? before;
  if (question !== "axiom" || knownClass(values.CHILD) === undefined) return;
  const [child, parent] = [knownClass(values.CHILD), classFor(values.PARENT)];
  if (!verdicts.has(child)) verdicts.set(child, new Map());
  if (after) verdicts.get(child).set(parent, after.verb);
  else verdicts.get(child).delete(parent);
}
for (const decision of decisions.values()) note(undefined, decision);
whenDecided((changes) => changes.forEach((change) => note(...change)));

export const inventedClass = (id) => invention("class", classes.iri[id], classes.name[id]);
export const nameOf = (id) => (invented.has(id) ? inventedClass(id).name() : classes.name[id]);
export const describe = ({ child, parent }) =>
  parent === undefined ? nameOf(child) : `${nameOf(child)} under ${nameOf(parent)}`;

export const verdictOn = ({ child, parent }) =>
  parent === undefined
    ? invented.has(child) && inventedClass(child).verdict()
    : verdicts.get(child)?.get(parent);
export const decidedItems = (child) =>
  [...(verdicts.get(child)?.keys() ?? [])].map((parent) => itemFor(child, parent));
export const acceptedAbove = (child) =>
  [...(verdicts.get(child) ?? [])]
    .filter(([, verb]) => verb === "accept")
    .map(([parent]) => parent);

const standsUnder = (child, parent) =>
  reached(child, (id) => [
    ...(writtenAbove.get(id) ?? []).filter((above) => verdicts.get(id)?.get(above) !== "reject"),
    ...acceptedAbove(id),
  ]).has(parent);

const isDropped = (id) => invented.has(id) && verdictOn({ child: id }) === "reject";

// The classes that accepted axioms give further ancestors. Only there can a suggestion become implied.
let lifted = null;
whenDecided(() => (lifted = null));

export function isImplied(item) {
  const isLifted = (id) =>
    acceptedAbove(id).some((parent) => !writtenAbove.get(id)?.includes(parent));
  lifted ??= reached(null, (id) =>
    id === null ? [...verdicts.keys()].filter(isLifted) : childrenOf.get(id),
  );
  return (
    lifted.has(item.child) &&
    !isWritten(item) &&
    !verdictOn(item) &&
    standsUnder(item.child, item.parent)
  );
}

// Decisions settle more than their own axiom: what they imply, the other suggestions for a class that
// has been given a parent, and the axioms of a rejected class.
export function isSettled(item) {
  const { child, parent } = item;
  if (parent === undefined) return !invented.has(child) || Boolean(verdictOn(item));
  if (verdictOn(item) || isDropped(child) || isDropped(parent) || isImplied(item)) return true;
  const settles = (chosen) =>
    isWritten(item) ? standsUnder(chosen, parent) : !writtenAbove.get(child)?.includes(chosen);
  return verdicts.has(child) && acceptedAbove(child).some(settles);
}

// Why the next run would refuse this axiom. `alsoAccepted` are about to be accepted with it.
function objection({ child, parent, row }, alsoAccepted = new Map()) {
  if (isDropped(child) || isDropped(parent)) return "you have rejected one of its classes";
  if (row !== undefined && outcomeOf(row) === "withheld")
    return "the ontology or an accepted axiom rules it out";
  const firm = (id) => [
    ...acceptedAbove(id),
    ...(alsoAccepted.get(id) ?? []),
    ...candidatesOf(id)
      .filter((item) => isKnown(item) && isWritten(item) && verdictOn(item) !== "reject")
      .map((item) => item.parent),
  ];
  return (
    reached(parent, firm).has(child) &&
    "it would close a cycle with the ontology or the accepted axioms"
  );
}

const lineFor = (verb, { child, parent }) =>
  parent === undefined
    ? `${verb} class <${classes.iri[child]}>`
    : `${verb} <${classes.iri[child]}> <${classes.iri[parent]}>`;

function refuses(item) {
  const cause = item.parent !== undefined && objection(item);
  if (cause) say(`${describe(item)} cannot be accepted: ${cause}.`, { isProblem: true });
  return Boolean(cause);
}

// These return whether anything was decided.
export function give(verb, item) {
  if (item.parent === undefined && !invented.has(item.child)) {
    say(`${nameOf(item.child)} has no candidate to ${verb}. Press P to pick a parent.`, {
      isProblem: true,
    });
    return false;
  }
  if (verb === "accept" && refuses(item)) return false;
  record(`${capitalised(PAST[verb])} ${describe(item)}`, [lineFor(verb, item)]);
  return true;
}

// Accepts `parent` in place of the item's. A written axiom is rejected, unless the new one implies
// it.
export function moveUnder(parent, item) {
  const wanted = itemFor(item.child, parent);
  if (refuses(wanted)) return false;
  const yields =
    item.parent !== parent &&
    (isWritten(item) || verdictOn(item) === "accept") &&
    item.parent !== undefined &&
    !standsUnder(parent, item.parent);
  const instead = yields ? `, and rejected ${nameOf(item.parent)}` : "";
  record(`Accepted ${describe(wanted)}${instead}`, [
    lineFor("accept", wanted),
    ...(yields ? [lineFor("reject", item)] : []),
  ]);
  return true;
}

export const takeBack = (item) =>
  record(
    `Took back the decision on ${describe(item)}`,
    [],
    [decided("axiom", classes.iri[item.child], classes.iri[item.parent])],
  );

export function giveAll(verb, items) {
  const accepted = new Map();
  const possible = items.filter((item) => {
    if (verb === "reject" || item.parent === undefined) return true;
    if (objection(item, accepted)) return false;
    addTo(accepted, item.child, item.parent);
    return true;
  });
  const left = items.length - possible.length;
  const title = `${capitalised(PAST[verb])} ${counted(possible.length, "proposal")}${left ? `; ${number(left)} more would conflict` : ""}`;
  record(
    title,
    possible.map((item) => lineFor(verb, item)),
  );
}
