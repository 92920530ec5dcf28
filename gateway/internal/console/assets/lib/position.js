// Where the reader is on a page: the scroll position and the focus, and their return after Back.

import { recall, remember, saveInHistory } from "./memory.js";

/** @typedef {{scroll: number, link: string | null}} Position */

/** @param {string} address The page that the reader is leaving. */
export function savePosition(address) {
  remember(`position ${address}`, { scroll: scrollY, link: document.activeElement?.getAttribute("href") ?? null });
}

let returningTo = "";

/**
 * Makes a link to an address act as Back would. Call it when the link is clicked.
 * @param {string} address
 */
export function returnTo(address) {
  returningTo = address;
}

/**
 * Returns where the reader was, if they have come back to this address.
 * @param {string} address
 * @returns {Position | undefined}
 */
export function earlierPosition(address) {
  const cameBack = history.state?.visited || returningTo === address;
  returningTo = "";
  saveInHistory("visited", true);
  return cameBack ? recall(`position ${address}`) : undefined;
}

/**
 * Goes to a position, and again as each part of the page arrives. Returns a function that stops it.
 * @param {HTMLElement} main
 * @param {Position} position
 */
export function restorePosition(main, { scroll, link }) {
  const observer = new MutationObserver(restore);
  function restore() {
    scrollTo(0, scroll);
    [...main.querySelectorAll("a")].find((anchor) => anchor.getAttribute("href") === link)?.focus({ preventScroll: true });
    if (!main.querySelector(".loading")) observer.disconnect();
  }
  observer.observe(main, { childList: true, subtree: true });
  restore();
  return () => observer.disconnect();
}
