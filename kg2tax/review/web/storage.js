// Keeps changes to the decisions in the browser, as a log, so that one key press writes one short
// record.
import { data } from "./data.js";

// Some browsers give all local files one storage. The path and the project keep them apart.
const PREFIX = `kg2tax ${data.project} ${location.pathname} `;
let lastStamp = 0;

function ownKeys() {
  try {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(PREFIX))
      .sort();
  } catch {
    return [];
  }
}

// A change is a line after "+" if it is made, or "-" if it is taken back. Namespaces are stored
// once, since a browser gives only about 5 MB.
function packed(changes) {
  const places = new Map();
  const numbered = (_, namespace) =>
    `<${places.get(namespace) ?? places.set(namespace, places.size).size - 1}|`;
  const lines = changes.map((change) => change.replace(/<((?:[^\s<>]*[/#])?)/g, numbered));
  return { lines, namespaces: [...places.keys()] };
}

const unpacked = ({ lines, namespaces }) =>
  lines.map((line) => line.replace(/<(\d+)\|/g, (_, place) => `<${namespaces[place]}`));

const recordAt = (key) => JSON.parse(localStorage.getItem(key));

// Changes that were downloaded are in the user's file. Once a run has been given another file than
// the one that they were made over, that file counts, and the stored changes are dropped.
for (const key of ownKeys()) {
  const { downloaded, over } = recordAt(key);
  if (downloaded && over !== data.decisions.digest) localStorage.removeItem(key);
}

// Oldest first.
export function storedRecords() {
  return ownKeys().map((key) => {
    const record = recordAt(key);
    lastStamp = Math.max(lastStamp, Number(key.slice(PREFIX.length)));
    return { ...record, changes: unpacked(record) };
  });
}

// Returns whether the browser stored the record. `about` says what kind of step it is.
export function storeRecord(changes, about) {
  lastStamp = Math.max(Date.now(), lastStamp + 1);
  const record = { ...packed(changes), ...about, over: data.decisions.digest };
  try {
    localStorage.setItem(PREFIX + lastStamp, JSON.stringify(record));
    return true;
  } catch {
    return false;
  }
}

// Marks each record as downloaded. If a record could not be stored, the log is incomplete. The
// caller then gives all the `changes`, which replace the log as one record.
export function markStoredAsDownloaded(changes) {
  const marks = { downloaded: true, over: data.decisions.digest };
  for (const key of ownKeys()) {
    if (changes) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify({ ...recordAt(key), ...marks }));
  }
  if (changes) storeRecord(changes, marks);
}

export function whenAnotherTabStores(listener) {
  addEventListener("storage", ({ key, newValue }) => {
    // A tab may still show an earlier run, with another file.
    if (key?.startsWith(PREFIX) && JSON.parse(newValue)?.over === data.decisions.digest) listener();
  });
  // A page that Back brings out of the cache has missed those events.
  addEventListener("pageshow", (event) => event.persisted && listener());
}
