// Suggests only the chosen provider's models. Without this, all are suggested, each with its provider.
"use strict";

const providerMenu = document.querySelector("[name=provider]");
const suggestions = document.querySelector("#models");
const everyModel = [...suggestions.options];

function suggestModels() {
  suggestions.replaceChildren(...everyModel.filter((option) => option.dataset.provider === providerMenu.value));
}
providerMenu.addEventListener("change", suggestModels);
addEventListener("pageshow", suggestModels);
