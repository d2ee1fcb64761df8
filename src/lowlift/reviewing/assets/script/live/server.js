// Talking to the engine, which alone knows the table and the decisions.
import { byId, say } from "../dom.js";
import { sentence } from "../text.js";

/** "change" fires when the table may have changed, and "decision" after one made on this page. */
export const engine = new EventTarget();
let [revision, waiting, isDeciding] = [undefined, 0, false];

const redrawings = new Set();

export class Refusal extends Error {}

function showWaiting(change) {
  waiting += change;
  document.body.ariaBusy = waiting > 0;
}

/** While this runs, the page says that it is busy. */
export async function busyWith(work) {
  showWaiting(1);
  try {
    return await work();
  } finally {
    showWaiting(-1);
  }
}

async function post(request) {
  const body = JSON.stringify(request, (_, part) => part?.toWellFormed?.() ?? part);
  const response = await fetch("ask", { method: "POST", body }).catch(() => null);
  byId("stopped").hidden = Boolean(response) && response.status !== 403;
  if (!byId("stopped").hidden) throw new Refusal("Lowlift is not running.");
  if (!response.ok) throw new Refusal(`Lowlift could not do that: ${await response.text()}`);
  return response.json();
}

function noteRevision(latest) {
  const isNew = revision !== undefined && latest > revision;
  revision = Math.max(revision ?? 0, latest);
  if (isNew) engine.dispatchEvent(new Event("change"));
}

export function ask(name, fields = {}) {
  return busyWith(async () => {
    const reply = await post({ ask: name, ...fields });
    noteRevision(reply.revision);
    if ("refusal" in reply) throw new Refusal(reply.refusal);
    return reply.answer;
  });
}

/** Send a decision, and say what came of it. A second click, before its result, is ignored. */
export async function decide(name, fields) {
  if (isDeciding) return false;
  isDeciding = true;
  try {
    const { message, remarks = [] } = await ask(name, fields);
    say(sentence([message, ...remarks].join("; ")));
    await Promise.allSettled(redrawings);
    engine.dispatchEvent(new Event("decision"));
    return true;
  } catch (error) {
    tellRefusal(error);
    return false;
  } finally {
    isDeciding = false;
  }
}

export const checkAgain = () => decide("LookAgain");

/** Call `draw` after every change. A decision is over only when that is done. */
export function onChange(draw) {
  engine.addEventListener("change", () => {
    const drawing = draw().finally(() => redrawings.delete(drawing));
    redrawings.add(drawing);
  });
}

export function tellRefusal(error) {
  if (!(error instanceof Refusal)) throw error;
  say(sentence(error.message), true);
}

/** Notice what another tab has decided, and that Lowlift has stopped. */
export async function listen() {
  const reply = await post({ ask: "Revision" }).catch(() => null);
  if (reply) noteRevision(reply.revision);
}
