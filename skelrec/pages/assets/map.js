// The map of the embeddings: a dot for each clip, coloured by its true class.

const MAP_MARGIN = 34;
const POINTER_REACH = 14;

// The member with the least distance to the others, which lies inside the largest cluster.
function medoid(members) {
  const spread = members.map((one) =>
    members.reduce((sum, other) => sum + Math.hypot(one.x - other.x, one.y - other.y), 0),
  );
  return members[spread.indexOf(Math.min(...spread))];
}

// onHover(point or undefined) returns whether the point can be picked.
function drawMap(canvas, points, onHover, onPick) {
  const labels = [...new Set(points.map((point) => point.truth))].sort();
  const anchors = labels.map((label) => medoid(points.filter((point) => point.truth === label)));
  const place = ({ x, y }) => [
    MAP_MARGIN + x * (canvas.clientWidth - 2 * MAP_MARGIN),
    MAP_MARGIN + y * (canvas.clientHeight - 2 * MAP_MARGIN),
  ];
  let hovered;

  const paintLabels = (context, width) => {
    const taken = [];
    Object.assign(context, { fillStyle: themeColour("ink"), strokeStyle: themeColour("page") });
    Object.assign(context, { globalAlpha: 1, lineWidth: 3, textAlign: "center" });
    for (const anchor of anchors.filter(({ truth }) => !hovered || truth === hovered.truth)) {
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
    const radius = points.length > 300 || width < 500 ? 3.5 : 5;
    Object.assign(context, { strokeStyle: themeColour("ink"), lineWidth: 1.5 });
    for (const point of [...points].reverse()) {
      context.globalAlpha = hovered && hovered.truth !== point.truth ? 0.15 : 0.9;
      context.fillStyle = classColour(labels.indexOf(point.truth));
      circle(context, place(point), point === hovered ? 2 * radius : radius);
      context.fill();
      if (point.scored && point.best !== point.truth) context.stroke();
    }
    paintLabels(context, width);
  });

  const hover = (point) => {
    if (point === hovered) return;
    hovered = point;
    canvas.style.cursor = onHover(point) ? "pointer" : "";
    repaint();
  };
  const nearest = ({ offsetX, offsetY }) => {
    const away = points.map(place).map(([x, y]) => Math.hypot(x - offsetX, y - offsetY));
    const least = Math.min(...away);
    return least < POINTER_REACH ? points[away.indexOf(least)] : undefined;
  };
  canvas.onpointermove = (event) => hover(nearest(event));
  canvas.onpointerleave = () => hover(undefined);
  canvas.onclick = (event) => {
    hover(nearest(event));
    if (hovered) onPick(hovered);
  };
}
