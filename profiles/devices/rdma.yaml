# The default for communicators that span nodes joined by an RDMA fabric.
# Only what was measured belongs here; the rest falls to generic.yaml, which says `native`.
version: 1
device: rdma
