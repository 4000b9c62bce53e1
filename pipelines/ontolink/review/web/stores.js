// The two places where a record can be kept. ledger.js describes what a store does.

const DATABASE = "ontolink-review-2";
const FIRST_FORMAT = "ontolink-review-1-";
const CHANGED_MEANWHILE = 412;
const NOT_MODIFIED = 304;

/** Calls the server that sent this page, and turns any failure into a sentence. */
export async function callServer(path, options) {
  const reply = await fetch(path, { cache: "no-store", ...options }).catch(() => {
    throw new Error("ontolink does not answer; it may have been stopped");
  });
  if (reply.ok || [CHANGED_MEANWHILE, NOT_MODIFIED].includes(reply.status)) return reply;
  throw new Error(reply.headers.get("Content-Type")?.startsWith("text/plain") ? await reply.text() : `ontolink answered ${reply.statusText}`);
}

/** The decisions file of `ontolink review --decisions`. */
export class FileStore {
  constructor(name) {
    this.place = name;
  }

  async read(revision) {
    const reply = await callServer("decisions", { headers: revision ? { "If-None-Match": revision } : {} });
    return reply.ok ? { revision: reply.headers.get("ETag"), text: await reply.text() } : null;
  }

  async write(text, revision) {
    const reply = await callServer("decisions", { method: "PUT", body: new Blob([text]), headers: { "If-Match": revision } });
    return reply.ok ? reply.headers.get("ETag") : null;
  }
}

const resultOf = (request) =>
  new Promise((resolve, reject) => Object.assign(request, { onsuccess: () => resolve(request.result), onerror: () => reject(request.error) }));

/** The browser's own database. Until a first decision is saved, it gives the text that the page was made with. */
export class BrowserStore {
  place = "this browser";
  #database;

  constructor(key, carried) {
    Object.assign(this, { key, carried });
  }

  /** Runs `work` in one transaction, which no other tab can come between. Revisions lie apart, so that polling reads no text. */
  async #transact(mode, work) {
    try {
      this.#database ??= await resultOf(
        Object.assign(indexedDB.open(DATABASE), {
          onupgradeneeded: ({ target }) => ["revisions", "texts"].forEach((name) => target.result.createObjectStore(name)),
        }),
      );
      const transaction = this.#database.transaction(["revisions", "texts"], mode, { durability: "strict" });
      const ended = new Promise((resolve, reject) => Object.assign(transaction, { oncomplete: resolve, onabort: () => reject(transaction.error) }));
      return (await Promise.all([work(transaction.objectStore("revisions"), transaction.objectStore("texts")), ended]))[0];
    } catch (error) {
      this.#database = undefined;
      throw new Error(`this browser cannot keep decisions (${error?.name})`);
    }
  }

  read(known) {
    return this.#transact("readonly", async (revisions, texts) => {
      const revision = (await resultOf(revisions.get(this.key))) ?? 0;
      // If the browser's data is cleared meanwhile, this tab holds the only copy, and must not drop it.
      if (known !== null && (revision === known || !revision)) return null;
      return { revision, text: (await resultOf(texts.get(this.key))) ?? this.carried };
    });
  }

  write(text, known) {
    return this.#transact("readwrite", async (revisions, texts) => {
      const revision = await resultOf(revisions.get(this.key));
      if (revision && revision !== known) return null;
      texts.put(text, this.key);
      return resultOf(revisions.put(known + 1, this.key)).then(() => known + 1);
    });
  }

  /** Returns what other pages have saved in this browser, as {key, version, text}. */
  others() {
    return this.#transact("readonly", async (revisions, texts) => {
      const [keys, versions, all] = await Promise.all([revisions.getAllKeys(), revisions.getAll(), texts.getAll()].map(resultOf));
      return keys.map((key, place) => ({ key, version: versions[place], text: all[place] })).filter(({ key }) => key !== this.key);
    });
  }
}

/** Small preferences. A browser may refuse its storage, and the page then works without them. */
export const preferences = {
  get(name) {
    try {
      return localStorage.getItem(name);
    } catch {
      return null;
    }
  },
  set(name, value) {
    try {
      localStorage.setItem(name, value);
    } catch {}
  },
};

/** Returns what pages of storage format 1 have left in this browser, as {key, version, decisions}. It is never deleted. */
export function firstFormatRecords() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(FIRST_FORMAT));
  return keys.map((key) => ({ key: key.slice(FIRST_FORMAT.length), version: localStorage[key].length, decisions: JSON.parse(localStorage[key]) }));
}
