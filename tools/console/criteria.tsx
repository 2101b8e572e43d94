import { ComponentInput, Input, Values } from "./widgets/form";

// What searches of history and of queues have in common.

export function CommonCriteria({
  values,
  hasPlace,
}: {
  values: Values;
  hasPlace: boolean;
}): JSX.Element {
  return (
    <>
      {hasPlace && (
        <ComponentInput label="Route or point" name="component" defaultValue={values.component} />
      )}
      <Input
        label="Property"
        name="property"
        placeholder="Name=value"
        pattern="[^=]+=.+"
        defaultValue={values.property}
      />
      <Input label="Text in the body" name="text" defaultValue={values.text} />
      <Input label="From" name="since" type="datetime-local" defaultValue={values.since} />
      <Input label="Before" name="before" type="datetime-local" defaultValue={values.before} />
    </>
  );
}

export function requestOf({ property, since, before, ...rest }: Values): object {
  const [name = "", ...value] = property?.split("=") ?? [];
  return {
    ...rest,
    properties: property && { [name.trim()]: [value.join("=").trim()] },
    since: since && new Date(since),
    before: before && new Date(before),
  };
}
