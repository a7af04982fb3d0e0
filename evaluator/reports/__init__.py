"""Tables and figures of a comparison, and a trial's report."""
