// The steps that the scan proposes, each with a button to accept it and one to reject it.
import { content, textIn } from "./content.js";
import { ACCEPTED, OPEN, REJECTED, record, stateOf } from "./decisions.js";
import { button, element } from "./dom.js";
import { controls } from "./finding.js";

function stepView(place) {
  const decide = (state) => record([[place, { state }]]);
  const toggle = (state) => () => decide(stateOf(place) === state ? OPEN : state);
  const accept = button("Accept", toggle(ACCEPTED), { className: "accept" });
  const reject = button("Reject", toggle(REJECTED), { className: "reject" });
  const view = element(
    "div",
    { className: "step", tabIndex: -1, role: "group", ariaLabel: "Proposed step" },
    element("p", {}, textIn("reason", place)),
    element("span", { className: "choices" }, accept, reject),
  );
  const redraw = () => {
    view.dataset.state = stateOf(place);
    accept.ariaPressed = stateOf(place) === ACCEPTED;
    reject.ariaPressed = stateOf(place) === REJECTED;
  };
  controls.set(view, { redraw, decide });
  return view;
}

export function drawSteps() {
  document.getElementById("steps")?.append(...content.proposed.map(stepView));
}
