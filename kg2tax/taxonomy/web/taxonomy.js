// The review of a taxonomy: a queue of what to decide, or the tree, beside the evidence.
import { whenDecided } from "../../review/web/decisions.js";
import {
  badge,
  button,
  byId,
  counted,
  element,
  meter,
  number,
  percent,
  span,
} from "../../review/web/dom.js";
import { refuse, say } from "../../review/web/toolbar.js";
import { remarkOn, verdictBadge } from "../../review/web/verdicts.js";
import {
  chooseAt,
  focusList,
  goTo,
  goWithin,
  moveOn,
  placeOfChosen,
  redrawList,
  relist,
  startReview,
} from "../../review/web/workbench.js";
import {
  TOP,
  classes,
  isKnown,
  isMadeUp,
  knownClass,
  originOf,
  probabilityOf,
  shareOf,
  wasWritten,
} from "./model.js";
import {
  isInTree,
  largestFirst,
  leadingItem,
  nameOf,
  stands,
  tree,
  unplaced,
  weightOf,
  wordsOf,
} from "./standing.js";
import {
  acceptedAbove,
  decidedItems,
  give,
  giveAll,
  isImplied,
  isSettled,
  takeBack,
  verdictOn,
} from "./axioms.js";
import { classDetail, optionsFor, reveal } from "./detail.js";
import {
  dropClasses,
  marked,
  moveUnder,
  pickParent,
  pickSynonym,
  targetsOf,
} from "./editing.js";
import { drawIcicle, markInIcicle } from "./icicle.js";
import { filtered, isFiltered, questions, queueItems } from "./queue.js";
import { openPathTo, toggle, treeItems } from "./tree.js";

const MOST_INDENT = 16;
let [everyClass, listedEdition] = [null, 0];

function listClasses(filters, address) {
  if (listedEdition !== tree.edition) [everyClass, listedEdition] = [null, tree.edition];
  const inQueue = filters.view === "queue";
  const asTree = !inQueue && !isFiltered(filters);
  const under = knownClass(filters.under);
  byId("list").setAttribute("role", asTree ? "tree" : "listbox");
  byId("order").hidden = !inQueue;
  byId("scope").hidden = under === undefined;
  byId("scope").textContent = under === undefined ? "" : `Only under ${nameOf(under)} ✕`;
  if (inQueue || filters.state || filters.kind || filters.least)
    return filtered(queueItems(filters), filters);
  if (!asTree) return filtered((everyClass ??= largestFirst().map(leadingItem)), filters);
  const id = knownClass(address.class);
  if (isInTree(id)) openPathTo(id, knownClass(address.parent));
  return treeItems();
}

// The item's own verdict, or else a sign that another parent of its class has one.
function marks(item) {
  const verdict = verdictOn(item);
  const moved = acceptedAbove(item.child).filter((parent) => parent !== item.parent);
  return [
    verdictBadge(verdict),
    tree.tags.has(item.child) &&
      !verdict &&
      badge(tree.tags.get(item.child) === null ? "dropped" : "merged"),
    !moved.length && isImplied(item) && badge(verdict ? "still implied" : "implied", "accepted"),
    moved.length > 0 && badge(`→ ${moved.map(nameOf).join(", ")}`, "accepted wraps"),
    !verdict &&
      !moved.length &&
      decidedItems(item.child).length > 0 &&
      badge("another rejected", "rejected"),
  ];
}

function certainty(item) {
  const share = probabilityOf(item) >= 0 ? probabilityOf(item) : shareOf(item);
  return span("figure", share >= 0 && !isKnown(item) && [meter(share), percent(share)]);
}

function linkWords(item) {
  if (item.parent === undefined) return "perhaps the same as";
  if (stands(item) || verdictOn(item)) return "under";
  return wasWritten(item) ? "no longer under" : "perhaps under";
}

function splitRow(item) {
  const { classes: made, path_label: path, subjects } = item.split;
  const into = `${made.slice(0, 3).map(nameOf).join(", ")}${made.length > 3 ? " …" : ""}`;
  const words = span("grow", nameOf(item.child), span("quiet", ` by ${path}: `, span("parent", into)));
  const state = verdictBadge(verdictOn(item)) || badge(made.some(isInTree) ? "written" : "suggested");
  return { content: [words, state, span("figure"), span("figure", number(subjects))] };
}

function classRow(item) {
  if (item.split) return splitRow(item);
  const { child, parent, level } = item;
  const size = span("figure", number(weightOf(child)));
  const kind = isMadeUp(child) && badge(originOf(child));
  const mark = { class: marked.has(child) ? "marked" : null };
  if (!level) {
    const proposal =
      (parent ?? item.into) !== undefined &&
      span("quiet", ` ${linkWords(item)} `, span("parent", nameOf(parent ?? item.into)));
    return {
      content: [span("grow", nameOf(child), proposal), kind, marks(item), certainty(item), size],
      attributes: mark,
    };
  }
  return {
    content: [
      span("twist"),
      span("grow", nameOf(child)),
      kind,
      marks(item),
      stands(item) && certainty(item),
      size,
    ],
    attributes: {
      ...mark,
      "aria-level": level,
      "aria-posinset": item.place,
      "aria-setsize": item.siblings,
      "aria-expanded": item.opens ? item.isOpen : null,
      style: `padding-left: min(${1.1 * Math.min(level - 1, MOST_INDENT)}rem, 40%)`,
    },
  };
}

const isQueue = () => byId("filters").elements.view.value === "queue";

function flip(item) {
  toggle(item);
  relist(undefined, { inPlace: true });
}

function goUp(item) {
  const [items, place] = placeOfChosen();
  const above = items.findLastIndex((other, at) => at < place && other.level < item.level);
  if (above >= 0) chooseAt(above);
}

const moveUnderOption = (at) => (item) => {
  const option = !item.split && optionsFor(item.child)[at];
  return Boolean(option) && moveUnder(option.parent, [item.child]);
};

const onClasses = (edit) => (item) =>
  item.split && !marked.size ? refuse("a split can only be accepted or rejected") : edit(targetsOf(item));

function mark(items, isMarked) {
  for (const { child } of items) marked[isMarked ? "add" : "delete"](child);
  redrawList();
  say(`${counted(marked.size, "class is", "classes are")} marked.`);
}

function whenClicked(item, event, earlier) {
  const [items, place] = placeOfChosen();
  if (event.shiftKey)
    mark(items.slice(Math.max(0, Math.min(place, earlier)), Math.max(place, earlier) + 1), true);
  else if (event.ctrlKey || event.metaKey) mark([item], !marked.has(item.child));
  else if (item.opens && (!item.isOpen || event.target.className === "twist")) flip(item);
}

function toggleMark(item) {
  mark([item], !marked.has(item.child));
  chooseAt(placeOfChosen()[1] + 1);
}

// A class without a question has no row in the queue.
function ifEmpty(filters) {
  const everywhere = { q: filters.q };
  const count =
    filters.q.trim() &&
    filtered(
      largestFirst().map((child) => ({ child })),
      everywhere,
    ).length;
  const show = () => (goTo({ view: "tree", ...everywhere }), focusList());
  return count
    ? element(
        "p",
        {},
        "Nothing here matches. ",
        button(`Show ${counted(count, "class", "classes")} in the tree`, show),
      )
    : undefined;
}

// To prepare 40,000 names for searching takes longer than a key press should, so it is done early.
byId("search").addEventListener(
  "focus",
  () => setTimeout(() => tree.above.forEach((_, id) => wordsOf(id))),
  {
    once: true,
  },
);
byId("scope").addEventListener("click", () => goWithin({ under: "" }));
byId("sizes").open = matchMedia("(min-width: 60rem) and (min-height: 55rem)").matches;
startReview({
  items: listClasses,
  addressOf: ({ child, parent, into, split }) => ({
    class: classes.iri[child],
    split: split?.path,
    parent: classes.iri[parent ?? into],
  }),
  row: classRow,
  detail: classDetail,
  isOpen: (item) => !isKnown(item) && !isSettled(item),
  questions,
  verdicts: {
    a: (item) => give("accept", item),
    r: (item) => give("reject", item),
    ...Object.fromEntries(Array.from({ length: 9 }, (_, at) => [at + 1, moveUnderOption(at)])),
  },
  keys: {
    p: onClasses((ids) => pickParent(ids, isQueue() ? moveOn : undefined)),
    t: onClasses((ids) => moveUnder(TOP, ids)),
    m: onClasses(pickSynonym),
    d: onClasses(dropClasses),
    x: toggleMark,
    " ": toggleMark,
    Escape: () =>
      marked.size &&
      mark(
        [...marked].map((child) => ({ child })),
        false,
      ),
    e: () => byId("name")?.select(),
    Enter: (item) => (item.opens ? flip(item) : isInTree(item.child) && reveal(item.child)),
    ArrowRight: (item) =>
      item.isOpen ? chooseAt(placeOfChosen()[1] + 1) : item.opens && flip(item),
    ArrowLeft: (item) => (item.isOpen ? flip(item) : goUp(item)),
  },
  bulk: (filters) =>
    filters.view === "queue" || isFiltered(filters)
      ? [
          ["Accept all", (items) => giveAll("accept", items)],
          ["Reject all", (items) => giveAll("reject", items)],
        ]
      : [],
  takeBack,
  whenChosen: (item) => markInIcicle(item?.child),
  whenClicked,
  whenDropped: (item, onto) =>
    moveUnder(onto.child, marked.has(item.child) ? [...marked] : [item.child]),
  isRelisted: ({ view }) => view === "tree" && listedEdition !== tree.edition,
  ifEmpty,
  remark: ({ values }) =>
    remarkOn(
      [values.CHILD, values.PARENT, values.TAG, values.INTO],
      (iri) => (knownClass(iri) !== undefined && nameOf(knownClass(iri))) || undefined,
    ),
  filtersFor: (address) => isInTree(knownClass(address.class)) && { view: "tree" },
});

// For programs that check the page against a run.
window.writtenAxioms = () =>
  [...tree.above].flatMap(([child, parents]) =>
    parents.map((parent) => [child, parent].map(nameOf)),
  );

let shownEdition = 0;
function showTree() {
  if (shownEdition === tree.edition) return;
  shownEdition = tree.edition;
  byId("unplaced").textContent = number(unplaced().length);
  drawIcicle();
}

whenDecided(showTree);
showTree();
