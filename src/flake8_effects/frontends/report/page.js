"use strict";

const tools = [...document.querySelectorAll("tbody")];
const filters = [...document.querySelectorAll("[data-filter]")];
const steps = document.querySelector("#steps").content.children;
const search = document.querySelector("#search");
const clear = document.querySelector("#clear");
const isPressed = (filter) => filter.ariaPressed === "true";
const toggleOf = (tool) => tool.querySelector("[aria-expanded]");

function applyFilters() {
  const wanted = filters.filter(isPressed).map((each) => each.dataset.filter);
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const tool of tools) {
    const has = tool.dataset.filters.split(" ");
    const text = tool.dataset.words.toLowerCase();
    const fits = wanted.every((each) => has.includes(each));
    tool.hidden = !(fits && words.every((each) => text.includes(each)));
  }
  const shown = tools.filter((each) => !each.hidden).length;
  document.querySelector("#count").textContent = `${shown} of ${tools.length} shown`;
  clear.hidden = !wanted.length && !words.length;
}

function setOpen(tool, isOpen) {
  toggleOf(tool).ariaExpanded = String(isOpen);
  tool.querySelector(".more").hidden = !isOpen;
}

function fillChain({ target }) {
  if (target.querySelector("ol")) return;
  const chain = document.createElement("ol");
  chain.append(...target.dataset.steps.split(" ").map((each) => steps[each].cloneNode(true)));
  const outcome = document.createElement("i");
  outcome.textContent = target.dataset.outcome;
  chain.lastChild.firstChild.append(" ", outcome);
  target.append(chain);
}

function moveAmongTools(event) {
  const shown = tools.filter((each) => !each.hidden);
  const at = shown.findIndex((each) => toggleOf(each) === event.target);
  const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: shown.length - 1 }[event.key];
  if (at >= 0 && shown[to]) {
    event.preventDefault();
    toggleOf(shown[to]).focus();
  }
}

function start() {
  for (const filter of filters) {
    filter.addEventListener("click", () => {
      filter.ariaPressed = String(!isPressed(filter));
      applyFilters();
    });
  }
  for (const tool of tools) {
    tool.querySelector(".summary").addEventListener("click", (event) => {
      const isSelecting = event.target !== toggleOf(tool) && !getSelection().isCollapsed;
      if (!isSelecting) setOpen(tool, toggleOf(tool).ariaExpanded !== "true");
    });
  }
  search.addEventListener("input", applyFilters);
  clear.addEventListener("click", () => {
    for (const filter of filters) filter.ariaPressed = "false";
    search.value = "";
    search.focus();
    applyFilters();
  });
  document.addEventListener("toggle", fillChain, true);
  document.addEventListener("keydown", (event) => {
    const tool = event.target.closest("tbody");
    if (event.key === "/" && event.target !== search) {
      event.preventDefault();
      search.focus();
    } else if (event.key === "Escape" && tool) {
      toggleOf(tool).focus();
      setOpen(tool, false);
    } else {
      moveAmongTools(event);
    }
  });
  applyFilters();
}

if (tools.length) start();
