// Draws each [data-figure] from the JSON script that it names, in the page's current colours.
"use strict";

function themed(layout) {
  const style = getComputedStyle(document.body);
  const colour = (name) => style.getPropertyValue(name).trim();
  const axis = { automargin: true, fixedrange: true, gridcolor: colour("--line"), zerolinecolor: colour("--edge") };
  return {
    hovermode: "closest",
    ...layout,
    paper_bgcolor: colour("--page"),
    plot_bgcolor: colour("--page"),
    font: { family: style.fontFamily, size: 12, color: colour("--quiet") },
    hoverlabel: { bgcolor: colour("--raised"), bordercolor: colour("--edge"), font: { color: colour("--text") } },
    modebar: { bgcolor: "transparent", color: colour("--quiet"), activecolor: colour("--accent") },
    xaxis: { ...axis, ...layout.xaxis },
    yaxis: { ...axis, ...layout.yaxis },
  };
}

function draw(element) {
  const figure = JSON.parse(document.getElementById(element.dataset.figure).textContent);
  return Plotly.react(element, figure.data, themed(figure.layout), {
    responsive: true,
    displaylogo: false,
    showSendToCloud: false,
    modeBarButtons: [["toImage"]],
    toImageButtonOptions: { filename: element.dataset.figure, scale: 2 },
  });
}

for (const element of document.querySelectorAll("[data-figure]")) {
  draw(element).then(() => {
    element.on("plotly_click", ({ points }) => {
      if (points[0].customdata) location.assign(points[0].customdata);
    });
  });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => draw(element));
}
