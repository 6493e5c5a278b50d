// The timelines of direction, distance and presence. Only what is in view is drawn. Heights run from 0 (top) to 100.
const MAX_LANES = 14, MAX_POINTS_ACROSS = 1500;
const slider = byId("charts"), zoom = byId("zoom"), charts = [];
let view = { start: 0, length: 0 };

// The frames in view between two times, in unbroken runs. A pause, or a pass behind the recorder, ends one.
function runs(track, start = 0, end = Infinity) {
  const first = Math.max(0, frameAt(track, Math.max(start, view.start)));
  const last = frameAt(track, Math.min(end - scene.frame_s, view.start + view.length)), found = [];
  for (let n = first; n <= last; n++) {
    const wraps = track.azimuth_deg && Math.abs(track.azimuth_deg[n] - track.azimuth_deg[n - 1]) > 180;
    if (n === first || wraps || track.time_s[n] - track.time_s[n - 1] > PAUSE_S) found.push([]);
    found.at(-1).push(n);
  }
  const stride = Math.ceil(view.length / scene.frame_s / MAX_POINTS_ACROSS);
  const seen = found.filter((run) => track.time_s[run.at(-1)] + scene.frame_s > view.start);
  return seen.map((run) => run.filter((_, at) => at % stride === 0 || at === run.length - 1));
}

// `height` takes a track, a frame, and how many standard errors to add.
function drawCourses(svg, shown, height) {
  const highlights = add(svg, "g");
  for (const track of shown) {
    const edge = (run, errors) => {
      const points = run.map((n) => [track.time_s[n], height(track, n, errors)]), [time, y] = points.at(-1);
      return [...points, [time + scene.frame_s, y]];
    };
    const course = (some) => some.map((run) => line(edge(run, 0))).join("");
    const all = runs(track), group = add(svg, "g", { style: `color:${track.colour}` });
    add(group, "path", { class: "band", d: all.map((run) => line([...edge(run, 2), ...edge(run, -2).reverse()])).join("") });
    add(group, "path", { class: "course", d: course(all) });
    const deciding = evidenceByTrack.get(track.id)?.flatMap((span) => runs(track, span.onset_s, span.offset_s));
    if (deciding?.length) add(highlights, "path", { class: "deciding", d: course(deciding) });
  }
}

function drawChart(title, shown, ticks, height) {
  add(slider, "h2", {}, title);
  const frame = add(slider, "div", { class: "chart" });
  const svg = add(frame, "svg", { preserveAspectRatio: "none", viewBox: `${view.start} 0 ${view.length} 100` });
  for (const [y, text, colour] of ticks) {
    add(svg, "path", { class: "rule", d: line([[view.start, y], [view.start + view.length, y]]) });
    add(frame, "span", { class: "tick", title: text, style: `top:${y}%;${colour ? `--own:${colour}` : ""}` }, text);
  }
  drawCourses(svg, shown, height);
  charts.push({ svg, playhead: add(frame, "div", { class: "playhead" }) });
  return frame;
}

// A lane for each source. Where those are too many, one for each of the commonest sounds and one for the rest.
function lanes(shown) {
  if (shown.length <= MAX_LANES) return shown.map((track) => ({ name: track.name, colour: track.colour, own: [track] }));
  const sounds = [...Map.groupBy(shown, (track) => track.label)].map(([name, own]) => ({ name, own }));
  sounds.sort((a, b) => b.own.length - a.own.length);
  if (sounds.length <= MAX_LANES) return sounds;
  const rest = sounds.splice(MAX_LANES - 1);
  return [...sounds, { name: "others", own: rest.flatMap(({ own }) => own) }];
}

function drawPlaces(shown) {
  const limit = isCircle ? 180 : 90, byAngle = (degrees) => 50 - (degrees / limit) * 45;
  const byMetres = (metres) => 95 - (metres / reach) * 90;
  if (placed.length) {
    const angles = [180, 90, 0, -90, -180].filter((degrees) => Math.abs(degrees) <= limit);
    const ticks = angles.map((degrees) => [byAngle(degrees), bearing(degrees)]);
    drawChart("Direction", shown.filter((track) => track.azimuth_deg), ticks, (track, n, errors) =>
      byAngle(track.azimuth_deg[n] + errors * track.azimuth_noise_deg));
  }
  if (ranged.length) {
    const ticks = [0, reach / 2, reach].map((metres) => [byMetres(metres), `${metres} m`]);
    drawChart("Distance", shown.filter((track) => track.distance_m), ticks, (track, n, errors) =>
      byMetres(track.distance_m[n] * Math.exp(errors * track.distance_noise)));
  }
}

// Its size is the same in every view, so that the page does not jump while it plays.
function drawPresence(shown) {
  const rows = lanes(shown), size = Math.min(tracks.length, MAX_LANES) + 0.5, byLane = (row) => ((row + 0.75) / size) * 100;
  const heights = new Map(rows.flatMap(({ own }, row) => own.map((track) => [track, byLane(row)])));
  const ticks = rows.map(({ name, colour }, row) => [byLane(row), name, colour]);
  drawChart("When", shown, ticks, (track) => heights.get(track)).style.setProperty("--height", `${size}rem`);
}

function drawView(start, length) {
  view = { start, length };
  charts.length = 0;
  slider.replaceChildren();
  const shown = tracks.filter((track) => runs(track).length);
  drawPlaces(shown);
  drawPresence(shown);
  const times = add(slider, "div", { id: "times" });
  for (const share of [0, 0.25, 0.5, 0.75, 1]) add(times, "span", {}, clock(start + share * length));
}

function movePlayheads() {
  const length = Math.min(Number(zoom.value), duration) || 1;
  if (length !== view.length || now < view.start || now > view.start + length) {
    drawView(Math.max(0, Math.min(now - length / 10, duration - length)), length);
  }
  for (const { playhead } of charts) playhead.style.left = `${((now - view.start) / length) * 100}%`;
  slider.setAttribute("aria-valuenow", now.toFixed(1));
  slider.setAttribute("aria-valuetext", `${clock(now)}: ${whatSounds(now)}`);
}

function drawTimelines() {
  followers.push(movePlayheads);
  byId("bands").hidden = !placed.some((track) => track.azimuth_noise_deg || track.distance_noise);
  byId("zoom-label").hidden = duration <= 15;
  zoom.value = duration > 120 ? "30" : "Infinity";
  zoom.onchange = movePlayheads;
  slider.setAttribute("aria-valuemax", duration);
  slider.onclick = (event) => {
    const box = charts[0].svg.getBoundingClientRect();
    seek(view.start + Math.max(0, (event.clientX - box.left) / box.width) * view.length);
  };
  slider.onkeydown = (event) => {
    const step = view.length / 20, page = view.length / 2;
    const moves = { ArrowLeft: -step, ArrowDown: -step, ArrowRight: step, ArrowUp: step, PageDown: -page, PageUp: page };
    const move = { ...moves, Home: -duration, End: duration }[event.key];
    if (!move) return;
    seek(now + move);
    event.preventDefault();
  };
}
