// Moves, merges and drops classes: the marked ones, or else the highlighted one.
import { supposing } from "../../review/web/decisions.js";
import { counted, number, span } from "../../review/web/dom.js";
import { isReserved, quoted, typedIri } from "../../review/web/lines.js";
import { pickAmong } from "../../review/web/picker.js";
import { matcher, ranked, spaced } from "../../review/web/search.js";
import { record, refuse } from "../../review/web/toolbar.js";
import { goneAmong, lineFor } from "./axioms.js";
import {
  MINTED,
  TOP,
  classFor,
  classes,
  defined,
  invented,
  isMadeUp,
  isReal,
  isTag,
  knownClass,
} from "./model.js";
import { asDecided } from "./outline.js";
import { isInTree, nameOf, parentsOf, standsUnder, weightOf, wordsOf } from "./standing.js";

export const marked = new Set();
export const targetsOf = ({ child }) => (marked.size ? [...marked] : [child]);
const namesOf = (ids) =>
  ids.length === 1 ? nameOf(ids[0]) : counted(ids.length, "class", "classes");

function edit(ids, title, lines) {
  const [wereMarked, gone] = [[...marked], goneAmong(ids)];
  marked.clear();
  const isDone = gone ? refuse(gone) : record(title, lines);
  if (!isDone) wereMarked.forEach((id) => marked.add(id));
  return isDone;
}

// Afterwards, `parent` is the only parent of each. `naming` has the lines that a new class needs.
export function moveUnder(parent, ids, naming = []) {
  if (ids.includes(parent)) return refuse(`${nameOf(parent)} cannot stand under itself`);
  const lines = [
    ...naming,
    ...(parent === TOP ? [] : ids.map((child) => lineFor("accept", { child, parent }))),
  ];
  // A class whose parent is rejected may move up to a grandparent, which must then be rejected too.
  for (let isSettled = false; !isSettled;) {
    const { written, accepted, tags } = supposing(lines, [], () => asDecided());
    const others = ids.flatMap((child) =>
      (written.get(child) ?? [])
        .filter((other) => other !== parent)
        // The old parent of a class that only moves further down is still true of it.
        .filter(
          (other) =>
            accepted.get(child)?.includes(other) ||
            !(isInTree(parent) && standsUnder(parent, other)),
        )
        .flatMap((other) => [other, ...[...tags.keys()].filter((tag) => tags.get(tag) === other)])
        .map((other) => lineFor("reject", { child, parent: other })),
    );
    const fresh = others.filter((line) => !lines.includes(line));
    lines.push(...fresh);
    isSettled = !fresh.length;
  }
  const name = () => supposing(naming, [], () => nameOf(parent));
  const title = `Moved ${namesOf(ids)} ${parent === TOP ? "to the top" : `under ${name()}`}`;
  return edit(parent === TOP ? ids : [...ids, parent], title, lines);
}

export function mergeInto(into, ids) {
  if (!ids.every((id) => isTag(id) || defined.has(id)))
    return refuse("only tags and defined classes can be merged");
  const lines = ids.map((child) => lineFor("accept", { child, into }));
  return edit([...ids, into], `Merged ${namesOf(ids)} into ${nameOf(into)}`, lines);
}

export function dropClasses(ids) {
  if (!ids.every((id) => isTag(id) || isMadeUp(id)))
    return refuse("only tags and new classes can be dropped");
  const lines = ids.map((id) => `${isTag(id) ? "drop tag" : "reject class"} <${classes.iri[id]}>`);
  return edit(ids, `Dropped ${namesOf(ids)}`, lines);
}

function classOffers(typed, fits, choose) {
  const match = matcher(typed);
  const all = [...classes.iri.keys()].filter((id) => fits(id) && !isReserved(classes.iri[id]));
  all.sort((a, b) => weightOf(b) - weightOf(a));
  return (typed ? ranked(all, (id) => match([wordsOf(id)], [classes.iri[id]])) : all).map((id) => ({
    id,
    content: () => [
      span(
        "grow",
        nameOf(id),
        parentsOf(id)[0] !== TOP && span("quiet", ` under ${nameOf(parentsOf(id)[0])}`),
      ),
      span("figure", number(weightOf(id))),
    ],
    choose: () => choose(id),
  }));
}

// The IRI for a class that the reviewer adds: the plain letters of its name, and a hash of all of them.
function ownClass(name) {
  const hash = [...name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 2 ** 32, 7);
  return `${MINTED}${name.replace(/[^A-Za-z0-9]+/g, "_").slice(0, 40)}_${hash.toString(16)}`;
}

export function pickParent(ids, then = () => {}) {
  const move = (parent, naming) => moveUnder(parent, ids, naming) && then();
  // A decision may name a class that is no longer invented. To move a class under it brings it back.
  const isLost = (id) => isMadeUp(id) && !invented.has(id);
  const isOffered = (id) =>
    !ids.includes(id) && (isInTree(id) || isLost(id) || (isReal(id) && !isTag(id)));
  const plain = (words, choose) => ({ content: () => span("grow", words), choose });
  pickAmong(`A parent for ${namesOf(ids)}`, (typed) => {
    const [found, iri] = [classOffers(typed, isOffered, move), typedIri(typed)];
    const top = plain("The top: no parent", () => move(TOP));
    if (!typed) return [top, ...found];
    if (iri && !isReserved(iri) && knownClass(iri) === undefined)
      return [plain(`Use the IRI ${iri}`, () => move(classFor(iri))), ...found];
    const own = plain(`Add a class named “${typed}”`, () =>
      move(classFor(ownClass(typed)), [`rename class <${ownClass(typed)}> ${quoted(typed)}`]),
    );
    // The offer to add a class comes second, where it is in view however many classes match.
    const isNew = !iri && !(found.length && wordsOf(found[0].id) === spaced(typed));
    return isNew ? found.toSpliced(1, 0, own) : found;
  });
}

export function pickSynonym(ids) {
  const isDefined = (id) => defined.has(id) && isInTree(id);
  const fits = (id) =>
    isReal(id) ? isInTree(id) || !isTag(id) : isDefined(id) && ids.every(isDefined);
  const isOffered = (id) => !ids.includes(id) && fits(id);
  pickAmong(`Merge ${namesOf(ids)} into`, (typed) =>
    classOffers(typed, isOffered, (into) => mergeInto(into, ids)),
  );
}
