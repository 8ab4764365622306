// The evidence for the chosen class: its candidate parents, and its subjects.
import { data } from "../shared/data.js";
import {
  badge,
  button,
  counted,
  element,
  keyHint,
  meter,
  number,
  percent,
  quiet,
  section,
  span,
  subjectList,
} from "../shared/dom.js";
import { verdictBadge, verdictButtons } from "../shared/verdicts.js";
import { focusList, goTo } from "../shared/workbench.js";
import {
  decidedItems,
  describe,
  give,
  giveAll,
  inventedClass,
  isSettled,
  moveUnder,
  nameOf,
  takeBack,
  verdictOn,
} from "./axioms.js";
import {
  candidates,
  candidatesOf,
  childrenOf,
  classes,
  invented,
  isKnown,
  isTag,
  isWritten,
  outcomeOf,
  pathTo,
  probabilityOf,
  reasonOf,
  shareOf,
  statusOf,
  subtree,
  totals,
} from "./model.js";
import { pickParent } from "./picker.js";
import { questions } from "./queue.js";

const MOST_LINKS = 12;
const SELF_EVIDENT = ["written", "implied", "too_weak"];
const tied = new Map(data.unordered.flatMap((group) => group.map((id) => [id, group])));

export const reveal = (id) => (goTo({ view: "tree", class: classes.iri[id] }), focusList());
const classLink = (id) =>
  id < data.inTree ? button(nameOf(id), () => reveal(id), { class: "link" }) : nameOf(id);
const links = (ids, separator) => ids.map((id, at) => [at && separator, classLink(id)]);
const someLinks = (ids) => [
  links(ids.slice(0, MOST_LINKS), ", "),
  ids.length > MOST_LINKS && ` and ${number(ids.length - MOST_LINKS)} more`,
];
const subjectsAt = (places = []) =>
  places.map((at) => [data.subjects.name[at], data.subjects.iri[at]]);

// The run's candidates, and then any other parent that has been decided on.
export const optionsFor = (child) => [
  ...candidatesOf(child),
  ...decidedItems(child).filter(({ row }) => row === undefined),
];

function evidenceOf(item, isChosen) {
  const { child, parent, row } = item;
  if (row === undefined) return quiet("Not among the run's candidates.");
  const [support, size] = [candidates.support[row], classes.subjects[child]];
  const weights = Object.entries(candidates.evidence)
    .filter(([, column]) => column[row])
    .map(
      ([kind, column]) =>
        `${kind} ${column[row] > 0 ? "+" : "−"}${(Math.abs(column[row]) / 100).toFixed(2)}`,
    );
  const shared = isChosen
    ? `${number(support)} of its ${counted(size, "subject")} (${percent(shareOf(item))}) in ${nameOf(parent)}, which has ${number(classes.subjects[parent])}. `
    : `${number(support)} shared (${percent(shareOf(item))}). `;
  const hint = { title: "The parts that add up to the log odds" };
  return quiet(
    shareOf(item) >= 0 && shared,
    // For most runners-up the badge says it all.
    (isChosen || !SELF_EVIDENT.includes(outcomeOf(row))) && reasonOf(row),
    weights.length > 0 && element("span", hint, ` Log odds: ${weights.join(", ")}.`),
  );
}

function candidateCard(option, at, chosen) {
  const { child, parent, row } = option;
  const isChosen = parent === chosen.parent;
  const probability = probabilityOf(option);
  const above = parent < data.inTree ? pathTo(parent).slice(-3, -1).reverse() : [];
  const lacking = classes.subjects[child] - candidates.support[row];
  return element(
    "li",
    { class: "candidate", "aria-current": isChosen || null },
    element(
      "div",
      { class: "line" },
      at < 9 && keyHint(`${at + 1}`),
      span(
        "grow",
        element("strong", {}, classLink(parent)),
        above.length > 0 && span("quiet", ` ‹ ${above.map(nameOf).join(" ‹ ")}`),
      ),
      row !== undefined && badge(isKnown(option) ? statusOf(row) : outcomeOf(row)),
      probability >= 0 && span("figure", meter(probability), percent(probability)),
      verdictButtons({
        about: describe(option),
        verdict: verdictOn(option),
        give: (verb) => give(verb, option),
        takeBack: () => takeBack(option),
        hints: isChosen,
      }),
    ),
    evidenceOf(option, isChosen),
    isChosen &&
      subjectList(
        `Subjects without ${nameOf(parent)}`,
        subjectsAt(candidates.against[row]),
        lacking,
      ),
  );
}

function classesBelow(id) {
  if (!childrenOf.has(id)) return null;
  const below = subtree(id);
  const open = questions.filter(
    (item) => below.has(item.parent) && isWritten(item) && !isSettled(item),
  );
  const forAll = (verb, title) =>
    button(`${title} its ${counted(open.length, "undecided axiom")}`, () => giveAll(verb, open));
  return section(
    `Subtree of ${counted(below.size - 1, "class", "classes")}`,
    element("p", {}, someLinks(childrenOf.get(id))),
    element(
      "p",
      { class: "buttons" },
      button("Review this subtree", () => (goTo({ under: classes.iri[id] }), focusList())),
      open.length > 0 && [forAll("accept", "Accept"), forAll("reject", "Reject")],
    ),
  );
}

// What an invented class stands for, the largest first.
function held(id) {
  const tags = [...subtree(id)]
    .filter(isTag)
    .sort((a, b) => classes.subjects[b] - classes.subjects[a]);
  return tags.length > 0 && element("p", {}, "It holds ", someLinks(tags), ".");
}

export const pickFor = (item, then = () => {}) =>
  pickParent(item.child, (parent) => moveUnder(parent, item) && then());

export function classDetail(item) {
  const id = item.child;
  const above = id < data.inTree ? pathTo(id).slice(0, -1) : [];
  const [options, others] = [optionsFor(id), (tied.get(id) ?? []).filter((other) => other !== id)];
  const withBelow =
    totals[id] > classes.members[id] ? `, and ${number(totals[id])} with the clusters below` : "";
  const cluster =
    id < data.inTree && ` Its own cluster has ${number(classes.members[id])}${withBelow}.`;
  return [
    quiet(
      above.length > MOST_LINKS ? "…" : "Thing",
      above.length > 0 && " › ",
      links(above.slice(-MOST_LINKS), " › "),
    ),
    element(
      "h2",
      {},
      nameOf(id),
      " ",
      invented.has(id) && [badge("invented"), " ", verdictBadge(verdictOn({ child: id }))],
    ),
    element("p", { class: "iri" }, classes.iri[id]),
    quiet(`${counted(classes.subjects[id], "subject")}.`, cluster),
    invented.has(id) &&
      section("An invented class", inventedClass(id).controls(item.parent === undefined), held(id)),
    section(
      "Subclass of",
      !options.length && element("p", {}, "The run found no candidate parent."),
      options.length > 0 &&
        !options.some(isWritten) &&
        quiet("No parent is written, so it stands under owl:Thing."),
      element(
        "ul",
        { class: "plain" },
        // The one that the keys decide comes first, so that it is always in view.
        options
          .map((option, at) => candidateCard(option, at, item))
          .sort((a, b) => b.hasAttribute("aria-current") - a.hasAttribute("aria-current")),
      ),
      element(
        "p",
        {},
        button(["Pick any class as the parent…", keyHint("P")], () => pickFor(item)),
      ),
    ),
    others.length > 0 &&
      section("Neither counts nor names order it against", element("p", {}, someLinks(others))),
    classesBelow(id),
    classes.examples[id]?.length > 0 &&
      section(
        "Subjects",
        subjectList("Examples", subjectsAt(classes.examples[id]), classes.subjects[id]),
      ),
  ];
}
