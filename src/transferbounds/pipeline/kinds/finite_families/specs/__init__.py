"""The settings of the kinds for finite families. Numbers of theorems are Galanti et al.'s."""
