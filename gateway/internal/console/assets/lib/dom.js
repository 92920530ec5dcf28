// Builds and updates DOM nodes. Strings only ever become text nodes.

/** @typedef {Node | string | false | null | undefined | ContentList} Content */
/** @typedef {Content[]} ContentList */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>} Attributes */

// Control characters other than tabs and line ends, and those that hide or reorder text.
const invisible = /\r(?!\n)|[\0-\x08\v\f\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff]/g;

/**
 * Spells out invisible characters as JSON escapes.
 * @param {string} text
 */
export function visible(text) {
  return text.replace(invisible, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/**
 * Replaces an element's children. False, null and empty strings are left out.
 * @template {Element} T
 * @param {T} element
 * @param {Content[]} content
 */
export function fill(element, ...content) {
  const children = /** @type {unknown[]} */ (content).flat(Infinity).filter(Boolean);
  element.replaceChildren(...children.map((child) => (child instanceof Node ? child : visible(String(child)))));
  return element;
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 */
function configure(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") Object.assign(element, { [name]: value });
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  return element;
}

/**
 * Makes an HTML element.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
export function h(tag, attributes = {}, ...content) {
  return fill(configure(document.createElement(tag), attributes), ...content);
}

/**
 * Makes an SVG element.
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
export function svg(tag, attributes, ...content) {
  return fill(configure(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), ...content);
}

/**
 * Makes target's children equal to source's while keeping the nodes that stay,
 * so that focus and selection survive a refresh. An element is reused only for
 * one with the same data-key. Of event handlers, only onclick is carried over.
 * @param {Element} target
 * @param {Element} source
 */
export function morph(target, source) {
  const current = [...target.childNodes];
  const wanted = [...source.childNodes];
  current.slice(wanted.length).forEach((node) => node.remove());
  wanted.forEach((next, index) => {
    const node = current[index];
    if (!node) target.append(next);
    else if (node instanceof Element && next instanceof Element && interchangeable(node, next)) update(node, next);
    else if (node !== next && !(node instanceof Text && node.isEqualNode(next))) node.replaceWith(next);
  });
}

/** @type {(a: Element, b: Element) => boolean} */
const interchangeable = (a, b) => a.tagName === b.tagName && a.getAttribute("data-key") === b.getAttribute("data-key");

/**
 * @param {Element} node
 * @param {Element} next
 */
function update(node, next) {
  for (const name of node.getAttributeNames()) if (!next.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of next.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  if (node instanceof HTMLElement && next instanceof HTMLElement) node.onclick = next.onclick;
  morph(node, next);
}
