#include "tasks/Diff.h"
#include "cli/Clusters.h"
#include "report/Comparison.h"

#include <fmt/format.h>

namespace weft::cli {
namespace {

// Where the nodes were seen says more than the file's name when a host's view is set beside a job's.
std::string sideHeading(std::string_view side, const Cluster& cluster, const Cluster& other) {
    const auto placeOf = [](const Cluster& of) { return of.nodes.empty() ? std::nullopt : of.nodes.front().seen.in; };
    const auto place = placeOf(cluster);
    return place && place != placeOf(other) ? fmt::format("{} ({})", side, nameOf(*place)) : std::string(side);
}

class DiffCommand final : public Command {
public:
    const char* name() const override { return "diff"; }
    const char* summary() const override { return "Compare two snapshots, or nodes with their peers"; }
    bool keepToFacts() override { return true; }

    void declare(Options& options) override {
        options.argument("OLD", m_old, "A snapshot; alone, its nodes are compared with each other");
        options.required();
        options.argument("NEW", m_new, "A later snapshot, or a job's view of the same nodes");
        options.value("--node", "NAME", m_node, "Only this node");
        options.flag("--json", m_json, "Print JSON");
    }

    Result<Exit> run() override {
        if (const auto usable = checkFiles({m_old, m_new}); !usable)
            return fail(usable.error());
        const auto first = readCluster(m_old);
        if (!first)
            return fail(first.error());
        if (m_new.empty())
            return compare(*first, nullptr);
        return readCluster(m_new).and_then([&](const Cluster& second) { return compare(*first, &second); });
    }

private:
    Result<Exit> compare(const Cluster& first, const Cluster* second) const {
        const auto differences = diffSnapshots(first, second, m_node);
        if (!differences)
            return fail(differences.error());
        const std::string before = second ? sideHeading("Old", first, *second) : "Peers";
        const std::string after = second ? sideHeading("New", *second, first) : "Here";
        if (m_json)
            fmt::print("{}", diffJson(*differences));
        else if (differences->empty())
            fmt::print("No difference in what was seen on both sides.\n");
        else
            fmt::print("{}", tableText(tabulateDifferences(*differences, before, after).table));
        const std::size_t missing = std::max(first.unreachable.size(), second ? second->unreachable.size() : 0);
        if (missing > 0)
            fmt::print(stderr, "{} did not answer, and could not be compared\n", counted(missing, "node"));
        if (!differences->empty())
            return Exit::Failed;
        return missing > 0 ? Exit::NodesMissing : Exit::Ok;
    }

    std::string m_old;
    std::string m_new;
    std::string m_node;
    bool m_json = false;
};

} // namespace

std::unique_ptr<Command> makeDiffCommand() { return std::make_unique<DiffCommand>(); }

} // namespace weft::cli
