const LABEL_WIDTH = 112;
const LABELLED_CELL = 10;
// Full red is the largest change, but never less than this, so that noise does not look grave.
const LEAST_FULL_SCALE = 0.2;

class Matrix {
  constructor(parent) {
    const label = "Change of correlation for each pair of channels. Arrow keys move, Enter plots the pair.";
    this.canvas = element("canvas", { tabIndex: 0, role: "application", "aria-label": label });
    this.tip = element("div", { className: "rw-tip", hidden: true });
    this.scale = element("div", { className: "scale rw-quiet" });
    this.root = element("div", {}, this.canvas, this.scale, this.tip);
    parent.append(this.root);
    this.canvas.onmouseleave = () => (this.tip.hidden = true);
    this.canvas.onmousemove = (event) => {
      const cell = this.cellAt(event);
      this.canvas.style.cursor = cell ? "pointer" : "";
      if (cell) showTip(this.tip, event, this.describe(...cell));
      else this.tip.hidden = true;
    };
    this.canvas.onclick = (event) => this.choose(this.cellAt(event));
    this.canvas.onkeydown = (event) => this.press(event);
    this.resizing = new ResizeObserver(() => this.root.clientWidth !== this.width && this.draw());
    this.resizing.observe(this.root);
  }

  dispose() {
    this.resizing.disconnect();
  }

  update(data) {
    Object.assign(this, { ids: data.ids, names: data.names, reference: unpack(data.reference), cycle: unpack(data.cycle) });
    this.change = this.cycle.map((value, at) => Math.abs(value - this.reference[at]));
    const positions = data.chosen.map((id) => data.ids.indexOf(id));
    this.cursor = positions.length && !positions.includes(-1) ? [positions[0], positions.at(-1)] : null;
    this.draw();
  }

  draw() {
    const count = this.ids.length;
    this.width = this.root.clientWidth;
    if (!this.width) return;
    const labelled = (this.width - LABEL_WIDTH) / count >= LABELLED_CELL;
    this.margin = labelled ? LABEL_WIDTH : 0;
    this.cell = Math.min(26, (this.width - this.margin) / count);
    const { margin, cell } = this;
    const side = cell * count;
    const context = sizedContext(this.canvas, margin + side, margin + side);
    Object.assign(this.canvas.dataset, { margin, cell });

    const full = this.change.reduce((most, value) => (value > most ? value : most), LEAST_FULL_SCALE);
    const image = new ImageData(count, count);
    const red = ANOMALY_RGB.split(",").map(Number);
    this.change.forEach((value, at) => {
      image.data.set(Number.isNaN(value) ? [135, 147, 161, 90] : [...red, (255 * value) / full], 4 * at);
    });
    const pixels = new OffscreenCanvas(count, count);
    pixels.getContext("2d").putImageData(image, 0, 0);
    context.fillStyle = "#8793a122";
    context.fillRect(margin, 0, side, side);
    context.imageSmoothingEnabled = false;
    context.drawImage(pixels, margin, 0, side, side);
    if (labelled) this.label(context, side);
    if (this.cursor) {
      const [row, column] = this.cursor;
      Object.assign(context, { strokeStyle: themeColour(this.root, "primary-color"), lineWidth: 2 });
      context.strokeRect(margin + column * cell, row * cell, cell, cell);
    }
    this.scale.replaceChildren("Change of correlation: 0", element("i"), fixed(full));
  }

  label(context, side) {
    const { margin, cell } = this;
    const font = `${Math.min(12, cell + 1)}px ${themeColour(this.root, "font")}`;
    Object.assign(context, { fillStyle: themeColour(this.root, "text-color"), font, textAlign: "right", textBaseline: "middle" });
    this.names.forEach((name, at) => {
      const short = name.length > 20 ? `${name.slice(0, 10)}…${name.slice(-9)}` : name;
      context.fillText(short, margin - 5, (at + 0.5) * cell, margin - 6);
      context.save();
      context.translate(margin + (at + 0.5) * cell, side + 5);
      context.rotate(-Math.PI / 2);
      context.fillText(short, 0, 0, margin - 6);
      context.restore();
    });
  }

  describe(row, column) {
    if (row === column) return [this.names[row]];
    const at = row * this.ids.length + column;
    return [`${this.names[row]} and ${this.names[column]}`, `Correlation ${fixed(this.reference[at])} in the reference, ${fixed(this.cycle[at])} here`];
  }

  // A click on a label is a click on that channel's own cell.
  cellAt(event) {
    const [row, column] = [event.offsetY, event.offsetX - this.margin].map((offset) => Math.floor(offset / this.cell));
    const inside = [row, column].filter((at) => at >= 0 && at < this.ids.length);
    return inside.length ? [inside[0], inside.at(-1)] : null;
  }

  choose(cell) {
    if (cell) this.send("choose", [...new Set(cell.map((at) => this.ids[at]))]);
  }

  press(event) {
    if (event.key === "Enter") this.choose(this.cursor);
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    if (!step) return;
    event.preventDefault();
    this.cursor = (this.cursor ?? [0, 0]).map((at, axis) => Math.min(this.ids.length - 1, Math.max(0, at + step[axis])));
    this.draw();
  }
}

export default component(Matrix);
