<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 128 nodes of 8 cores: 8 leaf switches of 16 nodes under 8 spines, so tapered 2:1.
     Every link is 100 Gbit/s each way. The loopback stands for a node's shared memory. -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <cluster id="fat-tree" prefix="node-" suffix="" radical="0-127" speed="1Gf" core="8"
             topology="FAT_TREE" topo_parameters="2;16,8;1,8;1,1"
             bw="100Gbps" lat="400ns" sharing_policy="SPLITDUPLEX"
             loopback_bw="40GBps" loopback_lat="100ns"/>
  </zone>
</platform>
