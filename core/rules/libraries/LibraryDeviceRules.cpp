#include "rules/libraries/LibraryChecks.h"

#include <fmt/format.h>

// Whether the devices of NVSHMEM and Mooncake exist, and are the rails.
namespace weft {
namespace {

using Nics = std::vector<const Nic*>;

Names labelsOfNics(const Nics& nics) {
    Names labels;
    for (const Nic* nic : nics)
        labels.push_back(nic->label);
    sortUnique(labels);
    return labels;
}

// The usual slips of a list that was written for another library.
std::string whyNoDevice(const NameList::Entry& entry, const Node& node) {
    const auto startsWithIt = [&entry](const Hca& hca) { return hca.name.starts_with(entry.name); };
    if (entry.name.starts_with('=') || entry.name.starts_with('^'))
        return fmt::format("{} is read as part of the name", quote(entry.name.substr(0, 1)));
    if (hasText(entry.name, ":"))
        return "this list takes no port numbers";
    if (node.hca(entry.name))
        return fmt::format("{} has no port {}", quote(entry.name), entry.port);
    if (node.netdev(entry.name))
        return quote(entry.name) + " is an IP interface, not an RDMA device";
    if (std::ranges::any_of(items(node.hcas), startsWithIt))
        return "names must be whole; there are no prefixes";
    Names devices;
    for (const Hca& hca : items(node.hcas))
        devices.push_back(hca.name);
    sortUnique(devices);
    return devices.empty() ? "there is no RDMA device" : "the devices are " + quotedList(devices, 5);
}

class DeviceJudge {
public:
    explicit DeviceJudge(const LibraryCase& library) : m_library(library), m_rails(fixToRails(library.predicted)) {}

    void judge(const Rank& rank) const {
        for (const DeviceList& list : m_library.lists)
            if (!list.doubt.empty())
                m_library.unchecked(list.doubt, Scope::OnFabric, &rank);
        if (!rank.view.hcas || rank.node().hcasPartial)
            return m_library.unchecked("the job's RDMA devices were not all seen", Scope::OnFabric, &rank);
        const auto ports = m_library.portsOn(rank);
        bool isTold = false;
        for (const DeviceList& list : m_library.lists)
            isTold = judgeNames(list, ports, rank) || isTold;
        if (!ports || !rank.view.canOpenDevices)
            return;
        if (!ports->empty() && judgePrefix(*ports, rank))
            return;
        if (ports->empty() && !isTold)
            reportNone(rank);
        else if (!isTold && !judgeStrays(*ports, rank))
            judgeIdleRails(*ports, rank);
    }

private:
    std::optional<Fix> fixOf(const DeviceList* list) const {
        if (!m_rails || m_rails->changes.empty())
            return m_rails;
        const DeviceSource& source = list ? *list->source : m_library.use.spec.devices.front();
        const std::string names = spellDevices(source.syntax, m_rails->changes.front().value);
        if (!list)
            return fixBySetting("name the compute rails", source.variable, names);
        return Fix{"name the compute rails: " + printable(names), {changeTo(*list, m_library.predicted.job(), names)}};
    }

    const DeviceList* firstList() const { return m_library.lists.empty() ? nullptr : &m_library.lists.front(); }
    Span firstPlace() const { return firstList() ? firstList()->where : Span(); }

    static Nics idleRails(const Nics& ports, const Rank& rank) {
        Nics idle = rank.nics->rails();
        std::erase_if(idle, [&](const Nic* rail) { return contains(ports, rail) || rail->isUp() == false; });
        return idle;
    }

    // True when it has said why the ports are not the rails.
    bool judgeNames(const DeviceList& list, const std::optional<Nics>& ports, const Rank& rank) const {
        if (list.isMalformed) {
            m_library.report({.severity = Severity::Error,
                              .message = list.name + " is no JSON map from a GPU's number to a list of devices",
                              .where = list.where,
                              .effect = "the server will not start",
                              .fix = fixOf(&list)},
                             Scope::AnyJob, &rank);
            return true;
        }
        Names absent;
        std::string why;
        for (const NameList::Entry& entry : list.names.entries) {
            const auto isIt = [&](const Nic& nic) {
                return nic.port && list.names.matches(entry, nic.name, nic.port->number);
            };
            if (list.names.excludes || std::ranges::any_of(rank.nics->nics, isIt) || contains(absent, entry.text))
                continue;
            absent.push_back(entry.text);
            why = why.empty() ? whyNoDevice(entry, rank.node()) : why;
        }
        if (absent.empty())
            return false;
        const bool stops = list.source->mustExist;
        const bool leavesNone = ports && ports->empty();
        const bool hasAllRails = ports && !leavesNone && idleRails(*ports, rank).empty();
        m_library.report({.severity = stops || leavesNone ? Severity::Error
                                      : hasAllRails       ? Severity::Note
                                                          : Severity::Warning,
                          .message = fmt::format("{} names {}, which {} will not find", list.name,
                                                 quotedList(absent, 4), m_library.name),
                          .where = list.where,
                          .effect = stops         ? "the server will not start"
                                    : leavesNone  ? m_library.use.spec.withoutDevices
                                    : hasAllRails ? "it is passed over, and the rails are all there"
                                                  : "it is passed over, and the traffic takes fewer rails",
                          .fix = fixOf(&list)},
                         stops ? Scope::AnyJob : Scope::OnFabric, &rank, why);
        return stops || !hasAllRails;
    }

    bool judgePrefix(const Nics& ports, const Rank& rank) const {
        const std::string prefix = m_library.devicePrefix();
        const std::string& variable = m_library.use.spec.prefixVariable;
        const auto passes = [&prefix](const Nic* nic) { return hasText(nic->name, prefix); };
        Nics rails = ports;
        std::erase_if(rails, [](const Nic* nic) { return nic->role != Role::Compute; });
        // Later releases take a list there, as NCCL does.
        if (rails.empty() || std::ranges::any_of(rails, passes) || prefix.find_first_of("^=,") != std::string::npos)
            return false;
        const Span where = spanOf(m_library.view, variable);
        const std::string stem = stemOfDevices(join(labelsOfNics(rails), ","));
        m_library.report(
            {.severity = where ? Severity::Error : Severity::Warning,
             .message = fmt::format("{} skips the rails, whose names lack {} of {}", m_library.name,
                                    (where ? "the " : "the default ") + quote(prefix), quote(variable)),
             .where = where,
             .effect = where ? "IBGDA has no rail" : "with release 3.4, IBGDA has no rail",
             .fix = stem.empty() ? std::nullopt : std::optional(fixBySetting("give their prefix", variable, stem))},
            Scope::OnFabric, &rank, "the rails are " + quotedList(labelsOfNics(rails), 3));
        return true;
    }

    void reportNone(const Rank& rank) const {
        // Where there is nothing but TCP, a library that has it is right to take it.
        if (!firstList() && (!m_library.use.defaultsCount || m_library.use.spec.fabrics.empty()))
            return;
        m_library.report({.severity = Severity::Error,
                          .message = firstList()
                                         ? fmt::format("{} leaves {} no active port", firstList()->name, m_library.name)
                                         : m_library.name + " finds no active RDMA port",
                          .where = firstPlace(),
                          .effect = m_library.use.spec.withoutDevices,
                          .fix = firstList() ? fixOf(firstList()) : std::nullopt},
                         Scope::OnFabric, &rank);
    }

    bool judgeStrays(const Nics& ports, const Rank& rank) const {
        const std::string prefix = m_library.devicePrefix();
        Nics strays = ports;
        std::erase_if(strays, [&prefix](const Nic* nic) {
            return nic->role == Role::Compute || nic->isGuess || !hasText(nic->name, prefix);
        });
        if (strays.empty() || rank.nics->rails().empty() || (!firstList() && !m_library.use.defaultsCount))
            return false;
        // Left to itself, each GPU takes the nearest device.
        const bool isPreferred =
            (firstList() && !firstList()->names.excludes) || std::ranges::any_of(strays, &Nic::besideGpu);
        const Names labels = labelsOfNics(strays);
        m_library.report(
            {.rule = rules::libraryOffRails.id(),
             .severity = strays.size() == ports.size() ? Severity::Error
                         : isPreferred                 ? Severity::Warning
                                                       : Severity::Note,
             .message = fmt::format("{} {} {}, which {}", m_library.name, isPreferred ? "takes" : "may also take",
                                    quotedList(labels, 4), labels.size() == 1 ? "is no rail" : "are no rails"),
             .where = firstPlace(),
             .devices = labels,
             .effect = "traffic there shares the storage or front-end network, and may not reach a "
                       "peer's rail",
             .fix = fixOf(firstList())},
            Scope::OnFabric, &rank, std::string(strays.front()->why));
        return true;
    }

    void judgeIdleRails(const Nics& ports, const Rank& rank) const {
        const Nics idle = idleRails(ports, rank);
        const auto gpus = m_library.predicted.job().gpusPerNode;
        if (idle.empty() || !firstList() || (gpus && std::ssize(ports) >= *gpus))
            return;
        m_library.report({.rule = rules::libraryOffRails.id(),
                          .severity = gpus ? Severity::Warning : Severity::Note,
                          .message = fmt::format("{} gives {} only {} of {} rails", firstList()->name, m_library.name,
                                                 ports.size(), ports.size() + idle.size()),
                          .where = firstPlace(),
                          .devices = labelsOfNics(idle),
                          .effect = "several GPUs share a rail, which may be far from them",
                          .fix = fixOf(firstList())},
                         Scope::OnFabric, &rank, "it leaves out " + quotedList(labelsOfNics(idle), 4));
    }

    const LibraryCase& m_library;
    std::optional<Fix> m_rails;
};

void checkDevicesOfLibrary(const LibraryCase& library) {
    const bool hasSetting = !library.lists.empty() || library.view.variable(library.use.spec.prefixVariable);
    if (library.use.spec.devices.empty() || !library.use.opensDevicesOn(library.predicted.fabric().technology) ||
        !(hasSetting || library.use.defaultsCount))
        return;
    if (library.ranks.empty())
        return library.unchecked({}, Scope::OnFabric, nullptr);
    const DeviceJudge judge(library);
    for (const Rank* rank : library.ranks)
        judge.judge(*rank);
}

// It also reports for library-off-rails.
void checkLibraryDevices(const PredictedJob& predicted, Reporter& reporter) {
    forEachLibrary(predicted, reporter, checkDevicesOfLibrary);
}

} // namespace

const Rule rules::libraryDeviceNoMatch{
    .text = {"library-device-no-match", "NVSHMEM or Mooncake is given a device that it will not find",
             "NVSHMEM_HCA_LIST, MC_TE_FILTERS and SGLang's --disaggregation-ib-device take whole names, with no "
             "prefixes and no `=`, so a value of NCCL_IB_HCA cannot be copied across. Only NVSHMEM takes `:port` and "
             "`^`. Its IBGDA also skips each device whose name lacks NVSHMEM_HCA_PREFIX. With no device left, "
             "NVSHMEM stops and Mooncake takes TCP.",
             "export NVSHMEM_HCA_LIST=mlx5", "export NVSHMEM_HCA_LIST=mlx5_0,mlx5_1,mlx5_2,mlx5_3", "roce"},
    .onJob = {checkLibraryDevices}};

const Rule rules::libraryOffRails{
    .text = {"library-off-rails", "NVSHMEM or Mooncake takes a device that is no rail, or too few rails",
             "Neither reads NCCL_IB_HCA. Left alone, each opens every active device and gives a GPU the nearest. A "
             "list from another machine may name the storage ports of this one.",
             "export MC_TE_FILTERS=mlx5_1,mlx5_2",
             "export MC_TE_FILTERS=mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11", "dgx-roce"}};

} // namespace weft
