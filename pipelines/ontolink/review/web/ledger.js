// Keeps the state and a store in step.
//
// A store holds the record as one SSSOM text with a revision. `read(revision)` gives {revision, text}, or null if nothing is newer.
// `write(text, revision)` gives the new revision once the text is safe, or null if another tab wrote first.

import { initialState, reduce } from "./actions.js";
import { NO_RECORD, readRecord, writeRecord } from "./record.js";
import { SssomWriter, readSssom } from "./sssom.js";

export class Ledger {
  /** What the page shows: the saved state, with the pending actions applied. */
  state = initialState(NO_RECORD);
  saved = this.state;
  pending = [];
  /** Why the store could not be reached, if so. */
  fault = null;
  project = null;
  onChange = () => {};

  #revision = null;
  #isBusy = false;

  constructor(store, prefixes) {
    Object.assign(this, { store, prefixes });
  }

  /** Applies an action, and starts saving. With `silently`, the caller draws the page itself. */
  dispatch(action, { silently = false } = {}) {
    const before = this.state;
    this.state = reduce(this.project, before, action);
    if (this.state.record !== before.record || this.state.outcome.isOvertaken) this.pending.push(action);
    if (!silently) this.onChange();
    this.sync();
    return this.state.outcome;
  }

  /** The record as SSSOM, whether or not it is saved. */
  text() {
    return writeRecord(this.state.record, this.header, this.writer);
  }

  /** Takes in a stored text. Pending actions run again on it, so that they build on what another tab did. */
  receive({ revision, text }) {
    const table = this.prefixes.adopt(readSssom(text));
    this.saved = { ...this.saved, record: readRecord(table, this.prefixes) };
    this.state = this.pending.reduce((state, action) => reduce(this.project, state, action), this.saved);
    [this.#revision, this.header, this.writer] = [revision, table.header, new SssomWriter(table, this.prefixes)];
  }

  async #exchange() {
    const [state, count] = [this.state, this.pending.length];
    const revision = count ? await this.store.write(this.text(), this.#revision) : null;
    if (revision !== null) {
      [this.saved, this.#revision] = [state, revision];
      this.pending.splice(0, count);
      return true;
    }
    const newer = await this.store.read(this.#revision);
    if (newer) this.receive(newer);
    return Boolean(newer);
  }

  /** Saves what is pending, or else looks for another tab's changes. After a fault, the next call tries again. */
  async sync() {
    if (this.#isBusy) return;
    this.#isBusy = true;
    try {
      do {
        if ((await this.#exchange()) || this.fault) {
          this.fault = null;
          this.onChange();
        }
      } while (this.pending.length);
    } catch (error) {
      const isNews = this.fault !== error.message;
      this.fault = error.message;
      if (isNews) this.onChange();
    } finally {
      this.#isBusy = false;
    }
  }
}
