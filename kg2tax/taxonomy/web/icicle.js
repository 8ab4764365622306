// The taxonomy as rows of boxes, each as wide as the number of subjects in or below its class.
import { data } from "../../review/web/data.js";
import { button, byId, counted, fill, number } from "../../review/web/dom.js";
import { reveal } from "./detail.js";
import { TOP } from "./model.js";
import { childrenOf, nameOf, parentsOf, tree } from "./standing.js";

const LEVELS = 5;
const LEVEL_HEIGHT = 25;
const NARROWEST = 26;
const GREY = "hsl(215 12% 92%)";
const HUES = [212, 28, 150, 280, 52, 350, 185, 95];

const sizeOf = (id) => (id === TOP ? data.subjectCount : tree.totals[id]);
const sizeOfAll = (ids) => ids.reduce((sum, id) => sum + tree.totals[id], 0);
const sortedBelow = new Map();
function boxesBelow(id) {
  if (!sortedBelow.has(id)) {
    const own = childrenOf(id).filter((child) => parentsOf(child)[0] === id && tree.totals[child]);
    sortedBelow.set(
      id,
      own.sort((a, b) => tree.totals[b] - tree.totals[a]),
    );
  }
  return sortedBelow.get(id);
}

// A zoom shows a class, or only its children from the place `from` on. Zooming out goes back one.
const zooms = [{ id: TOP }];
let markedClass = null;

function zoomIn(zoom) {
  const last = zooms.at(-1);
  if (zoom.id !== last.id || zoom.from !== last.from) zooms.push(zoom);
  drawIcicle();
}

let drawnEdition = 0;
export function drawIcicle() {
  if (drawnEdition !== tree.edition) {
    sortedBelow.clear();
    zooms.length = 1;
    drawnEdition = tree.edition;
  }
  const picture = byId("icicle");
  if (!picture.offsetWidth) return;
  const { id: root, from } = zooms.at(-1);
  // As many of the smaller children as can each have a box.
  let [to, whole] = [from, from === undefined ? sizeOf(root) : 0];
  for (const child of from === undefined ? [] : boxesBelow(root).slice(from)) {
    if (
      to > from &&
      tree.totals[child] * picture.offsetWidth < 2 * NARROWEST * (whole + tree.totals[child])
    )
      break;
    [to, whole] = [to + 1, whole + tree.totals[child]];
  }
  const narrowest = (NARROWEST * whole) / picture.offsetWidth;
  const boxes = [];
  let levels = 1;

  function box({ name, size, left, level, colour, id }, onclick) {
    const style = `left: ${(100 * left) / whole}%; width: ${(100 * size) / whole}%; top: ${level * LEVEL_HEIGHT}px; background: ${colour}`;
    const title = `${name}: ${counted(size, "subject")}`;
    const attributes = {
      style,
      title,
      "aria-label": title,
      tabindex: boxes.length ? -1 : 0,
      "data-class": id,
      "data-level": level,
    };
    boxes.push(button(size > 1.5 * narrowest && name, onclick, attributes));
    levels = Math.max(levels, level + 1);
  }

  function draw(id, left, level, hue) {
    const [size, below] = [level ? sizeOf(id) : whole, boxesBelow(id)];
    const isPart = !level && from !== undefined;
    const [first, end] = isPart ? [from, to] : [0, below.length];
    const name =
      (id === TOP ? "All subjects" : nameOf(id)) +
      (isPart
        ? `, children ${number(first + 1)} to ${number(end)} of ${number(below.length)}`
        : "");
    const colour = hue === null ? "hsl(215 18% 84%)" : `hsl(${hue} 62% ${72 + 4 * level}%)`;
    box({ name, size, left, level, colour, id }, () => {
      if (id !== TOP) reveal(id);
      if (level && boxesBelow(id).length) zoomIn({ id });
      picture.querySelector(`[data-class="${id}"]`).focus();
    });
    if (level + 1 === (from === undefined ? LEVELS : LEVELS - 1)) return;
    for (let place = first; place < end; place++) {
      const child = below[place];
      if (tree.totals[child] < narrowest) {
        const rest = {
          name: `${number(end - place)} smaller`,
          size: sizeOfAll(below.slice(place, end)),
        };
        const open = () => (zoomIn({ id, from: place }), picture.firstChild.focus());
        return box({ ...rest, left, level: level + 1, colour: GREY }, open);
      }
      // Children get colours of their own where their parent has none yet, or fills over 60% of the
      // width. A child that fills 95% of it is no branch, and keeps its parent's colour.
      const parts = (hue === null || size / whole > 0.6) && tree.totals[child] / whole < 0.95;
      draw(child, left, level + 1, parts ? HUES[(place + 3 * level) % HUES.length] : hue);
      left += tree.totals[child];
    }
  }

  draw(root, 0, 0, null);
  if (to < boxesBelow(root).length) {
    const rest = `${number(boxesBelow(root).length - to)} smaller still`;
    box(
      { name: rest, size: whole, left: 0, level: levels, colour: GREY },
      () => (zoomIn({ id: root, from: to }), picture.firstChild.focus()),
    );
  }
  fill(picture, boxes);
  // Keeps its height, so that the page does not jump on zooming.
  picture.style.height = `${Math.max(levels * LEVEL_HEIGHT, picture.offsetHeight)}px`;
  byId("zoom-out").hidden = zooms.length === 1;
  markInIcicle(markedClass);
}

export function markInIcicle(id) {
  markedClass = id;
  byId("icicle").querySelector("[aria-current]")?.removeAttribute("aria-current");
  byId("icicle").querySelector(`[data-class="${id}"]`)?.setAttribute("aria-current", true);
}

function zoomOut() {
  if (zooms.length > 1) zooms.pop();
  drawIcicle();
  byId("icicle").firstChild.focus();
}

byId("icicle").addEventListener("keydown", (event) => {
  // Boxes are in the order of a walk down the tree.
  const boxes = [...byId("icicle").children];
  const at = boxes.indexOf(event.target);
  const [earlier, later] = [boxes.slice(0, at).reverse(), boxes.slice(at + 1)];
  const onLevel = (among, offset) => () =>
    among.find(({ dataset }) => dataset.level - event.target.dataset.level === offset)?.focus();
  const action = {
    ArrowLeft: onLevel(earlier, 0),
    ArrowRight: onLevel(later, 0),
    ArrowUp: onLevel(earlier, -1),
    ArrowDown: onLevel(later.slice(0, 1), 1),
    Escape: zoomOut,
  }[event.key];
  if (action) {
    event.preventDefault();
    action();
  }
});
byId("zoom-out").addEventListener("click", zoomOut);
byId("sizes").addEventListener("toggle", drawIcicle);
addEventListener("resize", drawIcicle);
