// The decisions: those that the run was given, with every change made since.
import { data } from "./data.js";
import { decisionIn, decisionsIn, keyOf } from "./lines.js";
import {
  markStoredAsDownloaded,
  storeRecord,
  storedRecords,
  whenAnotherTabStores,
} from "./storage.js";

const HEADING = "# Decisions for kg2tax. Give this file to --decisions.";
const given = decisionsIn(data.decisions.text);
export const decisions = new Map(given);
let downloaded = given;
let allStored = true;
const [touched, listeners, undoable, redoable] = [new Set(), [], [], []];

export const decisionsOn = (question) =>
  [...decisions.values()].filter((decision) => decision.question === question);
export const decided = (question, ...about) => decisions.get(keyOf(question, ...about));
export const wasGiven = (decision) => given.get(decision.key)?.line === decision.line;
const differing = (other) =>
  [...touched].filter((key) => decisions.get(key)?.line !== other.get(key)?.line);

// The listener gets each change as [before, after], either of which may be undefined.
export const whenDecided = (listener) => listeners.push(listener);

export const standing = () => ({
  notDownloaded: differing(downloaded).length,
  allStored,
  canUndo: undoable.length > 0,
  canRedo: redoable.length > 0,
});

function put(key, decision) {
  touched.add(key);
  if (decision) decisions.set(key, decision);
  else decisions.delete(key);
}

const asRecord = ([before, after]) => (after ? `+${after.text}` : `-${before.line}`);
const reversed = (changes) => changes.map(([before, after]) => [after, before]);
const applyChanges = (changes) =>
  changes.forEach(([before, after]) => put((after ?? before).key, after));

// Each page supplies this function. It gets the latest changes, and returns the reason why a run
// would refuse the decisions as they now stand, or null.
let objectionTo = () => null;
export const refuseWhen = (objection) => (objectionTo = objection);

function commit(changes, about) {
  applyChanges(changes);
  allStored = storeRecord(changes.map(asRecord), about) && allStored;
  for (const listener of listeners) listener(changes);
}

function changesFor(lines, takenBack) {
  const wanted = new Map(takenBack.filter(Boolean).map((decision) => [decision.key, undefined]));
  for (const decision of lines.map(decisionIn)) wanted.set(decision.key, decision);
  return [...wanted]
    .map(([key, after]) => [decisions.get(key), after])
    .filter(([before, after]) => before?.line !== after?.line);
}

// Tries out new `lines`, with some decisions taken back, and then undoes that. Meanwhile it calls
// `look` with the changes, and returns its answer.
export function supposing(lines, takenBack, look = objectionTo) {
  const changes = changesFor(lines, takenBack);
  applyChanges(changes);
  const seen = look(changes);
  applyChanges(reversed(changes));
  return seen;
}

// Makes the changes as one step that Undo can take back. If a run would refuse them, nothing
// changes and the reason is returned.
export function decide(title, lines, takenBack = []) {
  const changes = changesFor(lines, takenBack);
  const objection = changes.length > 0 && supposing(lines, takenBack);
  if (objection || !changes.length) return objection;
  const step = { title, address: location.hash };
  undoable.push({ ...step, changes });
  redoable.length = 0;
  commit(changes, step);
}

function turn(from, to) {
  const step = from.pop();
  if (step) to.push({ ...step, changes: reversed(step.changes) });
  return step;
}

function turnBack(from, to) {
  const step = turn(from, to);
  if (step) commit(reversed(step.changes), { turned: from === undoable ? "undo" : "redo" });
  return step;
}

export const undo = () => turnBack(undoable, redoable);
export const redo = () => turnBack(redoable, undoable);

// The given file with its order and comments, and then the new lines. `remark` may explain one.
export function downloadText(remark) {
  const stands = (decision) => !decision || decisions.get(decision.key)?.line === decision.line;
  const kept = (data.decisions.text.trimEnd() || HEADING)
    .split("\n")
    .filter((text) => stands(decisionIn(text)));
  const added = [...decisions.values()].filter((decision) => !wasGiven(decision));
  const written = added.map((decision) => {
    const comment = decision.text === decision.line && remark(decision);
    return comment ? `${decision.line}  # ${comment.replace(/\s+/g, " ")}` : decision.text;
  });
  return `${[...kept, ...written.sort()].join("\n")}\n`;
}

export function markDownloaded() {
  downloaded = new Map(decisions);
  const changes = differing(given).map((key) => asRecord([given.get(key), decisions.get(key)]));
  markStoredAsDownloaded(allStored ? null : changes);
  allStored = true;
}

// Plays the log again, so that Undo also reaches the steps before a reload.
function restore() {
  const earlier = new Map(decisions);
  for (const key of touched) put(key, given.get(key));
  downloaded = given;
  undoable.length = redoable.length = 0;
  const records = storedRecords();
  const lastDownloaded = records.findLastIndex((record) => record.downloaded);
  for (const [at, { changes: lines, title, address, turned }] of records.entries()) {
    const changes = lines.map((line) => {
      const decision = decisionIn(line.slice(1));
      return [decisions.get(decision.key), line[0] === "+" ? decision : undefined];
    });
    const real = changes.filter(([before, after]) => before || after);
    applyChanges(real);
    if (turned) turn(...(turned === "undo" ? [undoable, redoable] : [redoable, undoable]));
    else if (title) {
      undoable.push({ title, address, changes: real });
      redoable.length = 0;
    }
    if (at === lastDownloaded) downloaded = new Map(decisions);
  }
  const changes = differing(earlier).map((key) => [earlier.get(key), decisions.get(key)]);
  for (const listener of listeners) listener(changes);
}

restore();
// If the browser has refused to store a change, that change exists only in this tab. Reading the
// log again would lose it.
whenAnotherTabStores(() => allStored && restore());
