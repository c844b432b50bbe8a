// What the browser remembers across tabs and visits. Where storage is blocked, it lasts as long as the page.

const PREFIX = "groundwell.";
const inMemory = new Map();

export function recall(name) {
  try {
    return localStorage.getItem(PREFIX + name) ?? inMemory.get(name);
  } catch {
    return inMemory.get(name);
  }
}

/** A null forgets it. */
export function keep(name, value) {
  try {
    if (value === null) localStorage.removeItem(PREFIX + name);
    else localStorage.setItem(PREFIX + name, value);
    inMemory.delete(name);
  } catch {
    inMemory.set(name, value);
  }
}

export function onChangedElsewhere(name, react) {
  addEventListener("storage", ({ key }) => (key === null || key === PREFIX + name) && react());
}
