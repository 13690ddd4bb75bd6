// Reaches the games that run on this origin, over the BroadcastChannel on which persist/live listens.
//
// A message is one of
//   {kind: "roll", replyTo, id}                     every game answers {id, name, instance, saving}
//   {kind: "call", replyTo, id, instance, request}  that game answers {id} at once, and later {id, reply}
//   {kind: "leave", page}                           a page of the viewer has closed
// Answers come on the channel that replyTo names.

/**
 * @typedef {{name: string, instance: string, saving: boolean}} Running
 * @typedef {Running & {id: number, reply?: Uint8Array}} Answer
 */

/** Milliseconds to wait for answers to a roll call, for a sign that a call has arrived, and for its reply. */
const timeouts = { roll: 150, arrival: 4000, reply: 120_000 };
const replyTo = `cairn.live.${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;

/** @type {Map<number, (answer: Answer) => void>} */
const waiting = new Map();
/** @type {Map<string, string>} the instance that is being inspected, by the game's name */
const chosen = new Map();
/** @type {BroadcastChannel | undefined} */
let answers;
let lastID = 0;

/** @param {object} message */
function broadcast(message) {
  const channel = new BroadcastChannel("cairn.live");
  channel.postMessage(message);
  channel.close();
}

/**
 * Sends a message, and returns a function that stops listening for its answers.
 * @param {object} message
 * @param {(answer: Answer) => void} listener
 */
function ask(message, listener) {
  answers ??= new BroadcastChannel(replyTo);
  answers.onmessage = ({ data }) => waiting.get(data?.id)?.(data);
  lastID++;
  const id = lastID;
  waiting.set(id, listener);
  broadcast({ ...message, replyTo, id });
  return () => waiting.delete(id);
}

/** Lists the games that answer within some milliseconds. */
export async function runningGames(wait = timeouts.roll) {
  /** @type {Running[]} */
  const games = [];
  const stop = ask({ kind: "roll" }, (game) => games.push(game));
  await new Promise((resolve) => setTimeout(resolve, wait));
  stop();
  return games;
}

/** Of several tabs with one game, the one that saves is the one that is being played. @param {string} name */
async function find(name) {
  for (const wait of [timeouts.roll, 10 * timeouts.roll]) {
    const named = (await runningGames(wait)).filter((game) => game.name === name);
    const best = named.find(({ saving }) => saving) ?? named[0];
    if (best) return best.instance;
  }
  throw new Error(`no game called "${name}" is running on this origin; open the game, which must call live.Attach`);
}

/**
 * Sends a game one request of internal/viewer/link, and returns its reply.
 * @param {string} name
 * @param {Uint8Array} request
 * @returns {Promise<Uint8Array>}
 */
export async function callGame(name, request) {
  const instance = chosen.get(name) ?? (await find(name));
  chosen.set(name, instance);
  return new Promise((resolve, reject) => {
    function giveUp() {
      stop();
      chosen.delete(name); // it may have been reloaded
      reject(new Error("the game does not answer; its page may have been closed"));
    }
    let timer = setTimeout(giveUp, timeouts.arrival);
    const stop = ask({ kind: "call", instance, request }, ({ reply }) => {
      clearTimeout(timer);
      if (!reply) {
        timer = setTimeout(giveUp, timeouts.reply);
        return;
      }
      stop();
      resolve(reply);
    });
  });
}

/** Tells every game that a page has closed. @param {string} page */
export const leaveGames = (page) => broadcast({ kind: "leave", page });
