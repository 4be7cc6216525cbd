// Rows are added as the list is scrolled, so that hundreds of channels cost no more than a few.
const PAGE = 20;
const MARKS = { relevant: "✓", irrelevant: "✕", "defect-sensor": "⊘" };
const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

function amount(value, unit) {
  if (Number.isNaN(value)) return "–";
  const far = value !== 0 && (value < 1e-4 || value >= 1e9);
  return `${far ? value.toExponential(1) : digits.format(value)} ${unit}`;
}

class Ranking {
  constructor(parent) {
    this.search = element("input", { type: "search", placeholder: "Search channels", "aria-label": "Search channels" });
    this.body = element("tbody");
    const headers = [
      ["#", "Rank"],
      ["Channel", ""],
      ["Severity", "Against this channel's own healthy variation; 1 is its threshold"],
      ["Error", "Mean distance from what the regression expects"],
      ["Usual", "The same in a healthy cycle"],
      ["Tag", "Relevant, irrelevant or defect sensor"],
    ].map(([name, title]) => element("th", { title }, name));
    const table = element("table", {}, element("thead", {}, element("tr", {}, ...headers)), this.body);
    this.scroller = element("div", { className: "scroller" }, table);
    this.order = element("select", { "aria-label": "Sort the channels by" });
    this.scoreHeader = headers[2];
    parent.append(element("header", {}, this.search, this.order), this.scroller);
    this.order.onchange = () => this.fill(PAGE);
    this.search.oninput = () => this.fill(PAGE);
    this.scroller.onscroll = () => {
      const { scrollTop, clientHeight, scrollHeight } = this.scroller;
      if (scrollTop + 2 * clientHeight > scrollHeight) this.extend(PAGE);
    };
  }

  update(data) {
    const sameCycle = data.cycle === this.data?.cycle;
    const focused = this.body.getRootNode().activeElement?.closest("tr")?.dataset.channel;
    if (String(data.detectors) !== String(this.data?.detectors)) {
      this.order.replaceChildren(...["Severity", ...data.detectors].map((title) => element("option", { value: title }, `By ${title.toLowerCase()}`)));
    }
    this.data = data;
    this.fill(sameCycle ? Math.max(PAGE, this.body.children.length) : PAGE);
    if (!sameCycle) this.scroller.scrollTop = 0;
    this.body.querySelector(`[data-channel="${focused}"] button`)?.focus({ preventScroll: true });
    this.body.dataset.cycle = data.cycle;
  }

  fill(count) {
    const words = this.search.value.toLowerCase().split(/\s+/);
    this.scoreHeader.textContent = this.order.value;
    const [numbers, width] = [unpack(this.data.numbers), 3 + this.data.detectors.length];
    const known = (score) => (Number.isNaN(score) ? -Infinity : score);
    this.matches = this.data.rows
      .map(([id, name, unit, cause, tag], at) => {
        const [error, usual, ...scores] = numbers.subarray(at * width, (at + 1) * width);
        return { id, name, unit, cause, tag, error, usual, score: scores[this.order.selectedIndex] };
      })
      .sort((one, other) => known(other.score) - known(one.score) || 0)
      .map((row, at) => ({ ...row, rank: at + 1 }))
      .filter(({ name, unit }) => words.every((word) => `${name} ${unit}`.toLowerCase().includes(word)));
    this.body.replaceChildren();
    this.extend(count);
    if (!this.matches.length) this.body.append(element("tr", {}, element("td", { colSpan: 6, className: "none" }, "No channel matches.")));
  }

  extend(count) {
    const shown = this.body.children.length;
    this.body.append(...this.matches.slice(shown, shown + count).map((row) => this.row(row)));
  }

  row({ rank, id, name, unit, score: severity, error, usual, cause, tag }) {
    const bar = element("td", { className: severity >= 1 ? "severity abnormal" : "severity" }, fixed(severity, 1));
    bar.style.setProperty("--share", `${Math.min(1, Math.max(0, severity || 0)) * 100}%`);
    const tagButtons = Object.entries(this.data.verdicts).map(([verdict, word]) => {
      const label = `Tag ${name} as ${word.toLowerCase()}`;
      const onclick = (event) => {
        event.stopPropagation();
        this.send("tag", { cycle: this.data.cycle, channel: id, verdict });
      };
      return element("button", { title: label, "aria-label": label, className: word === tag ? "given" : "", onclick }, MARKS[verdict]);
    });
    const notes = [cause, tag && `⚑ ${tag}`].filter(Boolean).map((note) => element("small", { className: "rw-chip" }, note));
    return element(
      "tr",
      { className: this.data.chosen.includes(id) ? "chosen" : "", "data-channel": id, onclick: () => this.send("choose", id) },
      element("td", { className: "rw-quiet" }, rank),
      element("td", {}, element("button", { className: "name" }, name), ...notes),
      bar,
      element("td", {}, amount(error, unit)),
      element("td", { className: "rw-quiet" }, amount(usual, unit)),
      element("td", { className: "tags" }, ...tagButtons),
    );
  }
}

export default component(Ranking);
