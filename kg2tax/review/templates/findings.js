// The findings of an audit, a page at a time.
const PAGE = 100;
let matches = [];

function findingRow(finding) {
  const { child, parent } = finding;
  const evidence = element(
    "details",
    {},
    element("summary", { class: "quiet" }, finding.examples.length ? "IRIs and example subjects" : "IRIs"),
    iriList([child, parent].filter(Boolean)),
    finding.examples.length > 0 && element("h3", {}, "Example subjects"),
    iriList(finding.examples),
  );
  const cells = [
    badge(finding.severity),
    finding.kind.replace("_", "\u00a0"),
    [finding.message, evidence],
    finding.kind === "missing" && verdictButtons(child, parent, `${child} under ${parent}`),
  ];
  return element("tr", {}, cells.map((cell) => element("td", {}, cell)));
}

function showMore() {
  const body = byId("findings");
  body.append(...matches.slice(body.children.length, body.children.length + PAGE).map(findingRow));
  byId("more").hidden = body.children.length === matches.length;
  byId("status").textContent = `Showing ${number(body.children.length)} of ${number(matches.length)}`;
}

function search() {
  const [wanted, kind] = [byId("search").value.trim().toLowerCase(), byId("kind").value];
  matches = data.findings.filter(
    (finding) =>
      (!kind || finding.kind === kind) &&
      `${finding.message} ${finding.child} ${finding.parent ?? ""}`.toLowerCase().includes(wanted),
  );
  byId("findings").replaceChildren();
  showMore();
}

byId("search").addEventListener("input", search);
byId("kind").addEventListener("change", search);
byId("more").addEventListener("click", showMore);
search();
