"""A `Ruleset` as Python and OpenSpiel play it: checked, and with a state that knows its legal actions."""
