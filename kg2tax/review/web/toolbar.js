// Undo, Load and Download, and the line that says what has just happened.
import { data } from "./data.js";
import {
  decide,
  decisions,
  decisionsOn,
  downloadText,
  markDownloaded,
  redo,
  standing,
  undo,
  whenDecided,
} from "./decisions.js";
import { byId, counted, element, number } from "./dom.js";
import { decisionsIn } from "./lines.js";

export function say(text, { isProblem = false } = {}) {
  byId("said").textContent = text;
  byId("said").classList.toggle("problem", isProblem);
}

export const refuse = (cause) => (
  say(`Nothing has changed: ${cause}.`, { isProblem: true }),
  false
);

// Makes a decision and reports it in the status line. Returns whether it was allowed.
export function record(title, lines, takenBack = []) {
  const objection = decide(title, lines, takenBack);
  return objection ? refuse(objection) : (say(`${title}.`), true);
}

// The same for many decisions at once, after the reader has seen what they will do.
export function propose(title, plan, lines, takenBack = []) {
  byId("plan").textContent = plan;
  byId("go-ahead").hidden = !lines.length;
  byId("go-ahead").onclick = () => record(title, lines, takenBack);
  byId("asking").showModal();
}

function showStanding() {
  const { notDownloaded, allStored, canUndo, canRedo } = standing();
  // A sample only helps a run to find a relation again, so it is not counted as a decision.
  const count = decisions.size - decisionsOn("relation sample").length;
  byId("count").textContent = `(${number(count)})`;
  byId("unsaved").textContent = notDownloaded
    ? `${counted(notDownloaded, "change")} not downloaded`
    : "";
  byId("not-stored").hidden = allStored;
  // A disabled button would drop the keyboard's focus.
  byId("undo").setAttribute("aria-disabled", !canUndo);
  byId("redo").setAttribute("aria-disabled", !canRedo);
}

async function load(file) {
  try {
    const loaded = decisionsIn(
      new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer()),
    );
    const objection = decide(
      `Loaded ${counted(loaded.size, "decision")} from ${file.name}`,
      [...loaded.values()].map(({ text }) => text),
    );
    if (objection) throw new Error(objection);
    say(`Loaded ${counted(loaded.size, "decision")} from ${file.name}.`);
  } catch (error) {
    const cause = error instanceof TypeError ? "it is not UTF-8" : error.message;
    say(`Nothing was loaded from ${file.name}: ${cause}.`, { isProblem: true });
  }
}

// `revisit` gets the address at which an undone step was made.
export function startToolbar({ remark, revisit }) {
  const turning = (turn, word) => () => {
    const step = turn();
    if (step) revisit(step.address);
    say(step ? `${word}: ${step.title}.` : "There is no such step.");
  };
  byId("undo").addEventListener("click", turning(undo, "Undone"));
  byId("redo").addEventListener("click", turning(redo, "Redone"));
  byId("help").addEventListener("click", () => byId("keys").showModal());
  byId("load").addEventListener("click", () => byId("file").click());
  byId("file").addEventListener("change", async ({ target }) => {
    for (const file of target.files) await load(file);
    target.value = "";
  });
  byId("download").addEventListener("click", () => {
    const href = URL.createObjectURL(new Blob([downloadText(remark)], { type: "text/plain" }));
    element("a", { href, download: data.decisions.file }).click();
    markDownloaded();
    showStanding();
    say(`Downloaded ${data.decisions.file}. Give it to --decisions in the next run.`);
  });
  addEventListener("beforeunload", (event) => standing().allStored || event.preventDefault());
  whenDecided(showStanding);
  showStanding();
}
