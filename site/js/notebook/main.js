// Runs in JupyterLite's page: adds the way back to the site, and makes room on a phone.
import { element } from "../page.js";

/** @param {string} address From the site's top. */
const href = (address) => new URL(`../../${address}`, import.meta.url).href;

const logo = element("img", { src: href("images/logo.svg"), alt: "", width: 20, height: 20 });
const home = element("a", { href: href("index.html") }, logo, "pyweb-scatter");
const manual = element("a", { href: href("manual/index.html") }, "Manual");
document.body.append(element("nav", { id: "site", "aria-label": "Site" }, home, manual));

if (matchMedia("(width < 48rem)").matches) {
  const lab = /** @type {any} */ (window);
  while (!lab.jupyterapp) await new Promise((resolve) => setTimeout(resolve, 100)); // No event says so.
  await lab.jupyterapp.restored;
  const { shell } = lab.jupyterapp;
  // The file browser opens itself some time later. Only the visitor's own doing may open it.
  const collapse = () => shell.leftCollapsed || shell.collapseLeft();
  shell.layoutModified.connect(collapse);
  addEventListener("pointerdown", () => shell.layoutModified.disconnect(collapse), { capture: true });
  collapse();
  for (const side of ["left", "right"]) {
    if (shell.isSideTabBarVisible(side)) shell.toggleSideTabBarVisibility(side);
  }
}
