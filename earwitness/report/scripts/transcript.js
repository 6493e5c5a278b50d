// The transcript, in which the word that is being said is marked.
function listTurns() {
  const list = byId("transcript"), mark = soundingMarker(list);
  for (const turn of scene.turns) {
    const onclick = () => seek(turn.onset_s);
    turn.row = addRow(list, trackById.get(turn.track), { time: clock(turn.onset_s), detail: place(turn.azimuth_deg), onclick });
    const said = add(turn.row, "p", { dir: "auto", lang: turn.language ?? "" });
    for (const word of turn.words) {
      word.element = add(said, "span", {}, word.text + (word.doubtful ? scene.doubt_mark : ""));
      word.element.onclick = () => seek(word.onset_s);
      said.append(" ");
    }
  }
  if (scene.turns.some((turn) => turn.words.some((word) => word.doubtful))) {
    setText(byId("doubts"), `${scene.doubt_mark} marks a doubtful word`);
  }
  walkWithArrows(list);
  let current = new Set();
  followers.push(() => {
    const turns = scene.turns.filter((turn) => isDuring(turn, now));
    const words = new Set(turns.flatMap((turn) => turn.words.findLast((word) => word.onset_s <= now + EPSILON_S) ?? []));
    mark(turns.map((turn) => turn.row));
    for (const { element } of current.difference(words)) element.removeAttribute("aria-current");
    for (const { element } of words.difference(current)) {
      element.setAttribute("aria-current", "time");
      if (!list.querySelector(":focus")) reveal(list, element);
    }
    current = words;
  });
}
