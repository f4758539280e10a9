"""From a study's rows to its figure and its verdicts, and from all studies to one page."""
