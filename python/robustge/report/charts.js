// The two small SVG charts.
const PLOT = { left: 44, right: 346, top: 8, bottom: 120 };

function addShape(svg, tag, attributes, text = "") {
  const shape = svg.appendChild(document.createElementNS(svg.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  shape.textContent = text;
}

function roundTicks(low, high) {
  const unit = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = unit * [1, 2, 5, 10].find((multiple) => (high - low) / (unit * multiple) <= 5);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, k) => (first + k) * step);
}

// Draws the axes and returns the two functions from values to coordinates.
function drawAxes(svg, xMax, yMin, yMax) {
  const toX = (value) => PLOT.left + ((PLOT.right - PLOT.left) * value) / xMax;
  const toY = (value) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * (value - yMin)) / (yMax - yMin);
  const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 }).format;
  for (const tick of roundTicks(yMin, yMax)) {
    addShape(svg, "line", { x1: PLOT.left, x2: PLOT.right, y1: toY(tick), y2: toY(tick) });
    addShape(svg, "text", { x: PLOT.left - 6, y: toY(tick) + 3, "text-anchor": "end" }, short(tick));
  }
  for (const tick of roundTicks(0, xMax)) {
    addShape(svg, "text", { x: toX(tick), y: PLOT.bottom + 15, "text-anchor": "middle" }, short(tick));
  }
  return [toX, toY];
}

function drawTrust(svg, counts) {
  const [toX, toY] = drawAxes(svg, 1, 0, Math.max(1, ...counts));
  counts.forEach((count, bin) => {
    const [from, to] = [bin / counts.length, (bin + 1) / counts.length];
    const box = { x: toX(from), y: toY(count), width: toX(to) - toX(from) - 1.5, height: toY(0) - toY(count) };
    addShape(svg, "rect", { ...box, rx: 1.5, class: from < 0.5 ? "doubted" : "trusted" });
  });
}

function drawCurve(svg, history) {
  const names = ["train_loss", "held_out_loss"];
  const losses = names.flatMap((name) => history[name]).filter((loss) => loss !== null);
  if (!losses.length) return addShape(svg, "text", { x: PLOT.left, y: 70 }, "No training steps were taken.");
  const [low, high] = [Math.min(...losses), Math.max(...losses)];
  const margin = 0.05 * (high - low) || 0.5;
  const [toX, toY] = drawAxes(svg, Math.max(1, ...history.step), low - margin, high + margin);
  for (const name of names) {
    const points = history[name].flatMap((loss, k) => (loss === null ? [] : [toX(history.step[k]), toY(loss)]));
    addShape(svg, "polyline", { points: points.join(" "), class: name });
  }
}
