const MARKS = { start: "S", goal: "G", trap: "×" };

function render({ model, el }) {
  const board = el.appendChild(document.createElement("div"));
  board.className = "grid-board";
  const rows = model.get("cells");
  const columns = rows[0].length;
  board.style.gridTemplateColumns = `20px repeat(${columns}, 46px)`;

  const add = (tag) => board.appendChild(document.createElement(tag));
  const number = (text) => (add("span").textContent = text);
  number("");
  rows[0].forEach((_, column) => number(column));

  // The buttons stay in place while their contents change, so a stroke survives each redraw.
  const buttons = rows.flatMap((cells, row) => {
    number(row);
    return cells.map(() => add("button"));
  });
  const place = (index) => ({ row: Math.floor(index / columns), column: index % columns });
  const paint = (index) => model.send(place(index));
  let painting = false;

  buttons.forEach((button, index) => {
    button.onpointerdown = (event) => {
      if (event.button !== 0) return;
      button.releasePointerCapture(event.pointerId); // or a finger could not drag to other cells
      painting = true;
      paint(index);
    };
    button.onpointerenter = (event) => {
      painting &&= event.buttons === 1;
      if (painting) paint(index);
    };
    button.onclick = (event) => {
      const byKeyboard = event.detail === 0;
      if (byKeyboard) paint(index);
    };
  });

  function draw() {
    model.get("cells").flat().forEach(({ kind, value, colour, arrows }, index) => {
      const { row, column } = place(index);
      const button = buttons[index];
      button.style.background = colour;
      button.ariaLabel = `row ${row}, column ${column}: ${kind} ${value} ${arrows.join(" ")}`.trim();
      button.innerHTML =
        `<b>${MARKS[kind] ?? ""}</b>${value}` + arrows.map((to) => `<i class="${to}"></i>`).join("");
    });
  }
  draw();
  model.on("change:cells", draw);
}

export default { render };
