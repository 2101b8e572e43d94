import { Queue } from "../queue/actions";
import { EntryPage } from "../queue/entry";
import { QueueList } from "../queue/list";
import { Page } from "../widgets/parts";

const headings = {
  errors: ["Error queue", "Messages that failed. They stay here until someone deals with them."],
  held: ["Hold queue", "Messages that a filter has set aside for a person to look at."],
  queue: ["Queue"],
};

export function QueuePage(props: { queue: Queue; id?: string; component?: string }): JSX.Element {
  const { queue, id, component } = props;
  if (id) return <EntryPage queue={queue} id={id} />;
  const [title, about = queue.name] = headings[queue.kind];
  return (
    <Page title={title} about={about}>
      <QueueList queue={queue} component={component} />
    </Page>
  );
}
