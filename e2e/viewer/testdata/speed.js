// Times the viewer from inside its page, from the user's action to the rows being in the document.

const until = (condition) =>
  new Promise((done) => {
    const observer = new MutationObserver(() => {
      if (!condition()) return;
      observer.disconnect();
      done();
    });
    observer.observe(document.body, { subtree: true, childList: true, attributes: true });
  });

const rowsShown = () => document.querySelector("main .row") && !document.querySelector("main [aria-busy]");

globalThis.speed = {
  rows: 0,

  /** Starts when a file is chosen, and goes by way of the summary, as a user does. */
  firstRows: new Promise((done) => {
    const chosen = async () => {
      const start = performance.now();
      await until(() => document.querySelector(".facts"));
      document.querySelectorAll("nav a")[1].click();
      await until(rowsShown);
      done(performance.now() - start);
    };
    addEventListener("change", chosen, { capture: true, once: true });
  }),

  async address(name, value) {
    const params = new URLSearchParams(location.hash.slice(1));
    params.set(name, value);
    const start = performance.now();
    location.hash = params;
    await until(() => document.querySelector("main [aria-busy]"));
    await until(rowsShown);
    return performance.now() - start;
  },

  /** Scrolls smoothly and then by jumps, and returns the length of each task over 50 ms. */
  async scroll() {
    const long = [];
    const observer = new PerformanceObserver((list) => long.push(...list.getEntries().map((task) => task.duration)));
    observer.observe({ type: "longtask" });
    const list = document.querySelector("main .list");
    for (let frame = 0; frame < 200; frame++) {
      list.scrollTop += frame < 120 ? 100 : list.scrollHeight / 79;
      await new Promise(requestAnimationFrame);
    }
    await new Promise((done) => setTimeout(done, 200));
    observer.disconnect();
    return long;
  },
};

const parse = JSON.parse;
JSON.parse = (text) => {
  const reply = parse(text);
  speed.rows = Math.max(speed.rows, reply.result?.rows?.length ?? 0);
  return reply;
};
