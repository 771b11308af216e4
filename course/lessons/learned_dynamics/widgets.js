const [HALF_WIDTH, HALF_HEIGHT] = [4, 2.5]; // m
const [RADIUS, MOST_OBSTACLES] = [0.25, 12];
const STEP = 100; // ms

const clamp = (value, limit) => Math.max(-limit, Math.min(limit, value));
const inside = (x, y) => [clamp(x, HALF_WIDTH - 0.3), clamp(y, HALF_HEIGHT - 0.3)];
const placed = ([x, y, heading]) => `translate(${x},${y}) rotate(${(heading * 180) / Math.PI})`;

function render({ model, el }) {
  const look = model.get("look");
  const grid = [-4, -3, -2, -1, 0, 1, 2, 3, 4].map((at) => `M${at},-4v8M-4,${at}h8`).join("");
  el.innerHTML = `
    <div style="display: flex; gap: 8px; margin-bottom: 4px">
      <button type="button" class="drive" style="width: 5em"></button>
      <button type="button" class="reset">Back to the start</button>
      <button type="button" class="clear">Clear obstacles</button>
    </div>
    <svg viewBox="${-HALF_WIDTH} ${-HALF_HEIGHT} ${2 * HALF_WIDTH} ${2 * HALF_HEIGHT}"
         data-lm-suppress-shortcuts="true" aria-label="Parking lot"
         style="width: 720px; max-width: 100%; background: white; border: 1px solid ${look.grey};
                touch-action: none; user-select: none; cursor: crosshair">
      <g class="lot" transform="scale(1,-1)">
        <path d="${grid}" stroke="#e8e8e8" stroke-width="0.012"/>
        <g class="obstacles" fill="${look.grey}" style="cursor: move"></g>
        <g class="paths" fill="none" pointer-events="none"></g>
        <g class="car" pointer-events="none">${look.car}</g>
        <g class="goal" tabindex="0" style="cursor: move; outline: none"
           aria-label="Goal. Arrow keys move it; with Shift, left and right turn it.">
          <rect x="-0.15" y="-0.2" width="0.65" height="0.4" fill="transparent"/>${look.goal}
          <path d="M0.44,0H0.7" stroke="${look.ink}" stroke-width="0.015"/>
          <circle class="handle" cx="0.75" r="0.09" fill="white" stroke="${look.ink}"
                  stroke-width="0.025" style="cursor: grab"/>
        </g>
      </g>
    </svg>
    <div><output></output></div>
    <small>Grey: some of the sampled paths. Blue: the heaviest. Dashed: the plan. Squares are 1 m.</small>`;
  const part = (selector) => el.querySelector(selector);
  const [svg, goal] = [part("svg"), part(".goal")];
  let waiting = false; // for a step: a busy kernel must not be sent a queue of them
  let drag = null;

  function set(name, value) {
    model.set(name, value);
    model.save_changes();
  }
  function drawScene() {
    goal.setAttribute("transform", placed(model.get("goal")));
    part(".obstacles").innerHTML = model
      .get("obstacles")
      .map(([x, y, r], index) => `<circle data-index="${index}" cx="${x}" cy="${y}" r="${r}"/>`)
      .join("");
    part(".drive").textContent = model.get("driving") ? "Pause" : "Drive";
  }
  function drawFrame() {
    const { pose, paths, strengths, plan, caption } = model.get("frame");
    const samples = paths.map((points, k) => {
      const strength = strengths[k];
      return `<polyline points="${points}" stroke="${strength > 0.1 ? look.blue : look.grey}"
        opacity="${0.4 + 0.5 * strength}" stroke-width="${0.008 + 0.015 * strength}"/>`;
    });
    part(".paths").innerHTML = `${samples.join("")}
      <polyline points="${plan}" stroke="${look.red}" stroke-width="0.03" stroke-dasharray="0.08 0.04"/>`;
    part(".car").setAttribute("transform", placed(pose));
    part("output").textContent = caption;
    waiting = false;
  }
  function metres(event) {
    const toLot = part(".lot").getScreenCTM().inverse();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toLot);
    return [x, y];
  }

  // A drag is what to do as the pointer moves, and what to do if it is let go without moving.
  function grab(target, [fromX, fromY]) {
    const [x, y, heading] = model.get("goal");
    const obstacles = model.get("obstacles");
    if (target.matches(".handle")) {
      return { move: (toX, toY) => set("goal", [x, y, Math.atan2(toY - y, toX - x)]) };
    }
    if (goal.contains(target)) {
      return { move: (toX, toY) => set("goal", [...inside(x + toX - fromX, y + toY - fromY), heading]) };
    }
    const isNew = target.dataset.index === undefined;
    const index = isNew ? obstacles.length : Number(target.dataset.index);
    if (isNew && index >= MOST_OBSTACLES) return null;
    const others = obstacles.filter((_, other) => other !== index);
    const move = (toX, toY) => set("obstacles", [...others, [...inside(toX, toY), RADIUS]]);
    return { move, click: isNew ? () => move(fromX, fromY) : () => set("obstacles", others) };
  }
  svg.onpointerdown = (event) => {
    if (event.button !== 0) return;
    drag = grab(event.target, metres(event));
    if (drag) drag.from = [event.clientX, event.clientY];
    svg.setPointerCapture(event.pointerId);
  };
  svg.onpointermove = (event) => {
    if (!drag) return;
    drag.moved ||= Math.hypot(event.clientX - drag.from[0], event.clientY - drag.from[1]) > 3;
    if (drag.moved) drag.move(...metres(event));
  };
  svg.onpointerup = () => {
    if (drag && !drag.moved) drag.click?.();
    drag = null;
  };
  svg.onpointercancel = () => (drag = null);
  goal.onfocus = () => part(".handle").setAttribute("fill", look.ink);
  goal.onblur = () => part(".handle").setAttribute("fill", "white");
  goal.onkeydown = (event) => {
    const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
    if (!(event.key in arrows)) return;
    event.preventDefault();
    event.stopPropagation();
    const [[dx, dy], [x, y, heading]] = [arrows[event.key], model.get("goal")];
    const moved = [...inside(x + dx / 10, y + dy / 10), heading];
    set("goal", event.shiftKey ? [x, y, heading - (dx * Math.PI) / 12] : moved);
  };
  part(".drive").onclick = () => {
    waiting = false;
    set("driving", !model.get("driving"));
  };
  part(".reset").onclick = () => model.send("reset");
  part(".clear").onclick = () => set("obstacles", []);

  model.on("change:goal change:obstacles change:driving", drawScene);
  model.on("change:frame", drawFrame);
  drawScene();
  drawFrame();
  const timer = setInterval(() => {
    if (waiting || !model.get("driving") || model.get("frame").resting) return;
    waiting = true;
    model.send("step");
  }, STEP);
  return () => clearInterval(timer);
}

export default { render };
