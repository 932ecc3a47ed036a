"""SymPy's objects as parts of a scenario. Importing this needs SymPy."""
