"""The full sandbox, in which pytest, files, processes and a team's packages can be used."""
