// A list of any length. Only the rows around the chosen one exist, and scrolling adds more.
import { element, fill } from "./dom.js";

const STRETCH = 40;
const EDGE = 300;

// `row` gives an item's content and attributes. `onClick` gets its place, and `onDrop` that of a
// row which is dragged and that of the row where it is let go.
export function makeList(box, { row, onClick, onDrop }) {
  let [items, chosen, from, to] = [[], -1, 0, 0];

  function rowAt(place) {
    const { content, attributes } = row(items[place]);
    const own = {
      id: `${box.id}-${place}`,
      role: box.getAttribute("role") === "tree" ? "treeitem" : "option",
      "aria-selected": place === chosen,
      "aria-posinset": place + 1,
      "aria-setsize": items.length,
      "data-place": place,
    };
    return element("div", { ...own, ...attributes }, content);
  }

  const rowsFrom = (start, end) =>
    Array.from({ length: end - start }, (_, at) => rowAt(start + at));

  function drawAround(place) {
    [from, to] = [
      Math.max(0, place - STRETCH),
      Math.min(items.length, Math.max(place, 0) + STRETCH),
    ];
    fill(box, rowsFrom(from, to));
  }

  function choose(place) {
    box.children[chosen - from]?.setAttribute("aria-selected", false);
    chosen = place;
    if (place < 0) return box.removeAttribute("aria-activedescendant");
    if (place < from || place >= to || to - from > 6 * STRETCH) drawAround(place);
    const shown = box.children[place - from];
    shown.setAttribute("aria-selected", true);
    box.setAttribute("aria-activedescendant", shown.id);
    // Unlike scrollIntoView, this leaves the rest of the page where it is. It shows what comes
    // next, too.
    const ahead = Math.min(2 * shown.offsetHeight, box.clientHeight / 4);
    const lowest = shown.offsetTop + shown.offsetHeight + ahead - box.clientHeight;
    box.scrollTop = Math.min(Math.max(box.scrollTop, lowest), shown.offsetTop);
  }

  function redraw() {
    const top = box.scrollTop;
    fill(box, rowsFrom(from, to));
    box.scrollTop = top;
  }

  box.addEventListener("scroll", () => {
    if (to < items.length && box.scrollHeight - box.scrollTop - box.clientHeight < EDGE) {
      const start = to;
      to = Math.min(items.length, to + STRETCH);
      box.append(...rowsFrom(start, to));
    } else if (from > 0 && box.scrollTop < EDGE) {
      const [end, height] = [from, box.scrollHeight];
      from = Math.max(0, from - STRETCH);
      box.prepend(...rowsFrom(from, end));
      box.scrollTop += box.scrollHeight - height;
    }
  });

  // Pressing the mouse may redraw the rows, as when it leaves a text field. The browser then sends
  // no click, so a click is recognised here by a press and a release on the same place in the list.
  let pressed = NaN;
  const placeAt = ({ target }) => Number(target.closest("[data-place]")?.dataset.place);
  box.addEventListener("mousedown", (event) => (pressed = event.button ? NaN : placeAt(event)));
  box.addEventListener("mousemove", (event) => {
    const isDragging = onDrop && event.buttons === 1 && pressed >= 0 && placeAt(event) !== pressed;
    box.classList.toggle("dragging", Boolean(isDragging));
  });
  box.addEventListener("mouseup", (event) => {
    if (placeAt(event) === pressed) onClick(pressed, event);
    else if (pressed >= 0 && placeAt(event) >= 0) onDrop?.(pressed, placeAt(event));
  });
  addEventListener("mouseup", () => {
    pressed = NaN;
    box.classList.remove("dragging");
  });

  function show(newItems, place, { inPlace = false } = {}) {
    const offset = inPlace ? (box.children[chosen - from]?.offsetTop ?? 0) - box.scrollTop : null;
    [items, chosen] = [newItems, place];
    drawAround(place);
    box.scrollTop = offset === null ? 0 : (box.children[place - from]?.offsetTop ?? 0) - offset;
    choose(place);
  }

  return { show, choose, redraw };
}
