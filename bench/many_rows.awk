# Writes a measurement file of `rows` rows, as many launches of `tune` would: visits of ten
# algorithms with `calls` samples each, on 200 cells.
BEGIN {
  split("bcast reduce allreduce allgather alltoall", collectives)
  print "collective,nodes,ranks_per_node,bytes,algorithm,time_us,launch,visit"
  for (visit = 0; visit * 10 * calls < rows; visit++) {
    bytes = 8 * 2 ^ (visit % 20)
    cell = collectives[1 + int(visit / 20) % 5] "," (1 + int(visit / 100) % 2) ",4," bytes
    for (row = 0; row < 10 * calls; row++) {
      name = row % 10
      time = (1 + name + bytes / 1000 / (1 + name)) * (1 + rand() / 10)
      printf "%s,%s,%.3f,%d,%d\n", cell, (name ? "a" name : "native"), time, visit / 5000, visit
    }
  }
}
