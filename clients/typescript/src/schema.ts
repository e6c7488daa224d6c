// Generated from the server's OpenAPI schema by `make typescript`. Don't edit it.

export interface components {
  schemas: {
    Token: {
      id: string;
      scope: string[];
      /** @enum {string} */
      role: "person" | "agent";
      name: string | null;
      /** Format: date-time */
      createdAt: Date;
      expiresAt: Date | null;
      /** @enum {string} */
      state: "active" | "expired" | "revoked";
      descendants: boolean;
      madeBy: string | null;
    };
    Learning: {
      id: string;
      /** @enum {string} */
      kind: "fact" | "decision" | "preference" | "source" | "episode";
      text: string;
      /** Format: date-time */
      at: Date;
      scope: string[];
      subject: string | null;
      topic: string | null;
      verdict: ("reliable" | "discarded") | null;
      /**
       * @default current
       * @enum {string}
       */
      status: "current" | "disputed" | "replaced" | "withdrawn";
      /** @default [] */
      evidence: components["schemas"]["Evidence"][];
      successor: string | null;
      reason: string | null;
      /** @default [] */
      against: components["schemas"]["Evidence"][];
      score: number | null;
      signals: {
        [key: string]: number;
      };
      /** @default 0 */
      evidenceCount: number;
      statedAt: Date | null;
      said: string | null;
      /** @default [] */
      periods: components["schemas"]["Period"][];
      near: {
        [key: string]: number;
      };
      /** @default [] */
      standings: components["schemas"]["Standing"][];
      reply: string | null;
    };
    /** @description One thread, call or file that supports a learning, on one topic. */
    Evidence: {
      text: string;
      /** Format: date-time */
      at: Date;
      topic: string | null;
      verdict: ("reliable" | "discarded") | null;
      thread: string | null;
      threadId: string | null;
      /**
       * @default remember
       * @enum {string}
       */
      origin:
        "notebook" | "judge" | "said" | "file" | "remember" | "correct" | "confirm" | "restore" | "share";
      /**
       * @default person
       * @enum {string}
       */
      role: "person" | "agent";
      /** @default [] */
      also: string[];
      said: string | null;
      file: string | null;
    };
    /** @description A stretch of time in which a learning held. */
    Period: {
      /** Format: date-time */
      since: Date;
      /** @enum {string} */
      role: "person" | "agent";
      until: Date | null;
      endedBy: ("person" | "agent") | null;
      successor: string | null;
      reason: string | null;
    };
    /** @description How a source was judged for one topic. */
    Standing: {
      topic: string | null;
      verdict: ("reliable" | "discarded") | null;
      text: string;
      tasks: number;
      /** Format: date-time */
      first: Date;
      /** Format: date-time */
      last: Date;
      opposed: number;
    };
    Page_Learning_: {
      items: components["schemas"]["Learning"][];
      nextOffset: number | null;
    };
    /** @description What a `finish` or a `learn` did. Each item has a `reason`. */
    Consolidation: {
      /** @default [] */
      promoted: components["schemas"]["Learning"][];
      /** @default [] */
      merged: components["schemas"]["Learning"][];
      /** @default [] */
      replaced: components["schemas"]["Learning"][];
      /** @default [] */
      leftOut: components["schemas"]["LeftOut"][];
      /** @default [] */
      disputed: components["schemas"]["Learning"][];
      /** @default [] */
      withdrawn: components["schemas"]["Learning"][];
      unjudged: string | null;
    };
    LeftOut: {
      text: string;
      reason: string;
      learning: string | null;
    };
    Page_Count_: {
      items: components["schemas"]["Count"][];
      nextOffset: number | null;
    };
    /** @description How many learnings are of one sort. */
    Count: {
      /** @enum {string} */
      place: "own" | "ancestors" | "descendants";
      /** @enum {string} */
      kind: "fact" | "decision" | "preference" | "source" | "episode";
      /** @enum {string} */
      status: "current" | "disputed" | "replaced" | "withdrawn";
      /** @enum {string} */
      by: "person" | "agent";
      count: number;
    };
    Page_Dispute_: {
      items: components["schemas"]["Dispute"][];
      nextOffset: number | null;
    };
    Dispute: {
      scope: string[];
      sides: components["schemas"]["Learning"][];
    };
    /** @description What a `forget` did, and what it could not do. */
    Forgotten: {
      versions: number;
      threads: string[];
      /** @default Transcripts, notebooks, checkpoints and stored briefings may still hold the text. Delete those threads, or erase the scope, to remove it there too. */
      note: string;
      /** @default [] */
      standing: components["schemas"]["Learning"][];
      /** @default 0 */
      messages: number;
    };
    Page_Hit_: {
      items: components["schemas"]["Hit"][];
      nextOffset: number | null;
    };
    /** @description A message from a scope's conversations. */
    Hit: {
      thread: string;
      messageId: string;
      /** @enum {string} */
      role: "user" | "assistant";
      /** Format: date-time */
      at: Date;
      text: string;
      score: number;
      speaker: string | null;
      ref: string;
      signals: {
        [key: string]: number;
      };
    };
    Searchable: {
      searchable: boolean;
    };
    Page_Summary_: {
      items: components["schemas"]["Summary"][];
      nextOffset: number | null;
    };
    /** @description Where a thread stands. */
    Summary: {
      name: string;
      id: string;
      /** @enum {string} */
      status: "new" | "queued" | "running" | "stalled" | "waiting" | "idle" | "finished" | "failed";
      /** Format: date-time */
      updatedAt: Date;
      agent: string | null;
      error: string | null;
      goal: string | null;
      done: number;
      steps: number;
      interrupts: components["schemas"]["Question"][];
      /** @default [] */
      scope: string[];
      /** @default 0 */
      rewrites: number;
      opening: string | null;
    };
    /** @description An interrupt that waits for an answer. */
    Question: {
      id: string;
      value: unknown;
      responseSchema: unknown;
    };
    NotebookText: {
      content: string;
    };
    Saved: {
      content: string;
      reply: string;
    };
    Page_NotebookEntry_: {
      items: components["schemas"]["NotebookEntry"][];
      nextOffset: number | null;
    };
    NotebookEntry: {
      section: string;
      heading: string;
      topic: string | null;
      text: string;
      progress: ("done" | "doing" | "todo") | null;
      /** @enum {string} */
      by: "person" | "agent";
      lasts: boolean;
      reason: string | null;
    };
    Transcript: {
      items: {
        [key: string]: unknown;
      }[];
      nextAfter: string | null;
    };
    JsonValue: unknown;
    Behind: {
      messageId: string | null;
    };
    Timeline: {
      items: components["schemas"]["Event"][];
      nextAfter: number | null;
    };
    /** @description What happened between two of a thread's messages. */
    Event: {
      number: number;
      /** @enum {string} */
      kind: "notebook" | "compaction" | "resume" | "failure" | "answer" | "cancel";
      afterMessage: string | null;
      role: ("person" | "agent") | null;
      /** Format: date-time */
      at: Date;
      diff: string[];
      detail: unknown;
    };
    Briefings: {
      items: components["schemas"]["Briefing"][];
      nextAfter: string | null;
    };
    /** @description What the model was told at one turn, or after a compaction. */
    Briefing: {
      id: string;
      messageId: string | null;
      agent: string;
      /** Format: date-time */
      at: Date;
      text: string;
      /** @default [] */
      learnings: components["schemas"]["Briefed"][];
      /** @default [] */
      leftOut: components["schemas"]["Briefed"][];
      /** @default false */
      afresh: boolean;
    };
    /** @description A learning in a briefing, or one that the briefing had no room for. */
    Briefed: {
      id: string;
      /** @enum {string} */
      why: "preference" | "relevant" | "changed" | "withdrawn";
      score: number | null;
    };
    NewBriefing: {
      text: string;
    };
    Ids: {
      ids: string[];
    };
    Recalled: {
      text: string;
    };
    Page_QueuedInput_: {
      items: components["schemas"]["QueuedInput"][];
      nextOffset: number | null;
    };
    QueuedInput: {
      requestId: string;
      agent: string;
      input: unknown;
      error: string | null;
    };
    StoreItem: {
      namespace: string[];
      key: string;
      value: {
        [key: string]: unknown;
      };
      /** Format: date-time */
      createdAt: Date;
      /** Format: date-time */
      updatedAt: Date;
      score: number | null;
    };
    Items: {
      items: components["schemas"]["StoreItem"][];
    };
    Namespaces: {
      namespaces: string[][];
    };
    /** @description What to tell a model that keeps a notebook, and how to describe its tools. */
    Toolkit: {
      instructions: string;
      read: components["schemas"]["Tool"];
      write: components["schemas"]["Tool"];
      recall: components["schemas"]["Tool"];
    };
    Tool: {
      name: string;
      description: string;
      argument: string | null;
    };
    Page_Child_: {
      items: components["schemas"]["Child"][];
      nextOffset: number | null;
    };
    Child: {
      labels: string[];
    };
    /** @description How many of each went. */
    Erased: {
      /** @default 0 */
      threads: number;
      /** @default 0 */
      learnings: number;
      /** @default 0 */
      items: number;
      /** @default 0 */
      tokens: number;
    };
    Page_Token_: {
      items: components["schemas"]["Token"][];
      nextOffset: number | null;
    };
    NewToken: {
      id: string;
      scope: string[];
      /** @enum {string} */
      role: "person" | "agent";
      name: string | null;
      /** Format: date-time */
      createdAt: Date;
      expiresAt: Date | null;
      /** @enum {string} */
      state: "active" | "expired" | "revoked";
      descendants: boolean;
      madeBy: string | null;
      secret: string;
    };
    Annotation: {
      id: string;
      text: string;
      thread: string;
      messageId: string;
      excerpt: string;
      /** @enum {string} */
      origin: "web" | "cli" | "api" | "agent";
      done: boolean;
      /** Format: date-time */
      createdAt: Date;
    };
    Page_Annotation_: {
      items: components["schemas"]["Annotation"][];
      nextOffset: number | null;
    };
    Health: {
      detail: string;
    };
    Operations: {
      me: {
        input: Record<string, never>;
        output: components["schemas"]["Token"];
      };
      remember: {
        input: {
          text: string;
          /**
           * @default fact
           * @enum {string}
           */
          kind?: "fact" | "decision" | "preference" | "source" | "episode";
          subject?: string | null;
          topic?: string | null;
          verdict?: ("reliable" | "discarded") | null;
          thread?: string | null;
          at?: Date | null;
          requestId?: string | null;
        };
        output: components["schemas"]["Learning"];
      };
      learnings: {
        input: {
          kind?: ("fact" | "decision" | "preference" | "source" | "episode") | null;
          query?: string | null;
          status?: ("current" | "disputed" | "replaced" | "withdrawn") | null;
          by?: ("person" | "agent") | null;
          asOf?: string | null;
          /** @default true */
          own?: boolean;
          /** @default false */
          ancestors?: boolean;
          /** @default false */
          descendants?: boolean;
          /** @default false */
          newestFirst?: boolean;
          /** @default 100 */
          limit?: number;
          /** @default 0 */
          offset?: number;
        };
        output: components["schemas"]["Page_Learning_"];
      };
      learn: {
        input: {
          content: string;
          name: string;
          by?: ("person" | "agent") | null;
          topic?: string | null;
          at?: Date | null;
          /** @default false */
          dryRun?: boolean;
        };
        output: components["schemas"]["Consolidation"];
      };
      recall: {
        input: {
          query: string;
          /** @default 10 */
          limit?: number;
          kind?: ("fact" | "decision" | "preference" | "source" | "episode") | null;
          maxTokens?: number | null;
          thread?: string | null;
          asOf?: string | null;
          since?: string | null;
          until?: string | null;
          topic?: string | null;
          minScore?: number | null;
        };
        output: components["schemas"]["Page_Learning_"];
      };
      counts: {
        input: {
          asOf?: string | null;
          /** @default false */
          descendants?: boolean;
        };
        output: components["schemas"]["Page_Count_"];
      };
      disputes: {
        input: {
          /** @default false */
          descendants?: boolean;
          /** @default 100 */
          limit?: number;
          /** @default 0 */
          offset?: number;
        };
        output: components["schemas"]["Page_Dispute_"];
      };
      history: {
        input: {
          id: string;
          /** @default 100 */
          limit?: number;
          /** @default 0 */
          offset?: number;
        };
        output: components["schemas"]["Page_Learning_"];
      };
      correct: {
        input: {
          id: string;
          text: string;
          verdict?: ("reliable" | "discarded") | null;
        };
        output: components["schemas"]["Learning"];
      };
      forget: {
        input: {
          id: string;
        };
        output: components["schemas"]["Forgotten"];
      };
      confirm: {
        input: {
          id: string;
          /** @default false */
          alone?: boolean;
        };
        output: components["schemas"]["Learning"];
      };
      restore: {
        input: {
          id: string;
        };
        output: components["schemas"]["Learning"];
      };
      share: {
        input: {
          id: string;
          scope: string[];
        };
        output: components["schemas"]["Learning"];
      };
      review: {
        input: {
          /** @default 180 */
          days?: number;
          /** @default 100 */
          limit?: number;
          /** @default 0 */
          offset?: number;
        };
        output: components["schemas"]["Page_Learning_"];
      };
      search: {
        input: {
          query: string;
          /** @default 10 */
          limit?: number;
          since?: string | null;
          until?: string | null;
        };
        output: components["schemas"]["Page_Hit_"];
      };
      around: {
        input: {
          ref: string;
          /** @default 3 */
          eachWay?: number;
          /** @default 2000 */
          maxTokens?: number;
        };
        output: components["schemas"]["Page_Hit_"];
      };
      scopeSearchable: {
        input: Record<string, never>;
        output: components["schemas"]["Searchable"];
      };
      setScopeSearchable: {
        input: {
          searchable: boolean;
        };
        output: unknown;
      };
      threadSearchable: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
        };
        output: components["schemas"]["Searchable"];
      };
      setThreadSearchable: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
          searchable: boolean;
        };
        output: unknown;
      };
      threads: {
        input: {
          query?: string | null;
          status?:
            ("new" | "queued" | "running" | "stalled" | "waiting" | "idle" | "finished" | "failed")[] | null;
          /** @default false */
          descendants?: boolean;
          /** @default 100 */
          limit?: number;
          /** @default 0 */
          offset?: number;
        };
        output: components["schemas"]["Page_Summary_"];
      };
      summary: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
        };
        output: components["schemas"]["Summary"];
      };
      deleteThread: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
        };
        output: unknown;
      };
      notes: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
        };
        output: components["schemas"]["NotebookText"];
      };
      writeNotes: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
          content: string;
          base?: string | null;
        };
        output: components["schemas"]["Saved"];
      };
      addNote: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
          section: string;
          entry: string;
        };
        output: components["schemas"]["Saved"];
      };
      entries: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
        };
        output: components["schemas"]["Page_NotebookEntry_"];
      };
      messages: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
          after?: string | null;
          /** @default 100 */
          limit?: number;
        };
        output: components["schemas"]["Transcript"];
      };
      record: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
          messages: {
            [key: string]: components["schemas"]["JsonValue"];
          }[];
          at?: string | null;
        };
        output: unknown;
      };
      messageBehind: {
        input: {
          id: string;
          /** @description The thread's name, percent-encoded. */
          name: string;
        };
        output: components["schemas"]["Behind"];
      };
      timeline: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
          /** @default 0 */
          after?: number;
          /** @default 100 */
          limit?: number;
        };
        output: components["schemas"]["Timeline"];
      };
      briefings: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
          after?: string | null;
          /** @default 100 */
          limit?: number;
        };
        output: components["schemas"]["Briefings"];
      };
      briefing: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
          text: string;
          /** @default en */
          language?: string;
          /** @default 2000 */
          maxTokens?: number;
          /** @default false */
          afresh?: boolean;
          requestId?: string | null;
          messageId?: string | null;
        };
        output: components["schemas"]["NewBriefing"];
      };
      recorded: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
          ids: string[];
        };
        output: components["schemas"]["Ids"];
      };
      threadRecall: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
          query: string;
          /** @default 10 */
          limit?: number;
          /** @default 3000 */
          maxTokens?: number;
          /** @default en */
          language?: string;
          kind?: ("fact" | "decision" | "preference" | "source" | "episode") | null;
          topic?: string | null;
          asOf?: string | null;
          since?: string | null;
          until?: string | null;
          minScore?: number | null;
        };
        output: components["schemas"]["Recalled"];
      };
      markShown: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
          ids: string[];
        };
        output: unknown;
      };
      submit: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
          agent: string;
          input:
            | string
            | {
                [key: string]: components["schemas"]["JsonValue"];
              }
            | null;
          /** @default false */
          finish?: boolean;
          /** @default false */
          consolidate?: boolean;
          requestId?: string | null;
        };
        output: components["schemas"]["Summary"];
      };
      answer: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
          value: components["schemas"]["JsonValue"];
          interruptId?: string | null;
          agent?: string | null;
          requestId?: string | null;
        };
        output: components["schemas"]["Summary"];
      };
      retry: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
          agent?: string | null;
          requestId?: string | null;
        };
        output: components["schemas"]["Summary"];
      };
      queued: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
          /** @default 100 */
          limit?: number;
          /** @default 0 */
          offset?: number;
        };
        output: components["schemas"]["Page_QueuedInput_"];
      };
      cancel: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
          /** @default false */
          keepQueued?: boolean;
        };
        output: components["schemas"]["Summary"];
      };
      consolidate: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
          /** @default false */
          dryRun?: boolean;
        };
        output: components["schemas"]["Consolidation"];
      };
      finish: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
          /** @default false */
          dryRun?: boolean;
        };
        output: components["schemas"]["Consolidation"];
      };
      events: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
        };
        output: unknown;
      };
      putItem: {
        input: {
          namespace: string[];
          key: string;
          value: {
            [key: string]: components["schemas"]["JsonValue"];
          };
          index?: false | string[] | null;
          ttl?: number | null;
        };
        output: unknown;
      };
      getItem: {
        input: {
          key: string;
          /** @default  */
          namespace?: string;
          refreshTtl?: boolean | null;
        };
        output: components["schemas"]["StoreItem"] | null;
      };
      deleteItem: {
        input: {
          namespace: string[];
          key: string;
        };
        output: unknown;
      };
      searchItems: {
        input: {
          namespacePrefix?: string[];
          filter?: {
            [key: string]: components["schemas"]["JsonValue"];
          } | null;
          /** @default 10 */
          limit?: number;
          /** @default 0 */
          offset?: number;
          query?: string | null;
          refreshTtl?: boolean | null;
        };
        output: components["schemas"]["Items"];
      };
      listNamespaces: {
        input: {
          prefix?: string[] | null;
          suffix?: string[] | null;
          maxDepth?: number | null;
          /** @default 100 */
          limit?: number;
          /** @default 0 */
          offset?: number;
        };
        output: components["schemas"]["Namespaces"];
      };
      toolkit: {
        input: {
          /** @default en */
          language?: string;
        };
        output: components["schemas"]["Toolkit"];
      };
      scopes: {
        input: {
          /** @default 100 */
          limit?: number;
          /** @default 0 */
          offset?: number;
        };
        output: components["schemas"]["Page_Child_"];
      };
      erase: {
        input: Record<string, never>;
        output: components["schemas"]["Erased"];
      };
      export: {
        input: Record<string, never>;
        output: unknown;
      };
      tokens: {
        input: {
          /** @default 100 */
          limit?: number;
          /** @default 0 */
          offset?: number;
        };
        output: components["schemas"]["Page_Token_"];
      };
      createToken: {
        input: {
          /**
           * @default agent
           * @enum {string}
           */
          role?: "person" | "agent";
          name?: string | null;
          days?: number | null;
          /** @default false */
          descendants?: boolean;
        };
        output: components["schemas"]["NewToken"];
      };
      revokeToken: {
        input: {
          id: string;
        };
        output: unknown;
      };
      annotate: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
          text: string;
          messageId?: string | null;
          /**
           * @default api
           * @enum {string}
           */
          origin?: "api" | "web";
          id?: string | null;
        };
        output: components["schemas"]["Annotation"];
      };
      threadAnnotations: {
        input: {
          /** @description The thread's name, percent-encoded. */
          name: string;
          query?: string | null;
          /** @default 100 */
          limit?: number;
          /** @default 0 */
          offset?: number;
        };
        output: components["schemas"]["Page_Annotation_"];
      };
      annotations: {
        input: {
          query?: string | null;
          /** @default 100 */
          limit?: number;
          /** @default 0 */
          offset?: number;
        };
        output: components["schemas"]["Page_Annotation_"];
      };
      editAnnotation: {
        input: {
          id: string;
          text?: string | null;
          done?: boolean | null;
        };
        output: components["schemas"]["Annotation"];
      };
      deleteAnnotation: {
        input: {
          id: string;
        };
        output: unknown;
      };
      healthz: {
        input: Record<string, never>;
        output: components["schemas"]["Health"];
      };
      readyz: {
        input: Record<string, never>;
        output: components["schemas"]["Health"];
      };
    };
  };
  responses: never;
  parameters: never;
  requestBodies: never;
  headers: never;
  pathItems: never;
}

/** Where each operation's arguments go, and the shape of what it returns. */
export const routes = {
  me: { method: "GET", path: "/me", returns: "Token" },
  remember: {
    method: "POST",
    path: "/learnings",
    body: ["text", "kind", "subject", "topic", "verdict", "thread", "at", "requestId"],
    returns: "Learning",
  },
  learnings: {
    method: "GET",
    path: "/learnings",
    query: [
      "kind",
      "query",
      "status",
      "by",
      "asOf",
      "own",
      "ancestors",
      "descendants",
      "newestFirst",
      "limit",
      "offset",
    ],
    returns: "Page_Learning_",
  },
  learn: {
    method: "POST",
    path: "/learn",
    body: ["content", "name", "by", "topic", "at", "dryRun"],
    returns: "Consolidation",
  },
  recall: {
    method: "POST",
    path: "/recall",
    body: ["query", "limit", "kind", "maxTokens", "thread", "asOf", "since", "until", "topic", "minScore"],
    returns: "Page_Learning_",
  },
  counts: { method: "GET", path: "/counts", query: ["asOf", "descendants"], returns: "Page_Count_" },
  disputes: {
    method: "GET",
    path: "/disputes",
    query: ["descendants", "limit", "offset"],
    returns: "Page_Dispute_",
  },
  history: {
    method: "GET",
    path: "/learnings/{id}/history",
    query: ["limit", "offset"],
    returns: "Page_Learning_",
  },
  correct: { method: "PUT", path: "/learnings/{id}", body: ["text", "verdict"], returns: "Learning" },
  forget: { method: "DELETE", path: "/learnings/{id}", returns: "Forgotten" },
  confirm: { method: "POST", path: "/learnings/{id}/confirm", body: ["alone"], returns: "Learning" },
  restore: { method: "POST", path: "/learnings/{id}/restore", returns: "Learning" },
  share: { method: "POST", path: "/learnings/{id}/share", body: ["scope"], returns: "Learning" },
  review: { method: "GET", path: "/review", query: ["days", "limit", "offset"], returns: "Page_Learning_" },
  search: {
    method: "POST",
    path: "/search",
    body: ["query", "limit", "since", "until"],
    returns: "Page_Hit_",
  },
  around: { method: "GET", path: "/search/{ref}", query: ["eachWay", "maxTokens"], returns: "Page_Hit_" },
  scopeSearchable: { method: "GET", path: "/searchable", returns: "Searchable" },
  setScopeSearchable: { method: "PUT", path: "/searchable", body: ["searchable"] },
  threadSearchable: { method: "GET", path: "/threads/{name}/searchable", returns: "Searchable" },
  setThreadSearchable: { method: "PUT", path: "/threads/{name}/searchable", body: ["searchable"] },
  threads: {
    method: "GET",
    path: "/threads",
    query: ["query", "status", "descendants", "limit", "offset"],
    returns: "Page_Summary_",
  },
  summary: { method: "GET", path: "/threads/{name}", returns: "Summary" },
  deleteThread: { method: "DELETE", path: "/threads/{name}" },
  notes: { method: "GET", path: "/threads/{name}/notes", returns: "NotebookText" },
  writeNotes: { method: "PUT", path: "/threads/{name}/notes", body: ["content", "base"], returns: "Saved" },
  addNote: { method: "POST", path: "/threads/{name}/notes", body: ["section", "entry"], returns: "Saved" },
  entries: { method: "GET", path: "/threads/{name}/entries", returns: "Page_NotebookEntry_" },
  messages: {
    method: "GET",
    path: "/threads/{name}/messages",
    query: ["after", "limit"],
    returns: "Transcript",
  },
  record: { method: "POST", path: "/threads/{name}/messages", body: ["messages", "at"] },
  messageBehind: { method: "GET", path: "/threads/{name}/behind/{id}", returns: "Behind" },
  timeline: {
    method: "GET",
    path: "/threads/{name}/timeline",
    query: ["after", "limit"],
    returns: "Timeline",
  },
  briefings: {
    method: "GET",
    path: "/threads/{name}/briefings",
    query: ["after", "limit"],
    returns: "Briefings",
  },
  briefing: {
    method: "POST",
    path: "/threads/{name}/briefings",
    body: ["text", "language", "maxTokens", "afresh", "requestId", "messageId"],
    returns: "NewBriefing",
  },
  recorded: { method: "POST", path: "/threads/{name}/recorded", body: ["ids"], returns: "Ids" },
  threadRecall: {
    method: "POST",
    path: "/threads/{name}/recall",
    body: ["query", "limit", "maxTokens", "language", "kind", "topic", "asOf", "since", "until", "minScore"],
    returns: "Recalled",
  },
  markShown: { method: "POST", path: "/threads/{name}/shown", body: ["ids"] },
  submit: {
    method: "POST",
    path: "/threads/{name}/submit",
    body: ["agent", "input", "finish", "consolidate", "requestId"],
    returns: "Summary",
  },
  answer: {
    method: "POST",
    path: "/threads/{name}/answer",
    body: ["value", "interruptId", "agent", "requestId"],
    returns: "Summary",
  },
  retry: { method: "POST", path: "/threads/{name}/retry", body: ["agent", "requestId"], returns: "Summary" },
  queued: {
    method: "GET",
    path: "/threads/{name}/queued",
    query: ["limit", "offset"],
    returns: "Page_QueuedInput_",
  },
  cancel: { method: "POST", path: "/threads/{name}/cancel", query: ["keepQueued"], returns: "Summary" },
  consolidate: {
    method: "POST",
    path: "/threads/{name}/consolidate",
    query: ["dryRun"],
    returns: "Consolidation",
  },
  finish: { method: "POST", path: "/threads/{name}/finish", query: ["dryRun"], returns: "Consolidation" },
  events: { method: "GET", path: "/threads/{name}/events" },
  putItem: { method: "PUT", path: "/store/items", body: ["namespace", "key", "value", "index", "ttl"] },
  getItem: {
    method: "GET",
    path: "/store/items",
    query: ["key", "namespace", "refreshTtl"],
    returns: "StoreItem",
  },
  deleteItem: { method: "DELETE", path: "/store/items", body: ["namespace", "key"] },
  searchItems: {
    method: "POST",
    path: "/store/items/search",
    body: ["namespacePrefix", "filter", "limit", "offset", "query", "refreshTtl"],
    returns: "Items",
  },
  listNamespaces: {
    method: "POST",
    path: "/store/namespaces",
    body: ["prefix", "suffix", "maxDepth", "limit", "offset"],
    returns: "Namespaces",
  },
  toolkit: { method: "GET", path: "/toolkit", query: ["language"], returns: "Toolkit" },
  scopes: { method: "GET", path: "/scopes", query: ["limit", "offset"], returns: "Page_Child_" },
  erase: { method: "DELETE", path: "/scope", returns: "Erased" },
  export: { method: "GET", path: "/export" },
  tokens: { method: "GET", path: "/tokens", query: ["limit", "offset"], returns: "Page_Token_" },
  createToken: {
    method: "POST",
    path: "/tokens",
    body: ["role", "name", "days", "descendants"],
    returns: "NewToken",
  },
  revokeToken: { method: "DELETE", path: "/tokens/{id}" },
  annotate: {
    method: "POST",
    path: "/threads/{name}/annotations",
    body: ["text", "messageId", "origin", "id"],
    returns: "Annotation",
  },
  threadAnnotations: {
    method: "GET",
    path: "/threads/{name}/annotations",
    query: ["query", "limit", "offset"],
    returns: "Page_Annotation_",
  },
  annotations: {
    method: "GET",
    path: "/annotations",
    query: ["query", "limit", "offset"],
    returns: "Page_Annotation_",
  },
  editAnnotation: {
    method: "PATCH",
    path: "/annotations/{id}",
    body: ["text", "done"],
    returns: "Annotation",
  },
  deleteAnnotation: { method: "DELETE", path: "/annotations/{id}" },
  healthz: { method: "GET", path: "/healthz", returns: "Health" },
  readyz: { method: "GET", path: "/readyz", returns: "Health" },
} as const;

/** For each kind of result, the fields that hold a time or another result. */
export const shapes: Record<string, Record<string, string>> = {
  Token: { createdAt: "Date", expiresAt: "Date" },
  Learning: {
    at: "Date",
    evidence: "Evidence",
    against: "Evidence",
    statedAt: "Date",
    periods: "Period",
    standings: "Standing",
  },
  Evidence: { at: "Date" },
  Period: { since: "Date", until: "Date" },
  Standing: { first: "Date", last: "Date" },
  Page_Learning_: { items: "Learning" },
  Consolidation: {
    promoted: "Learning",
    merged: "Learning",
    replaced: "Learning",
    leftOut: "LeftOut",
    disputed: "Learning",
    withdrawn: "Learning",
  },
  LeftOut: {},
  Page_Count_: { items: "Count" },
  Count: {},
  Page_Dispute_: { items: "Dispute" },
  Dispute: { sides: "Learning" },
  Forgotten: { standing: "Learning" },
  Page_Hit_: { items: "Hit" },
  Hit: { at: "Date" },
  Searchable: {},
  Page_Summary_: { items: "Summary" },
  Summary: { updatedAt: "Date", interrupts: "Question" },
  Question: {},
  NotebookText: {},
  Saved: {},
  Page_NotebookEntry_: { items: "NotebookEntry" },
  NotebookEntry: {},
  Transcript: {},
  Behind: {},
  Timeline: { items: "Event" },
  Event: { at: "Date" },
  Briefings: { items: "Briefing" },
  Briefing: { at: "Date", learnings: "Briefed", leftOut: "Briefed" },
  Briefed: {},
  NewBriefing: {},
  Ids: {},
  Recalled: {},
  Page_QueuedInput_: { items: "QueuedInput" },
  QueuedInput: {},
  StoreItem: { createdAt: "Date", updatedAt: "Date" },
  Items: { items: "StoreItem" },
  Namespaces: {},
  Toolkit: { read: "Tool", write: "Tool", recall: "Tool" },
  Tool: {},
  Page_Child_: { items: "Child" },
  Child: {},
  Erased: {},
  Page_Token_: { items: "Token" },
  NewToken: { createdAt: "Date", expiresAt: "Date" },
  Annotation: { createdAt: "Date" },
  Page_Annotation_: { items: "Annotation" },
  Health: {},
};
