// Finds each label on the map a place where it covers no other. A box is a centre with a width and a height.
const LABEL_HEIGHT = 17, LABEL_GAPS = [9, 22, 38, 56, 78, 100, 125];
const LABEL_SIDES = [[0, -1], [0, 1], [1, 0], [-1, 0], [0.7, -0.7], [-0.7, -0.7], [0.7, 0.7], [-0.7, 0.7]];
const LABEL_SPOTS = LABEL_GAPS.flatMap((gap) => LABEL_SIDES.map((side) => ({ gap, side })));

const overlap = (a, b) => 2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height;
const isWithin = (a, b) => 2 * Math.abs(a.x - b.x) <= b.width - a.width && 2 * Math.abs(a.y - b.y) <= b.height - a.height;

// The nearest free spot around a point, or undefined. The `usual` one comes first, so that a label does not jump about.
function freeSpot([x, y], width, taken, bounds, usual) {
  const near = usual?.gap === LABEL_GAPS[0] ? [usual] : [];
  for (const spot of [...near, ...LABEL_SPOTS]) {
    const { gap, side: [right, down] } = spot;
    const box = {
      x: x + right * gap + (Math.sign(right) * width) / 2,
      y: y + down * gap + (Math.sign(down) * LABEL_HEIGHT) / 2,
      width,
      height: LABEL_HEIGHT,
    };
    if (isWithin(box, bounds) && !taken.some((other) => overlap(box, other))) return { spot, box };
  }
}
