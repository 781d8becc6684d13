#pragma once

#include "model/View.h"
#include "predict/ucx/UcxChoices.h"
#include "predict/ucx/UcxTransports.h"

namespace weft {

constexpr const char* ucxDevicesVariable = "UCX_NET_DEVICES";
constexpr const char* ucxTransportsVariable = "UCX_TLS";
constexpr const char* ucxGidVariable = "UCX_IB_GID_INDEX";
constexpr const char* ucxSubnetsVariable = "UCX_IB_ROCE_SUBNETS";
constexpr const char* ucxReachVariable = "UCX_IB_ROCE_REACHABILITY_MODE";
constexpr const char* ucxPrefixVariable = "UCX_IB_ROCE_SUBNET_PREFIX_LEN";
constexpr const char* ucxCardsVariable = "UCX_MAX_COMPONENT_MDS";

// What one release makes of a rank's variables, before it looks at any device.
struct UcxSettings {
    // How it tells whether a RoCE v2 peer is in reach.
    enum class Test : std::uint8_t { None, Route, Subnet };

    UcxSettings(const View& view, Version version);

    // The first malformed value that this part of UCX reads.
    const UcxFlaw* rejectedBy(std::string_view reader) const;

    Version release;
    UcxList devices;
    UcxList transportList;
    UcxTransports transports;
    std::optional<std::uint64_t> gidIndex;
    UcxList subnets;
    Test test = Test::None;
    std::string testVariable; // that asks for Test::Subnet
    std::optional<std::uint64_t> prefixLength;
    std::optional<std::uint64_t> serviceLevel;
    std::optional<std::uint64_t> partition;
    std::uint64_t mostCards = UINT64_MAX;
    bool needsGpuDirect = false;
    bool takesBridges = false;
    Names tcpFamilies{"inet", "inet6"};

    std::vector<std::pair<Names, UcxFlaw>> malformed; // each with its readers
    std::vector<UcxFlaw> oddities;                    // values that UCX takes, but not as they were meant
    std::string doubt;                                // why nothing can be predicted
};

// A flaw whose remedy is a change of its variable. No value removes it.
UcxFlaw ucxFlaw(UcxFlaw::Kind kind, const std::string& variable, std::string what, std::string advice,
                const std::optional<std::string>& value);

} // namespace weft
