// Leaves scripts no place to keep anything from one message to the next, by freezing all that they
// can reach.

(() => {
  "use strict";

  /** @type {Set<unknown>} */
  const reachable = new Set([globalThis, Promise]); // `import()` would lead to that.

  // These keep state, or run code after the script has returned.
  for (const name of [
    "Promise",
    "WeakRef",
    "FinalizationRegistry",
    "Atomics",
    "SharedArrayBuffer",
    "WebAssembly",
  ]) {
    Reflect.deleteProperty(globalThis, name);
  }
  Reflect.deleteProperty(Array, "fromAsync");

  // These would show what the last message has matched.
  for (const name of Object.getOwnPropertyNames(RegExp)) {
    if (!/^(\$|input|multiline|last|left|right)/.test(name)) continue;
    Object.defineProperty(RegExp, name, {
      get() {
        throw new TypeError(`RegExp.${name} is not kept; use what exec or match returns`);
      },
      set: undefined,
    });
  }

  /**
   * An object cannot be assigned a property that it inherits frozen, unless that is an accessor.
   * @param {object} prototype @param {string[]} names
   */
  function keepAssignable(prototype, names) {
    for (const name of names.filter((each) => Object.hasOwn(prototype, each))) {
      const value = Reflect.get(prototype, name);
      reachable.add(value);
      Object.defineProperty(prototype, name, {
        get: () => value,
        set(own) {
          Object.defineProperty(this, name, {
            value: own,
            writable: true,
            enumerable: true,
            configurable: true,
          });
        },
      });
    }
  }

  keepAssignable(Object.prototype, ["constructor", "toString", "valueOf"]);
  for (const type of [Error, TypeError, RangeError, SyntaxError]) {
    keepAssignable(type.prototype, ["constructor", "message", "name", "toString"]);
  }

  // Their prototypes have no name, and are reached only through a value.
  /** @type {any} */
  const { Iterator, Intl } = globalThis;
  const segments = new Intl.Segmenter().segment("");
  for (const value of [
    function* () {},
    async function () {},
    async function* () {},
    [].values(),
    ""[Symbol.iterator](),
    new Map().values(),
    new Set().values(),
    "".matchAll(/x/g),
    Iterator?.from({ next() {} }),
    Iterator?.from([]).take(0),
    segments,
    segments[Symbol.iterator](),
  ]) {
    reachable.add(value);
  }

  for (const value of reachable) {
    if (value !== Object(value)) continue;
    const object = /** @type {object} */ (value);
    reachable.add(Reflect.getPrototypeOf(object));
    for (const name of Reflect.ownKeys(object)) {
      const property = Reflect.getOwnPropertyDescriptor(object, name);
      reachable.add(property?.value).add(property?.get).add(property?.set);
    }
    Object.freeze(object);
  }
})();
