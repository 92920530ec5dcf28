// Light or dark: the system's choice, until the reader makes one.

import { useState } from "../lib/dom.js";
import { button } from "./parts.js";

const themeKey = "dlq.theme";
const themes = ["system", "light", "dark"];

const theme = () => localStorage.getItem(themeKey) ?? themes[0];

export function applyTheme() {
  document.documentElement.dataset.theme = theme();
}

export function ThemeButton() {
  const [shown, setShown] = useState(theme);
  return button(`Theme: ${shown}`, () => {
    localStorage.setItem(themeKey, themes[(themes.indexOf(shown) + 1) % themes.length]);
    applyTheme();
    setShown(theme());
  }, "quiet");
}
