"""The settings of the kinds for sign networks. Numbers of theorems are Galanti et al.'s."""
