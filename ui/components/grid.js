const MAX_HEIGHT = 200;
const SIZES = [44, 38, 32, 27, 23, 20];
const GUTTER = 44;
const KEY_DELAY_MS = 150;

function drawGlyph(context, x, y, size, glyph, theme) {
  const radius = size * 0.43;
  const circle = (r, from = 0, to = 2 * Math.PI) => {
    context.beginPath();
    context.arc(x, y, r, from, to);
  };
  const paint = (score, how) => {
    context[`${how}Style`] = theme.empty;
    context[how]();
    context[`${how}Style`] = `rgba(${ANOMALY_RGB}, ${Math.min(1, Math.max(0, score))})`;
    if (score > 0) context[how]();
  };
  context.lineWidth = 1;
  context.strokeStyle = theme.outline;
  if (glyph.reference || Number.isNaN(glyph.ensemble)) {
    circle(radius - 0.5);
    context.fillStyle = "#fff";
    if (glyph.reference) context.fill();
    else context.setLineDash([2, 3]);
    context.stroke();
    context.setLineDash([]);
  } else {
    const turn = (2 * Math.PI) / glyph.scores.length;
    const gap = glyph.scores.length > 1 ? 0.6 / radius : 0;
    glyph.scores.forEach((score, at) => {
      context.lineWidth = Number.isNaN(score) ? 1 : radius * 0.36;
      circle(radius * 0.82, at * turn - Math.PI / 2 + gap, (at + 1) * turn - Math.PI / 2 - gap);
      paint(score, "stroke");
    });
    circle(radius * 0.55);
    paint(glyph.ensemble, "fill");
    // One detector in six barely tints the centre, so an abnormal cycle is outlined as well.
    Object.assign(context, { strokeStyle: `rgb(${ANOMALY_RGB})`, lineWidth: Math.max(1.5, radius * 0.12) });
    if (glyph.severity >= 1) context.stroke();
  }
  context.fillStyle = glyph.reference ? "#1c2530" : theme.text;
  const abnormal = glyph.severity >= 1;
  if (glyph.count > 1 || abnormal) {
    if (glyph.ensemble > 0.6 && !glyph.reference) context.fillStyle = "#fff";
    context.font = `700 ${Math.round(size * (glyph.count > 99 ? 0.28 : 0.36))}px ${theme.font}`;
    context.textAlign = "center";
    context.textBaseline = "middle";
    context.fillText(glyph.count > 1 ? glyph.count : "!", x, y + 0.5);
  }
  if (glyph.tagged) {
    context.fillStyle = theme.primary;
    context.beginPath();
    for (const [dx, dy] of [[0.14, -0.48], [0.48, -0.48], [0.48, -0.14]]) context.lineTo(x + dx * size, y + dy * size);
    context.fill();
  }
}

class Grid {
  constructor(parent) {
    this.canvas = element("canvas");
    this.frames = element("div");
    this.sheet = element("div", { className: "sheet" }, this.canvas, this.frames);
    const label = "Cycles in time order. Arrow keys choose a cycle; with Shift, a range.";
    this.scroller = element("div", { className: "scroller", tabIndex: 0, role: "application", "aria-label": label }, this.sheet);
    this.tip = element("div", { className: "rw-tip", hidden: true });
    this.legend = element("div", { className: "legend rw-quiet" });
    this.spoken = element("div", { className: "spoken", "aria-live": "polite" });
    this.use = element("button", { className: "rw-button", title: "Shift-click another glyph for a range" });
    parent.append(this.scroller, element("footer", {}, this.legend, this.use), this.tip, this.spoken);

    this.scroller.onscroll = () => this.draw();
    this.scroller.onkeydown = (event) => this.press(event);
    this.canvas.onclick = (event) => this.choose(this.indexAt(event), event.shiftKey, 0);
    this.canvas.onmouseleave = () => (this.tip.hidden = true);
    this.canvas.onmousemove = (event) => {
      const index = this.indexAt(event);
      this.canvas.style.cursor = index === null ? "" : "pointer";
      if (index === null) this.tip.hidden = true;
      else showTip(this.tip, event, this.describe(index));
    };
    this.use.onclick = () => this.send("reference", this.span().join("-"));
    this.resizing = new ResizeObserver(() => this.scroller.clientWidth !== this.width && this.lay());
    this.resizing.observe(this.scroller);
  }

  dispose() {
    this.resizing.disconnect();
  }

  update(data) {
    const [before, endedAt] = [this.chosen, this.end].map((index) => this.columns?.id[index]);
    if (data.drawn !== this.data?.drawn) {
      this.data = data;
      this.columns = Object.fromEntries(Object.entries(data.columns).map(([name, own]) => [name, unpack(own)]));
      this.count = this.columns.id.length;
      const { first, last } = this.columns;
      this.chosen = last.findIndex((own, at) => first[at] <= data.chosen && data.chosen <= own);
      // A range that is being picked survives new results, but not another view.
      const kept = this.columns.id[this.chosen] === before && this.columns.id[this.end] === endedAt;
      if (!kept || endedAt === undefined) this.end = this.chosen;
    }
    const colour = (name) => themeColour(this.scroller, name);
    this.theme = { text: colour("text-color"), primary: colour("primary-color"), font: colour("font"), empty: "#8793a147", outline: "#8793a1" };
    this.lay();
    if (this.columns.id[this.chosen] !== before) this.reveal(this.chosen);
    this.drawLegend();
  }

  glyph(index) {
    const glyph = Object.fromEntries(Object.entries(this.columns).map(([name, own]) => [name, own[index]]));
    const segments = this.data.detectors.length;
    return { ...glyph, scores: [...this.columns.scores.subarray(index * segments, (index + 1) * segments)] };
  }

  // The largest glyphs that fit without scrolling, in rows of a round number.
  lay() {
    this.width = this.scroller.clientWidth;
    const across = (size) => {
      const most = Math.max(1, Math.floor((this.width - GUTTER) / size));
      return most >= 10 ? most - (most % 5) : most;
    };
    const fitting = SIZES.find((size) => Math.ceil(this.count / across(size)) * size <= MAX_HEIGHT) ?? SIZES.at(-1);
    this.across = across(fitting);
    this.size = Math.max(fitting, Math.min(SIZES[0], Math.floor((this.width - GUTTER) / this.across)));
    const height = Math.ceil(this.count / this.across) * this.size;
    // Half a row at the bottom shows that there is more to scroll to.
    this.height = Math.min(height, (Math.floor((MAX_HEIGHT * 1.3) / this.size) + 0.5) * this.size);
    this.sheet.style.height = `${height > this.height ? height + this.size / 2 : height}px`;
    this.scroller.style.height = `${this.height}px`;
    Object.assign(this.canvas.dataset, { size: this.size, across: this.across, gutter: GUTTER, count: this.count });
    this.context = sizedContext(this.canvas, this.width, this.height);
    this.draw();
    this.drawChoice();
  }

  // Only the rows in view, so that the count of cycles does not matter.
  draw() {
    const { context, size, across } = this;
    const top = this.scroller.scrollTop;
    context.clearRect(0, 0, this.width, this.height);
    const stop = Math.min(this.count, Math.ceil((top + this.height) / size) * across);
    for (let index = Math.floor(top / size) * across; index < stop; index++) {
      const [x, y] = [GUTTER + (index % across) * size, Math.floor(index / across) * size - top];
      if (index % across === 0) {
        Object.assign(context, { fillStyle: this.theme.outline, font: `12px ${this.theme.font}`, textAlign: "right", textBaseline: "middle" });
        context.fillText(this.columns.first[index], GUTTER - 6, y + size / 2, GUTTER - 6);
      }
      drawGlyph(context, x + size / 2, y + size / 2, size, this.glyph(index), this.theme);
    }
  }

  // Frames lie over the canvas, one for each row, so that choosing redraws no glyph.
  drawChoice() {
    const { size, across } = this;
    const [low, high] = [Math.min(this.chosen, this.end), Math.max(this.chosen, this.end)];
    const frames = [];
    for (let first = low; first >= 0 && first <= high; first += across - (first % across)) {
      const count = Math.min(high - first + 1, across - (first % across));
      const box = { left: GUTTER + (first % across) * size, top: Math.floor(first / across) * size, width: count * size, height: size };
      frames.push(element("i", { style: Object.entries(box).map(([side, px]) => `${side}: ${px}px`).join(";") }));
    }
    this.frames.replaceChildren(...frames);
    this.use.hidden = this.chosen < 0;
    const [first, last] = this.span();
    this.use.textContent = `Use ${first === last ? `cycle ${first}` : `cycles ${first}–${last}`} as reference…`;
  }

  drawLegend() {
    const zeros = this.data.detectors.map(() => 0);
    const entry = (label, glyph, title = "") => {
      const canvas = element("canvas");
      drawGlyph(sizedContext(canvas, 22, 22), 11, 11, 22, { scores: zeros, ensemble: 0, ...glyph }, this.theme);
      return element("span", { title }, canvas, label);
    };
    this.legend.replaceChildren(
      entry("Reference", { reference: true }),
      ...this.data.detectors.map(({ title, question }, at) => entry(title, { scores: zeros.with(at, 1) }, question)),
      entry("Mean of these", { ensemble: 1 }, "The ensemble. Full red is the threshold."),
      entry("Abnormal", { severity: 1 }, "Severity 1 or more"),
      entry("Tagged", { tagged: true }),
      entry("No score", { ensemble: NaN }),
    );
  }

  span() {
    return [this.columns.first[Math.min(this.chosen, this.end)], this.columns.last[Math.max(this.chosen, this.end)]];
  }

  describe(index) {
    const glyph = this.glyph(index);
    const merged = glyph.count > 1 ? `, the worst of ${glyph.count} from ${glyph.first} to ${glyph.last}` : "";
    const title = `Cycle ${glyph.number}${merged}${glyph.reference ? " (reference)" : ""}${glyph.tagged ? ", tagged" : ""}`;
    if (Number.isNaN(glyph.ensemble)) return [title, "No score"];
    return [
      title,
      `Severity ${fixed(glyph.severity)}${glyph.severity >= 1 ? ", abnormal" : ""}`,
      this.data.detectors.flatMap(({ title }, at) => (Number.isNaN(glyph.scores[at]) ? [] : `${title} ${fixed(glyph.scores[at])}`)).join(" · "),
      `Worst channel: ${this.data.channels[glyph.leading]}`,
    ];
  }

  indexAt(event) {
    const column = Math.floor((event.offsetX - GUTTER) / this.size);
    const index = Math.floor((event.offsetY + this.scroller.scrollTop) / this.size) * this.across + column;
    return column >= 0 && column < this.across && index < this.count ? index : null;
  }

  reveal(index) {
    const y = Math.floor(index / this.across) * this.size;
    const lowest = Math.ceil((y + this.size - this.height) / this.size) * this.size;
    this.scroller.scrollTop = Math.min(y, Math.max(this.scroller.scrollTop, lowest));
  }

  choose(index, extend, delayMs) {
    if (index === null) return;
    this.end = index;
    if (!extend || this.chosen < 0) {
      this.chosen = index;
      // A held key passes many cycles; only the one that it stops on is fetched.
      clearTimeout(this.pending);
      const send = () => this.send("choose", this.columns.id[index]);
      if (delayMs) this.pending = setTimeout(send, delayMs);
      else send();
    }
    this.spoken.textContent = this.describe(index).join(". ");
    this.reveal(index);
    this.drawChoice();
  }

  press(event) {
    const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -this.across, ArrowDown: this.across, Home: -Infinity, End: Infinity };
    if (!(event.key in steps) || !this.count) return;
    event.preventDefault();
    this.choose(Math.min(this.count - 1, Math.max(0, this.end + steps[event.key])), event.shiftKey, KEY_DELAY_MS);
  }
}

export default component(Grid);
