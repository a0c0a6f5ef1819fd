// Plotly takes every touch for a drag. Hidden from it, a swipe scrolls and a tap is still a click.
window.hideTouchFromPlotly ??= (event) => {
  if (event.target.closest(".js-plotly-plot")) event.stopPropagation();
};
addEventListener("touchstart", hideTouchFromPlotly, { capture: true, passive: true });

// On a phone the menu covers the page, so it closes once a page is chosen.
window.closeMenu ??= (event) => {
  if (!event.target.closest('[data-testid="stSidebarNavLink"]')) return;
  setTimeout(() => document.querySelector('[data-testid="stSidebarCollapseButton"] button')?.click());
};
addEventListener("click", closeMenu, { capture: true });

// After a restart or a long sleep the server has forgotten this tab, and would miss its next
// action. Streamlit does not run the page on reconnecting, but it does on Back.
window.onReconnecting ??= new MutationObserver(([{ target }]) => {
  if (target.dataset.testConnectionState === "CONNECTED") dispatchEvent(new PopStateEvent("popstate"));
});
onReconnecting.observe(document.querySelector('[data-testid="stApp"]'), {
  attributeFilter: ["data-test-connection-state"],
});
