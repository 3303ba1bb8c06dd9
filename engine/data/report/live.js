// Shows what reports/live.py worked out for each stop. It computes no metric and writes no number.
"use strict";

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

async function enliven(panel) {
  const lines = await unpack(panel.dataset.stops);
  const chosen = lines.map((stops) => stops.findIndex((stop) => stop.isChosen));
  const sliders = [...panel.querySelectorAll("input")];
  const parts = panel.querySelectorAll("[data-part], .marks");
  let shown;

  function show(line, index) {
    // A shorter text keeps its room, so that the plots hold still under the pointer.
    for (const text of shown ? panel.querySelectorAll(".answer, .rule") : [])
      text.style.minHeight = `${text.offsetHeight}px`;
    shown = [line, index];
    const stop = lines[line][index];
    parts.forEach((part, number) => (part.innerHTML = stop.parts[number]));
    panel.classList.toggle("moved", !stop.isChosen);
    sliders.forEach((slider, other) => {
      slider.max = lines[other].length - 1;
      slider.value = other === line ? index : chosen[other];
      slider.setAttribute("aria-valuetext", lines[other][slider.value].threshold);
    });
  }
  const goBack = () => show(0, chosen[0]);
  const focus = (line) => sliders[line].focus({ preventScroll: true, focusVisible: false });

  panel.querySelectorAll("figure").forEach((figure, number) => {
    let line, before;
    // Return the index of the stop whose line or dot is nearest the pointer.
    function nearest(event, stops) {
      const toPlot = figure.querySelector(".marks").getScreenCTM().inverse();
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toPlot);
      const distances = stops.map(({ handles: { [number]: handle } }) =>
        handle ? Math.hypot(handle[0] - x, (handle[1] ?? y) - y) : Infinity,
      );
      return distances.indexOf(Math.min(...distances));
    }
    function follow(event) {
      if (figure.hasPointerCapture(event.pointerId)) show(line, nearest(event, lines[line]));
    }
    figure.onpointerdown = (event) => {
      if (event.button) return;
      before = shown;
      line = nearest(event, sliders.map((slider, each) => lines[each][slider.value]));
      figure.setPointerCapture(event.pointerId);
    };
    figure.onpointermove = figure.onpointerup = follow;
    figure.onpointercancel = () => show(...before); // the finger was scrolling
    figure.onclick = () => focus(line);
  });

  sliders.forEach((slider, line) => (slider.oninput = () => show(line, slider.valueAsNumber)));
  panel.addEventListener("keydown", (event) => event.key === "Escape" && goBack());
  panel.querySelector("button").onclick = () => (goBack(), focus(0));
  goBack();
}

const panels = [...document.querySelectorAll(".live")];
const model = document.querySelector("select");
Promise.all(panels.map(enliven)).then(() => {
  document.body.classList.add("ready");
  if (!model) return;
  model.onchange = () =>
    panels.forEach((panel, index) => panel.classList.toggle("other", index !== model.selectedIndex));
  model.onchange();
});
