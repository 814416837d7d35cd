// The greenhouse from above, turned so that the first bench lies level. Drag, scroll or pinch it.
const RAMP = [[247, 240, 170], [173, 214, 120], [74, 170, 104], [24, 116, 110], [22, 62, 96]];

function shade(share) {
  const place = Math.min(Math.max(share, 0), 0.9999) * (RAMP.length - 1), step = Math.floor(place);
  return `rgb(${RAMP[step].map((part, i) => Math.round(part + (RAMP[step + 1][i] - part) * (place - step)))})`;
}

function rounded(value, unit) {
  if (typeof value !== "number") return value ?? "not measured";
  return `${+value.toPrecision(3)} ${unit === "1" ? "" : unit.replace("deg", "°")}`;
}

class PlantMap {
  constructor(open) {
    this.canvas = document.getElementById("map");
    this.robots = [];
    this.zoom = 1;
    this.pan = [0, 0];
    this.listen(open);
    addEventListener("resize", () => this.draw());
  }

  show(data, alertsOnly = false) {
    this.data = data;
    const words = [...new Set(data.value.filter((value) => typeof value === "string"))].sort();
    const numbers = Float64Array.from(data.value.filter((value) => typeof value === "number")).sort();
    const [low, high] = [0.02, 0.98].map((share) => numbers[Math.floor(share * numbers.length)]);
    const shares = (value) => words.length ? words.indexOf(value) / (words.length - 1 || 1) : (value - low) / (high - low || 1);
    const palette = Array.from({ length: 33 }, (_, step) => shade(step / 32));
    this.fills = data.value.map((value) =>
      alertsOnly || value === null ? "#c5d0c8" : palette[Math.round(32 * Math.min(Math.max(shares(value), 0), 1))]);
    this.alerts = new Map();
    for (const [kind, plants] of Object.entries(data.alerts))
      for (const plant of plants) this.alerts.set(plant, [...(this.alerts.get(plant) ?? []), kind]);
    const keyed = !alertsOnly && (words.length || numbers.length);
    document.getElementById("low").textContent = keyed ? rounded(words[0] ?? low, data.unit) : "";
    document.getElementById("high").textContent = keyed ? rounded(words.at(-1) ?? high, data.unit) : "";
    document.getElementById("scale").style.background = keyed ? `linear-gradient(90deg, ${palette})` : "";
    const [first] = Object.values(data.benches);
    this.turn = first ? Math.atan2(first[0][1] - first[1][1], first[0][0] - first[1][0]) : 0;
    this.places = data.x.map((x, i) => this.level(x, data.y[i]));
    const corners = [...Object.values(data.benches).flat().map((corner) => this.level(...corner)), ...this.places];
    const [[left, right], [top, bottom]] = [0, 1].map((axis) => corners.reduce(
      ([least, most], at) => [Math.min(least, at[axis]), Math.max(most, at[axis])], corners.length ? [Infinity, -Infinity] : [0, 6 - 4 * axis]));
    this.middle = [(left + right) / 2 - 0.45, (top + bottom) / 2];
    this.extent = [right - left + 2, bottom - top + 0.7];
    this.draw();
  }

  showRobots(robots) {
    if (JSON.stringify(robots) === JSON.stringify(this.robots)) return;
    this.robots = robots;
    this.draw();
  }

  level(x, y) {
    const cos = Math.cos(this.turn), sin = Math.sin(this.turn);
    return [x * cos + y * sin, x * sin - y * cos];
  }

  pixel([x, y]) {
    return [this.size[0] / 2 + this.pan[0] + (x - this.middle[0]) * this.scale,
            this.size[1] / 2 + this.pan[1] + (y - this.middle[1]) * this.scale];
  }

  draw() {
    if (!this.data) return;
    const { canvas, data } = this, pen = canvas.getContext("2d"), width = canvas.clientWidth;
    const height = Math.min(Math.max(width * this.extent[1] / this.extent[0], 240), 0.7 * innerHeight);
    canvas.style.height = `${height}px`;
    [canvas.width, canvas.height] = (this.size = [width, height]).map((side) => side * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    const scale = this.scale = this.zoom * Math.min(width / this.extent[0], height / this.extent[1]);
    pen.font = "600 14px system-ui";
    pen.textAlign = "right";
    for (const [name, corners] of Object.entries(data.benches)) {
      const outline = corners.map((corner) => this.pixel(this.level(...corner)));
      pen.beginPath();
      for (const corner of outline) pen.lineTo(...corner);
      pen.closePath();
      Object.assign(pen, { fillStyle: "white", strokeStyle: "#b9c6bd" }).fill();
      pen.stroke();
      pen.fillStyle = "#1c2a21";
      if (scale > 12) pen.fillText(name, (outline[1][0] + outline[2][0]) / 2 - 10, (outline[1][1] + outline[2][1]) / 2 + 5);
    }
    const missing = new Set(data.alerts.missing);
    const radius = (plant) => this.radius(plant) * scale;
    this.places.forEach((place, plant) => {
      const [x, y] = this.pixel(place), r = radius(plant);
      if (missing.has(plant) || x < -r || y < -r || x > width + r || y > height + r) return;
      pen.fillStyle = this.fills[plant];
      if (r < 2) return pen.fillRect(x - r, y - r, 2.3 * r, 2.3 * r);
      pen.beginPath();
      pen.arc(x, y, r, 0, 7);
      pen.fill();
    });
    const styles = getComputedStyle(canvas);
    pen.lineWidth = Math.min(Math.max(scale / 45, 1.2), 4);
    for (const [kind, plants] of Object.entries(data.alerts)) {
      pen.strokeStyle = styles.getPropertyValue(`--${kind}`);
      for (const plant of plants) {
        pen.beginPath();
        pen.arc(...this.pixel(this.places[plant]), Math.max(radius(plant) + 1, 3), 0, 7);
        pen.stroke();
      }
    }
    pen.strokeStyle = styles.getPropertyValue("--pest");
    pen.fillStyle = `${pen.strokeStyle}55`;
    for (const [x, y, reach] of data.spots) {
      pen.beginPath();
      pen.arc(...this.pixel(this.level(x, y)), Math.max((reach + 0.1) * scale, 6), 0, 7);
      pen.fill();
      pen.stroke();
    }
    for (const [x, y, yaw] of this.robots) {
      const size = Math.max(scale, 30);
      pen.save();
      pen.translate(...this.pixel(this.level(x, y)));
      pen.rotate(this.turn - yaw);
      pen.scale(size, size);
      pen.fillStyle = "#263b4d";
      pen.beginPath();
      pen.roundRect(-0.31, -0.27, 0.62, 0.54, 0.08);
      pen.fill();
      pen.fillStyle = "white";
      pen.fill(new Path2D("M.2 0L-.08 .14L-.02 0L-.08-.14z"));
      pen.restore();
    }
  }

  radius(plant) {
    const size = this.data.size[plant] ?? 0.1;
    return size > 0.7 ? size / 2 : Math.min(Math.max(size * 0.42, 0.03), 0.095);  // a tree, or a head
  }

  nearest(event) {
    let best = null, least = Infinity;
    this.places?.forEach((place, plant) => {
      const [x, y] = this.pixel(place), distance = Math.hypot(x - event.offsetX, y - event.offsetY);
      if (distance < Math.min(least, Math.max(Math.max(this.radius(plant), 0.11) * this.scale, 10))) [best, least] = [plant, distance];
    });
    return best;
  }

  magnify(factor, x, y) {
    factor = Math.min(Math.max(this.zoom * factor, 1), 60) / this.zoom;
    this.zoom *= factor;
    this.pan = [x, y].map((at, axis) => this.zoom === 1 ? 0 :
      (this.pan[axis] + this.size[axis] / 2 - at) * factor + at - this.size[axis] / 2);
    this.canvas.style.touchAction = this.zoom === 1 ? "" : "none";
    this.draw();
  }

  listen(open) {
    const { canvas } = this, tip = document.getElementById("tip"), fingers = new Map();
    let travelled = 0;
    canvas.onwheel = (event) => {
      if (this.zoom === 1 && event.deltaY > 0) return;
      event.preventDefault();
      this.magnify(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
    };
    canvas.onpointerdown = (event) => {
      travelled = fingers.size ? Infinity : 0;
      fingers.set(event.pointerId, [event.offsetX, event.offsetY]);
    };
    canvas.onpointerup = canvas.onpointercancel = canvas.onpointerleave = (event) => {
      fingers.delete(event.pointerId);
      tip.hidden = true;
    };
    canvas.onpointermove = (event) => {
      const at = [event.offsetX, event.offsetY], before = fingers.get(event.pointerId);
      const plant = before ? null : this.nearest(event);
      tip.hidden = plant === null;
      canvas.style.cursor = plant === null ? "" : "pointer";
      if (plant !== null) {
        const { slot, value, unit } = this.data;
        tip.textContent = [slot[plant] ?? this.data.plant[plant], rounded(value[plant], unit), ...this.alerts.get(plant) ?? []].join("\n");
        Object.assign(tip.style, { left: `${at[0]}px`, top: `${at[1]}px` });
      }
      if (!before) return;
      const other = [...fingers].find(([finger]) => finger !== event.pointerId)?.[1];
      const from = (one, to) => Math.hypot(one[0] - to[0], one[1] - to[1]);
      fingers.set(event.pointerId, at);
      travelled += from(at, before);
      if (other) return this.magnify(from(at, other) / (from(before, other) || 1), ...other);
      if (this.zoom > 1) this.pan = this.pan.map((part, axis) => part + at[axis] - before[axis]);
      this.draw();
    };
    canvas.onclick = (event) => {
      const plant = travelled < 8 ? this.data?.plant[this.nearest(event)] : null;
      if (plant) open(plant);
    };
  }
}
