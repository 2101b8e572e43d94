import { useAnswer } from "../api/hooks";
import { keyOf } from "../api/scene";
import { Graph, GraphNode, Summary, Uses } from "../api/types";
import { Awaited, Card, Empty } from "../widgets/parts";
import { Drawing } from "./graph";

const legend = (
  <span className="legend">
    <i className="plain" /> always <i className="conditional" /> on a condition
    <i className="static" /> static destination <i className="error" /> on error
  </span>
);

export function PathTab({ of }: { of: Summary }): JSX.Element {
  const path = useAnswer("path", { name: keyOf(of) });
  return (
    <Card title="Path" aside={legend}>
      <Awaited asked={path}>{(graph) => <Drawing graph={graph} focus={keyOf(of)} />}</Awaited>
      {path.answer?.has_more && (
        <Empty>The path goes further. Open a route at its edge to follow it.</Empty>
      )}
    </Card>
  );
}

function graphOf(point: Summary, { routes, has_locked }: Uses): Graph {
  const others = routes.map((name): GraphNode => ({ kind: "route", name, filters: [] }));
  if (has_locked) others.push({ kind: "lock" });
  const isRouter = point.type === "router";
  const isSource = (point.mode === "output") === isRouter;
  const way = isRouter ? "static" : "plain";
  return {
    nodes: [{ ...point, filters: [] }, ...others],
    edges: others.map((_, place) =>
      isSource ? { from: 0, to: place + 1, way } : { from: place + 1, to: 0, way },
    ),
    has_more: false,
  };
}

export function UsesTab({ of }: { of: Summary }): JSX.Element {
  const uses = useAnswer("uses", { name: keyOf(of) });
  const ofRouter =
    of.mode === "input" ? "Routes that deliver to it" : "Its static destination routes";
  return (
    <Card title={of.type === "router" ? ofRouter : "Routes that it is attached to"}>
      <Awaited asked={uses}>
        {(found) =>
          found.routes.length > 0 || found.has_locked ? (
            <Drawing graph={graphOf(of, found)} focus={keyOf(of)} />
          ) : (
            <Empty>
              None. Destinations that messages name for themselves show in their own paths.
            </Empty>
          )
        }
      </Awaited>
    </Card>
  );
}
