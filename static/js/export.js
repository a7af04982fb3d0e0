// Takes the place of controls.js in a static export, where no server answers a form.
"use strict";

for (const form of document.forms) form.addEventListener("submit", (event) => event.preventDefault());

// Each choice's value is its page.
onMenuChoice((menu) => location.assign(menu.value));

const search = document.querySelector("input[type=search]");
if (search) {
  const bare = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}.]/gu, "");
  const nothing = Object.assign(document.createElement("p"), { className: "notice", textContent: "No model matches." });
  const narrow = () => {
    const words = search.value.split(/\s+/).map(bare);
    for (const row of search.form.querySelectorAll("tr.entry")) {
      row.hidden = !words.every((word) => bare(row.querySelector(".name").textContent).includes(word));
    }
    for (const band of search.form.querySelectorAll("tbody")) band.hidden = !band.querySelector("tr.entry:not([hidden])");
    if (search.form.querySelector("tr.entry:not([hidden])")) nothing.remove();
    else search.form.append(nothing);
    // The search goes along to the same table in another order.
    for (const link of document.querySelectorAll("thead a")) link.search = search.value && new URLSearchParams({ q: search.value });
  };
  search.value = new URLSearchParams(location.search).get("q") ?? "";
  search.addEventListener("input", narrow);
  narrow();
}

for (const code of document.querySelectorAll("code[data-badge]")) {
  const picture = document.querySelector("img.badge");
  code.textContent = `[![${code.dataset.badge}](${picture.src})](${location.href})`;
}
