// Counts this worker's kernel launches, and the bytes of its storage buffers.

let launches = 0;
let bytes = 0;
let peak = 0;
/** @type {WeakSet<GPUBuffer>} */
const counted = new WeakSet();

const { dispatchWorkgroups } = GPUComputePassEncoder.prototype;
GPUComputePassEncoder.prototype.dispatchWorkgroups = function (...grid) {
  launches++;
  return dispatchWorkgroups.apply(this, grid);
};

const { createBuffer } = GPUDevice.prototype;
GPUDevice.prototype.createBuffer = function (descriptor) {
  const buffer = createBuffer.call(this, descriptor);
  if (descriptor.usage & GPUBufferUsage.STORAGE) {
    counted.add(buffer);
    bytes += descriptor.size;
    peak = Math.max(peak, bytes);
  }
  return buffer;
};

const { destroy } = GPUBuffer.prototype;
GPUBuffer.prototype.destroy = function () {
  if (counted.delete(this)) bytes -= this.size;
  return destroy.call(this);
};

export function reset() {
  launches = 0;
  peak = bytes;
}
export const dispatches = () => launches;
export const peakBytes = () => peak;
