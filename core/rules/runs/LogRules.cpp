#include "rules/Checks.h"

// Faults that only a log can show, and that one line states.
namespace weft {

const Rule rules::unexplainedWarning{.text = {"unexplained-warning", "The log has a warning that Weft does not know",
                                              "It is a note when the run went on after it, and is folded under the "
                                              "cause when the log shows one. Otherwise it is the best lead there is."},
                                     .onLog = {Stage::Faults, logs::checkUnknownWarnings}};

const Rule rules::adapterFailed{
    .text =
        {"adapter-failed", "An RDMA adapter or its driver reported an error",
         "A catastrophic error means that the adapter or its firmware has failed, and the node's `dmesg` says more. An "
         "error on one queue pair is usually the other end of a completion error, and is folded under it."},
    .leadsTo = {&completionError},
    .harm = Harm::EndsRank};

const Rule rules::applicationError{
    .text = {"application-error", "The program raised an exception of its own, or called NCCL wrongly",
             "When one rank stops, the others report closed connections and timeouts, which look like a network fault. "
             "If the log shows no fault of NCCL's, the first Python exception is the lead."}};

const Rule rules::cudaError{
    .text = {"cuda-error", "A call to the GPU failed",
             "NCCL reports the errors of CUDA and HIP as its own, so a GPU that is out of memory, or a driver that is "
             "too old, looks like a network fault. The other ranks then lose their peer."},
    .harm = Harm::EndsRank};

const Rule rules::gpuFault{
    .text = {"gpu-fault", "The driver reports a fault of a GPU's memory, bus or firmware",
             "The driver writes an Xid to the kernel's log, and its number tells the kind. Give the node's `dmesg` "
             "with the job's output. Xids that a program's own mistakes cause, such as 13 and 31, are `cuda-error`."},
    .leadsTo = {&cudaError},
    .harm = Harm::EndsRank};

const Rule rules::nvlinkFault{
    .text = {"nvlink-fault", "An NVLink or an NVSwitch reported an error",
             "Xids 74 and 144 to 150 come from a GPU's NVLinks, and SXids from an NVSwitch. A fatal one ends the work "
             "of every GPU that used the link, each with an Xid 45. It does not concern the RDMA fabric."},
    .leadsTo = {&cudaError, &nvlinkSetupFailed},
    .harm = Harm::EndsRank};

const Rule rules::preflightStopped{
    .text = {"preflight-stopped", "An export's preflight stopped the job",
             "The preflight checks each node before the ranks start, and its line says what it found. Where another "
             "rule stands for that fault, such as `memlock-low`, that rule is given instead."},
    .harm = Harm::EndsRank};

const Rule rules::foreignConnection{
    .text = {"foreign-connection", "A connection did not speak NCCL's handshake",
             "NCCL listens on ephemeral TCP ports, where a port scanner or another job may call. The same line appears "
             "when ranks use different networks or versions."}};

const Rule rules::gpuShared{.text = {"gpu-shared", "Two ranks use the same GPU",
                                     "Each rank must select its own GPU before its first NCCL call. The usual causes "
                                     "are a missing `torch.cuda.set_device`, and more tasks on a node than GPUs."}};

const Rule rules::hangReported{
    .text = {"hang-reported", "The framework reports that ranks are waiting",
             "Horovod, XLA, vLLM and some MPIs say so when a rank has waited long for the others. It is a note when "
             "the job went on afterwards, as after a slow compilation on one rank."}};

const Rule rules::libraryFailed{
    .text = {"library-failed", "A communication library other than NCCL failed",
             "NVSHMEM, UCX, libfabric and MPI choose their own devices, GIDs and interfaces, by their own variables. "
             "That NCCL started on RDMA in the same job says nothing of them."}};

const Rule rules::hostAdvice{
    .text = {"host-advice", "RCCL or a plugin advises a change to the node or a setting",
             "RCCL warns about automatic NUMA balancing, a kernel without `iommu=pt`, and a missing "
             "HSA_FORCE_FINE_GRAIN_PCIE. The job runs all the same, though it may be slower or less steady."}};

const Rule rules::jobFailed{
    .text = {"job-failed", "The job ended with an error or a timeout",
             "PyTorch's exceptions, its watchdog and the launcher's messages only say that something went wrong. They "
             "are folded under the cause when the log shows one. When it does not, run again with NCCL_DEBUG=INFO."},
    .onLog = {Stage::Faults, logs::checkPlainFaults}};

const Rule rules::logNotFromNccl{
    .text = {"log-not-from-nccl", "The text has lines that NCCL does not print",
             "Some tutorials tell the reader to look for `transport selected: socket` or `Channel 00: 0 [mlx5_0]`. No "
             "release prints them, so not finding them proves nothing. The real lines are `Using network Socket` and "
             "`Channel 00/0 : ... via NET/IB/0`."}};

const Rule rules::memoryRegistrationFailed{
    .text = {"memory-registration-failed", "Memory could not be registered with the NIC",
             "`Bad address` or `Invalid argument` from `ibv_reg_mr` usually concerns GPU memory: the peer-memory "
             "module does not fit the driver, or the GPU's BAR1 is full. `Cannot allocate memory` comes here when "
             "the job or the nodes show that locked memory is not limited."},
    .harm = Harm::EndsRank};

const Rule rules::nameNotResolved{
    .text = {"name-not-resolved", "A host's name does not resolve",
             "No connection is tried, so the timeout that follows says nothing of a listener or a firewall. A Pod's "
             "name may resolve only once the Pod is up, so this is a note when the ranks met afterwards."},
    .leadsTo = {&bootstrapUnreachable, &glooLoopback}};

const Rule rules::ncclInternalError{
    .text = {"nccl-internal-error", "NCCL failed one of its own checks",
             "This mostly follows another error, or comes from ranks with different releases, or from threads that "
             "share a communicator. With none of those, it is a bug in NCCL or its plugin."}};

const Rule rules::systemError{
    .text = {"system-error", "The system refused a rank something that it needs",
             "The error's own words name the cause: too many open files, a full file system, a port that is taken, or "
             "a call that the job may not make. None of these is a fault of the fabric."},
    .leadsTo = {&bootstrapUnreachable, &shmTooSmall},
    .harm = Harm::EndsRank};

const Rule rules::topologyFailed{
    .text = {"topology-failed", "NCCL could not work out how the node's devices are connected",
             "NCCL reads the GPUs, NICs and PCI switches from /sys, or from the file in NCCL_TOPO_FILE, and plans its "
             "rings on them. A file of another machine, or ranks that see different NICs, break that plan. "
             "NCCL_TOPO_DUMP_FILE writes what it saw."},
    .harm = Harm::EndsRank};

const Rule rules::nvlinkSetupFailed{
    .text = {"nvlink-setup-failed", "NVLink multicast, or NVLink between nodes, could not be set up",
             "Multicast needs a healthy Fabric Manager and NVSwitches. NVLink between nodes needs the IMEX daemon, and "
             "a channel that the job may open. Neither concerns the RDMA fabric."},
    .leadsTo = {&cudaError}};

const Rule rules::outOfMemory{
    .text = {"out-of-memory", "A rank ran out of the host's memory, or was killed for using too much",
             "The other ranks see their connections close, or their transfers end with status 12, which looks like a "
             "fault in the fabric. Raise the job's or the Pod's memory limit."},
    .harm = Harm::EndsRank};

const Rule rules::peerLost{.text = {"peer-lost", "A peer closed its connection",
                                    "This is nearly always a consequence: the peer failed first, or was killed. The "
                                    "cause is in that peer's output, or in its node's `dmesg`."}};

const Rule rules::ranksAlone{
    .text = {"ranks-alone", "Each process ran nccl-tests by itself",
             "Built without MPI, or against another MPI than the launcher's, every process takes itself for rank 0 of "
             "1. Each prints a table of its own with a bus bandwidth of 0, and nothing reports an error."}};

const Rule rules::ranksDisagree{
    .text = {"ranks-disagree", "The ranks disagree on a message's size, or on who they are",
             "One rank sent more than another expected. Either the program calls its collectives differently on some "
             "ranks, or they differ in NCCL's version or in a setting such as NCCL_PROTO."}};

const Rule rules::shmVanished{
    .text = {"shm-vanished", "A shared-memory segment vanished",
             "Either the rank that made it has exited, or systemd removed it: with `RemoveIPC=yes`, a user's segments "
             "go when their last login session on the node ends."}};

const Rule rules::ucxUnreachable{
    .text = {"ucx-unreachable", "UCX has no transport to a peer",
             "TCP runs only on the interfaces in UCX_NET_DEVICES, and the RDMA transports only on its `device:port` "
             "entries. With none left, only ranks of one node reach each other."}};

} // namespace weft
