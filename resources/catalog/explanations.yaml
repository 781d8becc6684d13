# What each variable does, when to set it, and its traps. Types, ranges and versions are in variables.tsv.
# `reader` says who reads a name that is not listed there.

# Interfaces and sockets
NCCL_SOCKET_IFNAME:
  does: Chooses the IP interfaces on which ranks find each other, and on which they send data if there is no RDMA.
  when: Whenever a node has more than one interface with an address. Name one that every node can reach, exactly, as in
    `=eno1`; in a Pod that is nearly always `eth0`. Left alone, NCCL takes `ib*` first, then anything but `docker*` and
    `lo*`.
  traps: Entries are prefixes, so `eth1` takes `eth10`. `^` and `=` count only at the very start of the value. A value
    replaces the built-in exclusions, so `^docker0` selects the loopback. If nothing matches, start-up fails. It has no
    say in which RDMA port is used.
NCCL_SOCKET_FAMILY:
  does: Limits NCCL's sockets to IPv4 or to IPv6 addresses.
  when: When an interface has only a link-local IPv6 address and would be picked for it, or nodes differ in which family
    comes first.
  traps: Only the exact words `AF_INET` and `AF_INET6` do anything. The family of RoCE GIDs is a separate setting,
    `NCCL_IB_ADDR_FAMILY`.
NCCL_SOCKET_MAGIC:
  does: Replaces the number by which the transports' TCP handshakes recognise each other.
  when: When unrelated jobs share nodes and one may connect to a port that another has just given up. The job id is a
    good value.
  traps: All ranks need the same value. The bootstrap has a number of its own, which this does not change.
NCCL_SOCKET_RETRY_CNT:
  does: Sets how often a refused, unroutable or timed-out TCP connection is tried again.
  when: When some ranks start more than a minute after others, as with slow image pulls.
  traps: Each pause is longer than the last, so the total wait grows with the square of the count. No number of tries
    fixes a wrong interface.
NCCL_SOCKET_RETRY_SLEEP_MSEC:
  does: Sets the first pause between attempts to connect; the nth pause is n times as long.
  when: Together with `NCCL_SOCKET_RETRY_CNT`, to wait longer than the default minute.
  traps: A large value makes a real fault look like a hang.
NCCL_SOCKET_POLL_TIMEOUT_MSEC:
  does: Lets start-up sleep on a socket for this long instead of spinning on it.
  when: When many ranks share few cores and their busy waiting slows the bootstrap.
NCCL_SOCKET_NTHREADS:
  does: Sets how many CPU threads serve each connection of the TCP transport.
  when: On TCP-only clusters with links of 100 Gb/s or so, where one thread cannot fill the link. NVIDIA suggests 4.
  traps: Times `NCCL_NSOCKS_PERTHREAD` it may not exceed 64. The threads need free cores. It does nothing for RDMA.
NCCL_NSOCKS_PERTHREAD:
  does: Sets how many sockets each thread of the TCP transport opens.
  when: Where one TCP flow is capped below the link's rate, as in most clouds. NVIDIA suggests 4 for 100 Gb/s.
  traps: Times `NCCL_SOCKET_NTHREADS` it may not exceed 64. It does nothing for RDMA.
NCCL_COMM_ID:
  does: Fixes the address and port at which ranks first meet, in place of an id passed around by the launcher.
  when: Only for programs that have no other way to share NCCL's unique id.
  traps: With it, the bootstrap ignores `NCCL_SOCKET_IFNAME` and takes the interface on that address's subnet. In 2.29
    that test is inverted for IPv4. An empty value fails start-up.
NCCL_OOB_NET_ENABLE:
  does: Moves the exchange of addresses at start-up from TCP to the chosen network.
  when: For jobs of thousands of ranks whose management network makes start-up slow.
  traps: First contact is still over TCP, so the bootstrap interface must still work. All ranks need the same value.
NCCL_OOB_NET_IFNAME:
  does: Picks the device for that exchange when `NCCL_OOB_NET_ENABLE` is on.
  when: When the network's first device cannot reach every node.
  traps: On RDMA it takes verbs names such as `mlx5_1`, not interface names. Entries are prefixes unless the value
    starts with `=`.
NCCL_UID_STAGGER_THRESHOLD:
  does: Sets the number of ranks per unique id above which they take turns to contact it.
  when: When the first rank drops connections at start-up although the job is smaller than the default.
NCCL_UID_STAGGER_RATE:
  does: Sets how many ranks a second contact the first one, once they take turns.
  when: Lower it when a large job overwhelms the first rank at start-up.
  traps: Start-up takes at least the number of ranks divided by this rate, in seconds.
NCCL_HOSTID:
  does: Replaces the host name and boot id by which NCCL tells whether two ranks share a machine.
  when: To let containers on one machine use NVLink and shared memory with each other. They must also share `/dev/shm`.
  traps: The same value on different machines makes NCCL attempt shared memory between them, and fail.

# Networks and plugins
NCCL_NET:
  does: "Allows only the network of this name: `IB`, `Socket` or a plugin's."
  when: Set `IB` on InfiniBand and RoCE, so that a fault stops the job instead of quietly sending it over TCP. `Socket`
    is the one sure way to force TCP.
  traps: "`IB` passes over every plugin with another name, SHARP's included. A plugin's name fails start-up wherever the
    plugin is missing. So does an empty value."
NCCL_NET_PLUGIN:
  does: Names the network plugin to load, or `none`.
  when: Set `none` when the image carries a plugin that you do not want, or a name to pick among several. Leave it unset
    on EFA and Slingshot, and for SHARP.
  traps: A plugin that fails to load is passed over with only an INFO line. `none` does not rule out TCP; `NCCL_NET=IB`
    does. Up to 2.20 only a suffix works, not a path. Ranks on different plugins hang or crash.
NCCL_TUNER_PLUGIN:
  does: Names a library that overrides NCCL's choice of algorithm, protocol and channels.
  when: When your platform's vendor supplies one.
  traps: Every rank must load the same tuner; NCCL does not check. A network plugin may bring or set one of its own.
NCCL_TUNER_CONFIG_PATH:
  does: Points Google's tuner plugin at its table for the machine type.
  when: Leave it to Google's `set_nccl_env.sh`.
  traps: The file must be mounted in the container, and A3 Ultra and A4 need different ones.
NCCL_PROFILER_PLUGIN:
  does: Names a library that is told of NCCL's events, for tracing.
  when: While profiling.
  traps: Unset, NCCL still loads a `libnccl-profiler.so` that it finds on the library path. `none` prevents that.
NCCL_ENV_PLUGIN:
  does: Names a library that answers all of NCCL's look-ups of settings.
  when: When your site hands out settings from a service.
  traps: With such a plugin the environment no longer tells what NCCL uses, and Weft cannot see its answers.
    `libnccl-env.so` is loaded unasked if it is on the library path.
NCCL_CONF_FILE:
  does: Names a file of NAME=VALUE lines to read in place of `~/.nccl.conf`.
  when: To keep one set of settings for many jobs.
  traps: "The environment beats the file, and the file beats `/etc/nccl.conf`. It is no shell script: `export`, quotes
    and trailing comments are taken literally. `~` is not expanded, and a missing file is skipped in silence."
NCCL_COLLNET_ENABLE:
  does: Lets NCCL hand reductions to the switches, through a plugin such as SHARP's.
  when: On InfiniBand, once the fabric's operator has turned SHARP on.
  traps: It needs the plugin, so `NCCL_NET_PLUGIN=none` and `NCCL_NET=IB` both defeat it. RoCE has no SHARP. Without an
    aggregation manager the job carries on without it.
NCCL_COLLNET_NODE_THRESHOLD:
  does: Sets the fewest nodes for which CollNet is used.
  when: Raise it to save the switches' limited SHARP resources for large jobs.
NCCL_IGNORE_NET_MISMATCH:
  does: Decides whether a job goes on when its ranks see different numbers of network devices.
  when: Set 0 on a uniform cluster, so that a node with a dead port stops the job instead of slowing it.
  traps: With 0, nodes that differ on purpose cannot share a job.
NCCL_IGNORE_COLLNET_MISMATCH:
  does: Decides whether a job goes on when its ranks see different numbers of CollNet devices.
  when: Only as a stopgap. The mismatch usually means that a port or the plugin is missing on one node.
NCCL_CROSS_NIC:
  does: Decides whether a ring or tree may use different NICs on different nodes.
  when: 0 for rails with poor or no routing between them; 1 when all NICs meet in one switch or fabric, as on Slingshot.
    The default prefers the same NIC without insisting.
  traps: 0 is no guarantee. Nodes that lack a port, or ranks that use different GPUs on each node, can still cross
    rails.
NCCL_NETDEVS_POLICY:
  does: Sets how many of its nearest NICs each GPU uses.
  when: When several communicators end up on the same NIC and leave others idle. `ALL` uses every near NIC, and `MAX:N`
    up to N.
NCCL_NET_SHARED_BUFFERS:
  does: Serves all of a rank's send and receive peers from one pool of buffers.
  when: Turn it off only to rule it out as the cause of a fault.
  traps: Without it, GPU memory grows with the number of peers, which all-to-all makes large.
NCCL_NET_SHARED_COMMS:
  does: Lets GPUs that send through the same relay GPU share its connections.
  when: Try 0 when all-to-all traffic spreads badly over equal-cost routes.
  traps: More connections mean less batching of messages.
NCCL_P2P_NET_CHUNKSIZE:
  does: Sets the size of the pieces in which sends and receives cross the network.
  when: Raise it, in powers of two, for all-to-all or pipeline traffic on fast links, as several vendors' recipes do.
  traps: "It is in bytes and takes no suffix: `512K` reads as 512. All ranks need the same value."
NCCL_P2P_LL_THRESHOLD:
  does: Sets the largest send or receive that uses the low-latency protocol.
  when: When tuning small point-to-point messages.
  traps: Between nodes it may need `NCCL_ALLOC_P2P_NET_LL_BUFFERS` to take effect.
NCCL_ALLOC_P2P_NET_LL_BUFFERS:
  does: Gives every point-to-point connection between nodes its own low-latency buffers.
  when: When the latency of small sends between nodes matters most.
  traps: The memory grows with the number of peers.

# InfiniBand and RoCE
NCCL_IB_HCA:
  does: Chooses the RDMA devices and ports that NCCL may use.
  when: Whenever a node has storage or front-end RDMA ports besides its compute rails, since NCCL otherwise takes every
    active port. List the rails after `=`, as in `NCCL_IB_HCA==mlx5_0,mlx5_3`.
  traps: Without `=` entries are prefixes, so `mlx5_1` takes `mlx5_10`. `^` and `=` count only at the very start. It
    takes verbs names, never interface names such as `net1`. If nothing matches, the job runs over TCP without a
    warning. The order of the list means nothing, and the numbers differ between server models.
NCCL_IB_DISABLE:
  does: Turns off the built-in RDMA transport, for RoCE as well as InfiniBand.
  when: On clusters with no usable RDMA, or briefly to tell a fabric fault from another.
  traps: Left in a multi-node job it means TCP, at a fraction of the speed. `true` leaves RDMA on. The HPC-X plugin ignores
    it; `NCCL_NET=Socket` always works.
NCCL_IB_GID_INDEX:
  does: Forces one entry of the GID table on every RoCE port, which decides the source address and the RoCE version.
  when: "Up to 2.20, where the default of 0 is link-local and cannot be routed: give the RoCE v2 entry that `show_gids`
    lists, often 3. From 2.21 leave it unset, and NCCL chooses for each port. Rails with only fe80:: addresses
    need it on any version: 1 on a ConnectX, and 0 on Pollara."
  traps: The right index changes with extra addresses and VLANs, and differs between a host and its Pods. `auto` reads
    as 0 before 2.32. From 2.31, an index beyond the table of any RoCE port in use sends the whole job over TCP.
    A forced index overrides the address family and range. On InfiniBand it is ignored from 2.22.
NCCL_IB_ADDR_FAMILY:
  does: Tells the automatic choice of GID to look for an IPv4 or an IPv6 address.
  when: Set `AF_INET6` on a RoCE fabric that has only IPv6 addresses.
  traps: "There is no falling back to the other family: with no such address NCCL silently takes entry 0. Any other
    spelling means IPv4. It does nothing once `NCCL_IB_GID_INDEX` is set."
NCCL_IB_ADDR_RANGE:
  does: Limits the automatic choice of GID to addresses in one CIDR block.
  when: When RoCE ports have several addresses and only one belongs to the fabric.
  traps: Only the first block of a list counts. A block of the wrong family is ignored, and one that matches nothing
    ends on entry 0. Without a `/`, 2.21 and 2.22 crash.
NCCL_IB_ROCE_VERSION_NUM:
  does: Tells the automatic choice of GID which RoCE version to look for.
  when: Only on a fabric that still runs RoCE v1.
  traps: Version 1 cannot cross a router, and both ends must use the same version.
NCCL_IB_TC:
  does: Sets the traffic-class byte of RoCE packets, by which switches put them in a queue.
  when: "On every RoCE fabric with a lossless queue, to the value that the network's operator gives: four times the
    DSCP, so 104 for DSCP 26."
  traps: Writing the DSCP itself selects another queue, since 26 gives DSCP 6. A value from another site's recipe will
    not match your switches. A class forced on the port in sysfs beats it.
NCCL_IB_FIFO_TC:
  does: Sets a separate traffic class for the short messages that grant a sender credit.
  when: When the fabric has a high-priority queue, so that credits need not wait behind data.
  traps: Like `NCCL_IB_TC` it is four times the DSCP, and a value of the site's own.
NCCL_IB_SL:
  does: Sets the InfiniBand service level; on RoCE its low three bits are the Ethernet priority.
  when: When the operator has set a level aside, for example for adaptive routing, or when RoCE ports trust PCP instead
    of DSCP.
  traps: NCCL does not check the range. Before 2.26, -1 is passed on as 255.
NCCL_IB_PKEY:
  does: Chooses the InfiniBand partition, by its position in the port's table of keys.
  when: When your partition is not the first entry.
  traps: "It is the index, not the key: `0x8001` is out of range."
NCCL_IB_PKEY_VALUE:
  does: Chooses the InfiniBand partition by its key, wherever that is in each port's table.
  when: When your partition is not the first entry, and above all when its place differs between nodes.
  traps: It wins over `NCCL_IB_PKEY`. A release before 2.31 ignores it, and uses another partition. Connecting fails
    through a port that lacks the key.
NCCL_IB_TIMEOUT:
  does: "Sets how long the adapter waits for an acknowledgement: 4.096 microseconds times two to this power."
  when: Raise it to 22 or so on large or congested fabrics that show completion error 12 now and then.
  traps: "It is an exponent, not seconds: 20 is 4.3 s and 22 is 17 s, for each try. 0 waits for ever, and so do values
    above 31. It cannot fix an unreachable peer, and only delays the error."
NCCL_IB_RETRY_CNT:
  does: Sets how often the adapter sends a packet again before it gives up.
  when: Leave it; the default is already the most. Raise `NCCL_IB_TIMEOUT` instead.
  traps: The field has three bits. On mlx5, 8 becomes 0 and 10 becomes 2, so asking for more gives fewer.
NCCL_IB_QPS_PER_CONNECTION:
  does: Sets how many queue pairs each connection uses.
  when: Use 2 to 4 on routed RoCE, so that a connection's traffic is hashed over several paths.
  traps: All ranks need the same value. Times the number of fused ports it may not exceed 128, and many queue pairs add
    latency.
NCCL_IB_SPLIT_DATA_ON_QPS:
  does: Chooses between splitting each message over all queue pairs (1) and using them in turn (0).
  when: With several queue pairs. Splitting helps a few large messages; taking turns keeps latency low.
  traps: The default changed from 1 to 0 in 2.20.
NCCL_IB_ADAPTIVE_ROUTING:
  does: Sends large messages in a form that the switches may reorder.
  when: Set 1 on RoCE fabrics that route adaptively, such as Spectrum-X. On InfiniBand it is already on.
  traps: It only permits it. The fabric, and on InfiniBand the service level, must have adaptive routing turned on.
NCCL_IB_AR_THRESHOLD:
  does: Sets the size above which a message may be routed adaptively.
  when: Seldom, when tuning with the fabric's vendor.
  traps: A value above `NCCL_BUFFSIZE` turns adaptive routing off altogether.
NCCL_IB_OOO_RQ:
  does: Lets a queue pair consume its receive requests out of order.
  when: Only where the adapter's vendor advises it, on fabrics that reorder packets.
  traps: The adapter must support it.
NCCL_IB_ECE_ENABLE:
  does: Lets adapters agree on extras, such as congestion control and selective repeat, when they connect.
  when: Try 0 when connections fail or crawl between adapters of different models or firmware.
  traps: The extras themselves are configured on the adapters; NCCL only passes them on.
NCCL_IB_PCI_RELAXED_ORDERING:
  does: Lets the adapter's PCIe writes overtake each other.
  when: Virtual machines can gain much from it, and Azure's images set 1. The default already uses it where it exists.
  traps: 1 makes its absence an error.
NCCL_IB_RETURN_ASYNC_EVENTS:
  does: Stops communication when the adapter reports a fatal event.
  when: Leave it on.
  traps: With 0, such an event is only a warning and the job is likely to hang.
NCCL_IB_USE_INLINE:
  does: Puts small control messages in the work request itself, which saves the adapter a read.
  when: Where the adapter's recipe has it, as AMD's does for Pollara.
  traps: The adapter must support inline data.
NCCL_IB_MERGE_NICS:
  does: Allows the ports of one card to be fused into one device with their summed speed.
  when: Set 0 when the ports of a card lead to separate networks, or nodes fuse differently.
  traps: In 2.24 and 2.25, 0 makes start-up fail on any card with two selected ports. From 2.24, use
    `NCCL_NET_MERGE_LEVEL=LOC`.
NCCL_IB_SUBNET_AWARE_ROUTING:
  does: Makes each RoCE connection take the local port that is in the same subnet as its peer's.
  when: Set 1 on nodes that are cabled in a ring without a switch, such as three DGX Sparks.
  traps: NCCL before 2.30.7 ignores it, and so does a network plugin. It forwards nothing, so every two nodes still need
    a cable, and every cable its own subnet.
NCCL_IB_SUBNET_PREFIX_LEN:
  does: Sets how many bits of two IPv4 addresses `NCCL_IB_SUBNET_AWARE_ROUTING` compares.
  when: When the cables' subnets are smaller than /24.
  traps: The interfaces' own prefix lengths are not read. For IPv6 it is always 64.
NCCL_IB_MERGE_VFS:
  does: Counts the virtual functions of a card as one card when ports are fused.
  when: Set 0 when separate virtual NICs share a PCI bus and must stay separate.
NCCL_NET_MERGE_LEVEL:
  does: Sets how near ports must be to each other to be fused; the default, `PORT`, means one card.
  when: "`LOC` turns fusion off. `PIX` and beyond join separate cards."
  traps: The name must be in upper case. Ports on different NUMA nodes cannot be fused.
NCCL_NET_FORCE_MERGE:
  does: Names the ports to fuse, as groups such as `a,b;c,d`.
  when: When distance alone groups them wrongly.
  traps: Names are exact, and one that matches no port in use fails start-up. In a shell the `;` needs quotes.
NCCL_NET_MERGE_POLICY:
  does: With `RAIL`, fuses only ports that `NCCL_IB_HCA` puts on the same rail.
  when: On multi-plane fabrics where ports of different rails are equally near.
  traps: With `RAIL`, ports that were given no rail are not fused at all.
NCCL_IB_DATA_DIRECT:
  does: Uses the separate PCIe path that ConnectX-8 can have to its GPU, listed as a device ending in `_dma`.
  when: Leave it; 0 is for ruling that path out as the cause of a fault.
  traps: It needs DMA-BUF. `NCCL_IB_HCA` takes the name without `_dma`.
NCCL_IB_NET_LATENCY:
  reader: a vendor's plugin, if anything
  does: Appears in CoreWeave's Spectrum-X recipes; NCCL 2.30.7 itself does not read it.
  when: Only as part of that recipe.

# GPUDirect and topology
NCCL_NET_GDR_LEVEL:
  does: Sets how far apart a GPU and a NIC may be and still exchange data without a copy in host memory.
  when: Set `PHB` where NICs hang off the CPU rather than the GPU's switch and the CPU forwards well, as on LUMI. On
    servers with PCIe switches the default is right.
  traps: "`LOC` and 0 turn GPUDirect RDMA off. Names in lower case are ignored. The numbers 0 to 4 mean LOC, PIX, PXB,
    PHB and SYS, which are not the numbers in NCCL's log. No level helps without a peer-memory module or DMA-BUF."
NCCL_NET_GDR_READ:
  does: Decides whether the NIC also reads straight from GPU memory when sending.
  when: Try 1 on PCIe servers with GPUs older than Ampere, where it is off by default.
  traps: 0 stages every send in host memory, and from 2.30 also ends PXN.
NCCL_NET_GDR_C2C:
  does: Allows GPUDirect RDMA between a Grace GPU and the NIC behind its own CPU.
  when: Set 1 on Grace systems with 2.26; from 2.27 that is the default.
  traps: From 2.29 an explicit `NCCL_NET_GDR_LEVEL` of `PIX` or `PXB` overrides it, and turns GPUDirect RDMA off there.
NCCL_DMABUF_ENABLE:
  does: Lets GPUDirect RDMA work through the kernel's DMA-BUF, with no peer-memory module.
  when: Set 1 for RCCL before ROCm 7.12, where it is off by default, if the NIC's driver supports it. Set 0 to get round
    a faulty driver.
  traps: With 0 and no peer-memory module, data is staged in host memory without a warning. On NVIDIA it needs the open
    kernel driver.
NCCL_GDR_FLUSH_DISABLE:
  does: Skips the read by which NCCL makes sure that received data has reached GPU memory.
  when: Only where the vendor's recipe has it, as AMD's does for Pollara.
  traps: On a platform that needs the flush, the GPU can read stale data.
NCCL_IB_CUDA_SUPPORT:
  does: Once forced GPUDirect RDMA on or off.
  when: "Never: nothing has read it since 2.4. Use `NCCL_NET_GDR_LEVEL`."
NCCL_IB_GDR_LEVEL:
  does: Is the old name of `NCCL_NET_GDR_LEVEL`.
  when: "Never: nothing has read it since 2.4."
NCCL_TOPO_FILE:
  does: Names an XML file that describes the PCI tree in place of sysfs.
  when: In virtual machines that hide the real tree, with the file that the cloud supplies for that machine type.
  traps: A container sees the file only if it is mounted. A file for another machine type pairs GPUs with the wrong
    NICs. It should describe one node, even where NVLink spans several.
NCCL_TOPO_DUMP_FILE:
  does: Writes the topology that NCCL found to an XML file.
  when: To see what NCCL saw. `weft import` reads the file.
  traps: An existing file is overwritten.
NCCL_IGNORE_CPU_AFFINITY:
  does: Lets NCCL's threads run on the cores nearest the GPU, whatever cores the process was bound to.
  when: When the launcher binds ranks to cores far from their GPUs. Several clouds' recipes set it.
  traps: It cannot leave the job's cgroup.
NCCL_PXN_DISABLE:
  does: Stops GPUs from sending over NVLink to the GPU beside another rail's NIC.
  when: Set 0 for RCCL on rail-optimised fabrics, since there it is off by default. For NCCL, set 1 only to rule PXN out
    as the cause of a fault.
  traps: Only exactly 1 disables. Without PXN more traffic crosses between rails, which some fabrics cannot route.
NCCL_P2P_PXN_LEVEL:
  does: "Sets when sends and receives go through a relay GPU: never (0), when the NIC is far (1), or always (2)."
  when: Try 1 or 0 when all-to-all is slow or uses too much memory.
NCCL_PXN_C2C:
  does: Lets a Grace GPU act as the relay to the NIC behind its CPU.
  when: Set 1 on Grace systems with 2.27; from 2.28 that is the default.

# Inside a node
NCCL_P2P_DISABLE:
  does: Stops GPUs from reaching each other's memory, over NVLink as well as PCIe.
  when: To confirm that a hang comes from ACS or the IOMMU, or on cards whose peer access is broken.
  traps: On an NVLink server it costs most of the bandwidth inside the node, and ends PXN. Only exactly 1 disables. It
    beats `NCCL_P2P_LEVEL`.
NCCL_P2P_LEVEL:
  does: Sets how far apart two GPUs may be and still reach each other's memory directly.
  when: "`NVL` keeps NVLink and avoids PCIe peer-to-peer where that is broken. `PHB` or `SYS` may help PCIe servers
    whose CPU forwards well."
  traps: "`LOC` and 0 turn peer-to-peer off. Names in lower case are ignored. No level overrules a driver that refuses
    peer access."
NCCL_P2P_DIRECT_DISABLE:
  does: Stops GPUs of one process from using each other's user buffers in place.
  when: When those buffers come from an allocator that does not map them on peer GPUs.
  traps: It adds a copy.
NCCL_SHM_DISABLE:
  does: Stops GPUs without peer access from exchanging data through host memory.
  when: Hardly ever. If `/dev/shm` is too small, enlarge it.
  traps: "It does not force peer-to-peer: those GPUs then talk over the network, inside one node. Only exactly 1
    disables."
NCCL_NET_DISABLE_INTRA:
  does: Stops GPUs of one node from using their NICs to reach each other when that would be faster than PCIe.
  when: When the NICs of one node cannot reach each other, as on isolated rails.
NCCL_NVB_DISABLE:
  does: Stops GPUs from reaching each other over NVLink by way of a third.
  when: To rule that out as the cause of a fault, on servers without NVSwitch.
  traps: Those pairs then use PCIe or host memory.
NCCL_NVLS_ENABLE:
  does: Lets NVSwitch carry out reductions, on Hopper and later.
  when: Set 0 when start-up fails for want of multicast resources, as after a Fabric Manager fault or in some virtual
    machines.
  traps: 0 lowers all-reduce bandwidth on those servers. `NCCL_NVLS_DISABLE` does not exist.
NCCL_NVLS_NCHANNELS:
  does: Sets how many channels the NVSwitch algorithms use.
  when: Only as part of a vendor's recipe for your system.
  traps: Each channel takes GPU cores from the application. All ranks need the same value.
NCCL_NVLS_CHUNKSIZE:
  does: Sets the size of the pieces in which the NVSwitch algorithms move data.
  when: Only as part of a vendor's recipe for your system.
  traps: It is in bytes, and all ranks need the same value.
NCCL_NVLSTREE_MAX_CHUNKSIZE:
  does: Caps the size of the pieces in which the NVLSTree algorithm moves data.
  when: Only as part of a vendor's recipe for your system.
  traps: It is in bytes, and all ranks need the same value.
NCCL_MNNVL_ENABLE:
  does: Uses NVLink between nodes, as in an NVL72 rack.
  when: Set 1 on such racks, so that a broken set-up is an error and not a silent move to the NICs.
  traps: It needs cuMem allocation and a working IMEX domain, whose channel must be passed into a container.
NCCL_MNNVL_UUID:
  does: Overrides the id of the NVLink domain, which Fabric Manager assigns.
  when: Only when that id is missing or wrong.
  traps: Ranks given the same id are assumed to be joined by NVLink.
NCCL_MNNVL_CLIQUE_ID:
  does: Overrides which part of an NVLink domain a rank belongs to.
  when: To divide one rack into groups that reach each other only over the NICs.
NCCL_IPC_USE_ABSTRACT_SOCKET:
  does: Passes GPU memory handles between a node's ranks over sockets that have no file.
  when: Set 0 when ranks of one node run in containers with separate network namespaces.
  traps: The containers must then share the folder that holds the socket files.
NCCL_MULTI_RANK_GPU_ENABLE:
  does: Allows several ranks on one GPU, which is otherwise an error.
  when: For experiments only.
  traps: Each rank takes its own channels and memory, and running out is a hang. It does not work with NVLS.

# Algorithms and resources
NCCL_ALGO:
  does: Limits the algorithms among which NCCL chooses for each call.
  when: For a benchmark, or to get round a fault in one algorithm. Otherwise NCCL's own choice for each size is better.
  traps: Tree exists only for all-reduce, so from 2.24 `Tree` alone makes the other collectives fail; write
    `allreduce:tree`. From 2.24 an unknown word, or a space, fails start-up. All ranks need the same value.
NCCL_PROTO:
  does: "Limits the protocols among which NCCL chooses: LL and LL128 for latency, Simple for bandwidth."
  when: Only to get round a fault, as with `^LL128`.
  traps: Any value that admits LL128, even `^LL`, skips the test of whether it is safe, and can corrupt data. `Simple`
    alone slows small messages. All ranks need the same value.
NCCL_BUFFSIZE:
  does: Sets the size of the buffer of each connection and channel.
  when: Lower it to save GPU memory, or raise it, in powers of two, for long fast links.
  traps: "It is in bytes and takes no suffix: `8M` reads as 8. All ranks need the same value."
NCCL_NTHREADS:
  does: Sets the number of GPU threads that serve each channel.
  when: Lower it to leave more of the GPU to the application.
  traps: 64 is the least, not a speed-up. Values that are not multiples of 32 up to 512 are replaced.
NCCL_MAX_CTAS:
  does: Caps the number of thread blocks, and so of channels, that a call uses.
  when: Lower it to leave more of the GPU to work that overlaps communication.
  traps: Fewer channels than NICs leaves rails idle. It overrides what the program asks for.
NCCL_MIN_CTAS:
  does: Sets the fewest thread blocks, and so channels, that a call uses.
  when: Raise it when a benchmark shows that NCCL's estimate is too low.
  traps: Each block is taken from the application, and small messages can get slower.
NCCL_MAX_NCHANNELS:
  does: Caps the number of channels; `NCCL_MAX_CTAS` is its successor.
  when: As for `NCCL_MAX_CTAS`.
  traps: If both are set the lower wins. `NCCL_MAX_CHANNELS`, without the N, is read by nothing.
NCCL_MIN_NCHANNELS:
  does: Sets the fewest channels; `NCCL_MIN_CTAS` is its successor.
  when: As for `NCCL_MIN_CTAS`. AMD suggests raising it when a job uses only some of a node's GPUs.
  traps: If both are set the higher wins. `NCCL_MIN_CHANNELS`, without the N, is read by nothing.
NCCL_MIN_CHANNELS:
  reader: nothing
  does: Is a misspelling that some guides pass on.
  when: Never. Write `NCCL_MIN_NCHANNELS`, or `NCCL_MIN_CTAS`.
NCCL_CTA_POLICY:
  does: Says whether NCCL should favour speed, few thread blocks (`EFFICIENCY`) or none where it can (`ZERO`).
  when: When computation overlaps communication and needs the GPU's cores.
  traps: Before 2.29 it takes only the numbers 0 to 2. In a shell, the bar that joins two names needs quotes.
NCCL_CGA_CLUSTER_SIZE:
  does: Groups NCCL's thread blocks into clusters of this size, on Hopper and later.
  when: When tuning how its kernels share the GPU with others.
  traps: It overrides what the program asks for.
NCCL_MEM_SYNC_DOMAIN:
  does: Chooses the memory synchronisation domain of NCCL's kernels, on Hopper and later.
  when: Leave it. The default keeps their fences from stalling the application's kernels.
NCCL_SYM_GIN_KERNELS_ENABLE:
  does: Allows the kernels for symmetric memory that drive the network from the GPU.
  when: Set 0 to rule them out as the cause of a fault.
NCCL_LL_THRESHOLD:
  does: Once set the size below which the low-latency protocol was used.
  when: "Never: nothing has read it since 2.5. `NCCL_PROTO` is the nearest control."
NCCL_TREE_THRESHOLD:
  does: Once set the size below which trees were used in place of rings.
  when: "Never: nothing has read it since 2.5. `NCCL_ALGO` is the nearest control."
NCCL_SINGLE_RING_THRESHOLD:
  does: Once set the size below which only one ring was used.
  when: "Never: nothing has read it since 2.3."

# Memory and launching
NCCL_CUMEM_ENABLE:
  does: Has NCCL allocate GPU memory through CUDA's virtual memory calls.
  when: Leave it, unless a vendor's recipe sets it.
  traps: NVLink between nodes needs it, so 0 turns that off.
NCCL_CUMEM_HOST_ENABLE:
  does: Has NCCL allocate shared host memory through CUDA instead of in `/dev/shm`.
  when: Set 0 when that allocation fails, as it can in containers and virtual machines without NUMA support.
  traps: With 0, `/dev/shm` must be large enough again.
NCCL_LOCAL_REGISTER:
  does: Honours a program's requests to register its buffers, which saves copies.
  when: Set 0 to rule registration out as the cause of a fault.
NCCL_GRAPH_REGISTER:
  does: Registers the buffers of calls that are captured in a CUDA graph.
  when: Set 0 when captured calls hang or fail while plain ones work.
NCCL_LEGACY_CUDA_REGISTER:
  does: Allows buffers from `cudaMalloc` to be registered.
  when: Better not; allocate them with `ncclMemAlloc`.
  traps: Registering them can synchronise the device, and so hang the job.
NCCL_WIN_ENABLE:
  does: Allows memory windows, on which the kernels for symmetric memory rely.
  when: Set 0 to rule them out as the cause of a fault.
NCCL_RUNTIME_CONNECT:
  does: Puts off connecting to peers until a call needs them, which saves time and memory.
  when: Set 0 to have fabric faults show at start-up.
  traps: By default, `Init COMPLETE` in a log does not prove that RDMA works.
NCCL_COMM_BLOCKING:
  does: Decides whether NCCL's calls wait until they are done or return at once.
  when: Leave it to the program.
  traps: It overrides what the program asks for, and one that does not poll for completion breaks with 0.
NCCL_LAUNCH_MODE:
  does: Chooses how a process with several GPUs launches their kernels.
  when: Leave it; `GROUP` has been deprecated since 2.9.
NCCL_LAUNCH_ORDER_IMPLICIT:
  does: Runs the calls of different communicators on one GPU in the order in which the host made them.
  when: When a program with several communicators deadlocks.
  traps: Every rank must make the calls in the same order. Before CUDA 12.3 they can no longer overlap.
NCCL_LAUNCH_RACE_FATAL:
  does: Makes it an error for two threads to launch on one GPU at once, which would break the implicit order.
  when: Leave it on.
  traps: 0 hides the race and leaves the deadlock possible.
NCCL_GRAPH_MIXING_SUPPORT:
  does: Allows a communicator to be used from several CUDA graphs at once, or from a graph and plain calls.
  when: Set 0 if the program never does so and graph launches hang.
  traps: With 0, a program that does mix them is unsupported.
NCCL_GRAPH_STREAM_ORDERING:
  does: Has NCCL keep its kernels in order when they are captured in CUDA graphs.
  when: Set 0 only if the program itself makes sure that no two NCCL calls overlap on a GPU.
  traps: 0 cannot be combined with graph mixing.
NCCL_SET_STACK_SIZE:
  does: Reserves at start-up the largest stack that any of NCCL's kernels needs.
  when: When a job hangs as CUDA enlarges the stack for a kernel's first launch.
  traps: It takes GPU memory.

# Diagnosis
NCCL_DEBUG:
  does: Sets how much NCCL prints; by default, nothing.
  when: Keep `WARN` in every job, since it costs nothing and names the cause of a failure. Use `INFO` for a first run,
    to see the network and devices chosen.
  traps: A move to TCP is reported only at `INFO`, or from 2.32 at `ATTN`. An unknown word, or a number, prints nothing,
    and so does `ATTN` before 2.32. `INFO` on a large job makes a very large log.
NCCL_DEBUG_LEVELS:
  does: Names levels to print besides that of `NCCL_DEBUG`.
  when: "`ATTN` here, with `NCCL_DEBUG=WARN`, adds notices such as a move to TCP, and is safe on every release."
NCCL_RUN_RAS_DIAGNOSTICS:
  does: Compares the ranks' GPUs, drivers, ECC errors, NVLinks and settings whenever a communicator starts.
  when: In a first job, and when one fails for no clear reason. `weft log` reads the results.
  traps: Rank 0 prints them, whatever `NCCL_DEBUG` is, and `[INFO]` marks a problem. They never stop the job.
NCCL_RUN_DIAGNOSTICS:
  does: Moves data between the GPUs, and from 2.32 between the nodes, whenever a communicator starts.
  when: In a first job. `weft log` reads the results.
  traps: It delays the start of every communicator. The test between nodes needs `ib_write_bw` where the ranks run.
NCCL_DEBUG_SUBSYS:
  does: Chooses which parts of NCCL print at the `INFO` level.
  when: "`INIT,BOOTSTRAP,ENV,NET` shows the network's set-up; add `GRAPH` for the topology."
  traps: A value replaces the default, so `NET` alone hides the `Using network` line. `COLL` and `ALL` print on every
    call and slow the job.
NCCL_DEBUG_FILE:
  does: Sends NCCL's messages to a file instead of standard output.
  when: For large jobs, with `%h` and `%p` in the name for host and process.
  traps: Without those, ranks overwrite each other's file. Warnings then no longer appear in the job's own output. `~`
    is not expanded.
NCCL_DEBUG_TIMESTAMP_FORMAT:
  does: Sets the form of the time on NCCL's messages, as for strftime.
  when: Add `%3f` for milliseconds when lining up the logs of several nodes.
  traps: The time is local, and an underscore prints as a space.
NCCL_DEBUG_TIMESTAMP_LEVELS:
  does: Chooses the levels whose messages carry the time.
  when: Set `ALL` to see where start-up spends its time.
NCCL_SET_THREAD_NAME:
  does: Names NCCL's CPU threads after their jobs.
  when: When looking at a process with `top`, a debugger or a profiler.
NCCL_CHECK_MODE:
  does: Has each call check its arguments, on its own rank or across all.
  when: While hunting a crash or corruption in a program.
  traps: The checks add latency to every call.
NCCL_CHECK_POINTERS:
  does: Has each call check that its buffers are valid GPU memory.
  when: While hunting a crash. From 2.29.7, use `NCCL_CHECK_MODE=DEBUG_LOCAL`.
  traps: The checks add latency to every call.
NCCL_CHECKS_DISABLE:
  does: Once turned off the checking of arguments.
  when: "Never: no current release reads it."
NCCL_RAS_ENABLE:
  does: Runs a thread in each process that can report, through `ncclras`, which ranks are stuck or gone.
  when: Leave it on; set 0 only to rule it out as the cause of a fault.
NCCL_RAS_ADDR:
  does: Sets the address and port on which `ncclras` can ask about the job.
  when: Give each job its own port when several share a node.
  traps: An address other than localhost lets anyone on that network query the job.
NCCL_RAS_TIMEOUT_FACTOR:
  does: Multiplies all the time limits of the health reporting.
  when: Under a debugger or heavy tracing, where slow ranks would be taken for dead.

# RCCL
RCCL_MSCCL_FORCE_ENABLE:
  does: Uses MSCCL's ready-made algorithms on GPUs other than the MI300X, for which they are on by default.
  when: As an experiment, measured against the default.
  traps: It does nothing from ROCm 7.13, which has no MSCCL.
RCCL_MSCCL_ENABLE_SINGLE_PROCESS:
  does: Allows MSCCL when one process holds several ranks.
  when: For such programs before ROCm 6.3, from which it is the default.
  traps: It does nothing from ROCm 7.13.
RCCL_MSCCLPP_ENABLE:
  does: Uses the MSCCL++ kernels for small all-reduce and all-gather calls.
  when: When the latency of small messages matters, on GPUs that MSCCL supports.
  traps: It is off by default from ROCm 7.1, and does nothing from 7.13.
RCCL_MSCCLPP_THRESHOLD:
  does: Sets the largest message that goes to MSCCL++.
  when: When a benchmark shows MSCCL++ ahead beyond the default size.
  traps: It is in bytes, and matters only while MSCCL++ is on.
MSCCLPP_READ_ALLRED:
  does: Switches MSCCL++ to an all-reduce in which GPUs read from their peers.
  when: Where AMD's tuning advice for your GPU has it.
  traps: The name is right as it stands, with no `RCCL_` before it. It matters only while MSCCL++ is on.
HSA_FORCE_FINE_GRAIN_PCIE:
  reader: ROCm's runtime
  does: Makes fine-grained GPU memory available over PCIe, which RCCL needs for direct access by peers and NICs.
  when: On AMD GPUs that are joined by PCIe, and on Slingshot systems.
  traps: The GPUs need large BAR support.
HSA_NO_SCRATCH_RECLAIM:
  reader: ROCm's runtime
  does: Lets kernels keep their scratch memory between launches.
  when: On Instinct GPUs, as AMD's recipes do; without it RCCL's small messages can be much slower.
  traps: That memory stays taken.
IONIC_LOCKFREE:
  reader: AMD's verbs provider for Pollara
  does: Drops the provider's locks around its queues.
  when: Set `all` on Pollara, as AMD's recipe does.
  traps: It is unsafe for programs that use one queue from several threads.

# UCX, SHARP and MPI
UCX_TLS:
  does: Chooses the transports that UCX, and so MPI or NIXL, may use.
  when: Set `tcp` when MPI only launches the ranks and NCCL carries the data. For UCX over RDMA with GPU buffers,
    include `cuda_copy` or `rocm`.
  traps: NCCL does not read it. There is no `roce` or `rdma`; RoCE uses `rc` and the other `ib` transports. `tcp` alone
    also drops shared memory. `all` inside a list is an error.
UCX_NET_DEVICES:
  does: Chooses the devices that UCX may use.
  when: With `UCX_TLS=tcp`, name the management interface. For RDMA, list the rails with their ports, as in `mlx5_0:1`.
  traps: Names are exact, so a value of `NCCL_IB_HCA` cannot be copied here. Before UCX 1.21 an RDMA device without its
    port matches nothing, and `^` does not exclude.
UCX_IB_GID_INDEX:
  does: Forces the entry of the GID table that UCX uses.
  when: When UCX's own choice is wrong, as on IPv6 fabrics before 1.21, where it tends to take the link-local entry.
  traps: "`auto` is valid here, unlike in NCCL. A Pod's indexes differ from its host's."
UCX_IB_ROCE_LOCAL_SUBNET:
  does: Lets UCX pair two RoCE ports only if their addresses are in one subnet.
  when: Set `y` where a port reaches only its own subnet, as in a ring without a switch.
  traps: On a routed fabric it cuts the racks off from each other.
UCX_IB_ROCE_SUBNETS:
  does: Lets UCX take only a GID in these subnets, or with `^` only one outside them.
  when: As `^fe80::/10` on IPv6 rails before UCX 1.21, or to choose a VLAN's address. Unlike an index, it works in a Pod.
  traps: UCX does not start if an opened RoCE port has no such GID, or if `UCX_IB_GID_INDEX` is a number too.
UCX_IB_ROCE_REACHABILITY_MODE:
  does: Chooses how UCX tells whether a RoCE peer is in reach, which is by a route unless told otherwise.
  when: Set `all` for UCX 1.19 on rails that have only default routes, which that release does not count.
  traps: A peer that fails the test is reached over TCP, with no message.
UCX_IB_GPU_DIRECT_RDMA:
  does: Says whether UCX may, or must, let the NIC read and write GPU memory.
  when: Set `yes` when UCX carries GPU memory, so that a node without GPUDirect RDMA fails instead of running slowly.
  traps: "`true` is malformed. UCX then drops every RDMA card, and carries on over TCP."
UCX_MAX_COMPONENT_MDS:
  does: Limits how many RDMA cards UCX opens.
  when: On a node with more than 16 rails that are each a device of their own.
  traps: UCX has room for 128 pairs of device and transport, and does not start with more.
UCX_TCP_BRIDGE_ENABLE:
  does: Lets UCX run TCP on bridges, which it leaves out from 1.16.
  when: When the interface that joins the nodes is a bridge.
  traps: It also admits `docker0`, which has the same address on every node, so name the interface in `UCX_NET_DEVICES`.
UCX_IB_TRAFFIC_CLASS:
  does: Sets the traffic-class byte of UCX's RoCE packets.
  when: To the same value as `NCCL_IB_TC`, when UCX carries data over RoCE.
  traps: UCX defaults to 106 and NCCL to 0, so left alone they land in different queues.
UCX_IB_SL:
  does: Sets the InfiniBand service level of UCX's traffic.
  when: To match `NCCL_IB_SL` when the operator has set a level aside.
UCX_MAX_RNDV_RAILS:
  does: Sets over how many devices UCX spreads one large message.
  when: Raise it when one process should fill several NICs.
  traps: With one rank for each GPU and NIC, more rails only add distant paths.
UCX_MAX_RMA_RAILS:
  does: Sets over how many devices UCX spreads one-sided reads and writes.
  when: For NIXL and the like on multi-plane fabrics; CoreWeave gives 4 for its RoCE.
SHARP_COLL_ENABLE_PCI_RELAXED_ORDERING:
  reader: SHARP's library
  does: Lets the adapter's PCIe writes for SHARP overtake each other, which raises their bandwidth.
  when: Set 1 together with `NCCL_COLLNET_ENABLE=1`.
  traps: It does not turn SHARP on, and does nothing without the plugin.
OMPI_MCA_coll_hcoll_enable:
  reader: Open MPI
  does: Turns NVIDIA's HCOLL collectives in Open MPI on or off.
  when: Set 0 when MPI only launches the ranks, so that HCOLL does not try to open RDMA devices.
  traps: It has no effect on NCCL's collectives.
PMIX_MCA_gds:
  reader: PMIx
  does: Chooses how PMIx stores the data that ranks exchange at launch.
  when: Set `^ds12` or `hash` when `srun --mpi=pmix` fails with errors from that store, as it can when host and
    container have different PMIx versions.
I_MPI_FABRICS:
  reader: Intel MPI
  does: Chooses Intel MPI's transports inside and between nodes.
  when: "`shm:ofi` gives shared memory inside a node and libfabric between nodes."
  traps: NCCL does not read it, and neither does Open MPI.

# Gloo, NVSHMEM, Mooncake and NIXL
GLOO_SOCKET_IFNAME:
  does: Chooses the interfaces for PyTorch's CPU collectives and barriers.
  when: Whenever the host name resolves to the loopback or to an address that other nodes cannot reach.
  traps: It takes exact names only, without the prefixes, `^` or `=` of `NCCL_SOCKET_IFNAME`, which Gloo does not read.
NVSHMEM_HCA_LIST:
  does: Limits NVSHMEM, and so DeepEP, to the named RDMA devices.
  when: Name the rails wherever a node has other devices too.
  traps: It takes whole names, each with an optional `:port`, and a leading `^`. It has no prefixes and no `=`. It
    filters whether or not `NVSHMEM_ENABLE_NIC_PE_MAPPING` is set.
NVSHMEM_HCA_PE_MAPPING:
  does: Gives NVSHMEM's devices to the ranks in turn, as `device:port:count`.
  when: Only where the nearest device is the wrong one, together with `NVSHMEM_ENABLE_NIC_PE_MAPPING=1`.
  traps: It is ignored when `NVSHMEM_HCA_LIST` is set.
NVSHMEM_ENABLE_NIC_PE_MAPPING:
  does: Has NVSHMEM give out devices in turn, and not by their distance from each GPU.
  when: Where the PCI tree that a virtual machine shows is flat.
NVSHMEM_HCA_PREFIX:
  does: Sets the text that a device's name must hold for IBGDA to open it.
  when: Wherever the rails are not called `mlx5_N`, such as `ibp` for `ibp0`.
NVSHMEM_IB_ENABLE_IBGDA:
  does: Lets the GPU post NVSHMEM's RDMA requests itself.
  when: DeepEP sets it by itself.
  traps: It needs mlx5 devices, and is slower without the driver's `PeerMappingOverride` or GDRCopy.
NVSHMEM_IB_GID_INDEX:
  does: Fixes the GID that NVSHMEM uses on every port.
  when: Only where it does not select the right one by family, range and RoCE version.
  traps: NVSHMEM does not read `NCCL_IB_GID_INDEX`. A fixed index breaks in a Pod on a macvlan.
NVSHMEM_IB_ADDR_FAMILY:
  does: Sets the address family of the GID that NVSHMEM selects.
  when: Set `AF_INET6` on rails that have only IPv6 addresses.
NVSHMEM_IB_ADDR_RANGE:
  does: Limits the GIDs that NVSHMEM selects to one network.
  when: Wherever `NCCL_IB_ADDR_RANGE` is needed, with the same value.
NVSHMEM_IB_ROCE_VERSION_NUM:
  does: Sets the RoCE version of the GID that NVSHMEM selects.
  when: Leave it at 2, since version 1 crosses no router.
NVSHMEM_IB_TRAFFIC_CLASS:
  does: Sets the traffic class of NVSHMEM's RoCE packets, the DSCP times 4.
  when: Wherever `NCCL_IB_TC` is needed, with the same value.
NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME:
  does: Chooses the interface on which NVSHMEM's ranks find each other.
  when: Wherever `NCCL_SOCKET_IFNAME` is needed, with the same value.
  traps: Unset, it prefers interfaces named `ib*`, whatever NCCL is told.
NVSHMEM_REMOTE_TRANSPORT:
  does: Chooses NVSHMEM's transport between nodes, of `ibrc`, `ibdevx`, `ucx`, `libfabric` and `none`.
  when: Set `libfabric` on EFA.
NVSHMEM_LIBFABRIC_PROVIDER:
  does: Chooses the provider for NVSHMEM's libfabric transport.
  when: Set `efa` on AWS; the default is Slingshot's.
MC_TE_FILTERS:
  does: Limits Mooncake to the named RDMA devices.
  when: Name the rails wherever a node has other devices too.
  traps: It takes whole names, without ports. A device must also be in the server's own list, such as
    `--disaggregation-ib-device`. If none is left, Mooncake takes TCP.
MC_GID_INDEX:
  does: Fixes the GID that Mooncake uses on every port.
  when: Only where the first routable entry is the wrong one.
  traps: Unset, Mooncake takes `NCCL_IB_GID_INDEX`, and then drops each port that lacks that entry, on InfiniBand too.
MC_IB_TC:
  does: Sets the traffic class of Mooncake's RoCE packets, the DSCP times 4.
  when: Wherever `NCCL_IB_TC` is needed, with the same value.
MC_FORCE_TCP:
  does: Keeps Mooncake on TCP.
  when: Only to try a deployment on nodes without RDMA.
  traps: Any value counts, `0` and the empty one included.
MC_FORCE_MNNVL:
  does: Has Mooncake send over NVLink between nodes, and not over RDMA.
  when: Where prefill and decode share one NVLink domain.
  traps: Any value counts, `0` and the empty one included.
MOONCAKE_PROTOCOL:
  does: Names the transport that SGLang asks Mooncake for.
  when: Set `efa` on AWS, with a build of Mooncake that has `USE_EFA`.
WITH_NVIDIA_PEERMEM:
  does: Chooses whether Mooncake registers GPU memory through `nvidia_peermem` or through DMA-BUF.
  when: Set 0 where that module is not loaded.
VLLM_NIXL_SIDE_CHANNEL_HOST:
  does: Sets the address at which a vLLM server offers its cache to the decode server.
  when: Always, between Pods or nodes; in a Pod, from `status.podIP`.
  traps: It is both bound and told to the peer, so neither `localhost` nor `0.0.0.0` works across hosts.
SGLANG_DISAGGREGATION_NIXL_BACKEND:
  does: Chooses the backend through which NIXL sends SGLang's cache.
  when: Set `LIBFABRIC` on EFA.
  traps: Without EFA that backend takes TCP.
VLLM_HOST_IP:
  does: Tells vLLM the address of its own node.
  when: Where the default route is not on the network that joins the nodes.
  traps: It must differ on each node, and under Ray be the address that Ray has. `HOST_IP` is ignored.
SGLANG_HOST_IP:
  does: Tells SGLang the address of its own node.
  when: Where the default route is not on the network that joins the servers.
  traps: It must differ on each node.

# libfabric
FI_PROVIDER:
  reader: libfabric
  does: Limits libfabric to the named providers.
  when: "`efa` on AWS, `cxi` on Slingshot, or `mlx` for Intel MPI on NVIDIA fabrics."
  traps: It affects NCCL only through the aws-ofi-nccl plugin, and does not load that plugin. If the provider is
    missing, NCCL may carry on over TCP.
FI_MR_CACHE_MONITOR:
  reader: libfabric
  does: Chooses how libfabric learns that registered memory has been freed.
  when: Set `userfaultfd` on Slingshot, as HPE advises, to avoid hangs in NCCL and RCCL.
  traps: A container must be allowed that system call.
FI_CXI_DISABLE_HOST_REGISTER:
  reader: libfabric's cxi provider
  does: Stops the provider from registering its host buffers with the GPU's runtime.
  when: Set 1 for NCCL and RCCL on Slingshot, where that registration can deadlock.
FI_CXI_DEFAULT_CQ_SIZE:
  reader: libfabric's cxi provider
  does: Sets how many entries a completion queue holds.
  when: HPE advises 131072, so that large jobs do not overflow it.
FI_CXI_DEFAULT_TX_SIZE:
  reader: libfabric's cxi provider
  does: Sets how many sends may be outstanding at once.
  when: HPE advises 2048 for large jobs.
FI_CXI_RX_MATCH_MODE:
  reader: libfabric's cxi provider
  does: Chooses whether the NIC or software matches incoming messages to receives.
  when: Set `hybrid`, so that a job that exhausts the NIC's resources moves to software instead of failing.
  traps: Matching in software is slower.
FI_CXI_RDZV_PROTO:
  reader: libfabric's cxi provider
  does: Chooses how large messages are fetched.
  when: HPE advises `alt_read` for NCCL and RCCL.
  traps: It goes together with the three other `FI_CXI_RDZV_` settings and `srun --network=disable_rdzv_get`, which not
    every site accepts.
FI_CXI_RDZV_THRESHOLD:
  reader: libfabric's cxi provider
  does: Sets the size above which a message waits for its receiver.
  when: Set 0 together with `FI_CXI_RDZV_PROTO=alt_read`.
  traps: MPI in the same job reads it too, and its small messages get slower.
FI_CXI_RDZV_EAGER_SIZE:
  reader: libfabric's cxi provider
  does: Sets how much of a large message is sent before its receiver is ready.
  when: Set 0 together with `FI_CXI_RDZV_PROTO=alt_read`.
FI_CXI_RDZV_GET_MIN:
  reader: libfabric's cxi provider
  does: Sets the least that a receiver fetches of a large message.
  when: Set 0 together with `FI_CXI_RDZV_PROTO=alt_read`.
FI_EFA_USE_DEVICE_RDMA:
  reader: libfabric's efa provider
  does: Has EFA use the device's own RDMA reads.
  when: Only with libfabric before 1.18 or aws-ofi-nccl before 1.7; later ones decide for themselves.
  traps: Forcing it on instances without that feature stops the program.
FI_EFA_FORK_SAFE:
  reader: libfabric's efa provider
  does: Makes registered memory safe in a process that forks.
  when: Only with old stacks; current plugins see to it themselves.
FI_EFA_USE_HUGE_PAGE:
  reader: libfabric's efa provider
  does: Decides whether the provider's buffers use huge pages.
  when: Set 0 when a fork, as by PyTorch's data loaders, fails for lack of memory.
RDMAV_FORK_SAFE:
  reader: libibverbs
  does: Keeps registered memory out of forked children.
  when: Only on old kernels; current ones handle forks themselves.
  traps: AWS advises against it on EFA.

# The rank's surroundings
LD_LIBRARY_PATH:
  reader: the dynamic loader
  does: Decides which NCCL, verbs library and plugins a rank loads.
  when: "Put a plugin's folder at the front, keeping what is there: `LD_LIBRARY_PATH=/new:$LD_LIBRARY_PATH`."
  traps: Replacing it hides the image's own libraries. A Pod's `env` does not expand `$LD_LIBRARY_PATH`, so extend it in
    the container's command.
CUDA_DEVICE_ORDER:
  reader: CUDA
  does: Sets the order in which CUDA numbers GPUs.
  when: Set `PCI_BUS_ID` so that the numbers agree with `nvidia-smi`, and with CPU bindings worked out from it.
CUDA_VISIBLE_DEVICES:
  reader: CUDA
  does: Limits the GPUs that a process sees, and renumbers them.
  when: Usually leave it to Slurm or Kubernetes.
  traps: Ranks that cannot see each other's GPUs may lose peer-to-peer access between them.
NVIDIA_IMEX_CHANNELS:
  reader: NVIDIA's container runtime
  does: Passes the IMEX channels that NVLink between nodes needs into a container.
  when: Set 0, meaning channel 0, on NVL72 racks where no ComputeDomain does it.
  traps: It must be set when the container is made, not by a script inside it.
MASTER_ADDR:
  reader: PyTorch
  does: Names the host on which PyTorch's ranks first meet.
  when: To the first node of the job, when no launcher such as torchrun sets it.
  traps: Every node must resolve it to a reachable address. It does not choose NCCL's interface.
MASTER_PORT:
  reader: PyTorch
  does: Sets the TCP port on which PyTorch's ranks first meet.
  when: To a free port, different for jobs that share a node.
WORLD_SIZE:
  reader: PyTorch
  does: Tells each process how many ranks the job has.
  when: When ranks are started by `srun` or `mpirun` instead of torchrun.
  traps: Too large a number makes start-up wait for ranks that never come.
RANK:
  reader: PyTorch
  does: Tells a process its number in the whole job.
  when: When ranks are started by `srun` or `mpirun` instead of torchrun.
  traps: It must be set in each task, not once in the batch script.
LOCAL_RANK:
  reader: PyTorch programs
  does: Tells a process its number on its node, and so which GPU to take.
  when: When ranks are started by `srun` or `mpirun` instead of torchrun.
  traps: It must be set in each task, or all ranks take the same GPU.
