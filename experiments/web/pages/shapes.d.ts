// What the server sends. `web/stored_table.py` and `web/calls.py` make these.

type Line = import("../../replay/log.js").Line;
type Review = import("../../replay/log.js").Marks & { judge: string; rollouts: number; is_finished: boolean };

interface Move {
  action: number;
  label: string;
  note?: string;
}

interface Position {
  at: number;
  picture: string;
  prompt: string;
  mover: number;
  scores: number[];
  moves: Move[];
}

interface View {
  table: string;
  version: number;
  title: string;
  is_kept: boolean;
  person_deals: boolean;
  origin: { table: string; at: number } | null;
  review: Review | null;
  seats: string[];
  agents: string[];
  offered: string[];
  aids: string[];
  period: string;
  caveat: string;
  notices: string[];
  unsaved: string;
  waits_for: "person" | "bot" | "nobody";
  viewers: number[];
  judges: string[];
  can: Record<"undo" | "redo" | "deal" | "roll_out" | "save_position" | "edit", boolean>;
  since: number;
  log: Line[];
  position: Position;
}

interface Aid {
  title: string;
  columns: string[];
  rows: (string | number)[][];
  note: string;
}

interface Advice extends Partial<
  Record<"win" | "return" | "lead" | "ci_low" | "ci_high" | "gap" | "gap_low" | "gap_high", number>
> {
  move: string;
  action: number;
  prior: number;
  visits: number;
  turn?: string;
}

interface Hint {
  moves: Advice[];
  findings: string[];
  rollouts: number;
  objective?: string;
}

type ReportState = "current" | "outdated" | "unwritten" | "none";

interface Game {
  name: string;
  title: string;
  counts: number[];
  players: number;
  has_components: boolean;
  parameters: { name: string; default: boolean | number | string; description: string }[];
}

interface Lobby {
  folder: string;
  games: Game[];
  others: string[];
  limits: Record<"bytes" | "simulations" | "rollouts", number>;
  tables: { table: string; title: string; status: string; agents: string[]; changed: number | null }[];
  runs: {
    path: string;
    kind: string;
    variants: string[];
    agents: string[];
    status: string;
    report: ReportState;
  }[];
  replays: { path: string; game: string; agents: string[]; problem: string }[];
  left_out: string;
}

interface Variant {
  label: string;
  seats: string[];
  agents: string[];
  games: number;
  caveat: string;
}

interface News {
  doing?: string;
  done?: number;
  total?: number;
  early?: Review;
}
