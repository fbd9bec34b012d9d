# What Intel's Xeons change in the default for shared memory.
# On Ice Lake, two cores of one die are slow enough to count as far, yet streaming to them loses.
version: 1
device: xeon
match:
  cpu: "*Xeon*"
parameters:
  streaming_bytes: unlimited
