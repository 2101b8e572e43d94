/** An HL7 message cut into fields, which stay as they are written, escapes and all. */
export interface Hl7 {
  separator: string;
  escape?: string;
  segments: Segment[];
}

export interface Segment {
  name: string;
  /** As in a field path: `PID`, or `OBX[2]`. */
  path: string;
  /** By their numbers, so that the name is at 0. */
  fields: string[];
  start: number;
  end: number;
}

export function isHeader(name: string): boolean {
  return ["MSH", "FHS", "BHS"].includes(name);
}

export function parse(body: string): Hl7 | undefined {
  const [, separator, marks] = /^\s*(?:MSH|FHS|BHS)([^\w\s])(.{0,3})/.exec(body) ?? [];
  if (!separator) return undefined;
  const seen = new Map<string, number>();
  // A line feed ends a segment only in a message without carriage returns, or right after one.
  const lines = body.includes("\r") ? /[^\s][^\r]*/g : /[^\s][^\n]*/g;
  const segments = [...body.matchAll(lines)].map(({ 0: line = "", index: start = 0 }): Segment => {
    const fields = line.split(separator);
    const name = fields[0] ?? "";
    if (isHeader(name)) fields.splice(1, 0, separator);
    const number = (seen.get(name) ?? 0) + 1;
    seen.set(name, number);
    return {
      name,
      path: number > 1 ? `${name}[${number}]` : name,
      fields,
      start,
      end: start + line.length,
    };
  });
  return { separator, escape: marks?.split(separator)[0]?.[2], segments };
}

/** No other character moves. */
export function withField(
  body: string,
  { separator, escape }: Hl7,
  segment: Segment,
  number: number,
  value: string,
): string {
  const fields = [...segment.fields];
  fields[number] = value.split(separator).join(escape ? `${escape}F${escape}` : "");
  if (isHeader(segment.name)) fields.splice(1, 1);
  return body.slice(0, segment.start) + fields.join(separator) + body.slice(segment.end);
}
