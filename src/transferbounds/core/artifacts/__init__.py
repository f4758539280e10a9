"""The only code that reads or writes result files. Keys cover it by `paths.FORMAT` alone."""

from transferbounds.core.artifacts.files import load

__all__ = ["load"]
