// Making elements. Texts go in as text nodes, so no cell can ever become markup.

export const byId = (id) => document.getElementById(id);

/** Children that are false, null or undefined are left out. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function box(className, ...children) {
  return element("div", { className }, ...children);
}

export function quiet(...children) {
  return element("p", { className: "quiet" }, ...children);
}

export function tag(text, tone = "") {
  return element("span", { className: `tag ${tone}` }, text);
}

export function button(label, onclick, properties = {}) {
  return element("button", { type: "button", onclick, ...properties }, label);
}

export function number(count) {
  return count.toLocaleString("en");
}

export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

const MESSAGE_MILLISECONDS = 7000;
let messageTimer;

export function say(content, isRefusal = false) {
  const message = byId("message");
  message.replaceChildren(content);
  message.classList.toggle("refusal", isRefusal);
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => message.replaceChildren(), MESSAGE_MILLISECONDS);
}
