// Makes what segue.d.ts declares out of the engine's native functions, and returns the function
// that runs a script for one message.

/// <reference path="segue.d.ts" />

/** @typedef {(first?: string, second?: string) => unknown} Native */

/** @param {Record<string, Native>} native @param {Uint8Array} memory */
(native, memory) => {
  "use strict";

  const MOST_OUTPUTS = 1000000;

  // As `Realm::Wire`.
  const [NUMBER, FIRST_SIZE, SECOND_SIZE, OUTPUTS] = [0, 1, 2, 3];
  const header = new Uint32Array(memory.buffer, 0, 4);
  const bytes = new Uint8Array(memory.buffer, header.byteLength);

  /** @param {string} text @param {number} offset @returns {boolean} Whether it is all ASCII. */
  function putOnWire(text, offset) {
    let bits = 0;
    for (let at = 0; at < text.length; ++at) bits |= bytes[offset + at] = text.charCodeAt(at);
    return bits < 0x80;
  }

  /** An array for each length, since applying a function to a typed one is slow. */
  const codes = Array.from({ length: bytes.length + 1 }, (_, size) =>
    Array.from({ length: size }, () => 0),
  );

  /** @returns {string} */
  function takeFromWire() {
    const text = codes[header[FIRST_SIZE]];
    for (let at = 0; at < text.length; ++at) text[at] = bytes[at];
    return String.fromCharCode.apply(null, text);
  }

  /** @param {any} text @returns {string} */
  function whole(text) {
    if (!text.isWellFormed()) throw new RangeError("the text has half of a surrogate pair");
    return text;
  }

  /** @param {Native} serve @param {number} number @returns {any} */
  function ask(serve, number, first = "", second = "") {
    header[NUMBER] = number;
    header[FIRST_SIZE] = first.length;
    header[SECOND_SIZE] = second.length;
    const fits =
      first.length + second.length <= bytes.length &&
      putOnWire(first, 0) &&
      putOnWire(second, first.length);
    const reply = fits ? serve() : serve(whole(first), whole(second));
    return reply === undefined ? takeFromWire() : reply;
  }

  /**
   * A slip must not put "undefined" or "[object Object]" in a patient's record.
   * @param {unknown} value @param {string} what @returns {string}
   */
  function textOf(value, what) {
    if (typeof value === "string") return value;
    if (
      Number.isFinite(value) ||
      typeof value === "boolean" ||
      typeof value === "bigint" ||
      value instanceof String
    ) {
      return String(value);
    }
    const kind =
      value === null || typeof value === "number" || value === undefined
        ? value
        : `of type ${typeof value}`;
    throw new TypeError(`${what} is ${kind}, where text is needed`);
  }

  /** @param {unknown} path */
  const pathOf = (path) => textOf(path, "the path");
  /** @param {unknown} name */
  const nameOf = (name) => textOf(name, "the name of the property");

  /** @implements {Segue.Message} */
  class Message {
    #number;

    /** @param {number} number */
    constructor(number) {
      this.#number = number;
      Object.preventExtensions(this); // Or `next.body = ...` would do nothing, and say nothing.
    }

    /** @param {unknown} message @returns {Message} */
    static copy(message) {
      if (!(message instanceof Message))
        throw new TypeError("output.append takes a message, such as input[0]");
      if (header[OUTPUTS] === MOST_OUTPUTS)
        throw new RangeError("a script may output 1,000,000 messages at most");
      // Copies of the input are only counted, and the engine makes them when it next looks.
      if (message.#number === 0) return new Message(++header[OUTPUTS]);
      return new Message((header[OUTPUTS] = ask(native.append, message.#number)));
    }

    /** @returns {string} */
    get text() {
      return ask(native.getText, this.#number);
    }
    set text(text) {
      this.setText(text);
    }

    /** @param {string} text */
    setText(text, charset = "") {
      ask(
        native.setText,
        this.#number,
        textOf(text, "the body"),
        textOf(charset, "the character set"),
      );
    }

    /** @param {string} path @returns {string} */
    getField(path) {
      return ask(native.getField, this.#number, pathOf(path));
    }

    /** @param {string} path @returns {string} */
    getRawField(path) {
      return ask(native.getRawField, this.#number, pathOf(path));
    }

    /** @param {string} path @returns {number} */
    getRepeatCount(path) {
      return ask(native.countRepeats, this.#number, pathOf(path));
    }

    /** @param {string} path @param {Segue.Value} value */
    setField(path, value) {
      const isLiteral = typeof value !== "string" && typeof value !== "object";
      ask(
        isLiteral ? native.setRawField : native.setField,
        this.#number,
        pathOf(path),
        textOf(value === null ? "" : value, "the value"),
      );
    }

    /** @param {string} path @param {string} raw */
    setRawField(path, raw) {
      ask(native.setRawField, this.#number, pathOf(path), textOf(raw, "the value"));
    }

    /** @param {string} path */
    removeField(path) {
      ask(native.removeField, this.#number, pathOf(path));
    }

    /** @param {string} segment @returns {string} */
    addSegment(segment, after = "") {
      return ask(native.addSegment, this.#number, textOf(segment, "the segment"), pathOf(after));
    }

    /** @param {string} path */
    removeSegment(path) {
      if (/[-/]/.test(path))
        throw new TypeError(
          "removeSegment takes a segment, such as OBX[2]; there is also removeField",
        );
      this.removeField(path);
    }

    /** @param {string} name @returns {string | null} */
    getProperty(name) {
      return ask(native.getProperty, this.#number, nameOf(name));
    }

    /** @param {string} name @returns {string[]} */
    getPropertyAsList(name) {
      return ask(native.listProperty, this.#number, nameOf(name));
    }

    /** @param {string} name @param {Segue.Value | readonly NonNullable<Segue.Value>[]} value */
    setProperty(name, value) {
      if (value !== null && !Array.isArray(value)) {
        ask(native.setProperty, this.#number, nameOf(name), textOf(value, "the value"));
        return;
      }
      const values = Array.from(value ?? [], (each) => textOf(each, "the value"));
      ask(native.eraseProperty, this.#number, nameOf(name));
      for (const each of values) this.addPropertyValue(name, each);
    }

    /** @param {string} name @param {NonNullable<Segue.Value>} value */
    addPropertyValue(name, value) {
      ask(native.addProperty, this.#number, nameOf(name), textOf(value, "the value"));
    }

    /** @param {string} cause */
    addError(cause) {
      ask(native.addError, 0, shown(cause));
    }
  }

  // It has no state of its own, so one serves every run.
  const input = Object.freeze([new Message(0)]);

  class Output {
    get length() {
      return header[OUTPUTS];
    }

    /** @this {Output & Record<number, Message>} @param {unknown} [message] @returns {Message} */
    append(message) {
      const copy = Message.copy(arguments.length > 0 ? message : input[0]);
      this[header[OUTPUTS] - 1] = copy;
      return copy;
    }
  }

  /** @param {unknown} part @returns {string} */
  function shown(part) {
    const isData = Array.isArray(part) || (part instanceof Object && part.constructor === Object);
    return /** @type {any} */ (isData ? JSON.stringify(part) : String(part)).toWellFormed();
  }

  /** @param {number} level @returns {(...parts: unknown[]) => void} */
  const logAt =
    (level) =>
    (...parts) =>
      void ask(native.log, level, parts.map(shown).join(" "));

  /** @type {Segue.Log} */
  const log = { debug: logAt(0), info: logAt(1), warn: logAt(2), error: logAt(3) };

  // What a row inherits, and so is asked only for a name that the header spells otherwise.
  const anyCase = new Proxy(Object.freeze({}), {
    get(plain, name, row) {
      const wanted = String(name).toLowerCase();
      const column = Object.keys(row).find((each) => each.toLowerCase() === wanted);
      return column === undefined ? Reflect.get(plain, name) : row[column];
    },
  });

  /** @type {typeof globalThis.lookup} */
  function lookup(table, wanted) {
    const pairs = typeof wanted === "object" && wanted !== null ? Object.entries(wanted) : [];
    const query = (pairs.length > 0 ? pairs.flat() : [wanted]).map((each) =>
      textOf(each, "the value to look up"),
    );
    /** @type {string[] | undefined} */
    const cells = ask(
      native.lookUp,
      pairs.length,
      textOf(table, "the table"),
      query.join("\0"),
    )?.split("\0");
    if (cells === undefined) return null;
    const columns = [];
    for (let at = 0; at + 1 < cells.length; at += 2) columns.push([cells[at], cells[at + 1]]);
    return Object.setPrototypeOf(Object.fromEntries(columns), anyCase);
  }

  let lastThrow = 0;

  Object.assign(globalThis, {
    log,
    lookup,
    console: { ...log, log: log.info },
    $throwsAt: (/** @type {number} */ line) => void (lastThrow = line),
    $classes: [Message, Output], // So that they are frozen too.
  });

  return (/** @type {(input: readonly Message[], output: Output) => void} */ script) => {
    lastThrow = 0;
    try {
      const output = new Output();
      script(input, output);
      if (output.length in output) throw new TypeError("a message is output only by output.append");
    } catch (error) {
      // A cause is logged, and JSON.parse would quote from the message.
      const cause = shown(error).replace(
        /^(SyntaxError: JSON Parse error: [^"']*?) ?["'].*/s,
        "$1",
      );
      const stack = error instanceof Error ? error.stack : "";
      ask(native.reportException, 0, cause, `${stack}\nsegue-script:${lastThrow}`);
    }
  };
};
