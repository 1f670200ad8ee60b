"""For each group of families: when it is worth trying, and its rounds of search.

The solver finds these through `uncipher.ciphers.registry`, and knows them only as `uncipher.solver.attack.Attack`.
"""
