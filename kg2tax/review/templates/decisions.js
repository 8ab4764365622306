// Starts from the decisions of this run, so that a download can replace their file.
const axiomKey = (child, parent) => `<${child}> <${parent}>`;
const decisions = new Map(
  (data.decisions ?? []).map(([accept, child, parent]) => [
    axiomKey(child, parent),
    accept ? "accept" : "reject",
  ]),
);

function showDecisionCount() {
  byId("download").textContent = `Download decisions (${number(decisions.size)})`;
}

function verdictButtons(child, parent, description, onChange = () => {}) {
  const key = axiomKey(child, parent);
  const buttons = ["Accept", "Reject"].map((title) => {
    const verb = title.toLowerCase();
    const toggle = () => {
      if (decisions.get(key) === verb) decisions.delete(key);
      else decisions.set(key, verb);
      refresh();
      showDecisionCount();
      onChange();
    };
    const attributes = { type: "button", class: verb, "aria-label": `${title} ${description}` };
    return element("button", { ...attributes, onclick: toggle }, title);
  });
  function refresh() {
    for (const button of buttons) {
      button.setAttribute("aria-pressed", decisions.get(key) === button.className);
    }
  }
  refresh();
  return element("span", { class: "verdict" }, buttons);
}

byId("download").addEventListener("click", () => {
  const lines = [...decisions.keys()].sort().map((key) => `${decisions.get(key)} ${key}\n`);
  const heading = "# Decisions for kg2tax --decisions: accept or reject, the child, the parent.\n";
  const href = URL.createObjectURL(new Blob([heading, ...lines], { type: "text/plain" }));
  element("a", { href, download: "decisions.txt" }).click();
});
showDecisionCount();
