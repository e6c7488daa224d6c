-- A sub-agent's write to its own notebook: its name, and the checkpoint of the task's graph under which it ran.
ALTER TABLE cuaderno.inbox ADD agent text NOT NULL DEFAULT '', ADD checkpoint text;
