// The map from above.
const MAP_RADIUS = 140, MAP_EDGE = MAP_RADIUS + 36, DOT_RADIUS = 7, LINGER_S = 2, TRAIL_FRAMES = 50, MAX_LETTERS = 16;
const mapHeight = MAP_EDGE + (isCircle ? MAP_EDGE : 40);
const mapBounds = { x: 0, y: mapHeight / 2 - MAP_EDGE, width: 2 * MAP_EDGE, height: mapHeight };
const labelWidths = new Map();

const toward = (degrees, radius) => [Math.sin, Math.cos].map((part) => -radius * part((degrees * Math.PI) / 180));
const onMap = (track, n) => toward(track.azimuth_deg[n], (track.distance_m[n] / reach) * MAP_RADIUS);

function labelWidth(text) {
  if (!labelWidths.has(text)) {
    const sample = add(byId("map"), "text", { class: "name" }, text);
    labelWidths.set(text, sample.getComputedTextLength() + 6);
    sample.remove();
  }
  return labelWidths.get(text);
}

// Gives the boxes of its texts, which labels must leave free.
function drawRings(map) {
  for (let metres = ranged.length ? ringStep : reach; metres <= reach; metres += ringStep) {
    const r = (metres / reach) * MAP_RADIUS;
    add(map, "path", { class: "rule", d: `M${-r},0A${r},${r} 0 0 1 ${r},0${isCircle ? `A${r},${r} 0 0 1 ${-r},0` : "Z"}` });
    const isCrowded = reach / ringStep > 3 && (metres / ringStep) % 2;
    if (ranged.length && !isCrowded) add(map, "text", { x: r - 6, y: 17 }, `${metres} m`);
  }
  add(map, "text", { y: -MAP_RADIUS - 14 }, isCircle ? "front" : "front (or behind)");
  if (isCircle) add(map, "text", { y: MAP_RADIUS + 22 }, "behind");
  add(map, "text", { x: -MAP_RADIUS - 18, y: -4 }, "left");
  add(map, "text", { x: MAP_RADIUS + 18, y: -4 }, "right");
  add(map, "path", { class: "recorder", d: "M0,-8L6,5L-6,5Z" });
  return [...map.querySelectorAll("text, .recorder")].map((element) => {
    const { x, y, width, height } = element.getBBox();
    return { x: x + width / 2, y: y + height / 2, width, height };
  });
}

// A source without a distance may be anywhere in its direction, so it is a ray and not a dot.
function drawMarker(track, n) {
  const kind = now - track.time_s[n] < PAUSE_S ? "" : "paused";
  const group = add(byId("markers"), "g", { class: kind, style: `color:${track.colour}`, "data-track": track.id });
  if (!track.distance_m) {
    add(group, "path", { class: "course ray", d: line([12, MAP_RADIUS].map((r) => toward(track.azimuth_deg[n], r))) });
    return { track, group, point: toward(track.azimuth_deg[n], MAP_RADIUS * 0.55) };
  }
  const frames = Array.from({ length: Math.min(n + 1, TRAIL_FRAMES) }, (_, back) => n - back);
  const recent = frames.filter((frame) => track.time_s[n] - track.time_s[frame] <= TRAIL_FRAMES * scene.frame_s);
  const trail = recent.map((frame) => onMap(track, frame)), [x, y] = trail[0];
  if (evidenceByTrack.get(track.id)?.some((span) => isDuring(span, now))) {
    add(group, "circle", { class: "deciding", cx: x, cy: y, r: DOT_RADIUS - 1 });
  }
  add(group, "path", { class: "course trail", d: line(trail) });
  add(group, "circle", { class: "dot", cx: x, cy: y, r: DOT_RADIUS });
  return { track, group, point: [x, y] };
}

// In a crowd a source keeps only its number, and in a crush nothing. The line under the map names them all.
function drawLabel({ track, group, point }, taken) {
  const letters = [...track.label], cut = letters.length > MAX_LETTERS ? "…" : "";
  const name = `#${track.id} ${letters.slice(0, MAX_LETTERS).join("")}${cut}${track.distance_m ? "" : ", ? m"}`;
  for (const text of [name, `#${track.id}`]) {
    const found = freeSpot(point, labelWidth(text), taken, mapBounds, track.labelSpot);
    if (!found) continue;
    const { spot, box } = found, end = point.map((start, axis) => start + spot.side[axis] * spot.gap);
    if (spot.gap > LABEL_GAPS[0]) add(group, "path", { class: "leader", d: line([point, end]) });
    add(group, "text", { class: "name", x: box.x, y: box.y + 4 }, text);
    track.labelSpot = spot;
    return taken.push(box);
  }
}

function drawMap() {
  const map = byId("map");
  map.setAttribute("viewBox", `${-MAP_EDGE} ${-MAP_EDGE} ${mapBounds.width} ${mapBounds.height}`);
  const fixed = drawRings(map);
  add(map, "g", { id: "markers" });
  if (ranged.length < placed.length) {
    add(byId("from-above"), "p", { class: "quiet" }, "A dotted ray gives the direction of a sound whose distance is unknown.");
  }
  followers.push(() => {
    byId("markers").replaceChildren();
    const markers = heardAt(now, LINGER_S).filter(([track]) => track.azimuth_deg).map(([track, n]) => drawMarker(track, n));
    const dots = markers.map(({ point: [x, y] }) => ({ x, y, width: 1.7 * DOT_RADIUS, height: 1.7 * DOT_RADIUS }));
    const taken = [...fixed, ...dots];
    for (const marker of markers) drawLabel(marker, taken);
    setText(byId("now"), whatSounds(now));
  });
}
