// How menus behave, on a site and in its export alike.
"use strict";
document.documentElement.classList.add("scripted");

// A drop-down list applies its choice at once. Arrow keys only move through it, until Enter is pressed.
function onMenuChoice(apply) {
  for (const menu of document.querySelectorAll("select[data-applies]")) {
    let isBrowsing = false;
    menu.addEventListener("keydown", (event) => {
      const hasMoved = !menu.selectedOptions[0].defaultSelected && menu.value;
      if (event.key === "Enter" && hasMoved) apply(menu);
      isBrowsing = !["Enter", " "].includes(event.key);
    });
    menu.addEventListener("pointerdown", () => (isBrowsing = false));
    menu.addEventListener("change", () => {
      if (isBrowsing) menu.form?.querySelector(".without-script")?.classList.remove("without-script");
      else apply(menu);
    });
    // After Back, a browser would show the choice that led away from this page.
    addEventListener("pageshow", (event) => {
      if (event.persisted) menu.selectedIndex = Math.max(0, [...menu.options].findIndex((option) => option.defaultSelected));
    });
  }
}

// An open popover closes on a click elsewhere, and on Escape.
function closePopovers(except) {
  for (const open of document.querySelectorAll(".popover[open]")) open.open = open.contains(except);
}
document.addEventListener("click", (event) => closePopovers(event.target));
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  event.target.closest(".popover[open]")?.querySelector("summary").focus();
  closePopovers(null);
});
