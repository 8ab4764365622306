// The review of an audit's findings.
import { data } from "../../review/web/data.js";
import { decided, decisionsOn, refuseWhen, supposing } from "../../review/web/decisions.js";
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
} from "../../review/web/dom.js";
import { conflictAmong, isAsserted } from "../../review/web/rules.js";
import { NO_MATCH, localName, matcher, spaced } from "../../review/web/search.js";
import { propose, record, refuse } from "../../review/web/toolbar.js";
import { PAST, capitalised, remarkOn, takeBackButton } from "../../review/web/verdicts.js";
import { startReview } from "../../review/web/workbench.js";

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

// Accepting an axiom of the ontology confirms it, and rejecting a missing one ends its finding.
function waiverOf(finding) {
  const { kind, child, parent } = finding;
  const onAxiom = decided("axiom", child, parent);
  const settles =
    onAxiom?.verb === "accept"
      ? data.confirmable.includes(kind) && isAsserted(child, parent)
      : kind === "missing";
  return decided("finding", kind, ...endsOf(finding)) || eitherWay(finding) || (settles && onAxiom);
}

const stateOf = (finding) => (chosenFix(finding) ? "fixed" : waiverOf(finding) ? "waived" : "open");
const madeOn = (finding) => [
  ...madeFor(chosenFix(finding)),
  waiverOf(finding),
  decided("axiom", finding.child, finding.parent),
];
const titleOf = (finding) => namesOf(finding).join(" and ");
const takeBack = (finding) =>
  record(`Took back the decision on ${titleOf(finding)}`, [], madeOn(finding));

const acceptedEdges = () =>
  decisionsOn("axiom")
    .filter(({ verb }) => verb === "accept")
    .map(({ values }) => [values.CHILD, values.PARENT]);
const objection = () =>
  conflictAmong(
    acceptedEdges().filter((edge) => !isAsserted(...edge)),
    (iri) => labels.get(iri) ?? localName(iri),
  );
refuseWhen(objection);

function waive(finding) {
  if (chosenFix(finding))
    return refuse("a decision already mends this finding. Take that back first");
  return record(`Waived the finding on ${titleOf(finding)}`, [waiverLine(finding)]);
}

// One fix may mend several findings, and none of them stays waived.
function needlessWaivers(lines) {
  const waived = findings.filter((finding) => waiverOf(finding)?.verb === "waive");
  return supposing(lines, [], () => waived.filter(chosenFix)).map(waiverOf);
}

const change = (title, lines, finding) =>
  record(title, lines, [...madeOn(finding), ...needlessWaivers(lines)]);

function applyFix(finding, at) {
  const fix = finding.fixes[at];
  if (fix) return change(fix.title, linesOf(fix), finding);
  return refuse(at ? "there is no such fix" : "no change of a subclass axiom mends this finding");
}

const hasAxiom = ({ kind, parent }) =>
  parent && !data.symmetric.includes(kind) && kind !== "related";

function judgeAxiom(verb, finding) {
  if (!hasAxiom(finding)) return refuse("this finding is about no single axiom");
  const title = `${capitalised(PAST[verb])} ${namesOf(finding).join(" under ")}`;
  return change(title, [`${verb} <${finding.child}> <${finding.parent}>`], finding);
}

// Counts cannot tell which of two classes with the same subjects is the broader.
const hasPlainFix = ({ kind, fixes }) => fixes.length > 0 && kind !== "same_instances";

function fixAll(some) {
  const [lines, spoken] = [[], new Set()];
  for (const { kind, child, parent, fixes } of some) {
    const steps = stepsOf(fixes[0]);
    const axioms = steps.map((step) => step.slice(1).join(" "));
    const isNeedless = () => kind === "cycle" && !isAsserted(parent, child);
    if (
      steps.some(
        (step, at) =>
          (spoken.has(axioms[at]) || decided("axiom", ...step.slice(1))) && !isMade(step),
      )
    )
      continue;
    if (supposing(lines, [], isNeedless) || supposing([...lines, ...linesOf(fixes[0])], []))
      continue;
    lines.push(...linesOf(fixes[0]));
    axioms.forEach((axiom) => spoken.add(axiom));
  }
  const fixed = supposing(lines, [], () => some.filter(chosenFix).length);
  const added = lines.filter((line) => line.startsWith("accept")).length;
  const rest =
    fixed < some.length ? " The others would conflict, or need no fix of their own." : "";
  propose(
    `Fixed ${counted(fixed, "finding")}`,
    `This fixes ${counted(fixed, "finding")}. It accepts ${counted(added, "axiom")} and rejects ${lines.length - added}.${rest}`,
    lines,
    needlessWaivers(lines),
  );
}

function choices(finding) {
  const [state, chosen] = [stateOf(finding), chosenFix(finding)];
  const verdict = decided("axiom", finding.child, finding.parent)?.verb;
  const choice = (title, key, kind, pressed, give) =>
    button([title, keyHint(key)], give, { class: kind, "aria-pressed": pressed });
  const onAxiom = (verb) =>
    choice(`${capitalised(verb)} the axiom`, verb[0].toUpperCase(), verb, verdict === verb, () =>
      judgeAxiom(verb, finding),
    );
  return element(
    "div",
    { class: "verdict choices" },
    finding.fixes.map((fix, at) =>
      choice(fix.title, `${at + 1}`, "accept", fix === chosen, () => applyFix(finding, at)),
    ),
    hasAxiom(finding) && ["accept", "reject"].map(onAxiom),
    choice("Waive this finding", "W", "waive", waiverOf(finding)?.verb === "waive", () =>
      waive(finding),
    ),
    (state !== "open" || verdict) &&
      takeBackButton(titleOf(finding), () => takeBack(finding), true),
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
    match((finding.words ??= [...namesOf(finding), ...finding.cause_labels].map(spaced)), [
      ...endsOf(finding),
      ...finding.causes,
    ]),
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
    a: (finding) => judgeAxiom("accept", finding),
    r: (finding) => judgeAxiom("reject", finding),
    w: waive,
    ...Object.fromEntries([0, 1, 2, 3].map((at) => [at + 1, (finding) => applyFix(finding, at)])),
  },
  takeBack,
  bulk: () => [
    ["Fix all", fixAll, hasPlainFix],
    [
      "Waive all",
      (some) =>
        propose(
          `Waived ${counted(some.length, "finding")}`,
          `This waives the ${counted(some.length, "finding")} that are listed and undecided.`,
          some.map(waiverLine),
        ),
    ],
  ],
  remark: ({ values }) => remarkOn([values.CHILD, values.PARENT], (iri) => labels.get(iri)),
  filtersFor: () => ({}),
});
