// The review of an audit's findings.
import { data } from "./shared/data.js";
import { decided } from "./shared/decisions.js";
import {
  badge,
  button,
  counted,
  element,
  keyHint,
  percent,
  quiet,
  section,
  span,
  subjectList,
} from "./shared/dom.js";
import { NO_MATCH, matcher, spaced } from "./shared/search.js";
import { record, say } from "./shared/toolbar.js";
import { remarkOn } from "./shared/verdicts.js";
import { startReview } from "./shared/workbench.js";

const { findings } = data;
const endsOf = (finding) => [finding.child, finding.parent].filter(Boolean);
const namesOf = (finding) => [finding.child_label, finding.parent_label].filter(Boolean);
const labels = new Map(
  findings.flatMap((finding) => endsOf(finding).map((iri, at) => [iri, namesOf(finding)[at]])),
);

const stepsOf = (fix) =>
  ["reject", "accept"].flatMap((verb) => fix[verb].map(([child, parent]) => [verb, child, parent]));
const linesOf = (fix) =>
  stepsOf(fix).map(([verb, child, parent]) => `${verb} <${child}> <${parent}>`);
const isMade = ([verb, child, parent]) => decided("axiom", child, parent)?.verb === verb;
// One fix may be part of another, as removing an axiom is of moving its class.
const chosenFix = (finding) =>
  finding.fixes
    .filter((fix) => stepsOf(fix).every(isMade))
    .sort((a, b) => stepsOf(b).length - stepsOf(a).length)[0];
const madeFor = (fix) =>
  fix ? stepsOf(fix).map(([, child, parent]) => decided("axiom", child, parent)) : [];

const waiverLine = (finding) =>
  `waive ${finding.kind} ${endsOf(finding)
    .map((iri) => `<${iri}>`)
    .join(" ")}`;
const eitherWay = ({ kind, child, parent }) =>
  data.symmetric.includes(kind) && decided("finding", kind, parent, child);

// A verdict on the axiom itself, made on any page, settles a finding too.
function waiverOf(finding) {
  const onAxiom = decided("axiom", finding.child, finding.parent);
  const settles = onAxiom?.verb === "accept" ? finding.waived : finding.kind === "missing";
  return (
    decided("finding", finding.kind, ...endsOf(finding)) ||
    eitherWay(finding) ||
    (settles && onAxiom)
  );
}

const stateOf = (finding) => (chosenFix(finding) ? "fixed" : waiverOf(finding) ? "waived" : "open");
const madeOn = (finding) => [...madeFor(chosenFix(finding)), waiverOf(finding)];
const takeBack = (finding) =>
  record(`Took back the decision on ${namesOf(finding).join(" and ")}`, [], madeOn(finding));
const waive = (finding) =>
  record(
    `Waived the finding on ${namesOf(finding).join(" and ")}`,
    [waiverLine(finding)],
    madeOn(finding),
  );

function applyFix(finding, at) {
  const fix = finding.fixes[at];
  if (fix) record(fix.title, linesOf(fix), madeOn(finding));
  else
    say(at ? "There is no such fix." : "No change of a subclass axiom mends this finding.", {
      isProblem: true,
    });
  return Boolean(fix);
}

const fixAll = (some) =>
  record(
    `Fixed ${counted(some.length, "finding")}`,
    some.flatMap(({ fixes }) => linesOf(fixes[0])),
  );

function choices(finding) {
  const [state, chosen] = [stateOf(finding), chosenFix(finding)];
  const choice = (title, key, kind, pressed, give) =>
    button([title, keyHint(key)], () => (pressed ? takeBack(finding) : give()), {
      class: kind,
      "aria-pressed": pressed,
    });
  return element(
    "div",
    { class: "verdict choices" },
    finding.fixes.map((fix, at) =>
      choice(fix.title, `${at + 1}`, "accept", fix === chosen, () => applyFix(finding, at)),
    ),
    choice("Waive this finding", "W", "waive", state === "waived", () => waive(finding)),
  );
}

function findingDetail(finding) {
  const { kind, parent, probability } = finding;
  const end = (side) =>
    finding[side] &&
    element(
      "li",
      {},
      element("strong", {}, finding[`${side}_label`]),
      ` ${counted(finding[`${side}_subjects`], "subject")} `,
      span("iri", finding[side]),
    );
  const examples = finding.examples.map((iri, at) => [finding.example_labels[at], iri]);
  return [
    element("p", {}, badge(finding.severity), " ", badge(kind, "")),
    element("h2", { class: "sentence" }, finding.message),
    quiet(data.kinds[kind]),
    section("Fix", element("p", {}, finding.fix), choices(finding)),
    section(
      "Evidence",
      element("ul", { class: "subjects" }, end("child"), end("parent")),
      parent &&
        element(
          "p",
          {},
          `${counted(finding.shared_subjects, "subject")} in both.`,
          probability !== null &&
            ` The ${finding.proposed_parent ? "proposed parent" : "axiom"} has a probability of ${percent(probability)}.`,
        ),
      finding.cause_labels.length > 0 &&
        element("p", {}, `By way of the stated types ${finding.cause_labels.join(", ")}.`),
      subjectList("Subjects concerned", examples, Math.max(finding.offenders, examples.length)),
    ),
  ];
}

function findingRow(finding) {
  const state = stateOf(finding);
  return {
    content: [
      badge(finding.severity),
      span("grow", finding.message),
      state !== "open" && badge(state),
    ],
  };
}

function listFindings({ q, severity, kind, state }) {
  const fits = (wanted, value) => !wanted || wanted === value;
  const some = findings.filter(
    (finding) =>
      fits(severity, finding.severity) &&
      fits(kind, finding.kind) &&
      (!state || state === stateOf(finding)),
  );
  if (!q.trim()) return some;
  // Only the best matches are listed: "Sport" is about that class, and not about every sports team.
  const match = matcher(q);
  const ranks = some.map((finding) =>
    match((finding.words ??= namesOf(finding).map(spaced)), endsOf(finding)),
  );
  const best = ranks.reduce((a, b) => Math.min(a, b), NO_MATCH - 1);
  return some.filter((_, at) => ranks[at] === best);
}

startReview({
  items: listFindings,
  addressOf: ({ child, parent, kind }) => ({ child, parent, finding: kind }),
  row: findingRow,
  detail: findingDetail,
  isOpen: (finding) => stateOf(finding) === "open",
  questions: findings,
  verdicts: {
    a: (finding) => applyFix(finding, 0),
    w: waive,
    ...Object.fromEntries([0, 1, 2, 3].map((at) => [at + 1, (finding) => applyFix(finding, at)])),
  },
  bulk: () => [
    ["Fix all", fixAll, ({ fixes }) => fixes.length > 0],
    [
      "Waive all",
      (some) => record(`Waived ${counted(some.length, "finding")}`, some.map(waiverLine)),
    ],
  ],
  remark: ({ values }) => remarkOn([values.CHILD, values.PARENT], (iri) => labels.get(iri)),
  filtersFor: () => ({}),
});
