// The evidence for the chosen class.
const DECIDED_BY = {
  counts: "Decided by the counts.",
  names: "The counts could not order the two; decided by their names.",
  properties: "A new parent for classes whose subjects use properties alike.",
  ontology: "Taken from the existing ontology.",
  decision: "Taken from the decisions file.",
};
const MOST_LINKS = 12;

const classLink = (id) =>
  element("button", { type: "button", class: "link", onclick: () => reveal(id) }, classes.name[id]);
const joined = (ids, separator) => ids.flatMap((id, at) => [at ? separator : null, classLink(id)]);
const subjectList = (numbers) => iriList(numbers.map((at) => data.subjects[at]));
const section = (title, ...content) => [element("h3", {}, title), ...content.flat()];

function axiomCard(edge) {
  const [child, parent, support] = [edges.child[edge], edges.parent[edge], edges.support[edge]];
  const [size, name] = [classes.subjects[child], classes.name[parent]];
  const description = `${classes.name[child]} under ${name}`;
  const against = edges.against[edge];
  return element(
    "div",
    { class: "axiom" },
    element(
      "div",
      { class: "heading" },
      element("strong", {}, classLink(parent)),
      badge(edges.status[edge]),
      verdictButtons(classes.iri[child], classes.iri[parent], description, drawTree),
    ),
    element("div", { class: "share" }, element("div", { style: `width: ${percent(support, size)}` })),
    element(
      "p",
      {},
      `Support ${number(support)} of ${number(size)}, confidence ${percent(support, size)}. `,
      DECIDED_BY[edges.basis[edge]],
    ),
    against.length ? element("p", { class: "quiet" }, `${number(size - support)} without ${name}:`) : null,
    subjectList(against),
  );
}

function withheldNote(axiom) {
  const harm = axiom.disjoint.length
    ? `put something under the disjoint ${axiom.disjoint.join(" and ")}`
    : "close a cycle";
  return element("p", {}, "Not written under ", element("code", {}, axiom.parent), `: it would ${harm}.`);
}

function showDetail(id) {
  const row = clusterRow.get(id);
  const above = pathTo(id).slice(0, -1);
  const others = (twins.get(id) ?? []).filter((twin) => twin !== id);
  const cluster =
    row === undefined
      ? "No subject is closest to it, so it has no cluster."
      : `In its cluster: ${number(clusters.members[row])}.` +
        (clustersBelow.has(id) ? ` With the clusters below: ${number(clusters.subjects[row])}.` : "");
  const parts = [
    element("p", { class: "quiet" }, above.length > MOST_LINKS ? "…" : "Thing", above.length ? " › " : "",
      joined(above.slice(-MOST_LINKS), " › ")),
    element("h2", {}, classes.name[id]),
    element("p", { class: "iri" }, classes.iri[id]),
    element("p", {}, `Subjects: ${number(classes.subjects[id])}. ${cluster}`),
    section(
      "Subclass of",
      edgesAbove[id].length
        ? edgesAbove[id].map(axiomCard)
        : element("p", {}, "owl:Thing. No other parent has enough evidence."),
    ),
    withheld.has(classes.iri[id]) && section("Withheld", withheld.get(classes.iri[id]).map(withheldNote)),
    others.length > 0 &&
      section("Neither counts nor names order it against", element("p", {}, joined(others.slice(0, 100), ", "))),
    classes.examples[id].length > 0 && section("Example subjects", subjectList(classes.examples[id])),
  ];
  byId("detail").replaceChildren(...parts.flat().filter(Boolean));
}
