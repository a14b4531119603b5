// A canvas that can be dragged, zoomed and clicked. Up is +y.

/** @typedef {{ x: number, y: number }} Point */

const FONT = "12px system-ui, sans-serif";
/** A click picks what is within this many pixels. */
const REACH = 24;

export class Camera {
  /** @type {Point} */
  centre = { x: 0, y: 0 };
  /** What the shorter side of the canvas spans. */
  span = 1;
  minSpan = 0;
  maxSpan = Infinity;
  width = 1;
  height = 1;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(click: Point) => void} [onClick] With this, the canvas can be dragged too.
   */
  constructor(canvas, onClick) {
    this.canvas = canvas;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.span = Math.min(Math.max(this.span * Math.exp(event.deltaY / 500), this.minSpan), this.maxSpan);
    };
    if (!onClick) return;
    let dragged = 0;
    canvas.onpointerdown = () => {
      dragged = 0;
    };
    canvas.onpointermove = ({ buttons, movementX, movementY }) => {
      if (buttons !== 1) return;
      dragged += Math.hypot(movementX, movementY);
      this.centre = { x: this.centre.x - movementX / this.scale, y: this.centre.y + movementY / this.scale };
    };
    canvas.onclick = (event) => dragged < 4 && onClick({ x: event.offsetX, y: event.offsetY });
  }

  get scale() {
    return Math.min(this.width, this.height) / this.span;
  }

  /** Clears the canvas for a frame. */
  begin() {
    const { canvas, pen } = this;
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    const width = Math.round(this.width * devicePixelRatio);
    const height = Math.round(this.height * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: FONT, textAlign: "center", lineCap: "round", lineJoin: "round" });
    return pen;
  }

  /** @type {(point: Point) => Point} */
  project = ({ x, y }) => ({
    x: this.width / 2 + (x - this.centre.x) * this.scale,
    y: this.height / 2 - (y - this.centre.y) * this.scale,
  });

  /** @type {(pixel: Point) => Point} */
  unproject = ({ x, y }) => ({
    x: this.centre.x + (x - this.width / 2) / this.scale,
    y: this.centre.y - (y - this.height / 2) / this.scale,
  });

  /** @type {(at: Point, margin: number) => boolean} */
  shows = ({ x, y }, margin) =>
    x > -margin && y > -margin && x < this.width + margin && y < this.height + margin;

  /** @type {(at: Point, radius: number, paint: string | CanvasGradient) => void} */
  disc({ x, y }, radius, paint) {
    this.pen.beginPath();
    this.pen.arc(x, y, radius, 0, 2 * Math.PI);
    this.pen.fillStyle = paint;
    this.pen.fill();
  }

  /** @type {(at: Point, radius: number, colour: string, width?: number, from?: number, to?: number) => void} */
  ring({ x, y }, radius, colour, width = 1, from = 0, to = 2 * Math.PI) {
    this.pen.beginPath();
    this.pen.arc(x, y, radius, from, to);
    this.#stroke(colour, width);
  }

  /** @type {(at: Point, radius: number, ...colours: string[]) => void} The colours go from the inside out. */
  glow(at, radius, ...colours) {
    const gradient = this.pen.createRadialGradient(at.x, at.y, 0, at.x, at.y, radius);
    for (const [place, colour] of colours.entries()) gradient.addColorStop(place / colours.length, colour);
    gradient.addColorStop(1, "transparent");
    this.disc(at, radius, gradient);
  }

  /** @type {(from: Point, to: Point, colour: string, width?: number) => void} */
  line(from, to, colour, width = 1) {
    this.pen.beginPath();
    this.pen.moveTo(from.x, from.y);
    this.pen.lineTo(to.x, to.y);
    this.#stroke(colour, width);
  }

  /** @type {(colour: string, width: number) => void} */
  #stroke(colour, width) {
    this.pen.strokeStyle = colour;
    this.pen.lineWidth = width;
    this.pen.stroke();
  }

  /** @type {(text: string, at: Point, colour: string) => void} */
  label(text, { x, y }, colour) {
    this.pen.fillStyle = colour;
    this.pen.fillText(text, x, y, 200);
  }

  /**
   * @template T
   * @param {T[]} things
   * @param {(thing: T) => Point} placeOf
   * @param {Point} click
   */
  nearest(things, placeOf, click) {
    const near = things.map((thing) => ({ thing, away: distance(this.project(placeOf(thing)), click) }));
    return near.filter((it) => it.away < REACH).sort((a, b) => a.away - b.away)[0]?.thing;
  }
}

/** @type {(from: Point, to: Point) => number} */
export const distance = (from, to) => Math.hypot(to.x - from.x, to.y - from.y);

/** @type {(from: Point, to: Point) => number} */
export const direction = (from, to) => Math.atan2(to.y - from.y, to.x - from.x);

/** @type {(from: Point, angle: number, length: number) => Point} */
export const along = ({ x, y }, angle, length) => ({
  x: x + length * Math.cos(angle),
  y: y + length * Math.sin(angle),
});
