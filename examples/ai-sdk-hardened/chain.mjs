// Retries and fallback, in one layer: the SDK's own retries are off.
import { setTimeout as sleep } from "node:timers/promises";
import { tokensIn } from "./compaction.mjs";
import { Failure } from "./failure.mjs";
import { streamReply } from "./reply.mjs";

/** @import * as kit from "turndrill" */
/** @import {Request} from "./reply.mjs" */

/** The failures that waiting may cure. */
const transient = ["connection", "server", "overloaded", "rate_limit", "stall", "broken_stream"];
/** The failures that are the request's or the model's own, so that the next provider is not asked. */
const final = ["overflow", "refusal", "empty", "limit"];
/** A provider that asks for a longer wait is passed over. */
const longestWaitMs = 60_000;

/** The providers of one prompt. After a fallback it stays with the one that answered. */
export class Chain {
  #at = 0;
  /** @type {Map<string, string>} The last X-Turn-State of each provider. */
  turnStates = new Map();

  /** @param {kit.Session} session @param {Map<string, number>} waits @param {AbortSignal} signal */
  constructor(session, waits, signal) {
    this.session = session;
    this.waits = waits;
    this.signal = signal;
  }

  get provider() {
    return this.session.settings.providers[this.#at];
  }

  /**
   * Gets one whole reply, or throws the last Failure.
   * @param {(provider: kit.Provider) => Request} requestFor
   * @param {boolean} shown Whether the user sees the reply's text.
   */
  async ask(requestFor, shown) {
    for (; ; this.#at++) {
      try {
        return await this.#retry(requestFor(this.provider), shown);
      } catch (error) {
        const next = this.session.settings.providers[this.#at + 1];
        if (!(error instanceof Failure) || final.includes(error.class) || !next) throw error;
        this.session.emit({ type: "fallback", from: this.provider.name, to: next.name });
      }
    }
  }

  /** @param {Request} request @param {boolean} shown */
  async #retry(request, shown) {
    const { max_attempts, backoff_ms } = this.session.settings.retry;
    const backend = this.provider.base_url; // a wait holds for a backend that is listed twice
    for (let attempt = 1; ; attempt++) {
      const asked = (this.waits.get(backend) ?? 0) - Date.now();
      if (asked > longestWaitMs) throw new Failure("rate_limit", `${this.provider.name} asked for ${asked} ms of rest`);
      const backoff = attempt > 1 ? backoff_ms * 2 ** (attempt - 2) * (1 + Math.random() / 4) : 0;
      if (asked > 0 || backoff > 0) await sleep(Math.max(asked + 1, backoff), undefined, { signal: this.signal });
      try {
        return await streamReply(this, request, shown);
      } catch (error) {
        if (!(error instanceof Failure) || !transient.includes(error.class)) throw error;
        if (tokensIn(request) > error.tokenQuota) throw new Failure("overflow", error.message);
        if (error.waitMs) this.waits.set(backend, Date.now() + error.waitMs);
        if (attempt >= max_attempts) throw error;
      }
    }
  }
}
