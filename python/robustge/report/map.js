// A scatter plot with zoom and pan. Dots are blended straight into pixels: canvas paths are too slow for 10⁵.
class VertexMap {
  constructor(canvas, { x, y, grid, ids }, onHover) {
    Object.assign(this, { canvas, x, y, grid, ids, marked: [], linked: false, colourOf: () => null });
    this.reset();
    new ResizeObserver(() => this.draw()).observe(canvas);
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoomAt(event.offsetX, event.offsetY, Math.exp(-event.deltaY / 400));
    });
    canvas.onpointermove = (event) => {
      if (event.buttons) this.pan(event.movementX, event.movementY);
      onHover(event.buttons ? -1 : this.nearest(event.offsetX, event.offsetY), event);
    };
    canvas.onpointerleave = (event) => onHover(-1, event);
  }

  // A vertex lies at (left + scale * x, top + scale * y), in CSS pixels.
  get view() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const scale = (0.94 * this.zoom * Math.min(width, height)) / this.grid;
    return { scale, left: width / 2 - scale * this.centreX, top: height / 2 - scale * this.centreY };
  }

  position(vertex) {
    const { scale, left, top } = this.view;
    return [left + scale * this.x[vertex], top + scale * this.y[vertex]];
  }

  reset() {
    this.look(this.grid / 2, this.grid / 2, 1);
  }

  look(centreX, centreY, zoom) {
    Object.assign(this, { centreX, centreY, zoom });
    this.requestDraw();
  }

  pan(right, down) {
    const { scale } = this.view;
    this.look(this.centreX - right / scale, this.centreY - down / scale, this.zoom);
  }

  zoomAt(pointerX, pointerY, factor) {
    const { scale, left, top } = this.view;
    const zoom = Math.min(200, Math.max(1, this.zoom * factor));
    const towards = (centre, fixed) => fixed + ((centre - fixed) * this.zoom) / zoom;
    this.look(towards(this.centreX, (pointerX - left) / scale), towards(this.centreY, (pointerY - top) / scale), zoom);
  }

  mark(vertices, linked = false) {
    Object.assign(this, { marked: vertices, linked });
    this.requestDraw();
  }

  nearest(pointerX, pointerY) {
    const { scale, left, top } = this.view;
    let best = -1;
    let least = 12 ** 2;
    for (let v = 0; v < this.x.length; v++) {
      const distance = (left + scale * this.x[v] - pointerX) ** 2 + (top + scale * this.y[v] - pointerY) ** 2;
      if (distance < least) [best, least] = [v, distance];
    }
    return best;
  }

  requestDraw() {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.draw());
  }

  draw() {
    const { canvas } = this;
    canvas.width = Math.max(1, canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.max(1, canvas.clientHeight * devicePixelRatio);
    const context = canvas.getContext("2d");
    const image = context.createImageData(canvas.width, canvas.height);
    this.drawDots(image);
    context.putImageData(image, 0, 0);
    context.scale(devicePixelRatio, devicePixelRatio);
    this.drawMarks(context);
  }

  drawDots({ data: pixels, width, height }) {
    const { scale, left, top } = this.view;
    const ratio = devicePixelRatio;
    const radius = ratio * Math.min(6, Math.max(0.8, 130 * Math.sqrt(this.zoom / this.x.length)));
    const reach = Math.ceil(radius - 0.5);
    const stamp = [];
    for (let dy = -reach; dy <= reach; dy++) {
      for (let dx = -reach; dx <= reach; dx++) {
        const cover = Math.min(1, radius + 0.5 - Math.hypot(dx, dy));
        if (cover > 0) stamp.push({ offset: 4 * (dy * width + dx), opacity: 0.8 * cover });
      }
    }
    for (let v = 0; v < this.x.length; v++) {
      const column = Math.round(ratio * (left + scale * this.x[v]));
      const row = Math.round(ratio * (top + scale * this.y[v]));
      if (column < reach || row < reach || column >= width - reach || row >= height - reach) continue;
      const colour = this.colourOf(v);
      if (!colour) continue;
      for (const { offset, opacity } of stamp) {
        const at = 4 * (row * width + column) + offset;
        const alpha = opacity + (pixels[at + 3] / 255) * (1 - opacity);
        for (let c = 0; c < 3; c++) pixels[at + c] += ((colour[c] - pixels[at + c]) * opacity) / alpha;
        pixels[at + 3] = 255 * alpha;
      }
    }
  }

  drawMarks(context) {
    const { color: ink, backgroundColor: paper } = getComputedStyle(this.canvas.closest("section"));
    const points = this.marked.map((vertex) => this.position(vertex));
    Object.assign(context, { strokeStyle: ink, fillStyle: ink, lineWidth: 1.5, font: "600 12px system-ui" });
    const path = new Path2D();
    if (this.linked) points.forEach((point) => path.lineTo(...point));
    for (const [x, y] of points) {
      path.moveTo(x + 6, y);
      path.arc(x, y, 6, 0, 2 * Math.PI);
    }
    context.stroke(path);
    if (points.length > 2) return;
    Object.assign(context, { strokeStyle: paper, lineWidth: 4, lineJoin: "round" });
    points.forEach(([x, y], k) => {
      context.strokeText(this.ids[this.marked[k]], x + 10, y - 8);
      context.fillText(this.ids[this.marked[k]], x + 10, y - 8);
    });
  }
}
