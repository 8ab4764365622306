// The tree and the search results. Only open rows exist, a page of siblings at a time.
const PAGE = 100;
const MOST_INDENT = 16;
const FILTERS = {
  new: (id) => edgesAbove[id].some((edge) => edges.status[edge] === "new"),
  exceptions: (id) => edgesAbove[id].some((edge) => edges.support[edge] < classes.subjects[id]),
  names: (id) => edgesAbove[id].some((edge) => edges.basis[edge] === "names"),
  unordered: (id) => twins.has(id),
  withheld: (id) => withheld.has(classes.iri[id]),
  decided: (id) => edgesAbove[id].some(verdictOn),
};
const MATCHES = "matches";

// A class with several parents has a row under each, so a row's key names both.
const rowKey = (parent, id) => `${parent}/${id}`;
const open = new Set();
const pages = new Map();
let [rows, matches, chosen, current, onPath] = [[], null, null, null, new Set()];

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
let searchable = null;

function visibleRows() {
  const found = [];
  const expanded = new Set();
  const rowsBelow = (parent, level) => {
    const all = parent === MATCHES ? matches : children.get(parent);
    const limit = (pages.get(parent) ?? 1) * PAGE;
    const shown = all.filter((id, place) => place < limit || (!matches && onPath.has(id)));
    const below = shown.map((id) => ({ id, parent, level, key: rowKey(parent, id) }));
    const hidden = all.length - shown.length;
    if (hidden) below.push({ hidden, parent, level, key: rowKey(parent, "more") });
    return below.reverse();
  };
  const waiting = rowsBelow(matches ? MATCHES : TOP, 1);
  while (waiting.length) {
    const row = waiting.pop();
    row.opens = !matches && children.has(row.id);
    row.isOpen = row.opens && open.has(row.key) && !expanded.has(row.id);
    found.push(row);
    if (row.isOpen) {
      expanded.add(row.id);
      for (const below of rowsBelow(row.id, row.level + 1)) waiting.push(below);
    }
  }
  return found;
}

function rowElement(row) {
  const attributes = {
    role: "treeitem",
    "aria-level": row.level,
    "aria-expanded": row.opens ? row.isOpen : null,
    "aria-selected": row.key === current,
    tabindex: row.key === current ? 0 : -1,
    style: `padding-left: ${1.1 * Math.min(row.level - 1, MOST_INDENT)}rem`,
    onclick: (event) => activate(row, event.target.className === "twist" || !row.isOpen),
  };
  const twist = element("span", { class: "twist", "aria-hidden": true });
  if (row.hidden) {
    return element("div", attributes, twist, element("span", { class: "more" }, `${number(row.hidden)} more…`));
  }
  const edge = edgesAbove[row.id].find((e) => matches || edges.parent[e] === row.parent);
  const verdict = edge === undefined ? null : verdictOn(edge);
  return element(
    "div",
    attributes,
    twist,
    element("span", { class: "name" }, classes.name[row.id]),
    matches && edge !== undefined && element("span", { class: "quiet" }, `under ${classes.name[edges.parent[edge]]}`),
    verdict ? badge(`${verdict}ed`) : someKnown && edges.status[edge] === "new" && badge("new"),
    element("span", { class: "size" }, number(classes.subjects[row.id])),
  );
}

function drawTree() {
  const tree = byId("tree");
  const focused = tree.contains(document.activeElement);
  rows = visibleRows();
  if (!rows.some((row) => row.key === current)) current = rows[0]?.key;
  const made = document.createDocumentFragment();
  for (const row of rows) made.append(rowElement(row));
  tree.replaceChildren(made);
  if (focused) currentElement()?.focus();
  byId("status").textContent = matches
    ? `Matching classes: ${number(matches.length)}`
    : "Arrow keys move, open and close.";
}

const currentPlace = () => rows.findIndex((row) => row.key === current);
const currentElement = () => byId("tree").children[currentPlace()];

function choose(row) {
  current = row.key;
  if (!row.hidden) chosen = row.id;
  drawTree();
  showDetail(chosen);
  drawIcicle(chosen);
}

function toggle(row) {
  // A class is open in one place at a time, or a dense hierarchy would repeat without end.
  for (const parent of parentsOf(row.id)) open.delete(rowKey(parent, row.id));
  if (!row.isOpen) open.add(row.key);
}

function activate(row, toggles) {
  if (row.hidden) {
    const place = rows.indexOf(row);
    pages.set(row.parent, (pages.get(row.parent) ?? 1) + 1);
    choose(visibleRows()[place]);
    return;
  }
  if (row.opens && toggles) toggle(row);
  choose(row);
}

function openPathTo(id) {
  const path = pathTo(id);
  path.slice(0, -1).forEach((step) => toggle({ id: step, key: rowKey(parentsOf(step)[0], step) }));
  [matches, onPath] = [null, new Set(path)];
}

function reveal(id) {
  openPathTo(id);
  byId("search").value = byId("filter").value = "";
  choose({ id, key: rowKey(parentsOf(id)[0], id) });
  currentElement().focus();
}

function search() {
  const [wanted, filter] = [folded(byId("search").value.trim()), FILTERS[byId("filter").value]];
  if (wanted) searchable ??= classes.name.map(folded);
  // Every IRI shares its namespace, so only its end is searched unless a whole one is typed.
  const inIri = (iri) => (wanted.includes(":") ? iri : iri.slice(iri.search(/[^/#]*$/))).toLowerCase().includes(wanted);
  const fits = (id) => !wanted || searchable[id].includes(wanted) || inIri(classes.iri[id]);
  const rank = (id) => (!wanted || searchable[id] === wanted ? 0 : searchable[id].startsWith(wanted) ? 1 : 2);
  matches = wanted || filter ? largestFirst.filter((id) => fits(id) && (!filter || filter(id))) : null;
  matches?.sort((a, b) => rank(a) - rank(b));
  pages.delete(MATCHES);
  if (!matches) openPathTo(chosen);
  current = matches ? null : rowKey(parentsOf(chosen)[0], chosen);
  drawTree();
}

byId("tree").addEventListener("keydown", (event) => {
  const place = currentPlace();
  const row = rows[place];
  const go = (to) => choose(rows[Math.max(0, Math.min(to, rows.length - 1))]);
  const action = {
    ArrowDown: () => go(place + 1),
    ArrowUp: () => go(place - 1),
    Home: () => go(0),
    End: () => go(rows.length),
    ArrowRight: () => (row.isOpen ? go(place + 1) : activate(row, true)),
    ArrowLeft: () =>
      row.isOpen
        ? activate(row, true)
        : choose(rows.slice(0, place).findLast((above) => above.level < row.level) ?? row),
    Enter: () => (matches && !row.hidden ? reveal(row.id) : activate(row, true)),
    " ": () => activate(row, true),
  }[event.key];
  if (action && !event.altKey) {
    event.preventDefault();
    action();
  }
});
byId("search").addEventListener("input", search);
byId("filter").addEventListener("change", search);
byId("search").addEventListener("keydown", (event) => {
  if ((event.key === "ArrowDown" || event.key === "Enter") && rows.length) {
    event.preventDefault();
    choose(rows[0]);
    currentElement().focus();
  }
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").select();
  }
});

// Where every axiom is new, saying so on each row is noise.
const someKnown = edges.status.some((status) => status !== "new");
// Opens the largest classes until the pane is about full.
let rowCount = children.get(TOP).length;
for (const id of largestFirst.slice(0, 20)) {
  const [parent] = parentsOf(id);
  const visible = parent === TOP || open.has(rowKey(parentsOf(parent)[0], parent));
  if (visible && children.has(id) && rowCount < 16) {
    open.add(rowKey(parent, id));
    rowCount += children.get(id).length;
  }
}
choose(visibleRows()[0]);
