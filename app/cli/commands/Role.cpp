#include "base/HostRange.h"
#include "cli/Clusters.h"
#include "fabric/SetRole.h"
#include "snapshot/Demos.h"
#include "snapshot/Snapshot.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace weft::cli {
namespace {

class RoleCommand final : public Command {
public:
    const char* name() const override { return "role"; }
    const char* summary() const override { return "Say what a NIC is for, when the derived role is wrong"; }
    bool keepToFacts() override { return true; }

    void declare(Options& options) override {
        options.argument("CLUSTER", m_source, "A snapshot file, @NAME or demo:NAME");
        options.required();
        options.arguments(
            "DEVICE=ROLE", m_roles,
            "ROLE is compute, storage, front-end, nvswitch-management, unused, or auto to derive it again");
        options.required();
        options.value("--nodelist", "HOSTS", m_nodes, "Only on these nodes (default: on all that have the device)");
        options.value("-o,--output", "FILE", m_output, "Where to save (default: over CLUSTER)");
    }

    Result<Exit> run() override {
        if (m_output.empty() && m_source.starts_with(demoPrefix))
            return fail("a demo cannot be changed; save a copy with -o FILE");
        if (m_output.empty() && m_source != "-" && isStream(m_source))
            return fail("is not a plain file, so it cannot be changed; save a copy with -o FILE", m_source);
        const auto nodes = m_nodes.empty() ? Result<Names>(Names()) : expandHosts(m_nodes);
        if (!nodes)
            return fail(nodes.error());
        if (!m_nodes.empty() && nodes->empty())
            return fail(fmt::format("{} names no node", quote(m_nodes)), "--nodelist");
        std::string done;
        const auto assign = [&](Cluster& cluster) { return assignRoles(cluster, *nodes, done); };
        const std::string& output = m_output.empty() ? m_source : m_output;
        const auto save = [&](Cluster&& cluster) {
            return assign(cluster).and_then([&] {
                return isSavedSource(output) ? writeCluster(cluster, output)
                                             : told(saveCluster(cluster, output, lineageOf({m_source}, output)));
            });
        };
        const auto saved = isSavedSource(m_source) && output == m_source
                               ? SavedCluster::existing(m_source).and_then(
                                     [&](const SavedCluster& cluster) { return cluster.changeRoles(assign); })
                               : readCluster(m_source).and_then(save);
        return saved.map([&done] {
            fmt::print(stderr, "{}", done);
            return Exit::Ok;
        });
    }

private:
    Result<void> assignRoles(Cluster& cluster, const Names& nodes, std::string& done) const {
        for (const std::string& assignment : m_roles) {
            const auto parts = split(assignment, '=');
            const auto role = parseEnum<Role>(parts.back());
            if (parts.size() != 2 || (!role && parts.back() != "auto"))
                return fail(fmt::format("{} is not DEVICE=ROLE, with a role of {} or auto", quote(assignment),
                                        fmt::join(spellings(Role{}), ", ")));
            const auto changed = setRole(cluster, parts.front(), role, nodes);
            if (!changed)
                return fail(changed.error());
            done += fmt::format("{} on {}\n", printable(assignment), printable(foldHosts(*changed)));
        }
        return {};
    }

    std::string m_source;
    Names m_roles;
    std::string m_nodes;
    std::string m_output;
};

} // namespace

std::unique_ptr<Command> makeRoleCommand() { return std::make_unique<RoleCommand>(); }

} // namespace weft::cli
