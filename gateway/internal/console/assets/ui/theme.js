// Light or dark: the system's choice, until the reader makes one.

import { button } from "./parts.js";

const themeKey = "dlq.theme";
const themes = ["system", "light", "dark"];

const theme = () => localStorage.getItem(themeKey) ?? themes[0];

export function applyTheme() {
  document.documentElement.dataset.theme = theme();
}

export function themeButton() {
  const control = button(`Theme: ${theme()}`, () => {
    localStorage.setItem(themeKey, themes[(themes.indexOf(theme()) + 1) % themes.length]);
    applyTheme();
    control.textContent = `Theme: ${theme()}`;
  }, "quiet");
  return control;
}
