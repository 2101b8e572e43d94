type Units = [size: number, name: string][];

const figures = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

function scaled(value: number, units: Units): string {
  const [size, name] = units.reduce((best, unit) => (value >= unit[0] ? unit : best));
  return `${figures.format(value / size)} ${name}`;
}

export function count(value: number): string {
  return value.toLocaleString("en");
}

export function counted(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function rate(perSecond?: number): string {
  if (perSecond === undefined) return "–";
  return `${perSecond.toLocaleString("en", { maximumFractionDigits: perSecond < 10 ? 1 : 0 })}/s`;
}

export function percent(share: number): string {
  return `${figures.format(share * 100)}%`;
}

export function duration(ns?: number | null): string {
  if (ns === undefined || ns === null) return "–";
  return scaled(ns, [
    [1, "ns"],
    [1e3, "µs"],
    [1e6, "ms"],
    [1e9, "s"],
    [60e9, "min"],
    [3600e9, "h"],
    [86400e9, "d"],
  ]);
}

export function size(bytes: number): string {
  return scaled(bytes, [
    [1, "B"],
    [2 ** 10, "KiB"],
    [2 ** 20, "MiB"],
    [2 ** 30, "GiB"],
  ]);
}

/** In the browser's zone. Swedish has the order of ISO 8601, which nobody misreads. */
export function moment(time: string): string {
  return new Date(time).toLocaleString("sv");
}

export function clock(time: string | number): string {
  return new Date(time).toLocaleTimeString("sv");
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Of `#Locker/Folder/Name`. */
export function partsOf(name: string): { locker: string; folder: string; leaf: string } {
  const [locker = "", ...rest] = name.slice(1).split("/");
  const leaf = rest.pop() ?? "";
  return { locker, folder: rest.join(" / "), leaf };
}
