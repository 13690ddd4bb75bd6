// A Worker that runs a Go test binary, with the bucket as a global, and answers with its exit code.
import "./wasm_exec.js";
import tests from "./tests.wasm";

export default {
  /**
   * @param {Request} _request
   * @param {{ SAVES: unknown }} env
   */
  async fetch(_request, env) {
    globalThis.bucket = env.SAVES;
    const go = new globalThis.Go();
    let status = -1;
    go.argv = ["tests", "-test.v"];
    go.exit = (/** @type {number} */ code) => {
      status = code;
    };
    await go.run(new WebAssembly.Instance(tests, go.importObject));
    return new Response(`exit ${status}`);
  },
};
