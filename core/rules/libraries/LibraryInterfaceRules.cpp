#include "rules/libraries/LibraryChecks.h"

#include "fabric/Interfaces.h"
#include "predict/nccl/InterfaceChoice.h"

#include <fmt/format.h>

// The interfaces on which Gloo's and NVSHMEM's ranks find each other.
namespace weft {
namespace {

class InterfaceJudge {
public:
    explicit InterfaceJudge(const LibraryCase& library)
        : m_library(library), m_variable(library.use.spec.variableFor(interfaceOfNccl)),
          m_own(library.use.mirrored(library.view)), m_text(effectiveIfname(m_own)),
          m_where(spanOf(m_own, interfaceOfNccl)), m_isGloo(library.use.spec.library == Library::Gloo) {}

    void judgeAll() {
        if (m_text && *m_text == "lo")
            return m_library.report({.rule = (m_isGloo ? rules::glooLoopback : rules::libraryIfnameUnusable).id(),
                                     .severity = m_library.predicted.isMultiNode() ? Severity::Error : Severity::Note,
                                     .message = quote(m_variable) + " is the loopback",
                                     .where = m_where,
                                     .effect = m_library.name + " cannot connect ranks on different nodes",
                                     .fix = fix()},
                                    Scope::BetweenNodes, nullptr);
        if (m_library.ranks.empty() && m_text)
            m_library.unchecked({}, Scope::AnyJob, nullptr);
        for (const Rank* rank : m_library.ranks) {
            if (m_own.isComputed(interfaceOfNccl))
                m_library.unchecked(quote(m_variable) + " is computed when the job runs", Scope::BetweenNodes, rank);
            else if (m_text)
                judgeSetting(*rank);
            else if (m_library.use.flow && !m_library.use.flow->isAssumed)
                judgeDefault(*rank);
        }
    }

private:
    Choice<std::vector<const Netdev*>> search(const Rank& rank, const std::string& list) const {
        View view = m_library.use.mirrored(rank.view);
        auto environment = std::make_shared<Environment>(Environment{view.environment->variables});
        environment->variables[interfaceOfNccl].text = list;
        view.environment = std::move(environment);
        return searchInterfaces(view);
    }

    void judgeSetting(const Rank& rank) {
        const bool isByName = m_library.use.spec.takesWholeInterfaceNames;
        for (const std::string_view name : isByName ? split(*m_text, ',') : std::vector<std::string_view>{*m_text}) {
            const auto found = search(rank, (isByName ? "=" : "") + std::string(name));
            if (found.fails() || (isByName && (name.starts_with('^') || name.starts_with('='))))
                m_library.report(
                    {.rule = (m_isGloo ? rules::glooNoMatch : rules::libraryIfnameUnusable).id(),
                     .severity = Severity::Error,
                     .message = isByName ? fmt::format("{} names {}, which is no interface with an address",
                                                       quote(m_variable), quote(name))
                                         : quote(m_variable + "=" + *m_text) + " matches no interface with an address",
                     .where = m_where,
                     .effect = isByName ? "it fails at start; it takes only whole names" : "it fails at start",
                     .fix = fix()},
                    Scope::AnyJob, &rank, addressedInterfacesOn(rank));
            else if (found.chosen())
                judgeChoice(*found.value.front(), rank);
            else
                m_library.unchecked(found.reason, Scope::BetweenNodes, &rank);
        }
    }

    // Without a setting of NCCL's the two choose alike, and NCCL's rules speak for both.
    void judgeDefault(const Rank& rank) {
        if (!effectiveIfname(rank.view) || !rank.view.seesNodeNetwork)
            return;
        if (const std::string& usual = m_library.use.spec.defaultInterface; !usual.empty())
            m_library.report({.severity = Severity::Note,
                              .message = fmt::format("{} is not told the interface that NCCL is", m_library.name),
                              .effect = "it takes " + usual,
                              .fix = fix()},
                             Scope::BetweenNodes, &rank);
        else if (const auto found = search(rank, ""); found.chosen())
            judgeChoice(*found.value.front(), rank);
    }

    void judgeChoice(const Netdev& netdev, const Rank& rank) {
        const std::string* ofNccl = effectiveIfname(rank.view) ? rank.choices.bootstrap.chosen() : nullptr;
        const Prefix* own = rank.view.seesNodeNetwork ? firstAddress(netdev) : nullptr;
        const bool isOnFabric = nicBehind(*rank.nics, netdev) || netdev.name.starts_with("ib");
        auto why = whyVirtual(*rank.nics, netdev);
        if (!why && netdev.up == false)
            why = "which is down";
        if (!why && own && own->address.isLinkLocal() && !(isOnFabric && own->address.isV4()))
            why = "which has only a link-local address";
        if (why)
            m_library.report(
                {.severity = Severity::Error,
                 .message = fmt::format("{} will meet on {}, {}", m_library.name, quote(netdev.name), *why),
                 .where = m_where,
                 .effect = "other nodes cannot reach that address, so the job will hang",
                 .fix = fix()},
                Scope::BetweenNodes, &rank);
        else if (ofNccl && *ofNccl != netdev.name && !contains(rank.choices.socketInterfaces, &netdev))
            m_library.report({.severity = m_text ? Severity::Note : Severity::Warning,
                              .message = fmt::format("{} will meet on {}, and NCCL on {}", m_library.name,
                                                     quote(netdev.name), quote(*ofNccl)),
                              .where = m_where,
                              .effect = "unless that network joins the nodes too, the job will hang at start",
                              .fix = fix()},
                             Scope::BetweenNodes, &rank);
    }

    // The one that NCCL is told and finds on every node, or else the management interface.
    std::optional<Fix> findFix() const {
        Names names;
        for (const Rank* rank : m_library.ranks) {
            const std::string* name = effectiveIfname(rank->view) ? rank->choices.bootstrap.chosen() : nullptr;
            const Netdev* netdev = name && rank->view.seesNodeNetwork ? rank->node().netdev(*name) : nullptr;
            addOnce(names, netdev && !whyVirtual(*netdev) ? *name : " ");
        }
        const bool isAsNccl = names.size() == 1 && names.front() != " ";
        auto management = fixToManagementInterface(m_library.predicted);
        if (!isAsNccl && (!management || management->changes.empty()))
            return management;
        const std::string list = isAsNccl ? "=" + names.front() : management->changes.front().value;
        if (m_library.use.spec.takesWholeInterfaceNames && hasText(list, ","))
            return Fix{"name each node's own management interface"};
        return fixBySetting(isAsNccl ? "name NCCL's interface" : "name the management interface", m_variable,
                            list.substr(m_library.use.spec.takesWholeInterfaceNames ? 1 : 0));
    }

    const std::optional<Fix>& fix() { return m_fix ? *m_fix : m_fix.emplace(findFix()); }

    const LibraryCase& m_library;
    const std::string m_variable;
    const View m_own;
    const std::string* m_text;
    const Span m_where;
    const bool m_isGloo; // two of its faults have rules of their own, which logs show too
    std::optional<std::optional<Fix>> m_fix;
};

// It reports for all the rules of this file.
void checkLibraryInterfaces(const PredictedJob& predicted, Reporter& reporter) {
    forEachLibrary(predicted, reporter, [](const LibraryCase& library) {
        if (library.use.spec.mirrors.contains(interfaceOfNccl))
            InterfaceJudge(library).judgeAll();
    });
}

} // namespace

const Rule rules::libraryIfnameUnusable{
    .text = {"library-ifname-unusable", "The interface of NVSHMEM or Gloo is missing, leads nowhere, or is not NCCL's",
             "Neither reads NCCL_SOCKET_IFNAME. NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME has its syntax and its default, "
             "which prefers `ib*`, so NVSHMEM goes where NCCL was told not to. Without GLOO_SOCKET_IFNAME, Gloo takes "
             "the address of the host's name.",
             "export NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME=eth0", "export NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME=eno1np0",
             "roce"},
    .onJob = {checkLibraryInterfaces}};

const Rule rules::glooLoopback{
    .text = {"gloo-loopback", "PyTorch's Gloo backend is bound to the loopback",
             "Gloo carries PyTorch's CPU collectives, and reads GLOO_SOCKET_IFNAME, not NCCL's variable.",
             "export GLOO_SOCKET_IFNAME=lo", "export GLOO_SOCKET_IFNAME=ens5", "tcp"},
    .onLog = {Stage::StartUp, logs::checkGloo}};

const Rule rules::glooNoMatch{
    .text = {"gloo-no-match", "GLOO_SOCKET_IFNAME names an interface that a node lacks",
             "Gloo has no prefixes, `^` or `=`, so a value of NCCL_SOCKET_IFNAME often cannot be copied across.",
             "export GLOO_SOCKET_IFNAME=ens", "export GLOO_SOCKET_IFNAME=ens5", "tcp"}};

} // namespace weft
