// Adds drag and drop, an early size check and a progress bar to the upload form.
"use strict";

const form = document.querySelector("form[data-limit]");
const input = form.querySelector("[type=file]");
const zone = form.querySelector(".drop");
const button = form.querySelector("button");
const meter = form.querySelector(".sending");
const problem = form.querySelector(".problem");

function complain(text) {
  problem.textContent = text;
  problem.hidden = false;
  meter.hidden = true;
  button.disabled = false;
}

function show(request) {
  if (request.status >= 400) {
    const reason = request.response?.querySelector(".refusal")?.textContent;
    return complain(reason ?? `The site refused the upload (status ${request.status}). Nothing was stored.`);
  }
  if (new URL(request.responseURL).pathname !== location.pathname) return location.assign(request.responseURL);
  complain(request.response.querySelector(".errorlist")?.textContent ?? "The upload failed. Try again.");
}

function send() {
  if (input.files[0].size > Number(form.dataset.limit)) return complain(form.dataset.tooLarge);
  const request = new XMLHttpRequest();
  request.open("POST", form.action);
  request.responseType = "document";
  request.upload.onprogress = ({ loaded, total }) => {
    meter.querySelector("progress").value = loaded / total;
    meter.querySelector("span").textContent = loaded < total ? `Sending: ${Math.floor((100 * loaded) / total)}%` : "Storing";
  };
  request.onload = () => show(request);
  request.onerror = () => complain("The upload broke off, and nothing was stored. Try again. A folder must be zipped first.");
  request.send(new FormData(form));
  problem.hidden = true;
  meter.hidden = false;
  button.disabled = true;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  send();
});
// On the whole page, since a near miss would make the browser open the file instead.
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    event.preventDefault();
    zone.classList.toggle("over", name === "dragover");
    if (name !== "drop" || button.disabled || !event.dataTransfer.files.length) return;
    if (event.dataTransfer.files.length > 1) return complain("Drop one file. Put several in a zip first.");
    input.files = event.dataTransfer.files;
    send();
  });
}
addEventListener("pageshow", () => {
  button.disabled = false;
  meter.hidden = true;
});
