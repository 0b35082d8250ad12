// A card that lists spans, with a filter by class.

class SpanList {
  // `noun` names one span in the heading, and detail(span) gives a row's last cell.
  constructor(root, noun, look, onPick, detail = () => "") {
    Object.assign(this, { noun, look, onPick, detail, current: [] });
    this.heading = element("h2");
    this.filter = element("select", { ariaLabel: `The class of ${noun} to list`, onchange: () => this.fill() });
    this.list = element("div", { className: "rows" });
    root.append(element("header", {}, this.heading, this.filter), this.list);
    root.hidden = false;
  }

  show(spans) {
    const counts = new Map();
    for (const { label } of spans) counts.set(label, 1 + (counts.get(label) ?? 0));
    const wanted = this.wantedLabel();
    this.spans = spans;
    this.labels = [...counts.keys()].sort();
    const options = this.labels.map((label) => new Option(`${label || "unnamed"} (${counts.get(label)})`));
    this.filter.replaceChildren(new Option("All classes"), ...options);
    this.filter.selectedIndex = 1 + this.labels.indexOf(wanted);
    this.filter.hidden = this.labels.length < 2;
    this.heading.textContent = spans.length ? counted(spans.length, this.noun) : `No ${this.noun}s`;
    this.fill();
  }

  wantedLabel() {
    return this.labels?.[this.filter.selectedIndex - 1];
  }

  fill() {
    const wanted = this.wantedLabel();
    const listed = this.spans.filter(({ label }) => wanted === undefined || label === wanted);
    this.rows = new Map(listed.map((one) => [one, this.rowOf(one)]));
    fillRows(this.list, [...this.rows.values()]);
    for (const one of this.current) this.rows.get(one)?.setAttribute("aria-current", true);
  }

  rowOf(one) {
    const swatch = span("swatch", "");
    swatch.style.background = this.look.colour(one.label);
    const times = span("muted", `${clock(one.start_s)}–${clock(one.end_s)}`);
    return listRow(() => this.onPick(one), swatch, cut(this.look.text(one)), times, span("", this.detail(one)));
  }

  // Highlights some rows. With `reveal`, the list scrolls to one that was not highlighted before.
  highlight(current, reveal) {
    const fresh = current.find((one) => this.rows.has(one) && !this.current.includes(one));
    for (const one of this.current) this.rows.get(one)?.removeAttribute("aria-current");
    for (const one of current) this.rows.get(one)?.setAttribute("aria-current", true);
    this.current = current;
    if (fresh && reveal) scrollToRow(this.list, this.rows.get(fresh));
  }
}
