// Draws a square of counts from its GPU buffer. This runs in the worker, beside Python.

const CODE = `
override side: u32;
override brightest: f32;
@group(0) @binding(0) var<storage, read> counts: array<i32>;

@vertex
fn corner(@builtin(vertex_index) k: u32) -> @builtin(position) vec4f {
  return vec4f(f32(k & 1u) * 4 - 1, f32(k >> 1u) * 4 - 1, 0, 1);
}

@fragment
fn pixel(@builtin(position) at: vec4f) -> @location(0) vec4f {
  let level = log(1 + f32(counts[u32(at.y) * side + u32(at.x)])) / log(brightest);
  let heat = level * level;
  return vec4f(1.9 * heat, level * (1.1 * heat + 0.25), 0.75 * sin(3 * level) + 0.5 * heat, 1);
}`;

const FORMAT = "rgba8unorm";

/**
 * @param {GPUDevice} device
 * @param {OffscreenCanvas} canvas
 */
function onCanvas(device, canvas) {
  const context = /** @type {GPUCanvasContext} */ (canvas.getContext("webgpu"));
  context.configure({ device, format: FORMAT });
  return { texture: () => context.getCurrentTexture(), async show() {} };
}

/**
 * Chromium destroys a software device that presents to a canvas, so its pixels are carried there.
 * @param {GPUDevice} device
 * @param {OffscreenCanvas} canvas
 */
function besideCanvas(device, canvas) {
  const { width } = canvas;
  const [size, bytesPerRow] = [[width, width], 4 * width];
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const texture = device.createTexture({ size, format: FORMAT, usage });
  const buffer = device.createBuffer({
    size: bytesPerRow * width,
    usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
  });
  async function show() {
    const encoder = device.createCommandEncoder();
    encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, size);
    device.queue.submit([encoder.finish()]);
    await buffer.mapAsync(GPUMapMode.READ);
    const pixels = new ImageData(new Uint8ClampedArray(buffer.getMappedRange()), width);
    canvas.getContext("2d")?.putImageData(pixels, 0, 0);
    buffer.unmap();
  }
  return { texture: () => texture, show };
}

/**
 * @param {GPUDevice} device
 * @param {OffscreenCanvas} canvas
 * @param {GPUBuffer} buffer
 * @param {number} brightest The count that shows as white.
 * @param {boolean} isSoftware
 * @returns {() => Promise<void>}
 */
export function painter(device, canvas, buffer, brightest, isSoftware) {
  const target = (isSoftware ? besideCanvas : onCanvas)(device, canvas);
  const constants = { side: canvas.width, brightest };
  const module = device.createShaderModule({ code: CODE });
  const pipeline = device.createRenderPipeline({
    layout: "auto",
    vertex: { module },
    fragment: { module, targets: [{ format: FORMAT }], constants },
  });
  const group = device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: [{ binding: 0, resource: { buffer } }],
  });
  return () => {
    const encoder = device.createCommandEncoder();
    const view = target.texture().createView();
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }],
    });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.draw(3);
    pass.end();
    device.queue.submit([encoder.finish()]);
    return target.show();
  };
}
