import { decorateCode } from "../code.js";

decorateCode("article pre");
// On a phone the contents are a strip, which may be longer than the screen.
document.querySelector("#contents [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
