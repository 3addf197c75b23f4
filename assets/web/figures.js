// Saves a figure from the browser that drew it, so the server needs no browser of its own.
if (!window.sdxSavesFigures) {
  window.sdxSavesFigures = true;
  document.addEventListener("click", (event) => {
    const button = event.target.closest("button[data-sdx-format]");
    const plot = button?.closest('[class*="st-key-figure-"]')?.querySelector(".js-plotly-plot");
    if (plot) {
      // The page's font does not go with the image, so its text is laid out in one that does.
      const font = {...plot.layout.font, family: "Arial, Helvetica, sans-serif"};
      window.Plotly.downloadImage({data: plot.data, layout: {...plot.layout, font}}, {
        format: button.dataset.sdxFormat,
        filename: button.dataset.sdxName,
        width: plot.clientWidth,
        height: plot.clientHeight,
        scale: button.dataset.sdxFormat === "png" ? 3 : 1,
      });
    }
  });
}
