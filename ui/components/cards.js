// Severity over the whole test. The square root keeps the threshold visible beside a gross fault.
function trend(severities) {
  const height = (severity) => Math.sqrt(Math.min(Math.max(severity, 0), 4) / 4) * 100;
  const bars = severities.map((severity) => {
    const bar = element("i", { className: severity >= 1 ? "abnormal" : "" });
    bar.style.height = severity === null ? "0" : `max(2px, ${height(severity)}%)`;
    return bar;
  });
  const label = "Severity from the first cycle to the latest; the dashed line is the threshold";
  return element("div", { className: "trend", role: "img", title: label, "aria-label": label }, ...bars);
}

class Cards {
  constructor(parent) {
    this.root = parent.appendChild(element("div", { className: "cards" }));
  }

  update({ tests }) {
    this.root.replaceChildren(...tests.map((test) => this.card(test)));
  }

  card(test) {
    const facts = Object.entries(test.facts).map(([name, value]) =>
      element("div", {}, element("dt", { className: "rw-quiet" }, name), element("dd", {}, value)),
    );
    const progress = element("progress", { value: test.done ?? 0, "aria-label": "Share of the target" });
    progress.style.visibility = test.done === null ? "hidden" : "";
    facts[1].append(progress);
    const open = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      // One step of history and no reload; Streamlit follows the address as it does on "back".
      history.pushState(null, "", event.currentTarget.href);
      dispatchEvent(new PopStateEvent("popstate"));
    };
    return element(
      "a",
      { className: `card ${test.light}`, href: test.href, onclick: open },
      element(
        "header",
        {},
        element("h3", {}, test.name, test.simulated && element("span", { className: "rw-quiet" }, " simulated")),
        element("span", { className: `rw-light ${test.light}` }, test.word),
      ),
      element("p", { className: "reason" }, test.reason),
      element("p", { className: "notes" }, ...test.notes.map((note) => element("span", { className: "rw-chip" }, note))),
      trend(test.trend),
      element("dl", {}, ...facts),
    );
  }
}

export default component(Cards);
