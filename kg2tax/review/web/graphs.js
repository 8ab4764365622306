// Graphs as maps of lists.
export function addTo(lists, key, item) {
  if (lists.has(key)) lists.get(key).push(item);
  else lists.set(key, [item]);
}

// All that `next` leads to from `start`, which is among them.
export function reached(start, next) {
  const found = new Set([start]);
  for (const node of found) for (const other of next(node) ?? []) found.add(other);
  return found;
}
