"""From a run to a decision: gates, a policy, the switch and its rollback, and the evidence."""
