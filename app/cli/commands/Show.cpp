#include "tasks/Show.h"
#include "base/Json.h"
#include "cli/Command.h"
#include "report/ClusterReport.h"
#include "report/TopologySvg.h"
#include "snapshot/Snapshot.h"

#include <fmt/format.h>

namespace weft::cli {
namespace {

class ShowCommand final : public Command {
public:
    const char* name() const override { return "show"; }
    const char* summary() const override { return "Show a cluster's rails, or one node's topology, NICs and GIDs"; }

    void declare(Options& options) override {
        options.argument("CLUSTER", m_source, "A snapshot file or demo:NAME");
        options.required();
        options.value("--node", "NAME", m_node, "Show this node instead of the whole cluster");
        options.value("--svg", "FILE", m_svg, "Also draw the node (without --node, the first one)");
        options.flag("--by-rack", m_byRack, "Group the nodes by rack, even if there are more than 16");
        options.flag("--json", m_json, "Print JSON");
    }

    Result<Exit> run() override {
        if (m_json && m_svg == "-")
            return fail("--json and --svg cannot both use standard output");
        if (const auto usable = checkFiles({m_source}, {m_svg}); !usable)
            return fail(usable.error());
        auto cluster = loadCluster(m_source);
        if (!cluster)
            return fail(cluster.error());
        const Survey survey(std::move(*cluster));
        const auto node = m_node.empty() ? Result<const NodeNics*>(nullptr) : findNode(survey, m_node);
        if (!node && std::ranges::count(survey.cluster.unreachable, m_node, &UnreachableNode::name) > 0) {
            fmt::print(stderr, "weft: {}\n", node.error().text());
            return Exit::NodesMissing;
        }
        if (!node)
            return fail(node.error());
        if (const auto drawn = draw(survey, *node); !drawn)
            return fail(drawn.error());
        if (m_svg != "-")
            fmt::print("{}", describe(survey, *node));
        return survey.cluster.unreachable.empty() ? Exit::Ok : Exit::NodesMissing;
    }

private:
    Result<void> draw(const Survey& survey, const NodeNics* node) const {
        if (m_svg.empty())
            return {};
        if (survey.fabric.nodes.empty())
            return fail("no node answered, so there is none to draw", m_source);
        return writeFile(m_svg, topologySvg(layOutTopology(topologyTree(node ? *node : survey.fabric.nodes.front()))));
    }

    std::string describe(const Survey& survey, const NodeNics* node) const {
        if (node)
            return m_json ? jsonText(nodeJson(*node)) : nodeText(showNode(survey, *node, Job()));
        return m_json ? jsonText(clusterJson(survey.cluster, survey.fabric, survey.matrix))
                      : clusterText(survey.cluster, survey.fabric, survey.matrix, m_byRack);
    }

    std::string m_source;
    std::string m_node;
    std::string m_svg;
    bool m_byRack = false;
    bool m_json = false;
};

} // namespace

std::unique_ptr<Command> makeShowCommand() { return std::make_unique<ShowCommand>(); }

} // namespace weft::cli
