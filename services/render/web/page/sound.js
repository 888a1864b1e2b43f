// Plays the mixer's blocks end to end. An audio worklet would need HTTPS away from loopback.

const RATE_HZ = 48000;
// What is held in hand against a late block.
const LEAD_FRAMES = 0.04 * RATE_HZ;
// Past this, blocks are dropped until the delay is back at the lead.
const AHEAD_FRAMES_MAX = 0.15 * RATE_HZ;

export class Sound {
  #open;
  #context = null;
  #socket = null;
  #connected = false;
  #next = 0;
  #dropping = false;

  constructor(open) {
    this.#open = open;
  }

  // Browsers allow sound only from a gesture.
  start() {
    this.#context ??= new AudioContext({ sampleRate: RATE_HZ, latencyHint: "interactive" });
    if (this.#context.state !== "running") this.#context.resume();
    this.#settle();
  }

  setConnected(connected) {
    this.#connected = connected;
    this.#settle();
  }

  #settle() {
    if (!this.#connected) {
      this.#socket?.close();
      this.#socket = null;
    } else if (this.#context && !(this.#socket?.readyState <= WebSocket.OPEN)) {
      this.#socket = this.#open();
      this.#socket.onmessage = ({ data }) => this.#play(new Int16Array(data));
    }
  }

  #play(samples) {
    const context = this.#context;
    if (context.state !== "running") return;
    const now = Math.ceil(context.currentTime * RATE_HZ);
    if (this.#next <= now) this.#next = now + LEAD_FRAMES;
    this.#dropping = this.#next - now > (this.#dropping ? LEAD_FRAMES : AHEAD_FRAMES_MAX);
    if (this.#dropping) return;
    const buffer = context.createBuffer(2, samples.length / 2, RATE_HZ);
    for (const channel of [0, 1]) {
      const row = buffer.getChannelData(channel);
      for (let at = 0; at < row.length; at++) row[at] = samples[2 * at + channel] / 32767;
    }
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.start(this.#next / RATE_HZ);
    this.#next += buffer.length;
  }
}
