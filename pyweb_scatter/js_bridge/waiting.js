// Browsers look for finished work only now and then, unless they are given a reason to.

const IS_FIREFOX = /Firefox\//.test(globalThis.navigator?.userAgent);

export class Waiter {
  #waits = 0;
  #deadline = 0;
  #prompting = false;

  /**
   * @param {GPUDevice} device
   * @param {number} eagerMs For how long, from the start of a wait, Chromium is kept looking.
   */
  constructor(device, eagerMs) {
    this.device = device;
    this.eagerMs = eagerMs;
  }

  /**
   * Waits for work on the GPU, and prompts the browser meanwhile.
   * @template T
   * @param {Promise<T>} promise
   */
  async wait(promise) {
    this.#waits++;
    this.#deadline = performance.now() + this.eagerMs;
    if (!this.#prompting) this.#prompt();
    try {
      return await promise;
    } finally {
      this.#waits--;
    }
  }

  async #prompt() {
    this.#prompting = true;
    while (this.#waits && (IS_FIREFOX || performance.now() < this.#deadline)) {
      if (IS_FIREFOX) {
        // Firefox looks every 100 ms, and at each submit.
        await new Promise((resume) => setTimeout(resume, 1));
        this.device.queue.submit([]);
      } else {
        // Chromium looks every 2 ms, and at each message. A submit would be work to wait for.
        await roundTrip(this.device);
      }
    }
    this.#prompting = false;
  }
}

/** @param {GPUDevice} device Resolves when the browser's GPU process has answered. */
export function roundTrip(device) {
  device.pushErrorScope("validation");
  return device.popErrorScope().catch(() => null);
}
