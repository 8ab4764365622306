// The controls that record a verdict, and the naming of what kg2tax invented.
import { decided, decisionsOn, supposing } from "./decisions.js";
import { badge, button, element, field, keyHint } from "./dom.js";
import { typedIri, isReserved, quoted } from "./lines.js";
import { localName, spaced } from "./search.js";
import { record } from "./toolbar.js";

export const PAST = { accept: "accepted", reject: "rejected", merge: "merged", waive: "waived" };
export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
export const verdictBadge = (verb) => verb && badge(PAST[verb]);

export const takeBackButton = (about, takeBack, hints) =>
  button(["Take back", hints && keyHint("C")], takeBack, {
    "aria-label": `Take back the decision on ${about}`,
  });

// The third button keeps its place while it is hidden, so a double click cannot hit another.
export function verdictButtons({ about, verdict, give, takeBack, hints }) {
  const made = ["accept", "reject"].map((verb) =>
    button([capitalised(verb), hints && keyHint(verb[0].toUpperCase())], () => give(verb), {
      class: verb,
      "aria-pressed": verdict === verb,
      "aria-label": `${capitalised(verb)} ${about}`,
    }),
  );
  const back = takeBackButton(about, takeBack, hints);
  back.style.visibility = verdict ? "" : "hidden";
  return element("span", { class: "verdict" }, made, back);
}

// Why a run would refuse the IRIs that are given to invented classes or relations, if it would.
export function misidentified(noun, isTaken = () => false) {
  const given = decisionsOn(`${noun} iri`).map(({ values }) => values.IRI);
  const wrong = given.find((iri, at) => given.indexOf(iri) < at || isReserved(iri) || isTaken(iri));
  return wrong && `the IRI ${wrong} belongs to something else`;
}

// `noun` is "class" or "relation". `extraLines` go with every decision about it.
export function invention(noun, iri, label, extraLines = []) {
  const said = (what) => decided(what ? `${noun} ${what}` : noun, iri);
  const name = () => said("name")?.values.NAME ?? label;
  const verdict = () => said("")?.verb ?? ((said("name") || said("iri")) && "accept");
  const lines = (verb, value = "") => [`${verb} ${noun} <${iri}> ${value}`.trim(), ...extraLines];
  const give = (verb) => record(`${capitalised(PAST[verb])} ${name()}`, lines(verb));
  // A sample only helps a run to find a relation again. Left alone it would count as a decision, so
  // it is taken back with the last other decision about the relation.
  const drop = (title, ...parts) => {
    const others = ["", "name", "iri"].some((what) => !parts.includes(what) && said(what));
    record(title, [], [...parts, ...(others ? [] : ["sample"])].map(said));
  };

  function rename(typed) {
    if (typed && typed !== label)
      record(`Renamed ${label} to ${typed}`, lines("rename", quoted(typed)));
    else drop(`Took back the name of ${label}`, "name");
  }

  function identify(typed) {
    if (!typed) return drop(`Took back the IRI of ${name()}`, "iri");
    const own = typedIri(typed);
    if (!own) return "Give a whole IRI, such as https://example.org/ontology#Name.";
    const objection = supposing(lines("identify", `<${own}>`), []);
    if (objection) return `${capitalised(objection)}.`;
    record(`Gave ${name()} the IRI ${own}`, lines("identify", `<${own}>`));
  }

  const takeBack = () =>
    drop(`Took back the decision on ${name()}`, ...(said("") ? [""] : ["name", "iri"]));
  const controls = (hints) => [
    verdictButtons({ about: `the ${noun} ${name()}`, verdict: verdict(), give, takeBack, hints }),
    element(
      "div",
      { class: "fields" },
      field("name", ["Name ", keyHint("E")], name(), label, rename),
      field(
        "own-iri",
        "Your own IRI",
        said("iri")?.values.IRI ?? "",
        "https://example.org/ontology#…",
        identify,
      ),
    ),
  ];
  return { name, verdict, lines, give, takeBack, controls };
}

// The comment for a downloaded line, such as "violin → bowed instrument". There is none if the
// names only repeat the last parts of the IRIs.
export function remarkOn(iris, nameOf) {
  const named = iris.filter(Boolean).map((iri) => [nameOf(iri) ?? localName(iri), localName(iri)]);
  return (
    named.some(([name, local]) => spaced(name) !== spaced(local)) &&
    named.map(([name]) => name).join(" → ")
  );
}
