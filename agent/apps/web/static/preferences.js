// What this browser remembers. Storage can be turned off, and then the defaults hold.

export function preference(name) {
  try {
    return localStorage.getItem(`wikimem.${name}`);
  } catch {
    return null;
  }
}

export function prefer(name, value) {
  try {
    if (value === null) localStorage.removeItem(`wikimem.${name}`);
    else localStorage.setItem(`wikimem.${name}`, value);
  } catch {
    // The choice still holds until the page is left.
  }
}

export function applyTheme(theme = preference("theme")) {
  document.documentElement.style.colorScheme = theme ?? "light dark";
}

// Choosing what the system has anyway goes back to following the system.
export function toggleTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const isChosen = document.documentElement.style.colorScheme === (system === "dark" ? "light" : "dark");
  const theme = isChosen ? null : system === "dark" ? "light" : "dark";
  prefer("theme", theme);
  applyTheme(theme);
}
