// Looks the taxonomy up by class. A class goes by its number, and TOP stands for owl:Thing.
const TOP = -1;
const { classes, edges, clusters } = data;
const classCount = classes.name.length;
const bySize = (a, b) => classes.subjects[b] - classes.subjects[a] || a - b;

const edgesAbove = Array.from({ length: classCount }, () => []);
edges.child.forEach((child, edge) => edgesAbove[child].push(edge));
const parentsOf = (id) => (edgesAbove[id].length ? edgesAbove[id].map((e) => edges.parent[e]) : [TOP]);

function addTo(lists, key, item) {
  if (!lists.has(key)) lists.set(key, []);
  lists.get(key).push(item);
}

const largestFirst = [...classes.name.keys()].sort(bySize);
const children = new Map();
for (const id of largestFirst) for (const parent of parentsOf(id)) addTo(children, parent, id);

const twins = new Map(data.unordered.flatMap((group) => group.map((id) => [id, group])));
const withheld = new Map();
for (const axiom of data.withheld) addTo(withheld, axiom.child, axiom);
const clusterRow = new Map(clusters.tag.map((tag, row) => [tag, row]));

function pathTo(id) {
  const path = [];
  for (let step = id; step !== TOP; step = parentsOf(step)[0]) path.push(step);
  return path.reverse();
}

const verdictOn = (edge) =>
  decisions.get(axiomKey(classes.iri[edges.child[edge]], classes.iri[edges.parent[edge]]));
