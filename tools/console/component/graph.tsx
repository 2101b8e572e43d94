import { graphlib, layout, Place } from "dagre/dist/dagre.min.js";
import { useEffect, useMemo, useRef } from "react";

import { keyOf, useScene } from "../api/scene";
import { Graph, GraphNode } from "../api/types";
import { count, partsOf, rate } from "../format";
import { address } from "../navigation";
import { Padlock } from "../widgets/parts";

const mostFiltersShown = 4;

function laidOut({ nodes, edges }: Graph): graphlib.Graph {
  const plan = new graphlib.Graph({ multigraph: true });
  plan.setGraph({ rankdir: "LR", ranksep: 30, nodesep: 18, marginx: 16, marginy: 16 });
  nodes.forEach((node, place) => {
    const filters = node.kind === "lock" ? 0 : Math.min(node.filters.length, mostFiltersShown);
    const size =
      node.kind === "lock" ? { width: 44, height: 44 } : { width: 128, height: 72 + 20 * filters };
    plan.setNode(`${place}`, size);
  });
  edges.forEach(({ from, to, way }) => plan.setEdge(`${from}`, `${to}`, {}, way));
  layout(plan);
  return plan;
}

/** Rounds each corner, by bending from the middle of one leg to the middle of the next. */
function curveThrough(points: Place[]): string {
  return points
    .map(({ x, y }, place) => {
      const next = points[place + 1];
      if (place === 0) return `M${x},${y}`;
      return next ? `Q${x},${y} ${(x + next.x) / 2},${(y + next.y) / 2}` : `L${x},${y}`;
    })
    .join("");
}

function Box({ node, focus }: { node: GraphNode; focus: string }): JSX.Element {
  const { components } = useScene();
  if (node.kind === "lock") {
    return (
      <div className="node lock">
        <Padlock />
      </div>
    );
  }
  const live = components.get(keyOf(node));
  const { locker, leaf } = partsOf(node.name);
  const filters =
    node.filters.length > mostFiltersShown
      ? [
          ...node.filters.slice(0, mostFiltersShown - 1),
          `${node.filters.length - mostFiltersShown + 1} more`,
        ]
      : node.filters;
  return (
    <a
      className={`node ${node.kind} ${live?.state ?? ""}`}
      aria-current={keyOf(node) === focus}
      href={address("component", { name: keyOf(node) })}
      title={`${node.name}, ${live?.state}`}
    >
      <small>
        {locker} · {live?.type}
      </small>
      <strong>{leaf}</strong>
      {filters.map((filter, place) => (
        <span key={place} className="filter">
          {filter}
        </span>
      ))}
      <small>
        {count(live?.messages ?? 0)} · {rate(live?.rate)}
      </small>
      <span className="counts">
        {!!live?.queued && <b title="Queued">{count(live.queued)}</b>}
        {!!live?.errors && (
          <b className="error" title="In the error queue">
            {count(live.errors)}
          </b>
        )}
      </span>
    </a>
  );
}

export function Drawing({ graph, focus }: { graph: Graph; focus: string }): JSX.Element {
  const plan = useMemo(() => laidOut(graph), [JSON.stringify(graph)]);
  const { width, height } = plan.graph();
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    frame.current
      ?.querySelector("[aria-current=true]")
      ?.scrollIntoView({ block: "nearest", inline: "center" });
  }, [focus]);

  return (
    <div className="graph" ref={frame}>
      <svg viewBox={`0 0 ${width} ${height}`} style={{ maxWidth: width, minWidth: width * 0.75 }}>
        <marker
          id="arrow"
          viewBox="0 0 8 8"
          refX="8"
          refY="4"
          markerWidth="5"
          markerHeight="5"
          orient="auto"
        >
          <path d="M0 0 8 4 0 8z" />
        </marker>
        {graph.edges.map(({ from, to, way }, place) => (
          <path
            key={place}
            className={`edge ${way}`}
            d={curveThrough(plan.edge(`${from}`, `${to}`, way).points)}
          />
        ))}
        {graph.nodes.map((node, place) => {
          const { x, y, width, height } = plan.node(`${place}`);
          return (
            <foreignObject
              key={place}
              x={x - width / 2}
              y={y - height / 2}
              width={width}
              height={height}
            >
              <Box node={node} focus={focus} />
            </foreignObject>
          );
        })}
      </svg>
    </div>
  );
}
