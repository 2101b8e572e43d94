// The distribution ships these two without types. This is the part of each that the console uses.

declare module "dagre/dist/dagre.min.js" {
  export interface Place {
    x: number;
    y: number;
  }
  export interface Size {
    width: number;
    height: number;
  }
  export namespace graphlib {
    class Graph {
      constructor(options: { multigraph: boolean });
      setGraph(options: Record<string, string | number>): void;
      setNode(name: string, size: Size): void;
      setEdge(from: string, to: string, label: object, name: string): void;
      graph(): Size;
      node(name: string): Place & Size;
      edge(from: string, to: string, name: string): { points: Place[] };
    }
  }
  export function layout(graph: graphlib.Graph): void;
}

declare module "chart.js/chart.mjs" {
  export class Chart {
    static register(...parts: object[]): void;
    constructor(canvas: HTMLCanvasElement, configuration: { type: "line"; options: object });
    data: { datasets: object[] };
    update(): void;
    destroy(): void;
  }
  export const Legend: object;
  export const LinearScale: object;
  export const LineController: object;
  export const LineElement: object;
  export const PointElement: object;
  export const Tooltip: object;
}
