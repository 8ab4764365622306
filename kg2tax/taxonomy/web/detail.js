// The evidence for the chosen class: its candidate parents, and its subjects.
import { data } from "../../review/web/data.js";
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
} from "../../review/web/dom.js";
import { takeBackButton, verdictBadge, verdictButtons } from "../../review/web/verdicts.js";
import { focusList, goTo } from "../../review/web/workbench.js";
import {
  decidedItems,
  describe,
  give,
  giveAll,
  isImplied,
  isSettled,
  tagDecision,
  takeBack,
  verdictOn,
} from "./axioms.js";
import { dropClasses, marked, moveUnder, pickParent, pickSynonym, targetsOf } from "./editing.js";
import {
  TOP,
  candidates,
  candidatesOf,
  classes,
  isKnown,
  isMadeUp,
  isTag,
  itemFor,
  originOf,
  outcomeOf,
  probabilityOf,
  reasonOf,
  shareOf,
  splitOf,
  splits,
  statusOf,
} from "./model.js";
import { questions, synonyms } from "./queue.js";
import {
  childrenOf,
  inventedClass,
  isInTree,
  nameOf,
  parentsOf,
  pathTo,
  stands,
  subtree,
  tree,
  weightOf,
} from "./standing.js";

const MOST_LINKS = 12;
const SELF_EVIDENT = ["written", "implied", "too_weak"];
const tied = new Map(data.unordered.flatMap((group) => group.map((id) => [id, group])));

export const reveal = (id) => (goTo({ view: "tree", class: classes.iri[id] }), focusList());
const classLink = (id) =>
  isInTree(id) ? button(nameOf(id), () => reveal(id), { class: "link" }) : nameOf(id);
const links = (ids, separator) => ids.map((id, at) => [at && separator, classLink(id)]);
const someLinks = (ids) => [
  links(ids.slice(0, MOST_LINKS), ", "),
  ids.length > MOST_LINKS && ` and ${number(ids.length - MOST_LINKS)} more`,
];
const subjectsAt = (places = []) =>
  places.map((at) => [data.subjects.name[at], data.subjects.iri[at]]);

// The run's candidates, and then any other parent that stands or has been decided on.
export function optionsFor(child) {
  const others = [
    ...decidedItems(child).map(({ parent }) => parent),
    ...(tree.above.get(child) ?? []),
  ];
  const further = [...new Set(others)].map((parent) => itemFor(child, parent));
  return [...candidatesOf(child), ...further.filter(({ row }) => row === undefined)];
}

// What becomes of a candidate under the present decisions.
function outcomeNow(item) {
  if (stands(item)) return isKnown(item) ? statusOf(item.row) : "written";
  if (isImplied(item)) return "implied";
  const isPast =
    item.row === undefined || ["written", "implied", "rejected"].includes(outcomeOf(item.row));
  return isPast ? "not_written" : outcomeOf(item.row);
}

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
    // A runner-up gets its reason only where its badge does not already give it.
    (isChosen || !SELF_EVIDENT.includes(outcomeOf(row))) && reasonOf(row),
    weights.length > 0 && element("span", hint, ` Log odds: ${weights.join(", ")}.`),
  );
}

function candidateCard(option, at, chosen) {
  const { child, parent, row } = option;
  const isChosen = parent === chosen.parent;
  const probability = probabilityOf(option);
  const above = pathTo(parent).slice(-3, -1).reverse();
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
      badge(outcomeNow(option)),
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
  if (!childrenOf(id).length) return null;
  const below = subtree(id);
  const open = questions.filter(
    (item) => below.has(item.parent) && stands(item) && !isSettled(item),
  );
  const forAll = (verb, title) =>
    button(`${title} its ${counted(open.length, "undecided axiom")}`, () => giveAll(verb, open));
  return section(
    `Subtree of ${counted(below.size - 1, "class", "classes")}`,
    element("p", {}, someLinks(childrenOf(id))),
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

function synonymCard(item, isChosen) {
  const verdicts = verdictButtons({
    about: describe(item),
    verdict: verdictOn(item),
    give: (verb) => give(verb, item),
    takeBack: () => takeBack(item),
    hints: isChosen,
  });
  return element(
    "li",
    { class: "candidate", "aria-current": isChosen || null },
    element(
      "div",
      { class: "line" },
      span("grow", element("strong", {}, classLink(item.into))),
      verdicts,
    ),
    quiet(`The evidence is ${item.evidence}. To accept is to merge the two.`),
  );
}

function editButtons(item) {
  const ids = targetsOf(item);
  const make = (words, key, action) =>
    button([words, keyHint(key)], () => (focusList(), action(ids)));
  return section(
    marked.size
      ? `With the ${counted(marked.size, "marked class", "marked classes")}`
      : "With this class",
    element(
      "p",
      { class: "buttons" },
      make("Move under…", "P", pickParent),
      make("Move to the top", "T", () => moveUnder(TOP, ids)),
      make("Merge into…", "M", pickSynonym),
      make("Drop", "D", dropClasses),
    ),
  );
}

function whyGone(id) {
  const into = tree.tags.get(id);
  const what = into === null ? "It is dropped. " : ["It is merged into ", classLink(into), ". "];
  return element(
    "p",
    {},
    what,
    takeBackButton(nameOf(id), () => takeBack({ child: id }), true),
  );
}

const definitionOf = (id) =>
  classes.restrictions[id] && element("p", {}, element("code", {}, classes.restrictions[id]));
const firstExamples = (id) => subjectsAt(classes.examples[id]).map(([name]) => name);

function splitVerdicts(item, hints) {
  const [about, verdict] = [describe(item), verdictOn(item)];
  const actions = { give: (verb) => give(verb, item), takeBack: () => takeBack(item) };
  return verdictButtons({ about, verdict, hints, ...actions });
}

function splitDetail(item) {
  const { base, classes: made, path_label: path, reason, subjects } = item.split;
  const written = made.filter(isInTree).length;
  const row = (id) =>
    element(
      "li",
      { class: "line" },
      span("grow", classLink(id), span("quiet", ` ${firstExamples(id).join(", ")}`)),
      verdictBadge(verdictOn({ child: id })),
      span("figure", number(classes.subjects[id])),
    );
  return [
    element("h2", {}, nameOf(base), " by ", path),
    element("p", {}, reason),
    quiet(
      `${counted(made.length, "class", "classes")}, with ${number(subjects)} of its subjects. `,
      `The next run writes ${written === made.length ? "all" : number(written)} of them.`,
    ),
    splitVerdicts(item, true),
    section(`The definition of ${nameOf(made[0])}`, definitionOf(made[0])),
    section("Classes and examples", element("ul", { class: "plain" }, made.map(row))),
  ];
}

// The splits of a class, or the one that it comes from.
function splitsOf(id) {
  const own = splits.filter((item) => item.child === id || item === splitOf.get(id));
  const line = (item) =>
    element(
      "li",
      { class: "line" },
      span("grow", `${nameOf(item.child)} by ${item.split.path_label}`),
      splitVerdicts(item, false),
    );
  return own.length > 0 && section("Splits", element("ul", { class: "plain" }, own.map(line)));
}

export function classDetail(item) {
  if (item.split) return splitDetail(item);
  const id = item.child;
  const above = pathTo(id).slice(0, -1);
  const [options, others] = [optionsFor(id), (tied.get(id) ?? []).filter((other) => other !== id)];
  const same = synonyms.filter(({ child }) => child === id);
  const absorbed = [...tree.tags.keys()].filter((tag) => tree.tags.get(tag) === id);
  const withBelow =
    weightOf(id) > classes.subjects[id]
      ? `, and at least ${number(weightOf(id))} with those below it`
      : "";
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
      isMadeUp(id) && [badge(originOf(id)), " ", verdictBadge(verdictOn({ child: id }))],
    ),
    element("p", { class: "iri" }, classes.iri[id]),
    classes.definitions[id] && element("p", {}, classes.definitions[id]),
    definitionOf(id),
    quiet(`${counted(classes.subjects[id], "subject")}${withBelow}.`),
    classes.answers[id] && element("p", {}, `The language model says: ${classes.answers[id]}`),
    tree.tags.has(id) && tagDecision(id) && whyGone(id),
    absorbed.length > 0 &&
      element("p", {}, "Merged into it: ", absorbed.map(nameOf).join(", "), "."),
    same.length > 0 &&
      section(
        "Perhaps the same as",
        element(
          "ul",
          { class: "plain" },
          same.map((each) => synonymCard(each, each.into === item.into)),
        ),
      ),
    isMadeUp(id) &&
      section("A new class", inventedClass(id).controls(item.parent === undefined), held(id)),
    section(
      "Subclass of",
      !options.length && element("p", {}, "The run found no candidate parent."),
      options.length > 0 &&
        isInTree(id) &&
        parentsOf(id)[0] === TOP &&
        quiet("No parent is written, so it stands under owl:Thing."),
      element(
        "ul",
        { class: "plain" },
        // The candidate that the keys act on comes first, so that it is always in view.
        options
          .map((option, at) => candidateCard(option, at, item))
          .sort((a, b) => b.hasAttribute("aria-current") - a.hasAttribute("aria-current")),
      ),
    ),
    splitsOf(id),
    editButtons(item),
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
