# The default for communicators inside one node.
# Only what was measured belongs here; the rest falls to generic.yaml, which says `native`.
version: 1
device: shared-memory
