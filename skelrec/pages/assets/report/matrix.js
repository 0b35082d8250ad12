// The confusion matrix. Only cells that hold clips are elements, so hundreds of classes stay light.

function drawMatrix(root, classes, confusions, onPick) {
  const rows = classes.map((one) => one.label);
  const columns = distinct([...rows, ...confusions.map((one) => one.taken_for)]);
  const number = new Map(columns.map((label, index) => [label, index]));
  const put = (item, row, column) => {
    item.style.gridRow = row + 2;
    if (column !== undefined) item.style.gridColumn = column + 2;
    root.append(item);
    return item;
  };
  root.style.setProperty("--columns", columns.length);
  const name = (kind, ...label) => element("div", { className: `name ${kind}` }, ...label.map(cut));
  put(name("corner"), -1, -1);
  columns.forEach((label, column) => put(name("column", label), -1, column));
  rows.forEach((label, row) => {
    put(name("row", label), row, -1);
    put(span("stripe", ""), row);
  });

  const diagonal = classes.map(({ label, clips, top1 }) => ({
    label,
    taken_for: label,
    clips: Math.round((clips * top1) / 100),
  }));
  const place = ({ label, taken_for }) => number.get(label) * columns.length + number.get(taken_for);
  const cells = [...diagonal, ...confusions].filter(({ clips }) => clips);
  const buttons = [];
  for (const { label, taken_for, clips } of cells.sort((one, other) => place(one) - place(other))) {
    const total = classes[number.get(label)].clips;
    const right = label === taken_for;
    const strength = 15 + 85 * Math.sqrt(clips / total);
    const cell = element(
      "button",
      {
        type: "button",
        className: strength > 70 ? "strong" : "",
        title: `${label} ${right ? "recognised" : `taken for ${taken_for}`}: ${clips} of ${total}`,
        disabled: right,
        onclick: () => onPick(label, taken_for),
      },
      clips < 1000 ? clips : `${Math.round(clips / 1000)}k`,
    );
    const colour = right ? "accent" : "wrong";
    cell.style.background = `color-mix(in srgb, var(--${colour}) ${strength}%, var(--card))`;
    put(cell, number.get(label), number.get(taken_for));
    if (!right) buttons.push(Object.assign(cell, { tabIndex: buttons.length ? -1 : 0 }));
  }

  // Many browsers show no scroll bar, so the page says when there is more.
  const frame = root.parentElement;
  const fits = () => frame.scrollHeight <= frame.clientHeight && frame.scrollWidth <= frame.clientWidth;
  new ResizeObserver(() => (frame.nextElementSibling.hidden = fits())).observe(frame);

  // The red cells are one stop for Tab, and the arrows go through them in reading order.
  root.onkeydown = (event) => {
    const [right, down] = ARROWS[event.key] ?? [];
    const next = buttons[buttons.indexOf(event.target) + right + down];
    if (!next) return;
    event.preventDefault();
    next.focus();
  };
}
