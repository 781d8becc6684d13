#include "rules/libraries/LibraryChecks.h"

#include "fabric/Interfaces.h"
#include "predict/nccl/Doubts.h"
#include "predict/nccl/GidChoice.h"

#include <fmt/format.h>

// Whether the other libraries' GIDs and traffic classes are usable, and agree with NCCL's.
namespace weft {
namespace {

constexpr const char* gidVariablesOfNccl[] = {gidIndexOfNccl, "NCCL_IB_ADDR_RANGE", "NCCL_IB_ROCE_VERSION_NUM",
                                              "NCCL_IB_ADDR_FAMILY"};

// The rails among its ports. Where its list cannot be read, all rails stand in.
std::vector<const Nic*> railsOfLibrary(const LibraryCase& library, const Rank& rank) {
    if (!library.use.opensDevicesOn(library.predicted.fabric().technology) || !rank.view.canOpenDevices)
        return {};
    auto rails = library.portsOn(rank).value_or(rank.nics->rails());
    std::erase_if(rails, [](const Nic* nic) { return !nic->port || nic->role != Role::Compute; });
    return rails;
}

// NCCL's entry if that crosses routers, or else the best there is.
const Gid* referenceGid(const Rank& rank, const Port& port) {
    const auto index = chooseGid(rank.view, port);
    if (const Gid* ofNccl = index.chosen() ? port.gid(index.value) : nullptr; ofNccl && ofNccl->isRoutable())
        return ofNccl;
    const Gid* best = nullptr;
    for (const Gid& gid : items(port.gids))
        if (gid.isRoutable() && (!best || (gid.value.isV4() && !best->value.isV4())))
            best = &gid;
    return best;
}

struct GidFlaw {
    Severity severity;
    std::string what;
    const char* effect;
};

std::optional<GidFlaw> flawOfGid(int index, const Nic& nic, const Rank& rank) {
    const Gid* gid = nic.port->gid(index);
    if (!gid)
        return GidFlaw{Severity::Error, "is an empty slot", "no connection can be made through that port"};
    if (gid->type == GidType::Hidden)
        return GidFlaw{Severity::Error, "belongs to the host or another Pod",
                       "no connection can be made through that port"};
    const Gid* wanted = nic.technology == Technology::Roce && gid->type ? referenceGid(rank, *nic.port) : nullptr;
    if (!wanted || wanted == gid)
        return std::nullopt;
    if (!gid->isRoutable()) {
        const bool isRouted = nic.netdev && hasGateway(rank.node(), *nic.netdev);
        return GidFlaw{isRouted ? Severity::Error : Severity::Warning,
                       fmt::format("is not routable ({})", kindOf(*gid)),
                       isRouted ? "the rails are routed, so connections to another subnet will time out"
                                : "it works within one subnet, and fails as soon as the job spans a router"};
    }
    return GidFlaw{gid->value.isV4() == wanted->value.isV4() ? Severity::Warning : Severity::Note,
                   "is on another network than NCCL's", "its traffic may miss the rails' routes and lossless queue"};
}

class GidJudge {
public:
    explicit GidJudge(const LibraryCase& library) : m_library(library) {
        for (const char* name : gidVariablesOfNccl)
            m_cause = m_cause ? m_cause : library.use.settingFor(name);
    }

    void judgeAll() {
        const bool isOwn = m_cause && m_cause->name != gidIndexOfNccl;
        if (!isOwn && !m_library.use.defaultsCount)
            return;
        if (m_library.ranks.empty())
            m_library.unchecked({}, Scope::OnFabric, nullptr);
        for (const Rank* rank : m_library.ranks)
            for (const Nic* nic : railsOfLibrary(m_library, *rank))
                if (readsGid(*nic))
                    judge(*nic, *rank);
    }

private:
    bool readsGid(const Nic& nic) const {
        return nic.technology == Technology::Roce ||
               (nic.technology == Technology::InfiniBand && m_library.use.spec.readsGidOnInfiniBand && isForced());
    }

    bool isForced() const { return m_library.use.mirrored(m_library.view).integer(gidIndexOfNccl) >= 0; }

    void judge(const Nic& nic, const Rank& rank) {
        if (nic.technology == Technology::Roce && !rank.view.seesNodeGids)
            return judgeInContainer(rank);
        const auto index = m_library.use.gidIndexOn(rank.view, *nic.port);
        if (!index.chosen())
            return m_library.unchecked(index.reason, Scope::OnFabric, &rank);
        if (!nic.port->gid(index.value) && (!nic.port->gids || nic.port->gidsPartial))
            return m_library.unchecked(gidTableNotSeen, Scope::OnFabric, &rank);
        const auto flaw = flawOfGid(index.value, nic, rank);
        // NCCL's own rules speak of an index that the two share, and mending it mends both.
        if (!flaw || (nic.technology == Technology::Roce && isLeftToNccl()))
            return;
        if (!m_fix)
            m_fix = findFix();
        m_library.report({.severity = flaw->severity,
                          .message = fmt::format("{} {}", subject(index.value), flaw->what),
                          .where = m_cause ? spanOf(*m_cause) : Span(),
                          .devices = {nic.name},
                          .effect = flaw->effect,
                          .fix = m_fix},
                         Scope::OnFabric, &rank);
    }

    bool isLeftToNccl() const {
        const Flow* collectives = m_library.predicted.traffic().over(Library::Nccl);
        return m_cause && m_cause->name == gidIndexOfNccl && collectives && collectives->crossesNodes != false &&
               !collectives->staysOnNvlink;
    }

    std::string subject(int index) const {
        return !isForced() ? fmt::format("the GID that {} selects", m_library.name)
               : m_cause->name == gidIndexOfNccl
                   ? fmt::format("`NCCL_IB_GID_INDEX={}`, which {} reads too,", index, m_library.name)
                   : quote(fmt::format("{}={}", m_cause->name, index));
    }

    void judgeInContainer(const Rank& rank) const {
        const Container& container = *m_library.predicted.job().container;
        if (container.attachment == Attachment::Private && !m_library.predicted.crossesNodes(Library::Nccl))
            m_library.report(
                {.severity = Severity::Error,
                 .message = "the container has no interface on the RoCE fabric, and so no GID for " + m_library.name,
                 .where = container.where,
                 .effect = "the devices open, but no connection can be made",
                 .fix = Fix{"use the host's network, or attach an interface for each rail"}},
                Scope::OnFabric, &rank);
        else if (isForced() && rank.view.sharesGidTables && !isLeftToNccl())
            m_library.report(
                {.message = fmt::format("{} fixes a GID index in a Pod", quote(m_cause->name)),
                 .where = spanOf(*m_cause),
                 .effect = "a Pod's entries follow those of the host and of other Pods, so the index varies",
                 .fix = fixByRemoving(m_cause->name)},
                Scope::OnFabric, &rank);
        else
            m_library.unchecked("a container has its own GIDs; probe inside it", Scope::OnFabric, &rank);
    }

    bool mends(const std::vector<Change>& changes) const {
        View view = m_library.view;
        const Setting added;
        auto environment = std::make_shared<Environment>(Environment{view.environment->variables});
        for (const Change& change : changes)
            if (change.kind == Change::Kind::Remove)
                environment->variables.erase(change.name);
            else
                environment->variables[change.name] = {change.value, &added};
        view.environment = environment;
        const LibraryUse use(m_library.use.spec, view, m_library.predicted.traffic());
        return std::ranges::all_of(m_library.ranks, [&](const Rank* rank) {
            return std::ranges::all_of(railsOfLibrary(m_library, *rank), [&](const Nic* nic) {
                const auto index = use.gidIndexOn(rank->view, *nic->port);
                return index.chosen() && !flawOfGid(index.value, *nic, *rank);
            });
        });
    }

    // Best is to select as NCCL does, since an index breaks when an address is added.
    Fix findFix() const {
        std::vector<Change> asNccl;
        for (const char* name : gidVariablesOfNccl) {
            const std::string own = m_library.use.spec.variableFor(name);
            const std::string* wanted = m_library.view.text(name);
            if (wanted && !own.empty())
                asNccl.push_back({Change::Kind::Set, own, *wanted});
            else if (m_library.view.variable(own))
                asNccl.push_back({Change::Kind::Remove, own});
        }
        if (!asNccl.empty() && mends(asNccl))
            return fixOfChanges("let it select as NCCL does", asNccl);
        const Rank& first = *m_library.ranks.front();
        const auto rails = railsOfLibrary(m_library, first);
        const Gid* wanted = rails.empty() ? nullptr : referenceGid(first, *rails.front()->port);
        const std::vector<Change> fixed{{Change::Kind::Set, m_library.use.spec.variableFor(gidIndexOfNccl),
                                         std::to_string(wanted ? wanted->index : 0)}};
        return mends(fixed) ? fixOfChanges("take the rails' entry", fixed)
                            : Fix{"no one index fits every rail; give them the same addresses in the same order"};
    }

    const LibraryCase& m_library;
    const Setting* m_cause = nullptr;
    std::optional<Fix> m_fix;
};

void checkLibraryGids(const PredictedJob& predicted, Reporter& reporter) {
    forEachLibrary(predicted, reporter, [](const LibraryCase& library) {
        if (library.use.spec.mirrors.contains(gidIndexOfNccl) && !library.use.isBypassed)
            GidJudge(library).judgeAll();
    });
}

void judgeClassOfLibrary(const LibraryCase& library, const Nic& nic, const Rank& rank, std::int64_t own) {
    const Setting* setting = library.use.settingFor(trafficClassOfNccl);
    const std::string variable = library.use.spec.variableFor(trafficClassOfNccl);
    const std::int64_t ofNccl = rank.view.integer(trafficClassOfNccl).value_or(0);
    const Qos* qos = nic.netdev && nic.netdev->qos ? &*nic.netdev->qos : nullptr;
    const bool knowsQueues = qos && qos->trust == "dscp" && qos->dscpPriority && !items(qos->pfcPriorities).empty();
    const bool differs = ofNccl > 0 && (ofNccl & 0xff) / 4 != (own & 0xff) / 4;
    if (knowsQueues ? isLossless(*qos, own) : !differs)
        return;
    const bool followsNccl = differs && (!knowsQueues || isLossless(*qos, ofNccl));
    library.report(
        {.message = followsNccl
                        ? fmt::format("{} sends with traffic class {}, and NCCL with {}", library.name, own, ofNccl)
                        : fmt::format("{} sends with traffic class {}, which has no PFC", library.name, own),
         .where = setting ? spanOf(*setting) : Span(),
         .effect = knowsQueues ? "its packets miss the lossless queue, and are dropped under load"
                               : "its packets may miss the lossless queue, and be dropped under load",
         .fix = followsNccl ? fixBySetting("give it NCCL's class", variable, std::to_string(ofNccl))
                            : fixBySetting("confirm with the network team a class that has PFC", variable,
                                           std::to_string(losslessClassOf(*qos)))},
        Scope::OnFabric, &rank);
}

void checkClassOfLibrary(const LibraryCase& library) {
    const Setting* setting = library.use.settingFor(trafficClassOfNccl);
    if (!library.use.spec.mirrors.contains(trafficClassOfNccl) || !(setting || library.use.defaultsCount))
        return;
    const auto own = library.use.mirrored(library.view).integer(trafficClassOfNccl);
    if (library.ranks.empty() && !library.use.isBypassed)
        library.unchecked({}, Scope::OnFabric, nullptr);
    for (const Rank* rank : library.ranks) {
        for (const Nic* nic : railsOfLibrary(library, *rank)) {
            if (nic->technology != Technology::Roce || nic->port->trafficClass > 0)
                continue;
            if (own || (setting && setting->value))
                judgeClassOfLibrary(library, *nic, *rank, own.value_or(0));
            else
                library.unchecked("the traffic class is computed when the job runs", Scope::OnFabric, rank);
        }
    }
}

void checkLibraryClasses(const PredictedJob& predicted, Reporter& reporter) {
    forEachLibrary(predicted, reporter, checkClassOfLibrary);
}

} // namespace

const Rule rules::libraryGidUnusable{
    .text = {"library-gid-unusable", "The GID of NVSHMEM or Mooncake is empty, unroutable, or not on NCCL's network",
             "NVSHMEM selects as NCCL does, but by its own variables: NVSHMEM_IB_GID_INDEX, or else the family, range "
             "and RoCE version. Mooncake reads MC_GID_INDEX, then NCCL_IB_GID_INDEX, and otherwise takes the first "
             "routable entry. Unlike NCCL it needs the entry on InfiniBand too.",
             "export NVSHMEM_IB_GID_INDEX=9", "export NVSHMEM_IB_GID_INDEX=3", "roce"},
    .onJob = {checkLibraryGids}};

const Rule rules::libraryClassDiffers{
    .text = {"library-class-differs", "Another library's traffic class is not NCCL's, or has no PFC",
             "NCCL_IB_TC is for NCCL alone. NVSHMEM_IB_TRAFFIC_CLASS and MC_IB_TC are 0 by default, and "
             "UCX_IB_TRAFFIC_CLASS is 106. A class of its own is not reported where the adapter keeps it lossless.",
             "export NCCL_IB_TC=106 MC_IB_TC=0", "export NCCL_IB_TC=106 MC_IB_TC=106", "roce"},
    .onJob = {checkLibraryClasses}};

} // namespace weft
