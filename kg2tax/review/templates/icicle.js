// The cluster sizes as an icicle. Clusters too narrow to see share one box.
const ICICLE_LEVELS = 5;
const LEVEL_HEIGHT = 26;
const NARROWEST = 0.002;
const HUES = [212, 28, 150, 280, 52, 350, 185, 95];

const clustersBelow = new Map();
const clusterOrder = [...clusters.tag.keys()].sort((a, b) => clusters.subjects[b] - clusters.subjects[a]);
for (const row of clusterOrder) addTo(clustersBelow, clusters.parent[row], row);
const rootCluster = clustersBelow.get(null)[0];
let zoomed = rootCluster;

function drawIcicle(chosen) {
  const boxes = [];
  let levels = 1;
  const whole = clusters.subjects[zoomed];
  const placed = (left, size, level) =>
    `left: ${100 * left}%; width: ${(100 * size) / whole}%; top: ${level * LEVEL_HEIGHT}px`;
  function drawRest(rest, left, level) {
    const size = rest.reduce((sum, row) => sum + clusters.subjects[row], 0);
    const title = `${number(rest.length)} smaller`;
    const attributes = { class: "rest", style: placed(left, size, level), title };
    boxes.push(element("div", attributes, size / whole > 0.06 ? title : ""));
    levels = Math.max(levels, level + 1);
  }
  function draw(row, left, level, hue) {
    const [tag, size] = [clusters.tag[row], clusters.subjects[row]];
    const name = tag === TOP ? "All subjects" : classes.name[tag];
    const colour = hue === null ? "hsl(215 18% 84%)" : `hsl(${hue} 62% ${72 + 4 * level}%)`;
    const attributes = {
      style: `${placed(left, size, level)}; background: ${colour}`,
      class: tag === chosen ? "chosen" : null,
      title: `${name}: ${number(size)} subjects`,
      onclick: () => zoomTo(row),
    };
    boxes.push(element("div", attributes, size / whole > 0.025 ? name : ""));
    levels = Math.max(levels, level + 1);
    const below = clustersBelow.get(tag) ?? [];
    for (const [place, child] of below.entries()) {
      const width = clusters.subjects[child] / whole;
      if (level + 1 === ICICLE_LEVELS) break;
      if (width < NARROWEST) {
        drawRest(below.slice(place), left, level + 1);
        break;
      }
      // Colours part where the tree does, and a cluster that fills most of the width parts again.
      const parts = hue === null || size / whole > 0.6;
      draw(child, left, level + 1, parts && width < 0.95 ? HUES[(place + 3 * level) % HUES.length] : hue);
      left += width;
    }
  }
  draw(zoomed, 0, 0, null);
  const icicle = byId("icicle");
  icicle.replaceChildren(...boxes);
  // Keeps its first height, so that the page does not jump on zooming.
  icicle.style.height = `${Math.max(levels * LEVEL_HEIGHT, icicle.offsetHeight)}px`;
  byId("zoom-out").hidden = zoomed === rootCluster;
}

function zoomTo(row) {
  const tag = clusters.tag[row];
  if (clustersBelow.has(tag)) zoomed = row;
  if (tag === TOP) drawIcicle(null);
  else reveal(tag);
}

byId("zoom-out").addEventListener("click", () => zoomTo(clusterRow.get(clusters.parent[zoomed])));
