// The list of sources. Presses of one go through its occurrences in turn.
function listSources() {
  const list = byId("sources"), mark = soundingMarker(list), rows = new Map();
  const eventsByTrack = Map.groupBy(scene.events, (event) => event.track);
  for (const track of tracks) {
    const own = eventsByTrack.get(track.id), isCited = evidenceByTrack.has(track.id);
    const facts = [`${Math.round(track.confidence * 100)}% sure`, own.length > 1 && `${own.length} times`, isCited && "evidence"];
    const detail = [`(${facts.filter(Boolean).join(", ")}) ${withClock(track.summary)}`, track.levels].filter(Boolean).join("; ");
    let presses = 0;
    const onclick = () => seek(own[presses++ % own.length].onset_s);
    rows.set(track, addRow(list, track, { detail, isCited, onclick }));
  }
  walkWithArrows(list);
  followers.push(() => mark(heardAt(now).map(([track]) => rows.get(track))));
}
