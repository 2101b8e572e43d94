// As much of Node.js as the peers use, so that checking their types needs no package.

declare module "fs" {
  function readFileSync(file: string, encoding: string): string;
}
declare function require(name: string): any;
declare const process: { argv: string[] };
declare const performance: { now(): number };
declare const console: { log(...parts: unknown[]): void };
