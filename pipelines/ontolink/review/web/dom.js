// The only way in which data gets into the page: as text nodes, never as markup.

export const byId = (id) => document.getElementById(id);
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** Makes an element. Children that are null, false or empty are left out. */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

/** Replaces a text only if it differs, so that a screen reader does not repeat it. */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** Asks a question in a dialog. Resolves to the key of the chosen answer, or to "" if the curator cancels. */
export function ask(question, answers) {
  const dialog = byId("question");
  byId("question-text").textContent = question;
  return new Promise((resolve) => {
    const button = ([value, label]) => element("button", { value, onclick: () => (dialog.close(), resolve(value)) }, label);
    // Cancel has the focus, so that a stray Enter decides nothing.
    byId("answers").replaceChildren(...Object.entries({ ...answers, "": "Cancel" }).map(button));
    dialog.oncancel = () => resolve("");
    dialog.showModal();
    byId("answers").lastChild.focus();
  });
}

/** Shows a notice above the list until one of its buttons, given as {label: handler}, is used. */
export function showNotice(text, buttons = { Close: () => {} }) {
  const button = ([label, handler]) => element("button", { onclick: () => (notice.remove(), handler()) }, label);
  const notice = element("p", { className: "notice" }, element("span", {}, text), ...Object.entries(buttons).map(button));
  byId("notices").append(notice);
}

/** Returns who is deciding, and the local date. */
export function signature() {
  const now = new Date();
  const date = [now.getFullYear(), now.getMonth() + 1, now.getDate()].map((part) => String(part).padStart(2, "0")).join("-");
  return { curator: byId("curator").value.trim(), date };
}
