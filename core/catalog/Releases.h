#pragma once

#include "model/Version.h"

// What changed between the releases of NCCL, so that a new one is this file to review. Sources are below NCCL's src/,
// where the code is in the newest release.
namespace weft {

// Interfaces and ports
constexpr Behaviour takes32Ports{{2, 18, 5}, "transport/net_ib"};     // up from 16
constexpr Behaviour namesRailsAndPlanes{{2, 30, 7}, "misc/utils.cc"}; // after the port in a list's entry
constexpr Behaviour ordersPortsByPci{{2, 29, 7}, "transport/net_ib"};
constexpr Behaviour skipsDownInterfaces{{2, 28, 0}, "os/linux.cc"};
constexpr Behaviour shunsVirtualBridges{{2, 28, 0}, "misc/socket.cc"};
constexpr Behaviour takesPeersMtu{{2, 20, 3}, "transport/net_ib", Version{2, 28, 0}}; // even one larger than its own
constexpr Behaviour crashesWithoutMlx5{{2, 28, 7}, "transport/net_ib", Version{2, 29, 0}};
constexpr Behaviour routesBySubnet{{2, 30, 7}, "transport/net_ib"};            // on request
constexpr Behaviour takesMinusOneAsUnsetClass{{2, 26, 0}, "transport/net_ib"}; // and service level

// GIDs
constexpr Behaviour picksGidItself{{2, 21, 0}, "transport/net_ib"};
constexpr Behaviour ignoresGidIndexOnInfiniBand{{2, 22, 0}, "transport/net_ib"};
constexpr Behaviour failsOnEmptyGidSlot{{2, 21, 0}, "transport/net_ib", Version{2, 26, 0}}; // or a hidden one
constexpr Behaviour passesOverHiddenGids{{2, 26, 0}, "transport/net_ib"};
constexpr Behaviour readsGidsAtStart{{2, 31, 0}, "transport/net_ib"}; // and gives up RDMA if that fails
constexpr Behaviour crashesOnRangeWithoutLength{{2, 21, 0}, "transport/net_ib", Version{2, 23, 0}};

// Merging ports into one NIC
constexpr Behaviour pairsPortsOfACard{{2, 20, 0}, "transport/net_ib"};
constexpr Behaviour pairsAllPortsOrNone{{2, 22, 0}, "transport/net_ib"};
constexpr Behaviour groupsPortsByDistance{{2, 24, 0}, "graph/topo.cc"};
constexpr Behaviour failsOnRefusedGroup{{2, 24, 0}, "graph/topo.cc", Version{2, 26, 0}};
constexpr Behaviour keepsVirtualFunctionsApart{{2, 24, 0}, "transport/net_ib", Version{2, 27, 0}};
constexpr Behaviour groupsEightPorts{{2, 30, 0}, "include/plugin/nccl_net.h"}; // up from 4
constexpr Behaviour readsMergePolicy{{2, 30, 7}, "graph/topo.cc"};
constexpr Behaviour givesEveryPortARail{{2, 32, 0}, "transport/net_ib"}; // and a plane, by which it orders them

// Paths between GPUs and NICs
constexpr Behaviour foldsMoreBroadcomSwitches{{2, 20, 0}, "graph/topo.cc"};
constexpr Behaviour limitsAmdSocketLink{{2, 19, 0}, "graph/topo.cc"};
constexpr Behaviour spreadsNicsByMirroredBits{{2, 18, 5}, "graph/topo.cc"};
constexpr Behaviour spreadsNicsAmongSharers{{2, 30, 7}, "graph/topo.cc", Version{2, 31, 0}};
constexpr Behaviour spreadsNicsOnBlackwell{{2, 31, 0}, "graph/topo.cc", Version{2, 32, 0}}; // or on request
constexpr Behaviour spreadsGpusOverRails{{2, 32, 0}, "graph/topo.cc"};
constexpr Behaviour relaysOnlyThroughNearestGpu{{2, 19, 0}, "graph/topo.cc"};
constexpr Behaviour relaysOnlyWithGpuDirect{{2, 30, 0}, "graph/paths.cc"};
constexpr Behaviour readsNetdevsPolicy{{2, 28, 0}, "graph/topo.cc"};
constexpr Behaviour sendsDirectlyFromAmpere{{2, 19, 0}, "graph/paths.cc"};
constexpr Behaviour keepsPeersWithinASwitch{{2, 23, 0}, "graph/paths.cc"}; // with more than two GPUs
constexpr Behaviour logsP2pDisableByName{{2, 23, 0}, "graph/paths.cc"};
constexpr Behaviour rcclUsesDmabuf{{2, 28, 0}, "RCCL's init.cc"}; // by default

// Superchips
constexpr Behaviour knowsChipToChip{{2, 26, 0}, "graph/paths.cc"};
constexpr Behaviour knowsPathThroughOwnCpu{{2, 27, 0}, "graph/paths.cc"};
constexpr Behaviour usesGpuDirectOverChipToChip{{2, 27, 0}, "graph/paths.cc"}; // by default
constexpr Behaviour widensLevelForChipToChip{{2, 29, 0}, "graph/paths.cc"};
constexpr Behaviour canRelayOverChipToChip{{2, 27, 0}, "graph/paths.cc"};
constexpr Behaviour relaysOverChipToChip{{2, 28, 0}, "graph/paths.cc"}; // by default

// NVLink between nodes
constexpr Behaviour hasMultiNodeNvlink{{2, 20, 0}, "init.cc"};
constexpr Behaviour namesSwitchMnnvlEnable{{2, 21, 0}, "init.cc"};     // and not NCCL_MNNVL
constexpr Behaviour allowsSeveralNvlinkDomains{{2, 21, 0}, "init.cc"}; // in one job
constexpr Behaviour readsCliqueId{{2, 23, 0}, "init.cc"};
constexpr Behaviour fallsBackFromForcedMnnvl{{2, 25, 0}, "mnnvl.cc"};
constexpr Behaviour readsMnnvlUuid{{2, 25, 0}, "init.cc"};
constexpr Behaviour derivesCliqueFromRack{{2, 28, 0}, "init.cc"};
constexpr Behaviour canCrossCliques{{2, 30, 0}, "mnnvl.cc"};

// Plugins
constexpr Behaviour needsPluginApi5{{2, 19, 0}, "plugin/net.cc"};
constexpr Behaviour needsPluginApi6{{2, 26, 0}, "plugin/net.cc"};
constexpr Behaviour takesPluginPath{{2, 21, 0}, "plugin/net.cc"};
constexpr Behaviour takesPluginList{{2, 27, 0}, "plugin/net.cc"}; // in which an empty one means none

// Reading settings
constexpr Behaviour replacesUsersConfFile{{2, 23, 0}, "misc/param.cc"}; // by NCCL_CONF_FILE
constexpr Behaviour stripsCarriageReturns{{2, 30, 0}, "misc/param.cc"}; // in nccl.conf
constexpr Behaviour takesDefaultForWords{{2, 32, 0}, "misc/param.cc"};  // where it expects a number
constexpr Behaviour readsTimeoutFactorAsDecimal{{2, 31, 0}, "ras/"};
constexpr Behaviour hasAttentionLevel{{2, 32, 0}, "debug.cc"};
constexpr Behaviour hasPatAlgorithm{{2, 23, 0}, "graph/tuning.cc"};
constexpr Behaviour readsTuningListsStrictly{{2, 24, 0},
                                             "graph/tuning.cc"};      // for each function, with no fall-back to rings
constexpr Behaviour allows64Channels{{2, 25, 0}, "include/device.h"}; // up from 32

// Bugs, each with the release whose notes tell of its fix, or with its report
constexpr Behaviour corruptsTreesWithLl128{{2, 18, 0}, "the notes of 2.18.3", Version{2, 18, 3}};
constexpr Behaviour hangsOnUnevenCrossNic{{2, 18, 0}, "the notes of 2.21.5", Version{2, 21, 0}};
constexpr Behaviour exchangesEceWrongly{{2, 19, 0}, "the notes of 2.26.3", Version{2, 26, 3}};
constexpr Behaviour hangsAtLargeScale{{2, 18, 0}, "the notes of 2.28.9", Version{2, 28, 9}};
constexpr Behaviour invertsSubnetTest{{2, 29, 0}, "NVIDIA/nccl#2047", Version{2, 30, 0}};
constexpr Behaviour recoversWithStaleGid{{2, 30, 0}, "NVIDIA/nccl#2157", Version{2, 31, 0}};

// Threads
constexpr Behaviour enlargesThreadStacks{{2, 28, 0}, "os/linux.cc"}; // where the default is under 8 MB

// The first release with kernels for GPUs of each compute capability and later.
constexpr std::pair<int, Behaviour> gpuSupport[] = {{90, {{2, 15, 0}, "../makefiles/common.mk"}},
                                                    {100, {{2, 25, 0}, "../makefiles/common.mk"}}};

// UCX, whose sources are below its own src/
constexpr Behaviour ucxHeedsConditions{{1, 17, 0}, "ucs/config/parser.c"};        // in ucx.conf
constexpr Behaviour ucxKeepsSetUpTransport{{1, 15, 0}, "ucp/core/ucp_context.c"}; // though `^` names it
constexpr Behaviour ucxDropsSetUpWithAlias{{1, 19, 0}, "ucp/core/ucp_context.c"}; // under `^ib`
constexpr Behaviour ucxSetsUpOverAnyTransport{{1, 16, 0}, "ucp/wireup/select.c"}; // and not only UD
constexpr Behaviour ucxSendsBulkOverUd{{1, 16, 0}, "ucp/proto"};                  // rather than over TCP
constexpr Behaviour ucxStartsOnGpuAlone{{0, 0, 0}, "ucp/core/ucp_context.c", Version{1, 22, 0}};
constexpr Behaviour ucxFillsLastResource{{1, 22, 0}, "ucp/core/ucp_context.c"}; // the 128th
constexpr Behaviour ucxExcludesDevices{{1, 21, 0}, "ucp/core/ucp_context.c"};   // and takes one without its port
constexpr Behaviour ucxTakesRanges{{1, 22, 0}, "ucp/core/ucp_context.c"};
constexpr Behaviour ucxTakesOnAndOff{{1, 15, 0}, "ucs/config/parser.c"};
constexpr Behaviour ucxLeavesOutBridges{{1, 16, 0}, "uct/tcp/tcp_iface.c"};
constexpr Behaviour ucxShunsSelfAssigned{{1, 21, 0}, "ucs/sys/sock.c"}; // 169.254, for TCP
constexpr Behaviour ucxFiltersGidsBySubnet{{1, 18, 0}, "uct/ib/base/ib_device.c"};
constexpr Behaviour ucxShunsLinkLocalGids{{1, 21, 0}, "uct/ib/base/ib_device.c"};
constexpr Behaviour ucxLimitsCards{{1, 19, 0}, "ucp/core/ucp_context.c"}; // to `usualUcxCardLimit`
constexpr std::size_t usualUcxCardLimit = 16;
constexpr Behaviour ucxLooksForRoutes{{1, 19, 0}, "uct/ib/base/ib_iface.c"};
constexpr Behaviour ucxIgnoresDefaultRoutes{{1, 19, 0}, "ucs/sys/netlink.c", Version{1, 20, 0}};
constexpr Behaviour ucxWantsBestRoute{{1, 20, 0}, "ucs/sys/netlink.c"};

// The MiB of /dev/shm that each rank's proxy takes (proxy.cc), from each release on.
constexpr std::pair<Version, int> proxyPoolMib[] = {
    {{0, 0, 0}, 7}, {{2, 23, 0}, 10}, {{2, 24, 0}, 14}, {{2, 25, 0}, 33}};

} // namespace weft
