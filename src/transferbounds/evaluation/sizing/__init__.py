"""`plan`: the bounds inverted, to find the cheapest sizes that reach a wanted error."""
