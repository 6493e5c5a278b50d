// The playhead and the audio. Each part of the page follows it through `followers`.
const player = byId("player");
const hasAudio = byId("mp3").textContent !== "";
const followers = [];
let now = 0;

function show(time) {
  now = Math.max(0, Math.min(duration, time));
  for (const follow of followers) follow();
}

function seek(time) {
  show(time);
  if (hasAudio) player.currentTime = now;
}

function playOrPause() {
  if (!player.paused) return player.pause();
  // A pause that comes before playing has begun rejects the promise.
  player.play().catch((error) => error.name === "AbortError" || reportError(error));
}

function loadAudio() {
  const text = atob(byId("mp3").textContent), bytes = new Uint8Array(text.length);
  for (let n = 0; n < text.length; n++) bytes[n] = text.charCodeAt(n);
  player.src = URL.createObjectURL(new Blob([bytes], { type: "audio/mpeg" }));
}

// The browser's own controls are not used, since they tell the time in another format.
function connectPlayer() {
  const position = byId("position");
  let request;
  const keepUp = () => {
    cancelAnimationFrame(request);
    setText(byId("play"), player.paused ? "Play" : "Pause");
    if (Math.abs(player.currentTime - now) > 0.03) show(player.currentTime);
    if (!player.paused) request = requestAnimationFrame(keepUp);
  };
  if (hasAudio) loadAudio();
  player.onplay = player.onpause = player.onseeking = keepUp;
  byId("play").hidden = byId("volume-label").hidden = !hasAudio;
  byId("play").onclick = playOrPause;
  byId("volume").oninput = ({ target }) => (player.volume = target.valueAsNumber);
  position.max = duration;
  position.oninput = () => seek(position.valueAsNumber);
  followers.push(() => {
    position.value = now;
    position.setAttribute("aria-valuetext", clock(now));
    setText(byId("clock"), `${clock(now)} / ${clock(duration)}`);
  });
}
