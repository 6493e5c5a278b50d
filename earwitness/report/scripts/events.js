// The list of events, with its filter and the steps to the next and the previous one.
const JUST_BEGUN_S = 1;
const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
let matching = scene.events, visited;

function visit(event) {
  if (!event) return;
  visited = event;
  seek(event.onset_s);
  reveal(byId("events"), event.row);
}

// Straight after a visit a step goes by the list, so that it neither skips events that start together nor is held by playback.
function neighbour(way) {
  const since = now - visited?.onset_s, at = matching.indexOf(visited);
  if (at >= 0 && since > -EPSILON_S && since < (way > 0 ? scene.frame_s : JUST_BEGUN_S)) return matching[at + way];
  if (way < 0) return matching.findLast((event) => event.onset_s < now - EPSILON_S);
  return matching.find((event) => event.onset_s > now - EPSILON_S);
}

// A number means that source. Other words match from their start, so that "male" does not find "female".
function filterEvents() {
  const wanted = wordsOf(byId("filter").value);
  const fits = (event, word) => event.words.some((own) => (/^\d+$/.test(word) ? own === word : own.startsWith(word)));
  for (const event of scene.events) event.row.hidden = !wanted.every((word) => fits(event, word));
  matching = scene.events.filter((event) => !event.row.hidden);
  setTabStop(byId("events"));
  setText(byId("event-count"), wanted.length ? `${matching.length} of ${scene.events.length}` : String(matching.length));
}

function listEvents() {
  const list = byId("events"), mark = soundingMarker(list), steps = [[byId("previous"), -1], [byId("next"), 1]];
  for (const event of scene.events) {
    const track = trackById.get(event.track), detail = place(event.azimuth_deg, event.distance_m);
    const isCited = evidenceByTrack.get(track.id)?.some((span) => isDuring(event, span.onset_s));
    const side = event.azimuth_deg == null ? "" : bearing(event.azimuth_deg).replace(/\d+/, "");
    event.words = wordsOf(`${track.name} ${side} ${isCited ? "evidence" : ""}`);
    event.row = addRow(list, track, { time: clockSpan(event), detail, isCited, onclick: () => visit(event) });
  }
  const enableSteps = () => steps.forEach(([button, way]) => button.setAttribute("aria-disabled", !neighbour(way)));
  for (const [button, way] of steps) button.onclick = () => visit(neighbour(way));
  byId("filter").oninput = () => {
    filterEvents();
    enableSteps();
  };
  byId("filter").addEventListener("keydown", ({ key, shiftKey }) => key === "Enter" && visit(neighbour(shiftKey ? -1 : 1)));
  filterEvents();
  walkWithArrows(list);
  followers.push(enableSteps, () => mark(scene.events.filter((event) => isDuring(event, now)).map((event) => event.row)));
}
