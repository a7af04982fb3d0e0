// An open menu closes on a click elsewhere, and on Escape.
"use strict";

function closePopovers(except) {
  for (const open of document.querySelectorAll(".popover[open]")) open.open = open.contains(except);
}
document.addEventListener("click", (event) => closePopovers(event.target));
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  event.target.closest(".popover[open]")?.querySelector("summary").focus();
  closePopovers(null);
});
