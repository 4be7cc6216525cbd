class Inbox {
  constructor(parent) {
    this.ticked = new Set();
    this.all = element("input", { type: "checkbox", "aria-label": "Select all findings" });
    this.count = element("span", { className: "rw-quiet" });
    this.acts = element("span", { className: "acts" });
    this.list = element("ul");
    parent.append(element("header", {}, this.all, this.count, this.acts), this.list);
    this.all.onchange = () => {
      this.ticked = new Set(this.all.checked ? this.data.rows.map((row) => row.id) : []);
      this.draw();
    };
  }

  update(data) {
    this.data = data;
    this.ticked = new Set(data.rows.map((row) => row.id).filter((id) => this.ticked.has(id)));
    this.acts.replaceChildren(...data.acts.map((act) => element("button", { className: "rw-button", onclick: () => this.apply(act) }, act)));
    this.draw();
  }

  apply(act) {
    this.send("bulk", { ids: [...this.ticked], act });
    this.ticked.clear();
    this.draw();
  }

  draw() {
    const focused = this.list.getRootNode().activeElement?.dataset.finding;
    this.list.replaceChildren(...this.data.rows.map((row) => this.row(row)));
    this.list.querySelector(`[data-finding="${focused}"]`)?.focus({ preventScroll: true });
    this.drawHeader();
  }

  drawHeader() {
    this.all.checked = this.ticked.size === this.data.rows.length;
    this.count.textContent = this.ticked.size ? `${this.ticked.size} selected` : "Select several to tag them at once";
    this.acts.hidden = !this.ticked.size;
  }

  row({ id, light, badge, title, words, chips }) {
    const onchange = () => {
      if (!this.ticked.delete(id)) this.ticked.add(id);
      this.drawHeader();
    };
    return element(
      "li",
      { className: id === this.data.chosen ? "chosen" : "" },
      element("input", { type: "checkbox", checked: this.ticked.has(id), onchange, "aria-label": `Select finding ${id}` }),
      element(
        "button",
        { className: "finding", "data-finding": id, onclick: () => this.send("choose", id) },
        element("span", { className: "top" }, element("span", { className: `rw-light ${light}` }, badge), element("b", {}, title)),
        element("span", {}, words),
        chips.length > 0 && element("span", { className: "top" }, ...chips.map((chip) => element("small", { className: "rw-chip" }, chip))),
      ),
    );
  }
}

export default component(Inbox);
