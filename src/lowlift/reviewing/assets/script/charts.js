// The small charts.
import { box, counted, element, number } from "./dom.js";
import { opening, wholeText } from "./text.js";

/** The bar of any `markedBin` stands out. */
export function histogramView({ counts, labels }, markedBin) {
  const highest = Math.sqrt(Math.max(...counts));
  const bars = counts.map((count, bin) => {
    const className = bin === markedBin ? "odd" : "";
    const bar = element("i", { className, title: counted(count, "row") });
    bar.style.height = count ? `${Math.max((100 * Math.sqrt(count)) / highest, 10)}%` : "0";
    return bar;
  });
  const [low, median, high] = labels;
  const ariaLabel = labels.length ? `From ${low} to ${high}, with a median of ${median}` : "Chart";
  const ends = [low, high].map((label) => element("span", {}, label));
  return element(
    "figure",
    { className: "histogram", role: "img", ariaLabel, title: ariaLabel },
    box("plot", ...bars),
    element("figcaption", {}, ...ends),
  );
}

/** A bar for each pair of a value, which may be hidden, and its rows. */
export function commonestView(commonest) {
  const lines = commonest.map(([value, rows]) => {
    const label = value === null ? element("span") : wholeText(opening(value));
    const line = box("common", label, element("small", {}, number(rows)));
    line.style.setProperty("--share", `${(100 * rows) / commonest[0][1]}%`);
    return line;
  });
  return box("commonest", ...lines);
}
