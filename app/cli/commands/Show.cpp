#include "tasks/Show.h"
#include "assess/FactsOnly.h"
#include "base/Json.h"
#include "cli/Clusters.h"
#include "report/ClusterReport.h"
#include "report/NodeGroups.h"
#include "report/NodeReport.h"
#include "report/TopologySvg.h"

#include <fmt/format.h>

namespace weft::cli {
namespace {

class ShowCommand final : public Command {
public:
    const char* name() const override { return "show"; }
    const char* summary() const override { return "Show a cluster's rails, or one node's topology, NICs and GIDs"; }
    bool keepToFacts() override { return m_onlyFacts = true; }

    void declare(Options& options) override {
        options.argument("CLUSTER", m_source, "A snapshot file, @NAME or demo:NAME");
        options.required();
        options.value("--node", "NAME", m_node, "Show this node instead of the whole cluster");
        options.value("--svg", "FILE", m_svg, "Also draw the node (without --node, the first one)");
        options.value("--where", "QUERY", m_where,
                      "List only the status of these nodes, as in 'status:broken rack:r2'");
        options.value("--by", "WHAT", m_by,
                      "Group the nodes by hardware, firmware, driver, kernel, bios, measured or drained");
        options.flag("--by-rack", m_byRack, "Group the nodes by rack, even if there are more than 16");
        options.flag("--json", m_json, "Print JSON");
    }

    Result<Exit> run() override {
        if (m_json && isStandardOutput(m_svg))
            return fail("--json and --svg cannot both use standard output");
        if (const auto usable = checkFiles({m_source}, {m_svg}); !usable)
            return fail(usable.error());
        if (const auto query = NodeQuery::parse(m_where).map([this](NodeQuery parsed) { m_query = std::move(parsed); });
            !query)
            return fail(query.error().message, "--where");
        if (!m_by.empty() && (m_json || !m_node.empty()))
            return fail("--by goes with neither --json nor --node");
        if (const auto trait = findNodeTrait(m_by); trait)
            m_trait = *trait;
        else if (!m_by.empty())
            return fail(trait.error().message, "--by");
        auto cluster = readCluster(m_source);
        if (!cluster)
            return fail(cluster.error());
        const AssessmentPtr assessed = (m_onlyFacts ? assessFactsOnly : assess)(std::move(*cluster));
        const Assessment& assessment = *assessed;
        const auto node = m_node.empty() ? Result<const NodeNics*>(nullptr) : findNode(assessment, m_node);
        if (!node && std::ranges::count(assessment.cluster.unreachable, m_node, &UnreachableNode::name) > 0) {
            fmt::print(stderr, "weft: {}\n", node.error().text());
            if (const NodeNics* last = assessment.nicsOf(m_node); last && !m_json)
                fmt::print("{} is {}\nAs it was last seen:\n\n{}", printable(m_node),
                           statusText(*assessment.entry(m_node)),
                           nodeText(reportNode(*assessment.lastKnown, *last, Job())));
            return Exit::NodesMissing;
        }
        if (!node)
            return fail(node.error());
        if (const auto drawn = draw(assessment, *node); !drawn)
            return fail(drawn.error());
        if (!isStandardOutput(m_svg))
            fmt::print("{}", describe(assessment, *node));
        return assessment.cluster.unreachable.empty() ? Exit::Ok : Exit::NodesMissing;
    }

private:
    Result<void> draw(const Assessment& assessment, const NodeNics* node) const {
        if (m_svg.empty())
            return {};
        if (assessment.fabric.nodes.empty())
            return fail("no node answered, so there is none to draw", m_source);
        const auto picture = layOutTopology(topologyTree(assessment, node ? *node : assessment.fabric.nodes.front()));
        return told(writeFile(m_svg, sealed(topologySvg(picture), Product::Picture)));
    }

    std::string describe(const Assessment& assessment, const NodeNics* node) const {
        if (node)
            return m_json ? jsonText(nodeJson(*node)) : nodeText(reportNode(assessment, *node, Job()));
        if (m_json)
            return jsonText(clusterJson(assessment, m_query));
        if (m_query.isEmpty() && !m_trait)
            return clusterText(assessment, m_byRack);
        const Table table = m_trait ? groupTable(*m_trait, groupNodes(assessment, *m_trait, m_query))
                                    : statusTable(assessment, m_query);
        return table.rows.empty() ? "No node fits.\n" : tableText(table);
    }

    std::string m_source;
    std::string m_node;
    std::string m_svg;
    std::string m_where;
    NodeQuery m_query;
    std::string m_by;
    const NodeTrait* m_trait = nullptr;
    bool m_byRack = false;
    bool m_json = false;
    bool m_onlyFacts = false;
};

} // namespace

std::unique_ptr<Command> makeShowCommand() { return std::make_unique<ShowCommand>(); }

} // namespace weft::cli
