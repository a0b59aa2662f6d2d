// Building the page. A string always becomes text, never markup.

export const byId = (id) => document.getElementById(id);

/** `make("p.faint", { title: "x" }, "words", child)`. Children that are false or empty are left out. */
export function make(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  if (rest[0]?.constructor === Object) Object.assign(element, rest.shift());
  return fill(element, ...rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** Like `fill`, but leaves alone what would look the same, so that a click under way or the focus is not lost. */
export function refill(element, ...children) {
  const fresh = fill(element.cloneNode(), ...children);
  if (!fresh.isEqualNode(element)) element.replaceChildren(...fresh.childNodes);
}

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** A time in seconds since 1970, as the reader would write it. */
export const when = (seconds) =>
  new Date(seconds * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** `action`, once the calls have paused. */
export function afterPause(milliseconds, action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}

/** A function that starts each piece of work when the one before has ended, well or not. */
export function oneAtATime() {
  let last = Promise.resolve();
  return (work) => {
    const done = last.then(work);
    last = done.catch(() => {});
    return done;
  };
}

/** Text in which `backticks` stand for code, as in hubspec's messages. */
export const withCode = (text) =>
  text.split(/`([^`]+)`/).map((part, n) => (n % 2 ? make("code", part) : part));
