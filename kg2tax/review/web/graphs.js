// Graphs as maps of lists.
export function addTo(lists, key, item) {
  if (lists.has(key)) lists.get(key).push(item);
  else lists.set(key, [item]);
}

// The set of all that can be reached from `start` by following `next`, including `start` itself.
export function reached(start, next) {
  const found = new Set([start]);
  for (const node of found) for (const other of next(node) ?? []) found.add(other);
  return found;
}
