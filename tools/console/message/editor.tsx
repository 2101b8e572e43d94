import { useMemo, useState } from "react";

import { Content, Properties } from "../api/types";
import { Empty, Tabs } from "../widgets/parts";
import { Changes } from "./changes";
import { Fields, longestValue, shortened } from "./body";
import { isHeader, parse, Segment, withField } from "./hl7";

const longestEditedText = 1_000_000;

export interface Draft {
  body: string;
  properties: [name: string, value: string][];
}

export function draftOf({ body, properties }: Content): Draft {
  return {
    body,
    properties: Object.entries(properties).flatMap(([name, values]) =>
      values.map((value): [string, string] => [name, value]),
    ),
  };
}

function propertiesOf(draft: Draft): Properties {
  const lists = new Map<string, string[]>();
  for (const [name, value] of draft.properties) {
    if (name.trim()) lists.set(name.trim(), [...(lists.get(name.trim()) ?? []), value]);
  }
  return Object.fromEntries(lists);
}

/** The fields of an `edit` request. What was not touched is not sent, so it keeps its bytes. */
export function editOf(content: Content, draft: Draft): object | undefined {
  const [old, fresh] = [
    new Map(Object.entries(content.properties)),
    new Map(Object.entries(propertiesOf(draft))),
  ];
  const set = [...new Set([...old.keys(), ...fresh.keys()])]
    .filter((name) => JSON.stringify(old.get(name)) !== JSON.stringify(fresh.get(name)))
    .map((name) => [name, fresh.get(name) ?? []]);
  const body = draft.body !== content.body && { body: draft.body, encoding: content.encoding };
  return body || set.length > 0 ? { ...body, set: Object.fromEntries(set) } : undefined;
}

/** A text area knows one line end. That stands for the body's first, and others show as signs. */
function TextEditor(props: {
  body: string;
  lineEnd: string;
  change: (body: string) => void;
}): JSX.Element {
  const { body, lineEnd, change } = props;
  const [canEdit] = useState(body.length <= longestEditedText && !/[␍␊]/.test(body));
  if (!canEdit)
    return (
      <Empty>
        This body cannot be edited as text here. Download it, and use segue errors edit.
      </Empty>
    );
  const lines = body.split(lineEnd).map((line) => line.replaceAll("\r", "␍").replaceAll("\n", "␊"));
  return (
    <textarea
      aria-label="Body"
      spellCheck={false}
      value={lines.join("\n")}
      onChange={({ target }) =>
        change(target.value.replaceAll("\n", lineEnd).replaceAll("␍", "\r").replaceAll("␊", "\n"))
      }
    />
  );
}

function PropertyEditor(props: {
  rows: Draft["properties"];
  change: (rows: Draft["properties"]) => void;
}): JSX.Element {
  const { rows, change } = props;
  const replace = (place: number, ...fresh: Draft["properties"]): void =>
    change([...rows.slice(0, place), ...fresh, ...rows.slice(place + 1)]);
  return (
    <div className="properties">
      {rows.map(([name, value], place) => (
        <div key={place} className="row">
          <input
            aria-label="Name"
            placeholder="Name"
            value={name}
            onChange={({ target }) => replace(place, [target.value, value])}
          />
          <input
            aria-label="Value"
            placeholder="Value"
            value={value}
            onChange={({ target }) => replace(place, [name, target.value])}
          />
          <button onClick={() => replace(place)}>Remove</button>
        </div>
      ))}
      <button onClick={() => change([...rows, ["", ""]])}>Add a property</button>
    </div>
  );
}

export function Editor(props: {
  content: Content;
  cause: string;
  draft: Draft;
  change: (draft: Draft) => void;
}): JSX.Element {
  const { content, cause, draft, change } = props;
  const blamed: string[] = cause.match(/\b[A-Z][A-Z0-9]{2}(\[\d+\])?-\d+/g) ?? [];
  const hl7 = useMemo(() => parse(draft.body), [draft.body]);
  const [tab, setTab] = useState(hl7 ? "Fields" : "Text");
  const setBody = (body: string): void => change({ ...draft, body });

  const input = (segment: Segment, number: number): JSX.Element | string => {
    const value = segment.fields[number] ?? "";
    const isFixed =
      (isHeader(segment.name) && number <= 2) ||
      value.length > longestValue ||
      value.includes("\n");
    if (!hl7 || isFixed) return shortened(value);
    const path = `${segment.path}-${number}`;
    return (
      <input
        aria-label={path}
        className={blamed.includes(path) ? "blamed" : undefined}
        autoFocus={path === blamed[0]}
        spellCheck={false}
        value={value}
        onChange={({ target }) =>
          setBody(withField(draft.body, hl7, segment, number, target.value))
        }
      />
    );
  };
  const views: Record<string, JSX.Element> = {
    ...(hl7 && { Fields: <Fields hl7={hl7} isFull show={input} /> }),
    Text: (
      <TextEditor
        body={draft.body}
        lineEnd={/\r\n?|\n/.exec(content.body)?.[0] ?? (hl7 ? "\r" : "\n")}
        change={setBody}
      />
    ),
    Properties: (
      <PropertyEditor
        rows={draft.properties}
        change={(properties) => change({ ...draft, properties })}
      />
    ),
    Changes: (
      <Changes
        before={content}
        after={{ ...content, body: draft.body, properties: propertiesOf(draft) }}
      />
    ),
  };
  return (
    <>
      <Tabs names={Object.keys(views)} chosen={tab} choose={setTab} />
      <div className="editor">{views[tab]}</div>
    </>
  );
}
