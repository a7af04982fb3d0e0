// Keeps a [data-live] part of the page current. Status 205 means: load the whole page again.
"use strict";

// A change in mid-click would swallow the click, and a reload would cut short the way to the next page.
// Only a form is waited for without end, since a link may turn out to be a download.
let leaveAloneUntil = 0;
const leaveAloneFor = (seconds) => (leaveAloneUntil = Math.max(leaveAloneUntil, Date.now() + 1000 * seconds));
addEventListener("pointerdown", () => leaveAloneFor(1.5));
addEventListener("click", (event) => event.target.closest("a[href]") && leaveAloneFor(1.5));
addEventListener("beforeunload", () => leaveAloneFor(10));
addEventListener("submit", (event) => event.target.method === "post" && leaveAloneFor(Infinity));
addEventListener("pageshow", (event) => event.persisted && (leaveAloneUntil = 0));

async function follow(part) {
  let shown = "";
  for (let delay = 200; ; delay = Math.min(delay * 1.12, 2000)) {
    await new Promise((resume) => setTimeout(resume, delay));
    try {
      const response = await fetch(part.dataset.live);
      const html = await response.text();
      if (Date.now() < leaveAloneUntil) continue;
      if (response.status === 205 || response.status === 404 || response.redirected) return location.reload();
      if (response.ok && html !== shown) part.innerHTML = shown = html;
    } catch {
      part.textContent = shown = "The site is not answering. Its work is kept, and this page will go on when it is back.";
    }
  }
}

document.querySelectorAll("[data-live]").forEach(follow);
