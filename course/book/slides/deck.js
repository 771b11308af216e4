// Typeset the formulas, fit each slide's content to its stage, and then start reveal.js.

window.MathJax = { startup: { elements: [".math"] }, options: { enableMenu: false } };

// The content is laid out anew at each scale, so that text wraps to the stage's whole width.
function fit(stage) {
  const content = stage.firstElementChild;
  const isTooWide = (part) => Math.max(part.scrollWidth, part.offsetWidth) > content.clientWidth;
  const largest = Number(getComputedStyle(stage).getPropertyValue("--largest-scale"));
  for (let scale = largest; scale > 0.01; scale *= 0.97) {
    content.style.width = `${stage.clientWidth / scale}px`;
    content.style.scale = scale;
    const isTooTall = content.offsetHeight * scale > stage.clientHeight;
    if (!isTooTall && ![content, ...content.children].some(isTooWide)) return;
  }
}

function showMiddleOfClips() {
  for (const scrubber of document.querySelectorAll(".clip-stage + div input")) {
    scrubber.value = 0.5;
    scrubber.dispatchEvent(new Event("input"));
  }
}

function rewindClips({ currentSlide }) {
  currentSlide.querySelectorAll(".clip-stage svg").forEach((clip) => clip.setCurrentTime(0));
}

addEventListener("load", async () => {
  await MathJax.startup.promise;
  document.querySelectorAll(".stage").forEach(fit);
  document.querySelector(".reveal").classList.remove("fitting");
  Reveal.on("slidechanged", rewindClips);
  Reveal.on("pdf-ready", showMiddleOfClips);
  // A clip's scrubber would otherwise keep the keys that turn the slides.
  addEventListener("pointerup", () => document.activeElement.blur());
  Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0,
    maxScale: 8,
    center: false,
    controls: false,
    hash: true,
    slideNumber: "c/t",
    transition: "none",
    scrollActivationWidth: null,
    pdfMaxPagesPerSlide: 1,
    plugins: [RevealNotes],
  });
});
