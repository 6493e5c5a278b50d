// Fills in the texts, shows the parts that have something to show, and listens for the page's own keys.
function fillTexts() {
  const layout = { mono: "mono, which gives no places", stereo: "stereo", foa: "Ambisonics" }[scene.layout];
  const holds = hasAudio ? "This page holds the audio; the space bar plays it." : "Tracks only, without audio.";
  setText(byId("about"), `${clock(duration)}, ${layout}. ${holds}`);
  setText(byId("question"), scene.question);
  setText(byId("answer"), withClock(scene.answer ?? ""));
  setText(byId("description"), scene.description);
  setText(byId("why-empty"), scene.why_empty);
  for (const warning of scene.warnings) add(byId("warnings"), "li", {}, withClock(warning));
  for (const span of evidence) {
    const text = `${trackById.get(span.track).name}, ${clockSpan(span)}`;
    add(add(byId("evidence"), "li"), "button", { tabindex: -1 }, text).onclick = () => seek(span.onset_s);
  }
  walkWithArrows(byId("evidence"));
}

function connectKeys() {
  document.onkeydown = (event) => {
    const isTyping = event.target.matches("input[type=search], select");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    const step = { n: "next", p: "previous" }[event.key.toLowerCase()];
    if (step) byId(step).click();
    if (event.key !== " " || !hasAudio || event.target.matches("button")) return;
    if (!event.repeat) playOrPause();
    event.preventDefault();
  };
  // A button that kept the focus after a click would take the space bar for itself.
  document.onclick = (event) => event.detail && event.target.closest("button")?.blur();
}

for (const [id, content, fill] of [
  ["asked", scene.question],
  ["empty", scene.why_empty],
  ["described", scene.description],
  ["controls", hasAudio || tracks.length, connectPlayer],
  ["from-above", placed.length, drawMap],
  ["timelines", tracks.length, drawTimelines],
  ["lists", tracks.length, listEvents],
  ["spoken", scene.turns.length, listTurns],
  ["heard", tracks.length, listSources],
]) {
  byId(id).hidden = !content;
  if (content) fill?.();
}
byId("timelines").classList.toggle("wide", !placed.length);
fillTexts();
connectKeys();
seek(evidence[0]?.onset_s ?? 0);
