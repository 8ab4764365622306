// The review of discovered relations.
import { data } from "../../review/web/data.js";
import { decided, refuseWhen } from "../../review/web/decisions.js";
import {
  button,
  byId,
  counted,
  element,
  keyHint,
  meter,
  number,
  percent,
  quiet,
  section,
  span,
} from "../../review/web/dom.js";
import { reached } from "../../review/web/graphs.js";
import { pickAmong } from "../../review/web/picker.js";
import { matcher, ranked, spaced } from "../../review/web/search.js";
import { propose, record } from "../../review/web/toolbar.js";
import { PAST, capitalised, invention, misidentified, verdictBadge } from "../../review/web/verdicts.js";
import { goWithin, startReview } from "../../review/web/workbench.js";

const MOST_ALIKE = 3;
const relations = data.relations.map((found) => {
  const recognise = `recognise relation <${found.iri}> ${found.sample}`;
  return { ...found, recognise, ...invention("relation", found.iri, found.label, [recognise]) };
});

const mergedInto = (relation) =>
  relations.find(({ iri }) => iri === decided("relation", relation.iri)?.values.INTO);
const linkTo = (relation) =>
  button(relation.name(), () => goWithin({ relation: relation.iri }), { class: "link" });

// The relation that gets its pairs in the end. Undefined if its merges run in a circle.
const finalOf = (relation) =>
  [...reached(relation, (each) => [mergedInto(each)].filter(Boolean))].find(
    (each) => !mergedInto(each),
  );
const pairsOf = (relation) =>
  relations.reduce((sum, each) => sum + (finalOf(each) === relation) * each.pairs, 0) ||
  relation.pairs;

refuseWhen(() => {
  for (const relation of relations.filter(mergedInto)) {
    const target = finalOf(relation);
    if (!target) return `${relation.name()} would be merged into itself`;
    if (target.verdict() === "reject")
      return `${relation.name()} would be merged into ${target.name()}, which is rejected`;
  }
  const isTaken = (own) => own === data.predicate || relations.some(({ iri }) => iri === own);
  return misidentified("relation", isTaken);
});

const merge = (relation, target) =>
  record(`Merged ${relation.name()} into ${target.name()}`, [
    ...relation.lines("merge", `<${target.iri}>`),
    target.recognise,
  ]);

function pickTarget(relation) {
  const offer = ([other, likeness]) => ({
    content: () => [span("grow", other.name()), span("figure", `${percent(likeness)} alike`)],
    choose: () => merge(relation, other),
  });
  pickAmong(`Merge ${relation.name()} into`, (typed) => {
    const [others, match] = [othersByLikeness(relation), matcher(typed)];
    const rank = ([other]) => match([spaced(other.name())], [other.iri]);
    return (typed ? ranked(others, rank) : others).map(offer);
  });
}

const othersByLikeness = (relation) =>
  relations
    .map((other, at) => [other, relation.resemblance[at]])
    .filter(([other]) => other !== relation)
    .sort(([, a], [, b]) => b - a);

function merging(relation) {
  const [others, target] = [othersByLikeness(relation), mergedInto(relation)];
  if (!others.length) return null;
  const alike = ([other, likeness], at) =>
    element(
      "li",
      { class: "line" },
      span("grow", linkTo(other)),
      span("quiet", `${percent(likeness)} alike`),
      button(["Merge into it", keyHint(`${at + 1}`)], () => merge(relation, other), {
        "aria-pressed": other === target,
        "aria-label": `Merge into it: ${other.name()}`,
      }),
    );
  return section(
    "Resembles",
    element("ul", { class: "plain" }, others.slice(0, MOST_ALIKE).map(alike)),
    element(
      "p",
      {},
      button(["Merge into any relation…", keyHint("M")], () => pickTarget(relation)),
    ),
  );
}

function traitList([heading, shares]) {
  const trait = ([name, share]) =>
    element(
      "li",
      { class: "line bar", style: `--share: ${100 * share}%` },
      span("grow", name),
      span("number", percent(share)),
    );
  return (
    shares.length > 0 &&
    element("div", {}, section(heading, element("ul", { class: "plain" }, shares.map(trait))))
  );
}

// Sentences have their mentions in brackets.
const marked = (example) =>
  data.isText
    ? example
        .split(/(\[[^[\]]*\])/)
        .map((part, at) => (at % 2 ? element("mark", {}, part.slice(1, -1)) : part))
    : example;

function relationDetail(relation) {
  const [{ examples, tightness }, pairs] = [relation, pairsOf(relation)];
  const absorbed = relations.filter((other) => mergedInto(other) === relation);
  const bound = (name) =>
    relation[name] && quiet(`${capitalised(name)} `, element("code", {}, relation[name]));
  return [
    element("h2", {}, relation.name(), " ", verdictBadge(relation.verdict())),
    element("p", { class: "iri" }, relation.iri),
    element(
      "p",
      {},
      `${counted(pairs, "pair")}, ${percent(pairs / data.pairs)} of all. Tightness ${percent(tightness)} `,
      span("quiet", "(100% if all its pairs had the same context)"),
    ),
    ["domain", "range"].map(bound),
    mergedInto(relation) && element("p", {}, "Merged into ", linkTo(mergedInto(relation)), "."),
    absorbed.length > 0 &&
      element(
        "p",
        {},
        "Merged into this one: ",
        absorbed.map((other, at) => [at && ", ", linkTo(other)]),
        ".",
      ),
    relation.controls(true),
    section(
      "Examples",
      quiet(
        examples.length < pairs ? `A sample of ${examples.length} of ${number(pairs)}` : "All",
        ", from the most typical to the least.",
      ),
      element(
        "ol",
        { class: "examples", tabindex: 0, "aria-label": "Examples" },
        examples.map((example) => element("li", {}, marked(example))),
      ),
    ),
    merging(relation),
    element("div", { class: "traits" }, Object.entries(relation.traits).map(traitList)),
  ];
}

const relationRow = (relation) => ({
  content: [
    span(
      "grow",
      relation.name(),
      mergedInto(relation) && span("quiet", ` into ${mergedInto(relation).name()}`),
    ),
    verdictBadge(relation.verdict()),
    span("figure", number(pairsOf(relation))),
    span("figure", meter(pairsOf(relation) / data.pairs), percent(pairsOf(relation) / data.pairs)),
  ],
});

function listRelations({ q, state }) {
  const inState = relations.filter(
    (relation) => !state || (relation.verdict() || "open") === state,
  );
  const match = matcher(q);
  const rank = (relation) => match([relation.name(), relation.label].map(spaced), [relation.iri]);
  return q.trim() ? ranked(inState, rank) : inState;
}

const giveAll = (verb) => (some) =>
  propose(
    `${capitalised(PAST[verb])} ${counted(some.length, "relation")}`,
    `This ${verb}s the ${counted(some.length, "relation")} that are listed and undecided.`,
    some.flatMap((relation) => relation.lines(verb)),
  );
const mergeWithAlike = (at) => (relation) => {
  const [other] = othersByLikeness(relation)[at] ?? [];
  return Boolean(other) && merge(relation, other);
};

startReview({
  items: listRelations,
  addressOf: (relation) => ({ relation: relation.iri }),
  row: relationRow,
  detail: relationDetail,
  isOpen: (relation) => !relation.verdict(),
  questions: relations,
  verdicts: {
    a: (relation) => relation.give("accept"),
    r: (relation) => relation.give("reject"),
    ...Object.fromEntries(
      Array.from({ length: MOST_ALIKE }, (_, at) => [at + 1, mergeWithAlike(at)]),
    ),
  },
  keys: { e: () => byId("name").select(), m: pickTarget },
  takeBack: (relation) => relation.takeBack(),
  bulk: () => [
    ["Accept all", giveAll("accept")],
    ["Reject all", giveAll("reject")],
  ],
  filtersFor: () => ({}),
});
