// The findings are held by column, as the cells of the file that the page downloads.
const ACCEPTED = true;
const REJECTED = "no"; // false is a finding that nobody has decided on
const STOPS = "article header, [data-finding]:not([hidden])";

const escaping = JSON.parse(document.getElementById("escaping").textContent);
const needsEscape = new RegExp(escaping.pattern, "u");
const findings = await unpack(document.getElementById("findings").textContent);
const everyPlace = [...findings.row.keys()];
const placesByPattern = Map.groupBy(everyPlace, (place) => findings.pattern[place]);
const download = document.getElementById("download");
let isSaved = true;

function unpack(base64) {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length).map((_, at) => letters.charCodeAt(at));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(text).json();
}

/** The findings that an element is about: those of its row, or else of its pattern. */
function placesOf(element) {
  const row = element.closest("[data-finding]");
  if (row) return [Number(row.dataset.finding)];
  return placesByPattern.get(Number(element.closest("article").dataset.pattern));
}

function hasSuggestion(place) {
  return findings.suggestion[place] !== null;
}

function countOf(places, decision) {
  return places.filter((place) => findings.accept[place] === decision).length;
}

function tally(places) {
  const [accepted, rejected, open] = [ACCEPTED, REJECTED, false].map((decision) =>
    countOf(places, decision).toLocaleString("en"),
  );
  return `${accepted} accepted, ${rejected} rejected, ${open} open`;
}

function draw(articles) {
  for (const article of articles) {
    for (const choices of article.querySelectorAll(".choices")) {
      const places = placesOf(choices);
      const fixable = places.filter(hasSuggestion).length;
      const [accept, reject] = choices.children;
      accept.disabled = !fixable;
      accept.ariaPressed = fixable > 0 && countOf(places, ACCEPTED) === fixable;
      reject.ariaPressed = countOf(places, REJECTED) === places.length;
    }
    article.querySelector(".tally").textContent = tally(placesOf(article));
  }
  document.getElementById("tally").textContent = tally(everyPlace);
}

function changed(element) {
  isSaved = false;
  draw([element.closest("article")]);
}

function decide(element, choice) {
  for (const place of placesOf(element)) {
    if (choice === "reject") findings.accept[place] = REJECTED;
    else if (hasSuggestion(place)) findings.accept[place] = ACCEPTED;
  }
  changed(element);
}

/** A typed value is accepted, and sealed so that a spreadsheet cannot respell it later. */
function suggest(input) {
  const [place] = placesOf(input);
  const text = input.value.toWellFormed();
  const isBlank = text === escaping.blank;
  const [hash, valueSeal = ""] = findings.fingerprint[place].split("/");
  findings.suggestion[place] = !isBlank && needsEscape.test(text) ? `'${text}` : text || null;
  findings.fingerprint[place] = [hash, valueSeal, encodeURIComponent(isBlank ? "" : text)].join("/");
  findings.effect[place] = null; // Only a scan can tell a respelling; apply judges the rest.
  findings.accept[place] = text !== "";
  changed(input);
}

function asField(cell) {
  const text = String(cell ?? "");
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function save() {
  const columns = Object.values(findings);
  const rows = everyPlace.map((place) => columns.map((column) => asField(column[place])));
  const lines = [Object.keys(findings), ...rows].map((row) => `${row.join(",")}\n`);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
  link.download = "decisions.csv";
  link.click();
  isSaved = true;
}

function showMore(button) {
  const hidden = button.parentElement.querySelectorAll("tr[hidden]");
  hidden.forEach((row) => (row.hidden = false));
  hidden[0].focus();
  button.remove();
}

function move(from, step) {
  const stops = [...document.querySelectorAll(STOPS)];
  stops[from ? stops.indexOf(from) + step : 0]?.focus();
}

function actionFor({ target, key }) {
  const stop = target.closest(STOPS);
  if (target.matches("input")) return ["Enter", "Escape"].includes(key) && (() => stop.focus());
  if (key === "j" || key === "k") return () => move(stop, key === "j" ? 1 : -1);
  const actions = {
    a: () => decide(stop, "accept"),
    r: () => decide(stop, "reject"),
    e: () => stop.querySelector("input")?.select(),
  };
  return stop && actions[key];
}

document.addEventListener("keydown", (event) => {
  const action = !(event.ctrlKey || event.metaKey || event.altKey) && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
document.addEventListener("click", ({ target }) => {
  if (target.dataset.choice) decide(target, target.dataset.choice);
  if (target.matches(".more")) showMore(target);
});
document.addEventListener("input", ({ target }) => suggest(target));
addEventListener("beforeunload", (event) => isSaved || event.preventDefault());
download.addEventListener("click", save);
draw(document.querySelectorAll("article"));
download.disabled = false;
