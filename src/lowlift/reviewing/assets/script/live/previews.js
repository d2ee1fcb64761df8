// Whole steps, each with what it would do: proposed by a scan, implied by a decision, or asked for.
import { shownChange } from "../changes.js";
import { box, button, byId, element, number, quiet } from "../dom.js";
import { moreButton, rowsTable } from "../finding.js";
import { stop } from "../keys.js";
import { reused } from "../redrawing.js";
import { sentence } from "../text.js";
import { tickBox } from "./controls.js";
import { showRows } from "./place.js";
import { ask, decide, tellRefusal } from "./server.js";

const MORE_CHANGES = 500;
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

function changeItem({ column, value, suggestion, rows }, preview, left) {
  const change = shownChange(value, suggestion);
  const onchange = ({ target }) => (target.checked ? left.delete(value) : left.add(value));
  const isOfSeveral = preview.changes.some((other) => other.column !== column);
  return element(
    "li",
    {},
    isOfSeveral && element("small", {}, sentence(column)),
    preview.canLeaveSome ? tickBox(change, { checked: !left.has(value), onchange })[1] : change,
    element("small", {}, number(rows)),
  );
}

/** A step with its buttons. `show` fills in a preview, and `refresh` asks for a new one. */
export function stepView({ title, steps }, { decline, onAccept } = {}) {
  const left = new Set();
  let most;
  const accept = () => {
    onAccept?.();
    decide("MakeSteps", { title, steps, leave: [...left] });
  };
  const showMore = (shown) => () => {
    most = shown + MORE_CHANGES;
    refresh();
  };
  const show = (preview) => {
    view.hidden = !preview;
    if (!preview) return;
    const { effect, remarks, changes, changeCount, parts, removesRows } = preview;
    const rows = () => showRows({ by: "Touched", steps }, title);
    acceptButton.disabled = !effect;
    body.replaceChildren(
      box(
        "",
        quiet(
          effect ? `${capitalised(effect)} ` : "This would change nothing.",
          (changeCount > 0 || removesRows) && button("Show the rows", rows, { className: "link" }),
        ),
        ...remarks.map((remark) => quiet(sentence(capitalised(remark)))),
        element(
          "ul",
          { className: "changes" },
          ...changes.map((one) => changeItem(one, preview, left)),
        ),
        moreButton(changeCount - changes.length, "change", showMore(changes.length), MORE_CHANGES),
        parts && rowsTable(parts),
      ),
    );
  };
  const refresh = () => ask("Preview", { title, steps, most }).then(show, tellRefusal);
  const acceptButton = button("Do this", accept, { className: "accept" });
  const body = box("preview");
  const view = stop(
    "step",
    title,
    { accept, reject: decline },
    element("h3", {}, sentence(title)),
    box("choices", acceptButton, decline && button("No", decline, { className: "reject" })),
    body,
  );
  return Object.assign(view, { show, refresh });
}

/** Each is shown at once, and its preview follows. */
export function proposalViews(proposals) {
  return proposals.map(({ aim, steps }) => {
    const title = capitalised(aim);
    const decline = () => decide("DeclineSteps", { title: aim, steps });
    const view = reused(["proposal", steps], () => stepView({ title, steps }, { decline }));
    view.classList.add("card");
    view.refresh();
    return view;
  });
}

export function closeOffers() {
  byId("offers").replaceChildren();
}

/** Offers have a place of their own, so that nothing moves under the pointer when they come. */
export async function showOffers() {
  const offers = await ask("Offers");
  if (!offers.length) return closeOffers();
  const views = offers.map((offer) => {
    const view = stepView(offer);
    view.show(offer);
    return view;
  });
  const close = button("×", closeOffers, { ariaLabel: "Close the offers", className: "close" });
  byId("offers").replaceChildren(element("h2", {}, "Do the same elsewhere?"), close, ...views);
}
