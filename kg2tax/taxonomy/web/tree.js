// The taxonomy as rows that open and close. A class with several parents has a row under each.
import { TOP, itemFor } from "./model.js";
import { childrenOf, largestFirst, leadingItem, parentsOf, pathTo } from "./standing.js";

const FIRST_ROWS = 16;
// A class is open under one parent at a time, or a dense hierarchy would repeat without end.
const openUnder = new Map();

export function toggle({ child, above, isOpen }) {
  if (isOpen) openUnder.delete(child);
  else openUnder.set(child, above);
}

// Opens the way to a class, through `parent` if that is one of its parents.
export function openPathTo(id, parent) {
  const above = parentsOf(id).includes(parent) ? parent : parentsOf(id)[0];
  for (const step of pathTo(above)) openUnder.set(step, parentsOf(step)[0]);
}

export function treeItems() {
  const found = [];
  const rowsBelow = (above, level) =>
    childrenOf(above)
      .map((child, at, { length }) => ({
        ...(above === TOP ? leadingItem(child) : itemFor(child, above)),
        above,
        level,
        place: at + 1,
        siblings: length,
        opens: childrenOf(child).length > 0,
        isOpen: childrenOf(child).length > 0 && openUnder.get(child) === above,
      }))
      .reverse();
  const waiting = rowsBelow(TOP, 1);
  while (waiting.length) {
    const item = waiting.pop();
    found.push(item);
    if (item.isOpen) for (const below of rowsBelow(item.child, item.level + 1)) waiting.push(below);
  }
  return found;
}

// At first the largest classes are open, until the pane is about full.
let rowCount = childrenOf(TOP).length;
for (const id of largestFirst().slice(0, 20)) {
  const [parent] = parentsOf(id);
  if ((parent === TOP || openUnder.has(parent)) && childrenOf(id).length && rowCount < FIRST_ROWS) {
    openUnder.set(id, parent);
    rowCount += childrenOf(id).length;
  }
}
