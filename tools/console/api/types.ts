// The schemas of admin/openapi.json, as far as the console reads them.

export type Kind = "point" | "route";
export type Properties = Record<string, string[]>;
export type QueueKind = "errors" | "held" | "queue";

export interface Session {
  user: string;
  rights: Record<string, "view" | "operate">;
  csrf_token: string;
  has_history: boolean;
}

export interface Summary {
  name: string;
  kind: Kind;
  type: string;
  mode: string;
  address: string;
  state: "stopped" | "running" | "failed" | "skipped";
  cause: string;
  messages: number;
  queued: number;
  errors: number;
  held: number;
  connections: number;
  may_operate: boolean;
}

export interface Overview {
  uptime_ns: number;
  errors: number;
  held: number;
  notifications: number;
  components: Summary[];
  orphans: { name: string; queued: number }[];
}

export interface Distribution {
  p50: number;
  p99: number;
  "p99.9": number;
  max: number;
  buckets: [value: number, count: number][];
}

export interface Throttle {
  messages: number;
  per: string;
  behavior: string;
  per_connection: boolean;
}

export interface Counters {
  port: number;
  name: string;
  blocker: string | null;
  worker: number;
  priority: string;
  throttle_in: Throttle | null;
  throttle_out: Throttle | null;
  admitted: number;
  queued: number;
  oldest_ns: number | null;
  messages: number;
  bytes: number;
  failed: number;
  dropped: number;
  retried: number;
  throttle_waits: number;
  latency_ns: Distribution | null;
  filters: { name: string; calls: number; mean_ns: number | null }[];
}

export interface Details {
  summary: Summary;
  settings: {
    startup: string;
    only_if_previously_running: boolean;
    fifo?: string;
    stop_on_error?: boolean;
    definitions?: string[];
  };
  status: Counters;
}

export interface Worker {
  worker: number;
  cpu: number | null;
  messages: number;
  busy_ns: number;
  busy_share: number | null;
  sleeps: number;
  system_calls: number;
  crossings: number;
  batch_sizes: Distribution | null;
  cpu_counters?: Record<string, { total?: number; unavailable?: string }>;
}

export interface Status {
  engine: { uptime_ns: number; journal?: { flush_ns?: Distribution | null } };
  points: Counters[];
  routes: Counters[];
  workers: Worker[];
}

export interface Connections {
  open: number;
  at_gate: number;
  connections: { peer: string; age_ns: number; pending_bytes: number; is_at_gate: boolean }[];
}

export type GraphNode = { kind: "lock" } | { kind: Kind; name: string; filters: string[] };

export interface Graph {
  nodes: GraphNode[];
  edges: { from: number; to: number; way: string }[];
  has_more: boolean;
}

export interface Uses {
  routes: string[];
  has_locked: boolean;
}

export interface Notification {
  type: string;
  severity: "warning" | "error";
  component: string;
  kind: Kind | "engine";
  text: string;
  raised: string;
  cleared: string | null;
}

export interface Headline {
  type: string;
  control_id: string;
  patient_id: string;
  patient_name: string;
}

export interface Content {
  headline: Headline;
  properties: Properties;
  body: string;
  encoding: "utf-8" | "latin-1" | "text";
}

export interface Queued {
  id: string;
  time: string;
  input: string;
  component: string;
  kind: Kind;
  filter: string;
  cause: string;
  position: number;
  bytes: number;
  headline: Headline;
}

export type QueuedContent = Queued & Content & { reply: string; digest: string };

export interface Step {
  is_entrance: boolean;
  event: string;
  time: string;
  component: string;
  kind: Kind;
  filter: string;
  cause: string;
  reply: string;
}

export interface Lag {
  ns: number;
}

export interface Match {
  id: string;
  state: string;
  last: Step;
  headline: Headline;
}

export type Link = { locked: true } | { locked: false; locker: string; step: number };

export interface Stay {
  id: string;
  locker: string;
  state: string;
  parent: string | null;
  batch: string | null;
  from: Link | null;
  to: Link | null;
  first_step: number;
  steps: Step[];
}

export type Change = "edit" | "reprocess" | "release" | "reinject" | "redirect" | "delete";

/** What each operation answers. */
export type Answers = {
  login: Session;
  session: Session;
  logout: unknown;
  overview: Overview;
  status: Status;
  notifications: { notifications: Notification[] };
  component: Details;
  connections: Connections;
  path: Graph;
  uses: Uses;
  start: Counters;
  stop: Counters;
  throttle: Counters;
  priority: Counters;
  "messages/search": { messages: Match[]; lag: Lag; cursor?: string };
  "messages/show": { stays: Stay[]; has_more: boolean; lag: Lag };
  "messages/content": Content;
  "messages/resend": { new_id: string };
} & Record<`${QueueKind}/list`, { messages: Queued[]; next?: number }> &
  Record<`${QueueKind}/show`, QueuedContent> &
  Record<`${QueueKind}/${Change}`, { count: number }>;
