// Usage: node hl7.js PACKAGES simple-hl7|medplum five|tag FILE
// Prints the nanoseconds a message, and the sum of the bytes that one pass has read.

/// <reference path="node.d.ts" />

"use strict";

const [packages, library, job, file] = process.argv.slice(2);

/** @typedef {Record<string, (text: string) => string[]>} Jobs */

/** @returns {Jobs} */
function simpleHl7() {
  const parser = new (require(`${packages}/node_modules/simple-hl7`).Parser)();
  // Its getComponent finds nothing in a field that repeats.
  /** @param {any} segment @param {number} number @returns {string} */
  const first = (segment, number) => segment.getField(number, 1).split("^", 1)[0];
  return {
    five(text) {
      const message = parser.parse(text);
      const patient = message.getSegment("PID");
      return [
        message.header.getComponent(7, 1),
        message.header.getField(8),
        first(patient, 3),
        patient.getComponent(5, 1),
        message.getSegments("OBX")[2].getField(5),
      ];
    },
    tag(text) {
      const message = parser.parse(text);
      const properties = {
        Result: `${message.header.getComponent(2, 1)}/${first(message.getSegment("PID"), 3)}`,
      };
      return [properties.Result];
    },
  };
}

/** @returns {Jobs} */
function medplum() {
  Reflect.set(globalThis, "WebSocket", Reflect.get(globalThis, "WebSocket") ?? class {}); // Before Node.js 22
  const { Hl7Message } = require(`${packages}/node_modules/@medplum/core`);
  return {
    five(text) {
      const message = Hl7Message.parse(text);
      const header = message.getSegment("MSH");
      const patient = message.getSegment("PID");
      // By its place, since asking for the third OBX would parse them all.
      return [
        header.getComponent(9, 1),
        header.getComponent(10, 1),
        patient.getComponent(3, 1),
        patient.getComponent(5, 1),
        message.getSegment(6).getComponent(5, 1),
      ];
    },
    tag(text) {
      const message = Hl7Message.parse(text);
      const properties = {
        Result: `${message.getSegment("MSH").getComponent(4, 1)}/${message.getSegment("PID").getComponent(3, 1)}`,
      };
      return [properties.Result];
    },
  };
}

const work = (library === "medplum" ? medplum() : simpleHl7())[job];

/** @type {string[]} */
const messages = require("fs").readFileSync(file, "latin1").split("\n").slice(0, -1);

/** @param {number} milliseconds @returns {number} Nanoseconds a message. */
function time(milliseconds) {
  const start = performance.now();
  let count = 0;
  while (performance.now() - start < milliseconds) {
    for (const text of messages) count += Math.sign(work(text).length);
  }
  return (1e6 * (performance.now() - start)) / count;
}

time(500);
console.log(
  time(200),
  [...messages.flatMap(work).join("")].reduce((sum, each) => sum + each.charCodeAt(0), 0),
);
