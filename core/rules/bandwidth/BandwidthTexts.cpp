#include "rules/Checks.h"

// A table gets one grade, so one check serves all of these.
namespace weft {

const Rule rules::bandwidthLow{
    .text = {"bandwidth-low", "A test's bus bandwidth is well below what the links allow.",
             "Between nodes, a ring is limited by the sum of a node's rails: 8 of 400 Gb/s give 400 GB/s. From 80% of "
             "that is good, and below 70% is a warning. Inside a node or an NVLink domain, the marks are 65% and 50% "
             "of NVLink, and 47% and 31% of PCIe; over TCP they are 60% and 30% of the link. They come from published "
             "results, not from a standard.\n\nOnly the two largest sizes count, once the curve has levelled off. The "
             "printed average includes the small sizes, and says little. On two or three nodes all_reduce can exceed "
             "the ring's ceiling, and so hide a missing rail."}};

const Rule rules::bandwidthTcpSpeed{
    .text = {"bandwidth-tcp-speed", "A test between nodes runs at the speed of TCP.",
             "NCCL falls back to sockets without an error, and then gives a few GB/s whatever the rails could carry. "
             "The figure only suggests this; a log with NCCL_DEBUG=INFO proves it by the line `Using network Socket`."},
    .harm = Harm::Survivable};

const Rule rules::bandwidthNoP2p{
    .text = {"bandwidth-no-p2p", "A test inside one node runs as if the GPUs could not reach each other directly.",
             "Without peer-to-peer, data goes through host memory, at about 20 GB/s or less. NCCL_P2P_DISABLE=1 causes "
             "that, and so does a driver that offers none. ACS and the IOMMU leave peer-to-peer on, but send it "
             "through the CPU, which NCCL does not notice."}};

const Rule rules::bandwidthUneven{
    .text = {
        "bandwidth-uneven", "The same test is more than 15% slower on some nodes than on others.",
        "A collective runs at the speed of its slowest member. Only runs with the same collective, data type, largest "
        "size and number of nodes and GPUs are compared. `weft verify` narrows it down to a node or a rail."}};

const Rule rules::bandwidthErratic{
    .text = {"bandwidth-erratic", "A test's bandwidth falls to less than a third at some large size.",
             "From 32 MiB up, bus bandwidth should rise or stay level. A fall that moves from run to run is the "
             "fabric: congestion, retransmission or a flapping link. One that stays at its size is NCCL changing to an "
             "algorithm that suits the cluster badly, which `weft tune` can test."}};

const Rule rules::testFailed{.text = {"test-failed",
                                      "nccl-tests stopped with an error, or missed the minimum that it was given.",
                                      "The test's own message names only the call that failed. The cause is in NCCL's "
                                      "warnings before it, which are printed with NCCL_DEBUG=WARN or INFO."},
                             .onLog = {Stage::Tests, logs::checkTests}};

const Rule rules::testDataWrong{
    .text = {"test-data-wrong", "nccl-tests got wrong values back.",
             "The transfer finished, but what arrived is not what was sent. Suspect peer-to-peer or GPUDirect behind "
             "an IOMMU, a forced NCCL_PROTO=LL128 on hardware that does not support it, or a failing GPU. Keep jobs "
             "off these nodes until it is explained."}};

const Rule rules::testIncomplete{
    .text = {"test-incomplete", "The output of nccl-tests ends before its largest size.",
             "A test that stops at its first row could not connect. One that stops at a few kilobytes and up suggests "
             "a path that drops full-size packets. Output that was cut when it was pasted looks the same."}};

} // namespace weft
