// The scene, and how its times, places and sources are named.
const scene = JSON.parse(document.getElementById("data").textContent);
const { tracks, evidence, duration_s: duration } = scene;
const PAUSE_S = 0.55, EPSILON_S = 1e-3, GOLDEN_ANGLE_DEG = 137.508;
const isCircle = scene.layout === "foa";
const trackById = new Map(tracks.map((track) => [track.id, track]));
const placed = tracks.filter((track) => track.azimuth_deg);
const ranged = tracks.filter((track) => track.distance_m);
const farthest = ranged.reduce((most, track) => track.distance_m.reduce((a, b) => Math.max(a, b), most), 1);
const ringStep = Math.ceil(farthest / 4), reach = Math.ceil((farthest * 1.15) / ringStep) * ringStep;
const evidenceByTrack = Map.groupBy(evidence, (span) => span.track);

// Steps of the golden angle never return to a hue. Those that come close differ in lightness.
for (const [n, track] of tracks.entries()) {
  const hue = (250 + n * GOLDEN_ANGLE_DEG) % 360, shift = [0, 0.06, -0.11][Math.floor(n / 4) % 3];
  track.colour = `oklch(calc(var(--lightness) + ${shift}) 0.15 ${hue.toFixed(2)})`;
  track.name = `#${track.id}\u00a0${track.label}`;
}

function clock(seconds) {
  const tenths = Math.round(seconds * 10);
  if (duration < 60) return `${(tenths / 10).toFixed(1)} s`;
  const padded = (number) => String(Math.floor(number)).padStart(2, "0");
  const minutes = duration > 3600 ? `${Math.floor(tenths / 36000)}:${padded((tenths / 600) % 60)}` : Math.floor(tenths / 600);
  return `${minutes}:${padded((tenths / 10) % 60)}.${tenths % 10}`;
}

const clockSpan = ({ onset_s, offset_s }) => `${clock(onset_s)} to ${clock(offset_s)}`;

// Sentences come with seconds. Their moments are put as `clock` puts them; lengths and quotations stay as they are.
function withClock(sentences) {
  const moments = /"(?:\\.|[^"\\])*"|\b(?:between [\d.]+ s and|at|from|to|before|after|until) \d+(?:\.\d+)? s\b/gi;
  const reworded = (phrase) => phrase.replace(/[\d.]+ s\b/g, (seconds) => clock(parseFloat(seconds)));
  return sentences.replace(moments, (found) => (found.startsWith('"') ? found : reworded(found)));
}

function bearing(degrees) {
  const size = Math.abs(Math.round(degrees)), angle = `${size}° ${degrees > 0 ? "left" : "right"}`;
  if (size === 0) return "ahead";
  if (size === 180) return "behind";
  return Math.abs(degrees) > scene.behind_deg ? `behind (${angle})` : angle;
}

function place(degrees, metres) {
  return [degrees != null && bearing(degrees), metres != null && `${metres.toFixed(1)}\u00a0m`].filter(Boolean).join(", ");
}

// The last frame that has begun by then, or -1.
function frameAt(track, time) {
  let low = -1, high = track.time_s.length;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (track.time_s[middle] <= time + EPSILON_S) low = middle; else high = middle;
  }
  return low;
}

// The tracks that sounded in the seconds up to then, each with its latest frame.
function heardAt(time, withinS = PAUSE_S) {
  return tracks.map((track) => [track, frameAt(track, time)]).filter(([track, n]) => time - track.time_s[n] < withinS);
}

const isDuring = (span, time) => span.onset_s <= time + EPSILON_S && time + EPSILON_S < span.offset_s;

function whatSounds(time) {
  const told = ([track, n]) => [track.name, place(track.azimuth_deg?.[n], track.distance_m?.[n])].filter(Boolean).join(", ");
  return heardAt(time).map(told).join("; ") || "Nothing sounds now.";
}
