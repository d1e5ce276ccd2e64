"""Parse, call one workflow, hand the result to the report."""
