"""The jobs, stage by stage: read, analyse, index, cluster, describe, write."""
