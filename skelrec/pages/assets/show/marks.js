// The user's marks, with their history and the file that holds them.

const SHORTEST_MARK_S = 0.05;
const toMilliseconds = (seconds) => Math.round(seconds * 1000) / 1000;

// A spreadsheet would run a cell that starts with = + - or @, so such text gets an apostrophe in
// front, which skelrec takes off again when it reads the file.
function csvCell(text) {
  const safe = /^[=+\-@']/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

class Marks {
  // onChange() runs after every change to the marks or to which of them is chosen.
  constructor(spans, duration, onChange) {
    Object.assign(this, { onChange, duration: Math.floor(duration * 1000) / 1000, history: [] });
    this.set(spans);
    this.saved = this.csv();
  }

  set(spans) {
    this.all = spans.map(({ start_s, end_s, label, person }) => ({ start_s, end_s, label, person }));
    for (const mark of this.all) Object.assign(mark, this.within(mark.start_s, mark.end_s));
    this.all.sort(byStart);
    this.chosen = null;
  }

  // Returns the times as they will be saved: in order, and inside the recording.
  within(one, other) {
    const [start_s, end_s] = [Math.min(one, other), Math.max(one, other)].map((time) =>
      clamp(toMilliseconds(time), 0, this.duration),
    );
    return { start_s, end_s };
  }

  choose(mark) {
    this.chosen = mark;
    this.onChange();
  }

  // Runs edit() as a step that can be undone. Successive steps with one `key` count as one, as the
  // letters of a name do.
  change(edit, key = {}) {
    if (key !== this.lastKey) this.history.push(structuredClone(this.all));
    this.lastKey = key;
    edit();
    this.all.sort(byStart);
    this.onChange();
  }

  add(mark) {
    this.change(() => this.all.push((this.chosen = mark)));
  }

  // Moves the chosen mark's ends. Returns false, and changes nothing, if it would have no length.
  retime(start_s, end_s, key) {
    const times = this.within(start_s, end_s);
    if (!(start_s < end_s && times.end_s - times.start_s >= SHORTEST_MARK_S)) return false;
    this.change(() => Object.assign(this.chosen, times), key);
    return true;
  }

  removeChosen() {
    this.change(() => {
      this.all = this.all.filter((mark) => mark !== this.chosen);
      this.chosen = null;
    });
  }

  undo() {
    if (!this.history.length) return;
    this.set(this.history.pop());
    this.lastKey = null;
    this.onChange();
  }

  csv() {
    const columns = this.all.some(({ person }) => person !== null) ? 4 : 3;
    const rows = this.all.map(({ start_s, end_s, label, person }) => [
      start_s.toFixed(3),
      end_s.toFixed(3),
      csvCell(label),
      csvCell(person ?? ""),
    ]);
    const lines = [["start_s", "end_s", "label", "person"], ...rows];
    return lines.map((cells) => `${cells.slice(0, columns).join(",")}\r\n`).join("");
  }

  get unsaved() {
    return this.csv() !== this.saved;
  }

  download(name) {
    this.saved = this.csv();
    // The byte order mark tells a spreadsheet that the text is UTF-8.
    const href = URL.createObjectURL(new Blob(["\ufeff", this.saved], { type: "text/csv" }));
    element("a", { href, download: name }).click();
  }
}
