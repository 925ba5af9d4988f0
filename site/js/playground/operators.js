// What the playground says about each operator, and its example.

/**
 * @typedef {object} Operator
 * @property {string} about
 * @property {string} formula
 * @property {Record<string, string>} example Has each field that the operator takes.
 * @property {Record<string, string>} [labels] Its own names for fields.
 */

const GRID = "[[1, 2, 3],\n [4, 5, 6]]";
const PAIRS = "[[10, 20],\n [30, 40]]";

/** @type {Record<string, Operator>} */
export const OPERATORS = {
  scatter_nd: {
    about: "Each row of indices is one position in data. Its update is written there, or combined with what is there.",
    formula: "result[*indices[k]] ← updates[k]",
    example: { data: "[0, 0, 0, 0, 0]", indices: "[[1], [3], [1]]", updates: "[10, 20, 30]", reduction: "add" },
  },
  scatter_elements: {
    about: "Moves each update along one axis, to the position that its own index gives. NumPy calls it put_along_axis.",
    formula: "result[i, indices[i, j]] ← updates[i, j]  (axis 1)",
    example: { data: GRID, indices: "[[2, 2],\n [0, 1]]", updates: PAIRS, reduction: "max", axis: "1" },
  },
  scatter: {
    about: "ONNX’s older name for scatter_elements, with no reduction: of two updates to one place, the last wins.",
    formula: "result[indices[i, j], j] ← updates[i, j]  (axis 0)",
    example: { data: GRID, indices: "[[1, 0],\n [1, 1]]", updates: PAIRS, axis: "0" },
  },
  tensor_scatter: {
    about: "Writes a run of values into each row of a cache, from that row’s own start. A circular run wraps around.",
    formula: "result[b, write_indices[b] + t] ← update[b, t]",
    example: { data: GRID, indices: "[0, 2]", updates: PAIRS, axis: "1", mode: "circular" },
    labels: { data: "past_cache", indices: "write_indices", updates: "update" },
  },
  gather_nd: {
    about: "Each row of indices is one position in data, and the result lists what is there.",
    formula: "result[k] ← data[*indices[k]]",
    example: { data: GRID, indices: "[[1, 0], [0, 2], [1, 0]]", batch_dims: "0" },
  },
  gather_elements: {
    about: "Each index picks one element along one axis. NumPy calls it take_along_axis.",
    formula: "result[i, j] ← data[i, indices[i, j]]  (axis 1)",
    example: { data: GRID, indices: "[[2, 0],\n [1, 1]]", axis: "1" },
  },
  gather: {
    about: "Each index picks a whole slice along one axis, such as a row of a table. NumPy calls it take.",
    formula: "result[k] ← data[indices[k]]  (axis 0)",
    example: { data: "[10, 20, 30, 40, 50]", indices: "[3, 0, 3]", axis: "0" },
  },
};
