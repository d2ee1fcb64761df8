// The steps that the scan proposes, each with a button to accept it and one to reject it.
import { box, button, element } from "../dom.js";
import { stop } from "../keys.js";
import { sentence } from "../text.js";
import { content, textIn } from "./content.js";
import { ACCEPTED, OPEN, REJECTED, decisionEvents, record, stateOf } from "./decisions.js";

function proposalView(place) {
  const toggle = (state) => () =>
    record([[place, { state: stateOf(place) === state ? OPEN : state }]]);
  const actions = { accept: toggle(ACCEPTED), reject: toggle(REJECTED) };
  const accept = button("Accept", actions.accept, { className: "accept" });
  const reject = button("Reject", actions.reject, { className: "reject" });
  const showState = () => {
    accept.ariaPressed = stateOf(place) === ACCEPTED;
    reject.ariaPressed = stateOf(place) === REJECTED;
  };
  decisionEvents.addEventListener("change", showState);
  showState();
  const reason = element("p", {}, sentence(textIn("reason", place)));
  return stop("step", "Proposed step", actions, reason, box("choices", accept, reject));
}

export function proposalViews() {
  return content.proposed.map(proposalView);
}
