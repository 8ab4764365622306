// The decisions: those that the run was given, with every change made since.
import { data } from "./data.js";
import { decisionIn, decisionsIn, keyOf } from "./lines.js";
import { storeRecord, storedRecords, whenAnotherTabStores } from "./storage.js";

const HEADING = "# Decisions for kg2tax. Give this file to --decisions.";
const given = decisionsIn(data.decisions.text);
export const decisions = new Map(given);
let downloaded = given;
let allStored = true;
const [touched, listeners, undoable, redoable] = [new Set(), [], [], []];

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

function commit(changes) {
  for (const [before, after] of changes) put((after ?? before).key, after);
  allStored = storeRecord(changes.map(asRecord), { downloaded: false }) && allStored;
  for (const listener of listeners) listener(changes);
}

// One step for Undo: makes some lines, and takes some decisions back.
export function decide(title, lines, takenBack = []) {
  const wanted = new Map(takenBack.filter(Boolean).map((decision) => [decision.key, undefined]));
  for (const decision of lines.map(decisionIn)) wanted.set(decision.key, decision);
  const changes = [...wanted]
    .map(([key, after]) => [decisions.get(key), after])
    .filter(([before, after]) => before?.line !== after?.line);
  if (!changes.length) return;
  undoable.push({ title, changes, address: location.hash });
  redoable.length = 0;
  commit(changes);
}

function turnBack(from, to) {
  const step = from.pop();
  if (step) {
    const changes = step.changes.map(([before, after]) => [after, before]);
    to.push({ ...step, changes });
    commit(changes);
  }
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
  storeRecord(changes, { downloaded: true });
  allStored = true;
}

function restore() {
  const earlier = new Map(decisions);
  for (const key of touched) put(key, given.get(key));
  downloaded = given;
  for (const record of storedRecords()) {
    for (const change of record.changes) {
      const decision = decisionIn(change.slice(1));
      put(decision.key, change[0] === "+" ? decision : undefined);
    }
    if (record.downloaded) downloaded = new Map(decisions);
  }
  const changes = differing(earlier).map((key) => [earlier.get(key), decisions.get(key)]);
  for (const listener of listeners) listener(changes);
}

restore();
// What the browser did not take exists only here, and reading the log again would drop it.
whenAnotherTabStores(() => allStored && restore());
