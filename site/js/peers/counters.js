// Counts this worker's kernel launches, and the time for which its reads wait.

let launches = 0;
let waited = 0;

const { dispatchWorkgroups } = GPUComputePassEncoder.prototype;
GPUComputePassEncoder.prototype.dispatchWorkgroups = function (...grid) {
  launches++;
  return dispatchWorkgroups.apply(this, grid);
};

const { mapAsync } = GPUBuffer.prototype;
GPUBuffer.prototype.mapAsync = function (...range) {
  const start = performance.now();
  return mapAsync.apply(this, range).finally(() => (waited += performance.now() - start));
};

export const reset = () => void (launches = waited = 0);
export const dispatches = () => launches;
export const waitedMs = () => waited;
