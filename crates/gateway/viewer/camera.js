// A canvas that can be dragged, zoomed and clicked. Up is +y.

/** @typedef {[number, number]} Point */

export class Camera {
  /** @type {Point} */
  centre = [0, 0];
  /** Across the shorter side of the canvas. */
  span = 1;
  width = 1;
  height = 1;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(x: number, y: number) => void} onClick
   */
  constructor(canvas, onClick) {
    this.canvas = canvas;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    let dragged = 0;
    canvas.onpointerdown = () => {
      dragged = 0;
    };
    canvas.onpointermove = ({ buttons, movementX, movementY }) => {
      if (buttons !== 1) return;
      dragged += Math.hypot(movementX, movementY);
      this.centre = [this.centre[0] - movementX / this.scale, this.centre[1] + movementY / this.scale];
    };
    canvas.onclick = (event) => dragged < 4 && onClick(event.offsetX, event.offsetY);
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.span *= Math.exp(event.deltaY / 500);
    };
  }

  get scale() {
    return Math.min(this.width, this.height) / this.span;
  }

  /** Clears it for a frame. */
  begin() {
    [this.width, this.height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    [this.canvas.width, this.canvas.height] = [this.width * devicePixelRatio, this.height * devicePixelRatio];
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(this.pen, { font: "11px system-ui, sans-serif", textAlign: "center" });
    return this.pen;
  }

  /** @type {(point: number[]) => Point} */
  project = ([x, y]) => [
    this.width / 2 + (x - this.centre[0]) * this.scale,
    this.height / 2 - (y - this.centre[1]) * this.scale,
  ];

  /** @type {(at: Point, radius: number, colour: string, isHollow?: boolean) => void} */
  disc([x, y], radius, colour, isHollow = false) {
    this.pen.beginPath();
    this.pen.arc(x, y, radius, 0, 2 * Math.PI);
    this.pen.fillStyle = this.pen.strokeStyle = colour;
    if (isHollow) this.pen.stroke();
    else this.pen.fill();
  }

  /** @type {(from: Point, to: Point, colour: string) => void} */
  line(from, to, colour) {
    this.pen.beginPath();
    this.pen.moveTo(...from);
    this.pen.lineTo(...to);
    this.pen.strokeStyle = colour;
    this.pen.stroke();
  }

  /** @type {(text: string, at: Point, colour: string) => void} */
  label(text, [x, y], colour) {
    this.pen.fillStyle = colour;
    this.pen.fillText(text, x, y, 160);
  }

  /**
   * @template T
   * @param {T[]} things
   * @param {(thing: T) => number[]} placeOf
   * @param {Point} click
   */
  nearest(things, placeOf, [x, y]) {
    /** @param {Point} at */
    const away = (at) => Math.hypot(at[0] - x, at[1] - y);
    const near = things.map((thing) => ({ thing, away: away(this.project(placeOf(thing))) }));
    return near.filter((it) => it.away < 24).sort((a, b) => a.away - b.away)[0]?.thing;
  }
}
