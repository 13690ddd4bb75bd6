// Moves the raw records of an IndexedDB database to and from JSON, with no help from Cairn.

/** @typedef {{key: IDBValidKey, text?: string, base64?: string}} Entry */
/** @typedef {{name: string, version: number, stores: Record<string, Entry[]>}} Dump */

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * @param {IDBValidKey} key
 * @param {unknown} value
 * @returns {Entry}
 */
function entryOf(key, value) {
  if (typeof value === "string") return { key, text: value };
  if (!(value instanceof Uint8Array)) throw new Error(`the value of ${key} is neither a string nor a Uint8Array`);
  return { key, base64: btoa(Array.from(value, (byte) => String.fromCharCode(byte)).join("")) };
}

/**
 * @param {string} name
 * @returns {Promise<string>}
 */
export async function dump(name) {
  const database = await resultOf(indexedDB.open(name));
  /** @type {Dump} */
  const all = { name, version: database.version, stores: {} };
  for (const storeName of Array.from(database.objectStoreNames)) {
    const store = database.transaction(storeName).objectStore(storeName);
    const [keys, values] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
    all.stores[storeName] = keys.map((key, i) => entryOf(key, values[i]));
  }
  database.close();
  return JSON.stringify(all, null, 1);
}

/** @param {Dump} all */
export async function restore(all) {
  const request = indexedDB.open(all.name, all.version);
  request.onupgradeneeded = () => {
    for (const [name, entries] of Object.entries(all.stores)) {
      const store = request.result.createObjectStore(name);
      for (const { key, text, base64 } of entries) {
        store.add(text ?? Uint8Array.from(atob(base64 ?? ""), (char) => char.charCodeAt(0)), key);
      }
    }
  };
  (await resultOf(request)).close();
}
