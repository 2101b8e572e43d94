import { ReactNode } from "react";

import { Empty } from "./parts";

export type Column<Row> = [title: ReactNode, cell: (row: Row) => ReactNode, style?: string];

export function Table<Row>(props: {
  rows: Row[];
  columns: Column<Row>[];
  empty: string;
}): JSX.Element {
  if (props.rows.length === 0) return <Empty>{props.empty}</Empty>;
  return (
    <table>
      <thead>
        <tr>
          {props.columns.map(([title, , style], column) => (
            <th key={column} className={style}>
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {props.rows.map((row, place) => (
          <tr key={place}>
            {props.columns.map(([, cell, style], column) => (
              <td key={column} className={style}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** The trail holds where each page after the first began, latest first. */
export function Pager<Cursor>(props: {
  trail: Cursor[];
  setTrail: (trail: Cursor[]) => void;
  next?: Cursor;
  words: [back: string, on: string];
}): JSX.Element | null {
  const { trail, setTrail, next, words } = props;
  if (trail.length === 0 && next === undefined) return null;
  return (
    <footer className="row">
      <button disabled={trail.length === 0} onClick={() => setTrail(trail.slice(1))}>
        {words[0]}
      </button>
      <button
        disabled={next === undefined}
        onClick={() => next !== undefined && setTrail([next, ...trail])}
      >
        {words[1]}
      </button>
    </footer>
  );
}
