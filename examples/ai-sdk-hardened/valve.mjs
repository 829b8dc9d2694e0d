// The valve: it breaks a long turn before the window fills, and arms a prompt that carries the work on.
import { Failure } from "./failure.mjs";

/** @import * as kit from "turndrill" */
/** @import {Reply} from "./reply.mjs" */

/** How far a turn that starts over the trigger must grow to break. */
const growth = 20_000;
const carryOn = "The history was shortened. Carry on with the task, and repeat no step that is done.";

export class Valve {
  counters = { midturn_breaks: 0, provider_compactions: 0, needs_rebuild: false };
  /** @type {string | undefined} The armed prompt, until a reply to it is committed. */
  continuation;
  #continuations = 0;
  /** @type {{cause?: number, first?: number, wasUnder?: boolean, warned?: boolean}} The cause is the reading that armed it. */
  #turn = {};
  #session;

  /** @param {kit.Session} session */
  constructor(session) {
    this.#session = session;
  }

  startPrompt() {
    this.continuation = undefined;
    this.#continuations = 0;
    this.#turn = {};
  }

  /** Takes the reading of a reply that was committed. @param {Reply} reply @param {kit.Model} model Who gave it. */
  read({ inputTokens: reading, calls, compactions }, model) {
    const turn = this.#turn;
    this.continuation = undefined;
    this.counters.provider_compactions += compactions;
    if (!reading) {
      if (!turn.warned) this.#warn("no_usage", "the provider reports no usage, so the valve has no reading");
      turn.warned = true;
      return;
    }
    turn.first ??= reading;
    if (reading < this.#session.trigger(model)) {
      turn.wasUnder = true;
      return;
    }
    const rebuildWasFutile = turn.first >= (turn.cause ?? Infinity);
    if (rebuildWasFutile || !(turn.wasUnder || reading - turn.first >= growth)) return;

    this.counters.midturn_breaks++;
    this.counters.needs_rebuild = true;
    this.#turn = { cause: reading };
    if (calls.length > 0) {
      this.continuation = carryOn;
      this.#continuations++;
    }
    this.#session.emit({ type: "context_break", reading, continuation: this.continuation });
  }

  checkCap() {
    const cap = this.#session.settings.context.max_continuations;
    if (this.#continuations <= cap) return;
    const message = `the task needs more than ${cap} continuations`;
    this.continuation = undefined;
    this.#warn("continuation_cap", message);
    throw new Failure("limit", message);
  }

  rebuilt() {
    this.counters.needs_rebuild = false;
  }

  /** @param {string} code @param {string} message */
  #warn(code, message) {
    this.#session.emit({ type: "warning", code, message });
  }
}
