// Draws Mermaid diagrams. Each is shown as an image, which cannot run a script, load a file or style the page.
"use strict";
(() => {
  const SMALLEST_SCALE = 0.75; // a diagram that would have to shrink further scrolls instead
  const { invalid } = document.currentScript.dataset;
  const root = document.documentElement;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const create = (tag, properties) => Object.assign(document.createElement(tag), properties);

  const diagrams = [...document.querySelectorAll("pre.diagram-source")].map((source) => {
    const figure = create("figure", { className: source.className.replace("diagram-source", "diagram"), hidden: true });
    source.before(figure);
    return { source, figure };
  });

  async function draw({ source, figure }) {
    try {
      const { svg, width } = await mermaid.render("diagram", source.textContent);
      const image = create("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt: source.textContent });
      await image.decode();
      image.style.width = `clamp(${width * SMALLEST_SCALE}px, 100%, ${width}px)`;
      figure.replaceChildren(image);
      source.hidden = true;
    } catch (error) {
      figure.replaceChildren(create("figcaption", { textContent: invalid, title: error.message }));
      source.hidden = false;
    }
    figure.hidden = false;
  }

  async function drawAll() {
    const isDark = root.dataset.theme ? root.dataset.theme === "dark" : prefersDark.matches;
    // Mermaid does not let a diagram's own configuration change `securityLevel`.
    mermaid.initialize({ securityLevel: "strict", startOnLoad: false, theme: isDark ? "dark" : "default" });
    for (const diagram of diagrams) await draw(diagram);
  }

  let drawing = drawAll();
  const redraw = () => (drawing = drawing.then(drawAll));
  prefersDark.addEventListener("change", redraw);
  new MutationObserver(redraw).observe(root, { attributeFilter: ["data-theme"] });
})();
