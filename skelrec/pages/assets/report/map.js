// The map of the embeddings: a dot for each clip, coloured by its true class. A mistake is ringed.

const MAP_MARGIN = 34;
const POINTER_REACH = { mouse: 10, touch: 22, pen: 14 }; // pixels

// The member with the least distance to the others, which lies inside the largest cluster.
function medoid(members) {
  const spread = members.map((one) =>
    members.reduce((sum, other) => sum + Math.hypot(one.x - other.x, one.y - other.y), 0),
  );
  return members[spread.indexOf(Math.min(...spread))];
}

// onPoint(point or undefined) tells which dot is pointed at. onPick(points) gets the ringed dots
// that a click or a tap may have meant, the likeliest first.
function drawMap(canvas, points, onPoint, onPick) {
  const labels = distinct(points.map((point) => point.truth)).sort();
  const anchors = labels.map((label) => medoid(points.filter((point) => point.truth === label)));
  const ringed = points.filter((point) => point.motion);
  const radius = () => (points.length > 300 || canvas.clientWidth < 500 ? 3.5 : 5);
  const placer = ({ clientWidth, clientHeight } = canvas) => ({ x, y }) => [
    MAP_MARGIN + x * (clientWidth - 2 * MAP_MARGIN),
    MAP_MARGIN + y * (clientHeight - 2 * MAP_MARGIN),
  ];
  let pointed;

  const paintLabels = (context, width, place) => {
    const taken = [];
    Object.assign(context, { fillStyle: themeColour("ink"), strokeStyle: themeColour("page") });
    Object.assign(context, { globalAlpha: 1, lineWidth: 3, textAlign: "center" });
    for (const anchor of anchors.filter(({ truth }) => !pointed || truth === pointed.truth)) {
      const text = shortened(context, anchor.truth, 150);
      const half = context.measureText(text).width / 2 + 3;
      const [x, y] = [clamp(place(anchor)[0], half, width - half), place(anchor)[1] - 16];
      const covers = (box) => Math.abs(box.x - x) < box.half + half && Math.abs(box.y - y) < 14;
      if (taken.some(covers)) continue;
      taken.push({ x, y, half });
      context.strokeText(text, x, y);
      context.fillText(text, x, y);
    }
  };
  const repaint = painter(canvas, (context, width) => {
    const [place, size] = [placer(), radius()];
    Object.assign(context, { strokeStyle: themeColour("ink"), lineWidth: 1.5 });
    const plain = points.filter((point) => !point.motion);
    for (const point of [...plain, ...ringed, ...(pointed ? [pointed] : [])]) {
      context.globalAlpha = pointed && pointed.truth !== point.truth ? 0.15 : 0.9;
      context.fillStyle = classColour(labels.indexOf(point.truth));
      circle(context, place(point), point === pointed ? 2 * size : size);
      context.fill();
      if (point.motion) context.stroke();
    }
    paintLabels(context, width, place);
  });

  const pointAt = (point) => {
    if (point === pointed) return;
    pointed = point;
    canvas.style.cursor = point?.motion ? "pointer" : "";
    onPoint(point);
    repaint();
  };
  // Rings are drawn on top and are what one aims at, so they win over slightly nearer plain dots.
  const within = ({ offsetX, offsetY, pointerType }) => {
    const [place, reach] = [placer(), POINTER_REACH[pointerType] ?? POINTER_REACH.mouse];
    const distance = (point) => Math.hypot(place(point)[0] - offsetX, place(point)[1] - offsetY);
    const rank = (point) => distance(point) - (point.motion ? reach / 2 : 0);
    return points.filter((point) => distance(point) < reach).sort((one, other) => rank(one) - rank(other));
  };
  canvas.onpointermove = (event) => event.pointerType === "touch" || pointAt(within(event)[0]);
  canvas.onpointerleave = (event) => event.pointerType === "touch" || pointAt(undefined);
  // A phone rounds and shifts the place of a click, so the place is taken from the touch itself.
  let pressed = [];
  canvas.onpointerdown = (event) => (pressed = within(event));
  canvas.onclick = () => {
    pointAt(pressed[0]);
    if (pointed?.motion) onPick(pressed.filter((point) => point.motion));
  };

  onArrows(canvas, ([right, down]) => {
    const from = pointed ?? { x: 0.5, y: 0.5 };
    const ahead = ({ x, y }) => (x - from.x) * right + (y - from.y) * down;
    const cost = (point) => ahead(point) + 3 * Math.abs((point.x - from.x) * down + (point.y - from.y) * right);
    const choices = points.filter((point) => !pointed || ahead(point) > 0);
    pointAt(choices.sort((one, other) => Math.abs(cost(one)) - Math.abs(cost(other)))[0] ?? pointed);
  });
  canvas.addEventListener("keydown", ({ key }) => {
    const step = { n: 1, p: -1 }[key.toLowerCase()];
    if (step && ringed.length) pointAt(ringed.at((ringed.indexOf(pointed) + step) % ringed.length));
    if (key === "Enter" && pointed?.motion) onPick([pointed]);
  });
  canvas.onfocus = () => pointAt(pointed ?? points[0]);
}
