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

// A reload would also throw away what the visitor has typed, so it is then left to them.
let hasTyped = false;
addEventListener("input", (event) => (hasTyped ||= event.target.form?.method === "post"));

function offerReload(part) {
  const link = Object.assign(document.createElement("a"), { href: location.pathname + location.search, textContent: "Load it again" });
  const notice = Object.assign(document.createElement("p"), { className: "notice", role: "status" });
  notice.append("This page has changed since you began to type. ", link, " when you are ready.");
  part.prepend(notice);
}

async function follow(part) {
  let shown = "";
  for (let delay = 200; ; delay = Math.min(delay * 1.12, 2000)) {
    await new Promise((resume) => setTimeout(resume, delay));
    try {
      const response = await fetch(part.dataset.live);
      const html = await response.text();
      if (Date.now() < leaveAloneUntil) continue;
      if (response.status === 205 || response.status === 404 || response.redirected) {
        return hasTyped ? offerReload(part) : location.reload();
      }
      if (response.ok && html !== shown) part.innerHTML = shown = html;
    } catch {
      part.textContent = shown = "The site is not answering. Its work is kept, and this page will go on when it is back.";
    }
  }
}

document.querySelectorAll("[data-live]").forEach(follow);
