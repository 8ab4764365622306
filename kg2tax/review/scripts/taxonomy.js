// The review of a taxonomy: a queue of what to decide, or the tree, beside the evidence.
import { data } from "./shared/data.js";
import { badge, byId, meter, number, percent, span } from "./shared/dom.js";
import { remarkOn, verdictBadge } from "./shared/verdicts.js";
import {
  chooseAt,
  goWithin,
  moveOn,
  placeOfChosen,
  relist,
  startReview,
} from "./shared/workbench.js";
import {
  acceptedAbove,
  decidedItems,
  give,
  giveAll,
  isImplied,
  isSettled,
  moveUnder,
  nameOf,
  verdictOn,
} from "./taxonomy/axioms.js";
import { classDetail, optionsFor, pickFor, reveal } from "./taxonomy/detail.js";
import { drawIcicle, markInIcicle } from "./taxonomy/icicle.js";
import {
  classes,
  invented,
  isKnown,
  isWritten,
  knownClass,
  largestFirst,
  leadingItem,
  probabilityOf,
  shareOf,
  wordsOf,
} from "./taxonomy/model.js";
import { affected, filtered, isFiltered, questions, queueItems } from "./taxonomy/queue.js";
import { openPathTo, toggle, treeItems } from "./taxonomy/tree.js";

const MOST_INDENT = 16;
let everyClass = null;

function listClasses(filters, address) {
  const inQueue = filters.view === "queue";
  const asTree = !inQueue && !isFiltered(filters);
  const under = knownClass(filters.under);
  byId("list").setAttribute("role", asTree ? "tree" : "listbox");
  byId("order").hidden = !inQueue;
  byId("scope").hidden = under === undefined;
  byId("scope").textContent = under === undefined ? "" : `Only under ${nameOf(under)} ✕`;
  if (inQueue || filters.state || filters.kind || filters.least)
    return filtered(queueItems(filters), filters);
  if (!asTree) return filtered((everyClass ??= largestFirst.map(leadingItem)), filters);
  const id = knownClass(address.class);
  if (id < data.inTree) openPathTo(id, knownClass(address.parent));
  return treeItems();
}

// The item's own verdict, or else a sign that another parent of its class has one.
function marks(item) {
  const verdict = verdictOn(item);
  const moved = acceptedAbove(item.child).filter((parent) => parent !== item.parent);
  return [
    verdictBadge(verdict),
    !moved.length && isImplied(item) && badge("implied", "accepted"),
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

function classRow(item) {
  const { child, parent, level } = item;
  const size = span("figure", number(level ? classes.subjects[child] : affected(item)));
  const kind = invented.has(child) && badge("invented");
  if (!level) {
    const proposal =
      parent !== undefined &&
      span(
        "quiet",
        isWritten(item) || verdictOn(item) ? " under " : " perhaps under ",
        span("parent", nameOf(parent)),
      );
    return {
      content: [span("grow", nameOf(child), proposal), kind, marks(item), certainty(item), size],
    };
  }
  return {
    content: [
      span("twist"),
      span("grow", nameOf(child)),
      kind,
      marks(item),
      isWritten(item) && certainty(item),
      size,
    ],
    attributes: {
      "aria-level": level,
      "aria-posinset": item.place,
      "aria-setsize": item.siblings,
      "aria-expanded": item.opens ? item.isOpen : null,
      style: `padding-left: min(${1.1 * Math.min(level - 1, MOST_INDENT)}rem, 40%)`,
    },
  };
}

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
  const option = optionsFor(item.child)[at];
  return Boolean(option) && moveUnder(option.parent, item);
};

// Folding 40,000 names takes longer than a key press should.
byId("search").addEventListener("focus", () => setTimeout(() => largestFirst.forEach(wordsOf)), {
  once: true,
});
byId("scope").addEventListener("click", () => goWithin({ under: "" }));
byId("sizes").open = matchMedia("(min-width: 60rem) and (min-height: 55rem)").matches;
startReview({
  items: listClasses,
  addressOf: ({ child, parent }) => ({ class: classes.iri[child], parent: classes.iri[parent] }),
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
    p: (item) => pickFor(item, moveOn),
    e: () => byId("name")?.select(),
    Enter: (item) => (item.opens ? flip(item) : item.child < data.inTree && reveal(item.child)),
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
  whenChosen: (item) => markInIcicle(item?.child),
  whenClicked: (item, event) =>
    item.opens && (!item.isOpen || event.target.className === "twist") && flip(item),
  remark: ({ values }) =>
    remarkOn([values.CHILD, values.PARENT], (iri) => classes.name[knownClass(iri)]),
  filtersFor: (address) => knownClass(address.class) < data.inTree && { view: "tree" },
});
drawIcicle();
