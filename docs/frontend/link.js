// The connection to the kernel: framing, heartbeats and queries.
import { decode, encode } from "@msgpack/msgpack";
import { Dealer } from "zeromq";

const HEARTBEAT_MS = 250;
// Ids pass 2^53, so 64-bit integers are BigInts in both directions. Some maps have them as keys.
const EXACT = { useBigInt64: true, mapKeyConverter: String };

export class Link {
  #socket = new Dealer({ linger: 500 });
  #sent = Promise.resolve();
  #heartbeat = setInterval(() => this.send("Heartbeat"), HEARTBEAT_MS);
  #askers = [];

  constructor(address) {
    this.#socket.connect(address);
  }

  send(type, fields = {}) {
    const head = encode({ type, version: 1, ...fields }, EXACT);
    // The socket takes one send at a time.
    this.#sent = this.#sent.then(() => this.#socket.send(head));
    this.#heartbeat.refresh();
  }

  /** Begins the handshake. Queries that were under way are never answered. */
  hello(name, kind, instance) {
    this.#askers = [];
    this.send("Hello", { name, kind, instance: BigInt(instance) });
  }

  ask(query) {
    this.send("Ask", { query });
    return new Promise((resolve) => this.#askers.push(resolve));
  }

  /** Yields each message with all of its parts, so that a column's `part` is an index. */
  async *messages() {
    for await (const parts of this.#socket) {
      const message = decode(parts[0], EXACT);
      if (message.type === "Answer") this.#askers.shift()?.(message);
      yield [message, parts];
    }
  }
}
