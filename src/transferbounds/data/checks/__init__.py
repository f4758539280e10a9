"""Checks for data that would make a guarantee false.

Where one reading of the data is clearly meant, it is read so. Otherwise a check stops the run with
the lines, the fix, and the name that `--allow` takes to go on past it.
"""

from transferbounds.data.checks.catalogue import CHECKS, Checks
from transferbounds.data.checks.examples import check_examples
from transferbounds.data.checks.tables import check_new_table, check_table

__all__ = ["CHECKS", "Checks", "check_examples", "check_new_table", "check_table"]
