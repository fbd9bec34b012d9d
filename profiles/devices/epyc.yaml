# What AMD's EPYCs change in the default for shared memory.
# On Zen 4, writing a line that its reader still has in L2 takes over twice as long as writing one
# that has moved on to L3. With more reserve than the 1 MiB of an L2, a packet's lines have moved on.
version: 1
device: epyc
match:
  cpu: "*EPYC*"
parameters:
  reserve_packets: 40
