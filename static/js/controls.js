// Makes a page's controls quicker. Everything here also works without it, by the forms' buttons.
"use strict";

onMenuChoice((menu) => menu.form.requestSubmit());

// An address holds only what the reader chose.
for (const form of document.querySelectorAll("form.sheet")) {
  form.addEventListener("formdata", ({ formData }) => {
    const columnParameters = ["columns", "measures"];
    for (const name of columnParameters) {
      const boxes = [...form.querySelectorAll(`[type=checkbox][name=${name}]`)];
      const wereChosen = new URLSearchParams(location.search).has(name);
      if (!wereChosen && boxes.every((box) => box.checked === box.defaultChecked)) formData.delete(name);
    }
    for (const name of new Set(formData.keys())) {
      if (!columnParameters.includes(name) && formData.getAll(name).every((value) => value === "")) formData.delete(name);
    }
  });
}

// The ticked models are kept in the address, and in each link that leads to another view of the table.
function withTicks(address, boxes) {
  const url = new URL(address);
  url.searchParams.delete("s");
  for (const box of boxes) url.searchParams.append("s", box.value);
  return url;
}

function removeButton(box, afterwards) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: box.dataset.name });
  button.setAttribute("aria-label", `Untick ${box.dataset.name}`);
  button.addEventListener("click", () => {
    box.checked = false;
    afterwards();
  });
  return button;
}

for (const form of document.querySelectorAll("form[data-ticks]")) {
  const compare = form.querySelector("[data-compares]");
  const show = () => {
    const boxes = [...form.querySelectorAll("[name=s]:checked")];
    form.querySelector(".ticked").replaceChildren(...boxes.map((box) => removeButton(box, showAndRefocus)));
    compare.textContent = boxes.length > 1 ? `Compare ${boxes.length} models` : "Compare with…";
    for (const link of document.querySelectorAll("a[data-keeps-ticks]")) link.href = withTicks(link.href, boxes);
    history.replaceState(null, "", withTicks(location.href, boxes));
  };
  const showAndRefocus = () => {
    show();
    compare.focus();
  };
  form.addEventListener("change", (event) => event.target.name === "s" && show());
  addEventListener("pageshow", show);
}
