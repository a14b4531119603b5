// The space that is nearest to each system, for painting territory.

/** @typedef {[number, number]} Point */

/** Keeps the part of a polygon that is nearer to `own` than to `other`. @type {(polygon: Point[], own: Point, other: Point) => Point[]} */
function clip(polygon, own, other) {
  const dx = other[0] - own[0];
  const dy = other[1] - own[1];
  /** @type {(point: Point) => number} */
  const beyond = (point) => (point[0] - own[0]) * dx + (point[1] - own[1]) * dy - (dx * dx + dy * dy) / 2;
  return polygon.flatMap((from, n) => {
    const to = polygon[(n + 1) % polygon.length];
    const a = beyond(from);
    const b = beyond(to);
    /** @type {Point[]} */
    const kept = a <= 0 ? [from] : [];
    if (a * b < 0)
      kept.push([from[0] + ((to[0] - from[0]) * a) / (a - b), from[1] + ((to[1] - from[1]) * a) / (a - b)]);
    return kept;
  });
}

/**
 * Returns a function that gives each point's Voronoi cell, cut to a disc. A cell is worked out on first use.
 * @param {Point[]} points
 * @param {number} radius
 * @returns {(index: number) => Point[]}
 */
export function cellsOf(points, radius) {
  /** @type {Map<string, Point[]>} */
  const squares = new Map();
  /** @type {(point: Point, across: number, down: number) => string} */
  const square = ([x, y], across, down) =>
    `${Math.floor(x / radius / 2) + across} ${Math.floor(y / radius / 2) + down}`;
  for (const point of points) {
    const key = square(point, 0, 0);
    const neighbours = squares.get(key);
    if (neighbours) neighbours.push(point);
    else squares.set(key, [point]);
  }
  /** @type {Point[][]} */
  const cells = [];
  return (index) => {
    if (cells[index]) return cells[index];
    const own = points[index];
    /** @type {Point[]} */
    const disc = Array.from({ length: 24 }, (_, n) => [
      own[0] + radius * Math.cos((n * Math.PI) / 12),
      own[1] + radius * Math.sin((n * Math.PI) / 12),
    ]);
    const near = [-1, 0, 1].flatMap((across) =>
      [-1, 0, 1].flatMap((down) => squares.get(square(own, across, down)) ?? []),
    );
    cells[index] = near.reduce((polygon, other) => clip(polygon, own, other), disc);
    return cells[index];
  };
}
