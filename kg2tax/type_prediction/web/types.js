// The review of predicted types, class by class.
import { data } from "../../review/web/data.js";
import { decided, whenDecided } from "../../review/web/decisions.js";
import {
  badge,
  byId,
  counted,
  element,
  meter,
  number,
  percent,
  quiet,
  section,
  span,
} from "../../review/web/dom.js";
import { matcher, ranked, spaced } from "../../review/web/search.js";
import { propose, record } from "../../review/web/toolbar.js";
import { PAST, capitalised, verdictBadge, verdictButtons } from "../../review/web/verdicts.js";
import { startReview } from "../../review/web/workbench.js";

// A decision is about a class, or about a class and one subject.
const decisionOn = (...about) => decided("type", ...about.map(({ iri }) => iri));
const lineFor = (verb, ...about) => `${verb} type ${about.map(({ iri }) => `<${iri}>`).join(" ")}`;
const titleOf = (kind, subject) => (subject ? `${subject.name} as ${kind.name}` : kind.name);
const giveVerdict = (verb, ...about) =>
  record(`${capitalised(PAST[verb])} ${titleOf(...about)}`, [lineFor(verb, ...about)]);

const takeBackOn = (...about) =>
  record(`Took back the decision on ${titleOf(...about)}`, [], [decisionOn(...about)]);

const byClass = (kind, subject) =>
  decisionOn(kind) ? decisionOn(kind).verb === "accept" : subject.likely;
const isWritten = (kind, subject) =>
  decisionOn(kind, subject) ? decisionOn(kind, subject).verb === "accept" : byClass(kind, subject);

function writtenOf(kind) {
  const all = { accept: kind.proposed, reject: 0 }[decisionOn(kind)?.verb] ?? kind.likely;
  return kind.examples.reduce(
    (sum, each) => sum + isWritten(kind, each) - byClass(kind, each),
    all,
  );
}

const buttonsFor = (...about) =>
  verdictButtons({
    about: titleOf(...about),
    verdict: decisionOn(...about)?.verb,
    give: (verb) => giveVerdict(verb, ...about),
    takeBack: () => takeBackOn(...about),
    hints: about.length === 1,
  });

const exampleOf = (kind) => (subject) =>
  element(
    "li",
    { class: "candidate" },
    element(
      "div",
      { class: "line" },
      span("grow", subject.name, " ", badge(isWritten(kind, subject) ? "written" : "not_written")),
      span("figure", percent(subject.probability)),
      buttonsFor(kind, subject),
    ),
    element("p", { class: "iri" }, subject.iri),
    quiet(`${capitalised(subject.reasons)}.`),
  );

const classDetail = (kind) => [
  element("h2", {}, kind.name, " ", verdictBadge(decisionOn(kind)?.verb)),
  element("p", { class: "iri" }, kind.iri),
  element(
    "p",
    {},
    `The data gives this type to ${counted(kind.stated, "subject")}. It is proposed for `,
    `${number(kind.proposed)} more, and the next run writes it for ${number(writtenOf(kind))}.`,
  ),
  buttonsFor(kind),
  section(
    "Examples",
    quiet(
      kind.examples.length < kind.proposed ? `A sample of ${kind.examples.length}` : "All",
      ", from the surest to the least sure.",
    ),
    element("ul", { class: "plain" }, kind.examples.map(exampleOf(kind))),
  ),
];

function listClasses({ q, state }) {
  const inState = data.classes.filter(
    (kind) => !state || (decisionOn(kind)?.verb ?? "open") === state,
  );
  const match = matcher(q);
  const rank = (kind) =>
    Math.min(
      match([spaced(kind.name)], [kind.iri]),
      ...kind.examples.map(({ name, iri }) => match([spaced(name)], [iri]) + 4),
    );
  return q.trim() ? ranked(inState, rank) : inState;
}

const decideAll = (verb) => (some) =>
  propose(
    `${capitalised(PAST[verb])} ${counted(some.length, "class", "classes")}`,
    `This ${verb}s ${counted(
      some.reduce((sum, kind) => sum + kind.proposed, 0),
      "proposed type",
    )}, in ${counted(some.length, "class", "classes")}.`,
    some.map((kind) => lineFor(verb, kind)),
  );

function showWritten() {
  byId("written").textContent = number(
    data.classes.reduce((sum, kind) => sum + writtenOf(kind), 0),
  );
}

whenDecided(showWritten);
showWritten();
startReview({
  items: listClasses,
  addressOf: (kind) => ({ type: kind.iri }),
  row: (kind) => ({
    content: [
      span("grow", kind.name),
      verdictBadge(decisionOn(kind)?.verb),
      span("figure", number(writtenOf(kind))),
      span("figure", number(kind.proposed)),
      span("figure", meter(kind.probability), percent(kind.probability)),
    ],
  }),
  detail: classDetail,
  isOpen: (kind) => !decisionOn(kind),
  questions: data.classes,
  verdicts: { a: (kind) => giveVerdict("accept", kind), r: (kind) => giveVerdict("reject", kind) },
  takeBack: (kind) => takeBackOn(kind),
  bulk: () => [
    ["Accept all", decideAll("accept")],
    ["Reject all", decideAll("reject")],
  ],
  filtersFor: () => ({}),
});
