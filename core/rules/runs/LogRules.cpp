#include "rules/Rule.h"

namespace weft {

// The rules that only a log can show. Their checks are in the other Log*.cpp files.
std::vector<RuleText> logRuleTexts() {
    return {
        {"adapter-failed", "An RDMA adapter reported an asynchronous error",
         "A catastrophic error means that the adapter or its firmware has failed, and the node's `dmesg` says more. An "
         "error on one queue pair is usually the other end of a completion error, and is folded under it."},
        {"application-error", "The program raised an exception of its own",
         "When one rank stops, the others report closed connections and timeouts, which look like a network fault. If "
         "the log shows no fault of NCCL's, the first Python exception is the lead."},
        {"completion-error", "An RDMA operation completed with an error",
         "The status tells what happened; the vendor's code has no public table. 12 is a peer that never acknowledged: "
         "no path at the first transfer, and later a flap, congestion or a peer that died. 4 is a NIC that cannot "
         "reach "
         "GPU memory, mostly through ACS or the IOMMU. 5 only follows an earlier error. 10 and 11 are failures on the "
         "peer's side, and 1 and 9 suggest different MTUs.\n\n"
         "Errors that begin at once on many nodes point to the fabric. Errors that keep coming from one node point to "
         "its configuration or its port."},
        {"cuda-error", "A call to the GPU failed",
         "NCCL reports the errors of CUDA and HIP as its own, so a GPU that is out of memory, or a driver that is too "
         "old, looks like a network fault. The other ranks then lose their peer."},
        {"fabric-event", "The subnet manager was active, or a GID table changed",
         "NCCL prints each event of a port as a warning. If the job carries on, they are harmless. A changed GID table "
         "means that an address came or went, and a forced index may now be another entry."},
        {"foreign-connection", "A connection did not speak NCCL's handshake",
         "NCCL listens on ephemeral TCP ports, where a port scanner or another job may call. The same line appears "
         "when "
         "ranks use different networks or versions."},
        {"gpu-shared", "Two ranks use the same GPU",
         "Each rank must select its own GPU before its first NCCL call. The usual causes are a missing "
         "`torch.cuda.set_device`, and more tasks on a node than GPUs."},
        {"host-advice", "RCCL advises a change to the node",
         "RCCL warns about automatic NUMA balancing, a kernel without `iommu=pt`, and a missing "
         "HSA_FORCE_FINE_GRAIN_PCIE. The job runs all the same, though it may be slower or less steady."},
        {"init-stuck", "Ranks began to join a communicator, and never finished",
         "`Init START` without `Init COMPLETE` is a rank that waits for the others. The culprit is usually one that "
         "printed neither: it crashed, has not made the call, or cannot reach rank 0. A log that was cut short looks "
         "the same."},
        {"job-failed", "The job ended with an error or a timeout",
         "PyTorch's exceptions, its watchdog and the launcher's messages only say that something went wrong. They are "
         "folded under the cause when the log shows one. When it does not, run again with NCCL_DEBUG=INFO."},
        {"link-flap", "A port went down and came back during the run",
         "Transfers stall while the link is down, and fail with status 12 if that outlasts the retries. Flaps come "
         "from cables, transceivers and switch ports, and tend to recur."},
        {"log-not-from-nccl", "The text has lines that NCCL does not print",
         "Some tutorials tell the reader to look for `transport selected: socket` or `Channel 00: 0 [mlx5_0]`. No "
         "release prints them, so not finding them proves nothing. The real lines are `Using network Socket` and "
         "`Channel 00/0 : ... via NET/IB/0`."},
        {"log-too-quiet", "The log shows too little to call the run sound",
         "Without NCCL_DEBUG, NCCL prints nothing, and the worst faults print no warning. Run with NCCL_DEBUG=INFO and "
         "NCCL_DEBUG_SUBSYS=INIT,BOOTSTRAP,ENV,NET,GRAPH, and keep the output of every node. A value of "
         "NCCL_DEBUG_SUBSYS replaces the default, so `NET` alone hides the line that names the network."},
        {"memory-registration-failed", "Memory could not be registered with the NIC",
         "`Bad address` or `Invalid argument` from `ibv_reg_mr` usually concerns GPU memory: the peer-memory module "
         "does not fit the driver, or the GPU's BAR1 is full."},
        {"nvlink-setup-failed", "NVLink multicast, or NVLink between nodes, could not be set up",
         "Multicast needs a healthy Fabric Manager and NVSwitches. NVLink between nodes needs the IMEX daemon, and a "
         "channel that the job may open. Neither concerns the RDMA fabric."},
        {"nvlink-unused", "Nodes of one NVLink domain talked over the network",
         "NCCL uses NVLink between nodes only if its cuMem allocator is on, NCCL_MNNVL_ENABLE is not 0, and every GPU "
         "of the job has joined its NVLink fabric. Otherwise it takes the NICs without a warning. The log then has "
         "`MNNVL 0`, and no channel `via P2P/MNNVL`."},
        {"out-of-memory", "A rank was killed for using too much of the host's memory",
         "The other ranks see their connections close, or their transfers end with status 12, which looks like a fault "
         "in the fabric. Raise the job's or the Pod's memory limit."},
        {"peer-lost", "A peer closed its connection",
         "This is nearly always a consequence: the peer failed first, or was killed. The cause is in that peer's "
         "output, or in its node's `dmesg`."},
        {"prediction-differs", "NCCL chose otherwise than Weft predicts for this job and cluster",
         "The job saw something that the snapshot does not show, or had settings that its file does not. Images and "
         "nccl.conf set variables, containers see other interfaces and devices, and ports go down."},
        {"qp-connect-failed", "A queue pair could not be connected",
         "`ibv_modify_qp` is where the kernel resolves the peer's GID. Errno 110 is a GID that did not resolve, 101 "
         "one "
         "with no route, 22 a wrong index or address family, and 19 or 61 an index that is empty or belongs to another "
         "network namespace. From NCCL 2.22 it fails after `Init COMPLETE`, at the first collective."},
        {"ranks-alone", "Each process ran nccl-tests by itself",
         "Built without MPI, or against another MPI than the launcher's, every process takes itself for rank 0 of 1. "
         "Each prints a table of its own with a bus bandwidth of 0, and nothing reports an error."},
        {"ranks-disagree", "The ranks disagree on a message's size",
         "One rank sent more than another expected. Either the program calls its collectives differently on some "
         "ranks, or they differ in NCCL's version or in a setting such as NCCL_PROTO."},
        {"rdma-core-too-old", "UCX failed with vendor error 0x89",
         "On Spectrum-X RoCE, CoreWeave documents this error for a UCX built on an rdma-core before 54: it starts, and "
         "fails on transfer. NCCL takes another path, so its tests may pass. Elsewhere the code means only that the "
         "peer's side failed."},
        {"shm-vanished", "A shared-memory segment vanished",
         "Either the rank that made it has exited, or systemd removed it: with `RemoveIPC=yes`, a user's segments go "
         "when their last login session on the node ends."},
        {"ucx-unreachable", "UCX has no transport to a peer",
         "TCP runs only on the interfaces in UCX_NET_DEVICES, and the RDMA transports only on its `device:port` "
         "entries. With none left, only ranks of one node reach each other."},
        {"unexplained-warning", "The log has a warning that Weft does not know",
         "It is a note when the run went on after it, and is folded under the cause when the log shows one. Otherwise "
         "it is the best lead there is."},
        {"version-mismatch", "Ranks of one job run different versions of NCCL",
         "Versions differ in what ranks first tell each other. From 2.23 NCCL says so; before that the job fails in "
         "odd ways. Before 2.22 only rank 0 prints its version, and another may appear only in PyTorch's exception."},
    };
}

} // namespace weft
