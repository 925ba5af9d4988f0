// The playground's form. Its state lives in the address, after the #.
import { byId, copyOnClick } from "../page.js";
import { draw } from "./picture.js";

/** @import { Python } from "../python.js" */

const GRID = "[[1, 2, 3], [4, 5, 6]]";
/** @type {Record<string, Record<string, string>>} Each operator's fields, with an example. */
const EXAMPLES = {
  scatter_nd: {
    data: "[0, 0, 0, 0, 0, 0, 0]",
    indices: "[[1], [4], [1], [9], [-1], [1]]",
    updates: "[10, 20, 30, 40, 50, 60]",
    reduction: "add",
  },
  scatter_elements: {
    data: GRID,
    indices: "[[2, 2], [0, 1]]",
    updates: "[[10, 20], [30, 40]]",
    reduction: "max",
    axis: "1",
  },
  scatter: { data: GRID, indices: "[[1, 0], [1, 1]]", updates: "[[10, 20], [30, 40]]", axis: "0" },
  tensor_scatter: {
    data: GRID,
    indices: "[0, 2]",
    updates: "[[10, 20], [30, 40]]",
    axis: "1",
    mode: "circular",
  },
  gather_nd: { data: GRID, indices: "[[1, 0], [0, 2], [1, 0], [2, 0]]", batch_dims: "0" },
  gather_elements: { data: GRID, indices: "[[2, 0], [1, 1]]", axis: "1" },
  gather: { data: GRID, indices: "[1, 0, 1]", axis: "0" },
};
const ALWAYS = ["op", "dtype", "out_of_bounds"];

/** @type {HTMLFormElement} */
const form = byId("playground");
/** @type {(HTMLInputElement | HTMLSelectElement)[]} */
const fields = [...byId("playground").elements];

/** @param {Record<string, string>} state What it leaves out comes from the operator's example. */
function show(state) {
  const op = Object.hasOwn(EXAMPLES, state.op) ? state.op : "scatter_nd";
  /** @type {Record<string, string>} */
  const values = { ...EXAMPLES[op], ...state, op };
  for (const field of fields) {
    field.disabled = !(ALWAYS.includes(field.name) || field.name in EXAMPLES[op]);
    field.parentElement?.toggleAttribute("hidden", field.disabled);
    field.value = values[field.name] ?? field.value;
  }
}

const showLink = () => show(Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
const state = () => Object.fromEntries(fields.filter((f) => !f.disabled).map((f) => [f.name, f.value]));
const link = () => new URL(`#${new URLSearchParams(state())}`, location.href).href;

export function fillForm() {
  form.op.append(...Object.keys(EXAMPLES).map((op) => new Option(op)));
  form.onsubmit = (event) => event.preventDefault();
  showLink();
}

/** @param {Python} python */
export async function runPlayground(python) {
  let latest = 0;
  async function run() {
    const turn = ++latest;
    const reply = await python.call("playground.run", state()).catch((e) => ({ error: `${e}` }));
    if (turn !== latest) return;
    for (const id of ["error", "python", "result", "wgsl"]) byId(id).textContent = reply[id] ?? "";
    byId("strategy").textContent = reply.strategy ?? "Strategy and WGSL";
    byId("picture").replaceChildren(reply.picture ? draw(reply.picture) : "");
  }

  form.oninput = ({ target }) => {
    if (target === form.op) show({ op: form.op.value });
    history.replaceState(null, "", link());
    run();
  };
  addEventListener("hashchange", () => {
    showLink();
    run();
  });
  copyOnClick(byId("share"), link);
  await run();
}
