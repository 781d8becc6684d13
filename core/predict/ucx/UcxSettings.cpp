#include "predict/ucx/UcxSettings.h"

#include "catalog/Releases.h"
#include "catalog/UcxVariables.h"

#include <fmt/format.h>

namespace weft {
namespace {

// What the prediction follows.
constexpr std::string_view steeringVariables[] = {
    ucxDevicesVariable, ucxTransportsVariable,      ucxGidVariable,          ucxSubnetsVariable, ucxReachVariable,
    ucxPrefixVariable,  "UCX_IB_ROCE_LOCAL_SUBNET", "UCX_TCP_BRIDGE_ENABLE", "UCX_TCP_AF_PRIO"};

// It steers the choice too, but Weft does not follow it: a form for one transport, such as UCX_RC_ROCE_SUBNETS.
bool steersUnfollowed(std::string_view name, const std::string& text) {
    const auto isFormOfIt = [&](std::string_view known) {
        return known.starts_with("UCX_IB_ROCE_") && name != known && name.ends_with(known.substr(6));
    };
    return std::ranges::any_of(steeringVariables, isFormOfIt) ||
           ((name == "UCX_IB_SUBNET_PREFIX" || name == "UCX_IB_DEVICE_SPECS") && !text.empty()) ||
           (name == "UCX_MODULES" && text != "all");
}

bool isUcxYes(std::string_view text) { return contains(Names{"y", "yes", "on", "1"}, lower(text)); }

UcxFlaw malformedValue(const UcxVariable& variable, const std::string& text, Version release) {
    std::optional<std::string> meant;
    for (const auto& [wrong, right] : {std::pair{"true on enable enabled", "y"}, {"false off disable disabled", "n"}})
        if (contains(splitWords(wrong), lower(text)) && variable.accepts(right, release))
            meant = right;
    UcxFlaw flaw = ucxFlaw(UcxFlaw::Kind::Value, variable.name,
                           fmt::format("{} is {}, where UCX takes {}", quote(variable.name),
                                       text.empty() ? "empty" : quote(text), variable.expectation()),
                           meant ? "write " + quote(*meant) : "correct the value, or remove it", meant);
    flaw.effect = "the value is ignored, as long as UCX does not open the part that reads it";
    return flaw;
}

std::optional<UcxFlaw> misreadNumber(const UcxVariable& variable, const std::string& text) {
    if (!contains(Names{"uint", "ulong", "ulunits"}, variable.syntax) ||
        !contains(std::string_view(" \t+-0123456789"), text[0]))
        return std::nullopt;
    char* end = nullptr;
    const auto read = std::strtoll(text.c_str(), &end, 10);
    const bool wraps = variable.name.ends_with("_TRAFFIC_CLASS") && read > 255;
    if (trim(end).empty() && !wraps)
        return std::nullopt;
    const auto hex = lower(text).starts_with("0x") ? parseNumber<std::int64_t>(text.substr(2), 16) : std::nullopt;
    UcxFlaw flaw{.variable = variable.name,
                 .what = fmt::format("{} is {}, which UCX reads as {}", quote(variable.name), quote(text),
                                     wraps ? read % 256 : read),
                 .fix = Fix{wraps ? "the class is one byte" : "write one number, in decimal"},
                 .effect = "UCX uses that number, with no message"};
    if (hex)
        flaw.fix->changes = {{Change::Kind::Set, variable.name, std::to_string(*hex)}};
    return flaw;
}

class UcxValues {
public:
    UcxValues(const View& view, Version release) : m_view(view), m_release(release) {}

    // Null unless this release reads it and takes it.
    const std::string* text(std::string_view name) const {
        const std::string* given = m_view.text(name);
        const UcxVariable* variable = given ? findUcxVariable(name, m_release) : nullptr;
        return variable && variable->accepts(*given, m_release) ? given : nullptr;
    }

    bool isYes(std::string_view name) const { return text(name) && isUcxYes(*text(name)); }

    // Nothing for `auto`.
    std::optional<std::uint64_t> number(std::string_view name, int base = 10) const {
        const std::string* given = text(name);
        if (!given || equalIgnoringCase(*given, "auto"))
            return std::nullopt;
        return equalIgnoringCase(*given, "inf") ? UINT64_MAX : std::strtoull(given->c_str(), nullptr, base);
    }

private:
    const View& m_view;
    Version m_release;
};

void vetUcxValues(const View& view, UcxSettings& settings) {
    const auto& variables = view.environment->variables;
    for (auto at = variables.lower_bound("UCX_"); at != variables.end() && at->first.starts_with("UCX_"); ++at) {
        const auto& [name, given] = *at;
        const UcxVariable* variable = findUcxVariable(name, settings.release);
        if (!variable)
            continue;
        if (!given.text) {
            if (contains(steeringVariables, name))
                settings.doubt = fmt::format("{} is computed as the job runs", quote(name));
        } else if (!variable->accepts(*given.text, settings.release)) {
            settings.malformed.emplace_back(variable->readers,
                                            malformedValue(*variable, *given.text, settings.release));
        } else if (steersUnfollowed(name, *given.text)) {
            settings.doubt = fmt::format("Weft does not follow what {} does", quote(name));
        } else if (auto odd = misreadNumber(*variable, *given.text)) {
            settings.oddities.push_back(std::move(*odd));
        }
    }
}

// NCCL's plugin hands these to UCX, over UCX's own.
void doubtPluginsSettings(const View& view, UcxSettings& settings) {
    const std::string* mode = view.text("NCCL_PLUGIN_P2P");
    for (const std::string_view name : steeringVariables)
        if (mode && lower(*mode).starts_with("ucx") && view.variable("NCCL_" + std::string(name)))
            settings.doubt = fmt::format("Weft does not follow what `NCCL_{}` does", name);
}

void vetUcxLists(UcxSettings& settings) {
    using enum UcxFlaw::Kind;
    constexpr std::size_t mostDevices = 64;
    const auto refuse = [&](UcxFlaw::Kind kind, const char* name, std::string_view why) {
        settings.malformed.emplace_back(
            Names{"ucp"}, ucxFlaw(kind, name, fmt::format("{} {}", quote(name), why), "remove it", std::nullopt));
    };
    const UcxList& transports = settings.transportList;
    if (transports.isMalformed)
        refuse(Transports, ucxTransportsVariable, "has `all` in front of other names");
    else if (transports.mode != UcxList::Mode::All && transports.names.empty())
        refuse(Transports, ucxTransportsVariable, "names nothing");
    if (settings.devices.isMalformed)
        refuse(Devices, ucxDevicesVariable, "has `all` in front of other names");
    else if (settings.devices.names.size() > mostDevices)
        refuse(Devices, ucxDevicesVariable, fmt::format("names more than {} devices", mostDevices));
    if (std::ranges::any_of(settings.tcpFamilies, [](const auto& name) { return name != "inet" && name != "inet6"; }))
        settings.malformed.emplace_back(Names{"interfaces"},
                                        ucxFlaw(Value, "UCX_TCP_AF_PRIO",
                                                "`UCX_TCP_AF_PRIO` names more than `inet` and `inet6`", "remove it",
                                                std::nullopt));
}

} // namespace

UcxSettings::UcxSettings(const View& view, Version version) : release(version) {
    const UcxValues values(view, release);
    const std::string* listed = values.text(ucxDevicesVariable);
    devices = release.has(ucxExcludesDevices) ? UcxList::parse(listed) : UcxList::parsePlain(listed);
    if (release.has(ucxTakesRanges))
        devices.expandRanges();
    transportList = UcxList::parse(values.text(ucxTransportsVariable));
    transports = UcxTransports(transportList, release);
    gidIndex = values.number(ucxGidVariable);
    subnets = UcxList::parse(values.text(ucxSubnetsVariable));
    const std::string mode = values.text(ucxReachVariable) ? lower(*values.text(ucxReachVariable)) : "route";
    testVariable = values.isYes("UCX_IB_ROCE_LOCAL_SUBNET") ? "UCX_IB_ROCE_LOCAL_SUBNET"
                   : mode == "local_subnet"                 ? ucxReachVariable
                                                            : "";
    test = !testVariable.empty()                               ? Test::Subnet
           : mode == "route" && release.has(ucxLooksForRoutes) ? Test::Route
                                                               : Test::None;
    prefixLength = values.number(ucxPrefixVariable);
    serviceLevel = values.number("UCX_IB_SL");
    partition = values.number("UCX_IB_PKEY", 16);
    if (release.has(ucxLimitsCards))
        mostCards =
            values.text(ucxCardsVariable) ? values.number(ucxCardsVariable).value_or(UINT64_MAX) : usualUcxCardLimit;
    needsGpuDirect = values.isYes("UCX_IB_GPU_DIRECT_RDMA");
    takesBridges = !release.has(ucxLeavesOutBridges) || values.isYes("UCX_TCP_BRIDGE_ENABLE");
    if (const std::string* given = values.text("UCX_TCP_AF_PRIO")) {
        const std::string families = lower(*given);
        tcpFamilies = UcxList::parsePlain(&families).names;
    }
    vetUcxValues(view, *this);
    vetUcxLists(*this);
    doubtPluginsSettings(view, *this);
}

const UcxFlaw* UcxSettings::rejectedBy(std::string_view reader) const {
    const auto found = std::ranges::find_if(malformed, [&](const auto& each) { return contains(each.first, reader); });
    return found == malformed.end() ? nullptr : &found->second;
}

UcxFlaw ucxFlaw(UcxFlaw::Kind kind, const std::string& variable, std::string what, std::string advice,
                const std::optional<std::string>& value) {
    const Change change{value ? Change::Kind::Set : Change::Kind::Remove, variable, value.value_or("")};
    return {kind, variable, std::move(what), Fix{std::move(advice), {change}}};
}

} // namespace weft
