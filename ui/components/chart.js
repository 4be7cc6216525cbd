const CONFIG = { displayModeBar: false, responsive: true, doubleClick: "autosize", showTips: false, typesetMath: false };

function loadPlotly(src) {
  window.rigwatchPlotly ??= new Promise((resolve) => {
    // If the site is restarting, the next update tries again.
    const onerror = () => resolve((window.rigwatchPlotly = null));
    document.head.append(element("script", { src, onload: () => resolve(window.Plotly), onerror }));
  });
  return window.rigwatchPlotly;
}

const afterPaint = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

class Chart {
  constructor(parent) {
    this.plot = parent.appendChild(element("div", { className: "rw-chart", role: "figure" }));
  }

  dispose() {
    this.latest = null;
    window.Plotly?.purge(this.plot);
  }

  async update(data) {
    this.latest = data;
    this.plot.style.height = `${data.figure.layout.height}px`;
    this.plot.setAttribute("aria-label", data.description);
    // Plotly holds the page for a while, so whatever else has changed is painted first.
    const [Plotly] = await Promise.all([loadPlotly(data.script), afterPaint()]);
    if (!Plotly || this.latest !== data) return;
    const isFirst = !this.plot.on;
    await Plotly.react(this.plot, data.figure.data, { ...data.figure.layout, template: this.template() }, CONFIG);
    this.plot.dataset.drawn = data.description;
    if (isFirst) this.listen(data.events);
  }

  template() {
    const colour = (name) => themeColour(this.plot, name);
    const axis = { gridcolor: "#8793a130", zeroline: false, ticks: "", title: { standoff: 6, font: { size: 13 } }, exponentformat: "e", minexponent: 6 };
    const hoverlabel = { namelength: -1, bgcolor: colour("background-color"), bordercolor: colour("border-color"), font: { color: colour("text-color") } };
    const font = { color: colour("text-color"), family: colour("font"), size: 13 };
    return { layout: { paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)", font, hoverlabel, xaxis: axis, yaxis: axis } };
  }

  listen(events) {
    if (events.includes("click")) this.plot.on("plotly_click", ({ points }) => this.send("click", points[0].pointIndex));
    if (!events.includes("zoom")) return;
    this.plot.on("plotly_relayout", (change) => {
      const keys = Object.keys(change).filter((key) => key.startsWith("xaxis"));
      if (keys.some((key) => key.endsWith("autorange"))) this.send("zoom", []);
      else if (keys.some((key) => key.includes("range"))) this.send("zoom", this.plot.layout.xaxis.range);
    });
  }
}

export default component(Chart);
