// Runs a Worker on workerd, on loopback, with the Miniflare options in the first argument. It prints the
// address, and stops when its input closes.
import { createRequire } from "node:module";

const { Miniflare } = createRequire(new URL("../../tools/", import.meta.url))("miniflare");

const miniflare = new Miniflare({
  ...JSON.parse(process.argv[2]),
  host: "127.0.0.1",
  port: 0,
  cf: false,
  telemetry: { enabled: false },
});
console.log(`listening ${(await miniflare.ready).origin}`);
process.stdin.on("end", () => miniflare.dispose()).resume();
