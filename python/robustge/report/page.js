// Fills the page from the results. Ids and labels only ever become text nodes, never markup.
const byId = (id) => document.getElementById(id);
const results = JSON.parse(byId("results").textContent);
const { ids, colourings } = results;
const PALETTE = "4269d0 efb118 ff725c 3ca951 a463f2 6cc5b0 ff8ab7 9c6b4e 97bbf5 b5c92f c2255c 0b7285".split(" ");
const UNKNOWN_COLOUR = [170, 175, 185];
const [MAX_LEGEND, MAX_MARKED, MAX_LISTED] = [100, 500, 8];
const grouped = (number) => number.toLocaleString("en");
const map = new VertexMap(byId("map"), results, showTooltip);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function swatch(colour) {
  return element("i", { style: `background: rgb(${colour})` });
}

function paletteColour(rank) {
  if (rank < PALETTE.length) return PALETTE[rank].match(/../g).map((hex) => parseInt(hex, 16));
  // Hues a golden angle apart, at three levels of lightness.
  return [0, 1, 2].map((c) => Math.round(110 + 30 * (rank % 3) + 80 * Math.cos(2.4 * rank + 2.094 * c)));
}

function press(group, pressed) {
  for (const button of group.children) button.setAttribute("aria-pressed", button === pressed);
}

function showFigures({ contamination, edges, dimensions, scores }) {
  const figures = [
    ["vertices", grouped(ids.length)],
    ["edges", grouped(edges)],
    ["dimensions", dimensions],
    ["false edges, estimated", contamination === null ? "can't tell" : `${(100 * contamination).toFixed(1)}%`, "alarm"],
  ];
  if (scores) figures.push(["NMI with labels", scores.nmi.toFixed(3)], ["probe accuracy", scores.accuracy.toFixed(3)]);
  for (const [name, value, className = ""] of figures) {
    byId("figures").append(element("div", { className }, element("dd", {}, value), element("dt", {}, name)));
  }
}

function colourBy(name) {
  const { classes, names } = colourings[name];
  const sizes = names.map(() => 0);
  for (const group of classes) if (group >= 0) sizes[group]++;
  const largestFirst = [...names.keys()].sort((a, b) => sizes[b] - sizes[a]);
  const colours = names.map(() => null);
  largestFirst.forEach((group, rank) => (colours[group] = paletteColour(rank)));
  const colourOf = (vertex) => (classes[vertex] < 0 ? UNKNOWN_COLOUR : colours[classes[vertex]]);

  let alone = null;
  map.colourOf = (vertex) => (alone === null || classes[vertex] === alone ? colourOf(vertex) : null);
  const entries = largestFirst.slice(0, MAX_LEGEND).map((group) => {
    const size = element("span", { className: "note" }, `(${grouped(sizes[group])})`);
    const onclick = (event) => {
      alone = alone === group ? null : group;
      press(byId("legend"), alone === null ? null : event.currentTarget);
      map.requestDraw();
    };
    const text = name === "cluster" ? `cluster ${names[group]}` : names[group];
    return element("button", { onclick, title: "Show this group alone" }, swatch(colours[group]), text, size);
  });
  byId("legend").replaceChildren(...entries);
  press(byId("legend"), null);
  press(byId("colourings"), byId(`by-${name}`));
  showSuspects(colourOf);
  map.requestDraw();
}

function showSuspects(colourOf) {
  const end = (vertex) => element("td", { title: ids[vertex] }, swatch(colourOf(vertex)), ids[vertex]);
  const rows = results.suspects.map(([i, j, trust]) => {
    const show = () => {
      map.reset();
      map.mark([i, j], true);
    };
    return element("tr", { tabIndex: 0, onfocus: show }, end(i), end(j), element("td", {}, trust.toFixed(3)));
  });
  byId("suspect-rows").replaceChildren(...rows);
  byId("suspects-note").textContent = rows.length
    ? "Trust is the probability that an edge is genuine. Select a row to see it on the map."
    : "The model can't tell which edges are false, so it trusts them all.";
}

function showTooltip(vertex, { offsetX, offsetY }) {
  const tooltip = byId("tooltip");
  tooltip.hidden = vertex < 0;
  if (tooltip.hidden) return;
  const groups = Object.entries(colourings).map(([name, { classes, names }]) =>
    element("p", { className: "note" }, `${name}: ${names[classes[vertex]] ?? "unknown"}`),
  );
  tooltip.replaceChildren(element("b", {}, ids[vertex]), ...groups);
  tooltip.style.left = `${Math.min(offsetX + 14, map.canvas.clientWidth - tooltip.offsetWidth)}px`;
  tooltip.style.top = `${Math.min(offsetY + 14, map.canvas.clientHeight - tooltip.offsetHeight)}px`;
}

function search(text) {
  const query = text.trim().toLowerCase();
  const found = query ? [...ids.keys()].filter((vertex) => ids[vertex].toLowerCase().includes(query)) : [];
  // Shortest first puts an exact match on top.
  found.sort((a, b) => ids[a].length - ids[b].length);
  const entries = found.slice(0, MAX_LISTED).map((vertex) => {
    const onclick = () => {
      map.mark([vertex]);
      map.look(results.x[vertex], results.y[vertex], Math.max(map.zoom, 4));
    };
    return element("button", { onclick }, ids[vertex]);
  });
  byId("matches").replaceChildren(element("p", { className: "note" }, `${grouped(found.length)} found`), ...entries);
  byId("matches").hidden = !query;
  map.mark(found.slice(0, MAX_MARKED));
}

for (const name of Object.keys(colourings)) {
  byId("colourings").append(element("button", { id: `by-${name}`, onclick: () => colourBy(name) }, `by ${name}`));
}
byId("search").oninput = (event) => search(event.target.value);
byId("search").onkeydown = (event) => {
  if (event.key === "Enter") byId("matches").querySelector("button")?.click();
};
byId("reset").onclick = () => {
  search((byId("search").value = ""));
  map.reset();
};
showFigures(results);
colourBy(colourings.label ? "label" : "cluster");
drawTrust(byId("trust"), results.trustCounts);
drawCurve(byId("curve"), results.history);
