import {
  Chart,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
} from "chart.js/chart.mjs";
import { useEffect, useRef } from "react";

import { clock } from "../format";

Chart.register(Legend, LinearScale, LineController, LineElement, PointElement, Tooltip);

const colours = ["#0f766e", "#d97706", "#4f46e5", "#be185d", "#0284c7", "#65a30d"];

export interface Series {
  label: string;
  /** x is a time in milliseconds. A null leaves a gap. */
  data: { x: number; y: number | null }[];
}

function optionsFor(format: (value: number) => string): object {
  type Item = { dataset: Series; parsed: { x: number; y: number } };
  return {
    animation: false,
    maintainAspectRatio: false,
    interaction: { mode: "index", intersect: false },
    elements: { point: { radius: 1 }, line: { borderWidth: 2 } },
    scales: {
      x: {
        type: "linear",
        bounds: "data",
        grid: { display: false },
        ticks: {
          callback: clock,
          stepSize: 2000,
          maxTicksLimit: 5,
          maxRotation: 0,
          includeBounds: false,
        },
      },
      y: {
        beginAtZero: true,
        grid: { color: "#eef1f4" },
        ticks: { callback: format, maxTicksLimit: 5 },
      },
    },
    plugins: {
      legend: { align: "end", labels: { boxWidth: 10, boxHeight: 2 } },
      tooltip: {
        callbacks: {
          title: ([item]: [Item]) => clock(item.parsed.x),
          label: (item: Item) => `${item.dataset.label}: ${format(item.parsed.y)}`,
        },
      },
    },
  };
}

export function Plot(props: { series: Series[]; format: (value: number) => string }): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const chart = useRef<Chart>();
  useEffect(() => {
    if (!canvas.current) return;
    chart.current = new Chart(canvas.current, { type: "line", options: optionsFor(props.format) });
    return () => chart.current?.destroy();
  }, [props.format]);

  useEffect(() => {
    if (!chart.current) return;
    chart.current.data.datasets = props.series.map((series, place) => {
      const colour = colours[place % colours.length];
      return { ...series, borderColor: colour, backgroundColor: colour };
    });
    chart.current.update();
  });

  const isBlank = props.series.every(({ data }) => data.every(({ y }) => y === null));
  return (
    <div className={isBlank ? "plot blank" : "plot"}>
      <canvas
        ref={canvas}
        role="img"
        aria-label={props.series.map(({ label }) => label).join(", ")}
      />
    </div>
  );
}
