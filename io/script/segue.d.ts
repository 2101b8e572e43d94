// What a Segue script can use. For an editor, copy this file beside the scripts and begin each with
//   /// <reference path="segue.d.ts" />

declare namespace Segue {
  /** A number or a boolean is written to JSON as such. `null` is an empty value. */
  type Value = string | number | bigint | boolean | null;

  /** A path is one of HL7, a JSON Pointer, an XPath, or a name from the message's definition. */
  interface ReadOnlyMessage {
    /** The whole body, decoded by its character set. */
    readonly text: string;

    /** The value without escapes, or "" if it is missing. */
    getField(path: string): string;

    /** The value in its format's own syntax: with all repetitions, as JSON, or as markup. */
    getRawField(path: string): string;

    /** The segments of a name, repetitions of a field, members of an array, or XML nodes. */
    getRepeatCount(path: string): number;

    /** The first value. */
    getProperty(name: string): string | null;
    getPropertyAsList(name: string): string[];
  }

  interface Message extends ReadOnlyMessage {
    text: string;

    /** Sets the body, in this character set if one is given. */
    setText(text: string, charset?: string): void;

    /** Writes one value, escaping whatever would be taken for structure. */
    setField(path: string, value: Value): void;
    setRawField(path: string, raw: string): void;
    removeField(path: string): void;

    /** Adds a name alone or a whole segment, by default at the end. Returns its path. */
    addSegment(segment: string, after?: string): string;
    removeSegment(path: string): void;

    /** Replaces all its values. `null` removes it. */
    setProperty(name: string, value: Value | readonly NonNullable<Value>[]): void;
    addPropertyValue(name: string, value: NonNullable<Value>): void;

    /** Fails the input message once the script has ended. Nothing is output. */
    addError(cause: string): void;
  }

  interface Output extends ArrayLike<Message> {
    /** Adds a copy, by default of `input[0]`, and returns it. */
    append(message?: ReadOnlyMessage): Message;
  }

  interface Log {
    /** Shown only by `segue test`. */
    debug(...parts: unknown[]): void;
    info(...parts: unknown[]): void;
    warn(...parts: unknown[]): void;
    error(...parts: unknown[]): void;
  }

  /** By the names of its columns, in any letter case. */
  type Row = Readonly<Record<string, string>>;
}

declare const input: readonly [Segue.ReadOnlyMessage];

/** What is appended goes on, in that order. If nothing is, the message is dropped. */
declare const output: Segue.Output;

declare const log: Segue.Log;

/** The row with this key, or with these values in these columns. */
declare function lookup(
  table: string,
  wanted: string | number | Readonly<Record<string, string | number>>,
): Segue.Row | null;
