// Turns a buffer of pixels into pictures, and puts them on canvases. screen.py is the other side.

const FORMAT = "rgba8unorm";
const SHADER = `
override width: u32;
@group(0) @binding(0) var<storage, read> pixels: array<u32>;

@vertex
fn corner(@builtin(vertex_index) k: u32) -> @builtin(position) vec4f {
  return vec4f(f32(k & 1u) * 4 - 1, f32(k >> 1u) * 4 - 1, 0, 1);
}

@fragment
fn pixel(@builtin(position) at: vec4f) -> @location(0) vec4f {
  let color = unpack4x8unorm(pixels[u32(at.y) * width + u32(at.x)]);
  return vec4f(color.rgb * color.a, color.a);
}`;

export class Screen {
  #device;
  /** @type {((buffer: GPUBuffer) => ImageBitmap) | undefined} */
  #render;

  /**
   * @param {GPUDevice} device
   * @param {number} width
   * @param {number} height
   */
  constructor(device, width, height) {
    this.#device = device;
    this.width = width;
    this.height = height;
  }

  /**
   * The picture as it is now. Its pixels stay on the GPU.
   * @param {GPUBuffer} buffer Rows of RGBA bytes, from the top.
   */
  bitmap(buffer) {
    return (this.#render ??= this.#renderer())(buffer);
  }

  /** @param {GPUBuffer} buffer The same, by way of the CPU. */
  async readBitmap(buffer) {
    return createImageBitmap(await this.#read(buffer));
  }

  /**
   * @param {GPUBuffer} buffer
   * @param {number} zoom Each pixel becomes a square with this side.
   * @returns {Promise<string>} A data URL.
   */
  async png(buffer, zoom) {
    const picture = await this.readBitmap(buffer);
    const canvas = new OffscreenCanvas(this.width * zoom, this.height * zoom);
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
      canvas.getContext("2d", { willReadFrequently: true })
    );
    context.imageSmoothingEnabled = false;
    context.drawImage(picture, 0, 0, canvas.width, canvas.height);
    picture.close();
    const reader = new FileReader();
    reader.readAsDataURL(await canvas.convertToBlob());
    await new Promise((resolve) => (reader.onloadend = resolve));
    return String(reader.result);
  }

  /** @param {GPUBuffer} buffer */
  async #read(buffer) {
    const size = 4 * this.width * this.height;
    const copy = this.#device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
    const encoder = this.#device.createCommandEncoder();
    encoder.copyBufferToBuffer(buffer, 0, copy, 0, size);
    this.#device.queue.submit([encoder.finish()]);
    await copy.mapAsync(GPUMapMode.READ);
    const bytes = new Uint8ClampedArray(copy.getMappedRange().slice(0));
    copy.destroy();
    return new ImageData(bytes, this.width);
  }

  #renderer() {
    const device = this.#device;
    const canvas = new OffscreenCanvas(this.width, this.height);
    const context = /** @type {GPUCanvasContext} */ (canvas.getContext("webgpu"));
    context.configure({ device, format: FORMAT, alphaMode: "premultiplied" });
    const module = device.createShaderModule({ code: SHADER });
    const pipeline = device.createRenderPipeline({
      layout: "auto",
      vertex: { module },
      fragment: { module, targets: [{ format: FORMAT }], constants: { width: this.width } },
    });
    const layout = pipeline.getBindGroupLayout(0);
    return (/** @type {GPUBuffer} */ buffer) => {
      const group = device.createBindGroup({ layout, entries: [{ binding: 0, resource: { buffer } }] });
      const encoder = device.createCommandEncoder();
      const view = context.getCurrentTexture().createView();
      const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }] });
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      pass.draw(3);
      pass.end();
      device.queue.submit([encoder.finish()]);
      return canvas.transferToImageBitmap();
    };
  }
}

/** A canvas that shows pictures, and follows the pointer. */
export class Surface {
  #canvas;
  #context;
  /** The pointer's place, as shares of the width and the height. NaN while it is elsewhere. */
  x = NaN;
  y = NaN;

  /** @param {HTMLCanvasElement | OffscreenCanvas} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    this.#context = /** @type {ImageBitmapRenderingContext | null} */ (canvas.getContext("bitmaprenderer"));
    if (canvas instanceof OffscreenCanvas) return;
    canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => {
      [this.x, this.y] = [offsetX / canvas.clientWidth, offsetY / canvas.clientHeight];
    });
    canvas.addEventListener("pointerleave", () => (this.x = this.y = NaN));
  }

  /** @param {ImageBitmap} picture */
  paint(picture) {
    if (!this.#context) throw new TypeError("this canvas has a context already; expected an unused one");
    const { width, height } = picture;
    if (this.#canvas.width !== width || this.#canvas.height !== height) Object.assign(this.#canvas, { width, height });
    this.#context.transferFromImageBitmap(picture);
  }
}

/** Resolves when the display is ready for a picture, which it is not while the tab is hidden. */
export const nextFrame = () => new Promise((resolve) => requestAnimationFrame(resolve));
