// Keeps a [data-live] part of the page current. Status 205 means: load the whole page again.
"use strict";

// A reload would cut short a form that is being sent, and lose its message.
let isSending = false;
document.addEventListener("submit", (event) => (isSending = event.target.method === "post"));
window.addEventListener("pageshow", () => (isSending = false));

async function follow(part) {
  for (let delay = 200; ; delay = Math.min(delay * 1.12, 2000)) {
    await new Promise((resume) => setTimeout(resume, delay));
    try {
      const response = await fetch(part.dataset.live);
      if (isSending) continue;
      if (response.status === 205 || response.status === 404 || response.redirected) return location.reload();
      if (response.ok) part.innerHTML = await response.text();
    } catch {
      part.textContent = "The site is not answering. Its work is kept, and this page will go on when it is back.";
    }
  }
}

document.querySelectorAll("[data-live]").forEach(follow);
