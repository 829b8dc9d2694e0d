// The data that reports/html_*.go put into the page.

export interface Data {
  cases: Case[];
  /** The text of each requirement, by id. */
  rules: Record<string, string>;
  /** Both lists are in the order of the overview. */
  findings: Choice[];
  unjudged: Choice[];
}

/** A value of a filter, with its words. */
export interface Choice {
  key: string;
  label: string;
}

export interface Case {
  id: string;
  group: string;
  dialect: string;
  verdict: string;
  title?: string;
  /** Why it has its verdict, unless its first finding says so. */
  message?: string;
  requirements?: string[];
  facts?: string[];
  scenario?: string[];
  findings?: Finding[];
  /** Keys of Data.findings and of Data.unjudged. */
  causes?: string[];
  unjudged?: string[];
  /** Titles of the kinds that were not looked for. */
  not_judged?: string[];
  timeline?: Entry[];
  readings?: Reading[];
  exchanges?: Exchange[];
  traffic_file?: string;
  stderr?: string;
  shared_stderr?: string;
  rerun?: string;
}

export interface Finding {
  /** Counts from 1. The timeline shows it at the entry whose index is `at`, unless that is -1. */
  number: number;
  at: number;
  kind?: string;
  severity?: string;
  title?: string;
  requirement?: string;
  harm: string;
  diff?: string;
  fix?: string;
  /** The number of the cause that it follows from. */
  follows?: number;
}

export interface Entry {
  at_ms: number;
  lane: string;
  actor?: string;
  text: string;
  request?: number;
  skipped?: number;
}

export interface Reading {
  request?: number;
  summary?: boolean;
  sent?: number;
  reported?: number;
  tokens: number;
  trigger: number;
  window: number;
  break?: boolean;
}

export interface Exchange {
  number: number;
  provider: string;
  status: number;
  /** The page had no room for its text, which is in the case's traffic file. */
  omitted?: boolean;
  head?: string;
  body?: string;
  refusal?: string;
  /** The lines of the body that the refusal names, counting from 0. */
  marked?: number[];
  frames?: string[];
  fault?: string;
  frames_before_fault?: number;
}

export type Child = Node | string | false | undefined;
