"""What outlives a task.

An entry's way: `promotion` makes it a candidate, with `testimony` and `revision`; `comparison` finds its
neighbours; `reconciliation` settles it in the ledger of `history`; and `consolidation`, which runs those
steps, saves it through `queries` and `items`. `recall` finds it again. `service` has the other calls.
"""
