// Plain sampling from a model that `stoicgen export` wrote.
//
//   import { load } from "./stoicgen.js";
//   const model = await load();
//   const names = await model.generate({ count: 20, start: "Ash", temperature: 0.9 });

const RUNTIME = "ort.wasm.bundle.min.mjs"; // with ort-wasm-simd-threaded.wasm beside it
const RUNTIME_ONLINE = "https://cdn.jsdelivr.net/npm/onnxruntime-web@1.31.1/dist/";
const UNKNOWN = 0, NEWLINE = 1; // symbols
const MOST_ROWS = 256; // texts written at once
const PATIENCE = 1000; // items drawn in a row with none to keep, before giving up

/** `folder` holds model.json and model.onnx. `ort` is ONNX Runtime's module, if you have loaded it yourself. */
export async function load({ folder, ort } = {}) {
  const base = folder ? new URL(`${folder}`.replace(/\/?$/, "/"), globalThis.location?.href) : import.meta.url;
  const [description, weights, runtime] = await Promise.all([
    download(new URL("model.json", base)).then((response) => response.json()),
    download(new URL("model.onnx", base)).then((response) => response.arrayBuffer()),
    ort ?? loadRuntime(),
  ]);
  return new Model(runtime, await runtime.InferenceSession.create(new Uint8Array(weights)), description);
}

async function download(url) {
  const response = await fetch(url, { cache: "no-cache" }); // so that a new export is seen at once
  if (!response.ok) throw new Error(`${url} gave status ${response.status}`);
  return response;
}

async function loadRuntime() {
  const ort = await import(new URL(RUNTIME, import.meta.url).href)
    .catch(() => import(RUNTIME_ONLINE + RUNTIME))
    .catch((cause) => {
      const files = `${RUNTIME} and ort-wasm-simd-threaded.wasm`;
      throw new Error(`ONNX Runtime is out of reach. Offline, put onnxruntime-web's ${files} beside stoicgen.js.`, { cause });
    });
  ort.env.wasm.numThreads = 1; // a step is too small to share
  return ort;
}

export class Model {
  #ort; #session; #symbols; #stateSize;

  /** `description` is model.json, parsed. */
  constructor(ort, session, description) {
    this.description = description;
    this.#ort = ort;
    this.#session = session;
    this.#symbols = new Map(description.alphabet.map((character, symbol) => [character, symbol]));
    this.#stateSize = description.inputs.state.shape[1];
  }

  /** Each character's probability of following the text, as { character: probability }. */
  async probabilities(text = "") {
    const { probabilities } = await this.#read(text);
    return Object.fromEntries(this.description.alphabet.map((character, symbol) => [character, probabilities[symbol]]));
  }

  /**
   * Up to `count` texts that begin with `start`. Items all differ, so you get fewer if the model has no more.
   * Running text goes on to the first stop after `minLength` characters, and is cut at `maxLength`.
   * `random` gives numbers from 0 up to 1: pass a seeded one to repeat a result.
   */
  async generate({ count = 1, start = "", temperature = 1, minLength, maxLength, random = Math.random } = {}) {
    const given = [...start].length, isItems = this.description.kind === "items";
    maxLength ??= Math.max(this.description.max_length + given, 2 * (minLength ?? 0));
    minLength ??= Math.min(this.description.min_length + (isItems ? 0 : given), Math.ceil(maxLength / 2));
    if (!Number.isInteger(count) || count < 0) throw new RangeError(`count is ${count}; expected a whole number`);
    if (!(temperature >= 0)) throw new RangeError(`temperature is ${temperature}; expected 0 or more`);
    if (!(minLength <= maxLength)) throw new RangeError(`minLength is ${minLength}; expected ${maxLength} or less`);

    const settings = { start, given, isItems, temperature, minLength, maxLength, random };
    const prompt = await this.#read(start), texts = [], seen = new Set();
    for (let fruitless = 0; texts.length < count && fruitless < PATIENCE; ) {
      const rows = Math.min(MOST_ROWS, Math.max(count - texts.length, fruitless));
      for (const text of await this.#sample(prompt, rows, settings)) {
        fruitless++;
        if (text === null || (isItems && seen.has(text))) continue;
        fruitless = 0;
        seen.add(text);
        texts.push(text);
      }
    }
    return texts.slice(0, count);
  }

  /** A text for each row; null for an item that is too short or too long. */
  async #sample(prompt, rows, { start, given, isItems, temperature, minLength, maxLength, random }) {
    const { alphabet, stops } = this.description, size = this.#stateSize;
    const texts = Array(rows).fill(start);
    let last = prompt, live = texts.map((_, number) => ({ number, row: 0 }));
    for (let length = given; live.length; length++) {
      const going = [];
      for (const { number, row } of live) {
        const probabilities = last.probabilities.subarray(row * alphabet.length, (row + 1) * alphabet.length);
        const symbol = draw(probabilities, temperature, length > 0, random), character = alphabet[symbol];
        if (symbol === NEWLINE && (isItems || length >= minLength)) {
          if (isItems && (length < minLength || length > maxLength)) texts[number] = null;
        } else if (length >= maxLength) {
          if (isItems) texts[number] = null;
        } else {
          texts[number] += character;
          if (length + 1 < minLength || !stops.includes(character)) going.push({ number, row, symbol });
        }
      }
      if (!going.length) break;
      const state = new Float32Array(going.length * size);
      going.forEach(({ row }, place) => state.set(last.state.subarray(row * size, (row + 1) * size), place * size));
      last = await this.#step(going.map(({ symbol }) => symbol), state);
      live = going.map(({ number }, row) => ({ number, row }));
    }
    return texts;
  }

  /** One row that has read the text, with a lookalike for any character that the model doesn't know. */
  async #read(text) {
    let last = { state: new Float32Array(this.#stateSize) };
    for (const typed of this.description.prompt + text.normalize("NFC")) {
      const lookalikes = [typed, { "'": "’", "’": "'" }[typed], typed.toLowerCase(), typed.toUpperCase(), typed.normalize("NFKD")[0]];
      const symbol = this.#symbols.get(lookalikes.find((each) => this.#symbols.has(each))) ?? UNKNOWN;
      last = await this.#step([symbol], last.state);
    }
    return last;
  }

  async #step(symbols, state) {
    await yieldToPage();
    const { Tensor } = this.#ort;
    const outputs = await this.#session.run({
      symbols: new Tensor("int32", Int32Array.from(symbols), [symbols.length]),
      state: new Tensor("float32", state, [symbols.length, this.#stateSize]),
    });
    return { probabilities: outputs.probabilities.data, state: outputs.next_state.data };
  }
}

function draw(probabilities, temperature, mayEnd, random) {
  let weights = Float64Array.from(probabilities);
  weights[UNKNOWN] = 0;
  if (!mayEnd) weights[NEWLINE] = 0;
  if (temperature !== 1) {
    const peak = Math.max(...weights), power = 1 / Math.max(temperature, 1e-4);
    weights = weights.map((weight) => weight && (weight / peak) ** power);
  }
  let rest = random() * weights.reduce((sum, weight) => sum + weight);
  const symbol = weights.findIndex((weight) => (rest -= weight) < 0);
  return symbol < 0 ? NEWLINE : symbol;
}

// The runtime never gives way by itself, and a long text would freeze the page.
let lastPause = 0;
async function yieldToPage() {
  if (performance.now() - lastPause < 100 || globalThis.document?.hidden) return;
  await new Promise((resolve) => setTimeout(resolve));
  lastPause = performance.now();
}
