
"use strict";
// Users' text reaches the page through textContent alone.
const byId = (id) => document.getElementById(id);
const scene = JSON.parse(byId("data").textContent);
const { tracks, evidence, duration_s: duration } = scene;
const FRAME_S = 0.1, PAUSE_S = 0.55, LINGER_S = 2, TRAIL_FRAMES = 50, MAP_RADIUS = 140;
const player = byId("player"), slider = byId("charts"), zoom = byId("zoom");
const hasAudio = byId("mp3").textContent !== "";
const isCircle = scene.layout === "foa";
const placed = tracks.filter((track) => track.azimuth_deg);
const ranged = tracks.filter((track) => track.distance_m);
const farthest = ranged.reduce((most, track) => track.distance_m.reduce((a, b) => Math.max(a, b), most), 1);
const ringStep = Math.ceil(farthest / 4), reach = Math.ceil((farthest * 1.15) / ringStep) * ringStep;
const charts = [];
let now = 0, view = [0, 0];

function add(parent, tag, attributes = {}, text = "") {
  const isSvg = tag === "svg" || parent instanceof SVGElement;
  const element = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

const colour = (track) => `var(--c${tracks.indexOf(track) % 6})`;
const isCited = (track) => evidence.some((item) => item.track_id === track.id);
const line = (points) => `M${points.map((point) => point.map((x) => x.toFixed(2))).join("L")}`;
const bearing = (degrees) => (Math.round(degrees) ? `${Math.abs(Math.round(degrees))}° ${degrees > 0 ? "left" : "right"}` : "ahead");

function clock(seconds) {
  const tenths = Math.round(seconds * 10);
  if (duration < 60) return `${(tenths / 10).toFixed(1)} s`;
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

// Frame numbers in unbroken runs. A pause, or a pass behind the recorder, ends one.
function runs(track) {
  const found = [];
  track.time_s.forEach((time, n) => {
    const wraps = track.azimuth_deg && Math.abs(track.azimuth_deg[n] - track.azimuth_deg[n - 1]) > 180;
    if (n === 0 || wraps || time - track.time_s[n - 1] > PAUSE_S) found.push([]);
    found.at(-1).push(n);
  });
  return found;
}

function frameAt(track, time) {
  let low = -1, high = track.time_s.length;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (track.time_s[middle] <= time + 1e-6) low = middle; else high = middle;
  }
  return low;
}

// `place` gives a frame's height from 0 (top) to 100, with the edges of its band.
function drawChart(title, shown, ticks, place, kind = "") {
  add(slider, "h2", {}, title);
  const frame = add(slider, "div", { class: `chart ${kind}` });
  const svg = add(frame, "svg", { preserveAspectRatio: "none" });
  for (const item of evidence) add(svg, "rect", { class: "span", x: item.start_s, width: item.end_s - item.start_s, height: 100 });
  for (const [y, text] of ticks) {
    add(svg, "path", { class: "rule", d: line([[0, y], [duration, y]]) });
    add(frame, "span", { class: "tick", style: `top:${y}%` }, text);
  }
  for (const track of shown) {
    let band = "", course = "";
    for (const run of runs(track)) {
      const points = run.map((n) => [track.time_s[n], ...place(track, n)]);
      points.push([points.at(-1)[0] + FRAME_S, ...points.at(-1).slice(1)]);
      const edge = (column) => points.map((point) => [point[0], point[column]]);
      course += line(edge(1));
      band += line([...edge(2), ...edge(3).reverse()]);
    }
    const group = add(svg, "g", { style: `color:${colour(track)}` });
    add(group, "path", { class: "band", d: band });
    add(group, "path", { class: isCited(track) ? "course cited" : "course", d: course });
  }
  charts.push({ svg, playhead: add(svg, "path", { class: "playhead" }) });
}

function drawTimelines() {
  const limit = isCircle ? 180 : 90, byAngle = (degrees) => 50 - (degrees / limit) * 45;
  const byMetres = (metres) => 95 - (metres / reach) * 90;
  if (placed.length) {
    drawChart("Direction", placed, [limit, 0, -limit].map((degrees) => [byAngle(degrees), bearing(degrees)]), (track, n) =>
      [0, 2, -2].map((errors) => byAngle(track.azimuth_deg[n] + errors * track.azimuth_noise_deg)));
  }
  if (ranged.length) {
    drawChart("Distance", ranged, [0, reach / 2, reach].map((metres) => [byMetres(metres), `${metres} m`]), (track, n) =>
      [0, 2, -2].map((errors) => byMetres(track.distance_m[n] * Math.exp(errors * track.distance_noise))));
  }
  const lanes = Math.min(tracks.length, 6);
  drawChart("When", tracks, [], (track) => Array(3).fill((((tracks.indexOf(track) % lanes) + 1) / (lanes + 1)) * 100), "short");
  add(slider, "div", { id: "times" });
  byId("bands").hidden = !placed.length;
}

function drawMap() {
  const map = byId("map"), edge = MAP_RADIUS + 32;
  map.setAttribute("viewBox", `${-edge} ${-edge} ${2 * edge} ${edge + (isCircle ? edge : 36)}`);
  for (let metres = ringStep; metres <= reach; metres += ringStep) {
    const r = (metres / reach) * MAP_RADIUS;
    add(map, "path", { class: "rule", d: `M${-r},0A${r},${r} 0 0 1 ${r},0${isCircle ? `A${r},${r} 0 0 1 ${-r},0` : "Z"}` });
    if (ranged.length) add(map, "text", { x: r - 6, y: 15 }, `${metres} m`);
  }
  add(map, "text", { y: -MAP_RADIUS - 14 }, isCircle ? "front" : "front (or behind)");
  add(map, "text", { x: -MAP_RADIUS - 16, y: -6 }, "left");
  add(map, "text", { x: MAP_RADIUS + 16, y: -6 }, "right");
  add(map, "path", { class: "recorder", d: "M0,-8L6,5L-6,5Z" });
  add(map, "g", { id: "markers" });
  byId("from-above").hidden = !placed.length;
  if (!placed.length) byId("timelines").className = "wide";
}

// A source without a distance is a hollow mark on the rim.
function onMap(track, n) {
  const r = track.distance_m ? (track.distance_m[n] / reach) * MAP_RADIUS : MAP_RADIUS;
  const angle = (track.azimuth_deg[n] * Math.PI) / 180;
  return [-r * Math.sin(angle), -r * Math.cos(angle)];
}

function drawMarker(track, n, isSounding) {
  const kinds = `${track.distance_m ? "" : "unranged"} ${isSounding ? "" : "paused"}`;
  const group = add(byId("markers"), "g", { class: kinds, style: `color:${colour(track)}`, "data-track": track.id });
  const trail = Array.from({ length: Math.min(n + 1, TRAIL_FRAMES) }, (_, back) => onMap(track, n - back));
  const [x, y] = trail[0], letters = [...track.label];
  add(group, "path", { class: "course trail", d: line(trail) });
  add(group, "circle", { class: "dot", cx: x, cy: y, r: isCited(track) ? 9 : 7 });
  const name = `${track.id} ${letters.slice(0, 16).join("")}${letters.length > 16 ? "…" : ""}`;
  add(group, "text", { class: "name", x: Math.max(-110, Math.min(110, x)), y: y - 13 }, name);
}

function drawView(start, length) {
  view = [start, length];
  for (const { svg } of charts) svg.setAttribute("viewBox", `${start} 0 ${length} 100`);
  byId("times").replaceChildren();
  for (const share of [0, 0.25, 0.5, 0.75, 1]) add(byId("times"), "span", {}, clock(start + share * length));
}

function show(time) {
  now = Math.max(0, Math.min(duration, time));
  const length = Math.min(Number(zoom.value), duration) || 1;
  if (length !== view[1] || now < view[0] || now > view[0] + length) {
    drawView(Math.max(0, Math.min(now - length / 10, duration - length)), length);
  }
  for (const { playhead } of charts) playhead.setAttribute("d", line([[now, 0], [now, 100]]));
  byId("markers").replaceChildren();
  const sounding = [];
  for (const track of tracks) {
    const n = frameAt(track, now), since = n < 0 ? Infinity : now - track.time_s[n];
    track.button.classList.toggle("sounding", since < PAUSE_S);
    if (since < LINGER_S && track.azimuth_deg) drawMarker(track, n, since < PAUSE_S);
    if (since < PAUSE_S) {
      const place = [track.azimuth_deg && bearing(track.azimuth_deg[n]), track.distance_m && `${track.distance_m[n].toFixed(1)}\u00a0m`];
      sounding.push([track.label, ...place].filter(Boolean).join(", "));
    }
  }
  byId("now").textContent = sounding.join("; ") || "Nothing sounds now.";
  byId("clock").textContent = clock(now);
  slider.setAttribute("aria-valuenow", now.toFixed(1));
  slider.setAttribute("aria-valuetext", `${clock(now)}: ${byId("now").textContent}`);
}

function seek(time) {
  show(time);
  if (hasAudio) player.currentTime = now;
}

function fillTexts() {
  const layout = { mono: "mono", stereo: "stereo", foa: "Ambisonics" }[scene.layout];
  byId("about").textContent = `${clock(duration)}, ${layout}. ${hasAudio ? "This page holds the audio." : "Tracks only, without audio."}`;
  for (const track of tracks) {
    const attributes = { class: isCited(track) ? "cited" : "", style: `--own:${colour(track)}` };
    track.button = add(add(byId("sources"), "li"), "button", attributes);
    add(track.button, "b", {}, `${track.id} ${track.label} `);
    add(track.button, "span", {}, `(${Math.round(track.confidence * 100)}% sure${isCited(track) ? ", evidence" : ""}) ${track.summary}`);
    track.button.onclick = () => seek(track.time_s[0]);
  }
  if (!tracks.length) add(byId("sources"), "li", {}, "No sound was heard.");
  for (const warning of scene.warnings) add(byId("warnings"), "li", {}, warning);
  for (const name of ["description", "question", "answer"]) byId(name).textContent = scene[name];
  byId("described").hidden = !scene.description;
  byId("asked").hidden = !scene.question;
  for (const item of evidence.slice(0, 12)) {
    const text = `Go to ${item.label}, ${clock(item.start_s)} to ${clock(item.end_s)}`;
    add(byId("evidence"), "button", {}, text).onclick = () => seek(item.start_s);
  }
}

function connect() {
  player.hidden = !hasAudio;
  if (hasAudio) {
    const text = atob(byId("mp3").textContent), bytes = new Uint8Array(text.length);
    for (let n = 0; n < text.length; n++) bytes[n] = text.charCodeAt(n);
    player.src = URL.createObjectURL(new Blob([bytes], { type: "audio/mpeg" }));
  }
  const follow = () => {
    show(player.currentTime);
    if (!player.paused) requestAnimationFrame(follow);
  };
  player.onplay = follow;
  player.onseeking = () => show(player.currentTime);
  byId("zoom-label").hidden = duration <= 15;
  zoom.value = duration > 120 ? "30" : "Infinity";
  zoom.onchange = () => show(now);
  slider.setAttribute("aria-valuemax", duration);
  slider.onclick = (event) => {
    const box = charts[0].svg.getBoundingClientRect();
    seek(view[0] + Math.max(0, (event.clientX - box.left) / box.width) * view[1]);
  };
  slider.onkeydown = (event) => {
    const step = view[1] / 20, page = view[1] / 2;
    const moves = { ArrowLeft: -step, ArrowDown: -step, ArrowRight: step, ArrowUp: step, PageDown: -page, PageUp: page };
    const move = { ...moves, Home: -duration, End: duration }[event.key];
    if (move) seek(now + move);
    else if (event.key === " " && hasAudio) player.paused ? player.play() : player.pause();
    else return;
    event.preventDefault();
  };
}

fillTexts();
drawTimelines();
drawMap();
connect();
seek(evidence[0]?.start_s ?? 0);
