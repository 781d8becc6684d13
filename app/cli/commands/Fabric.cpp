#include "assess/FactsOnly.h"
#include "base/HostRange.h"
#include "cli/Clusters.h"
#include "report/FabricJson.h"
#include "report/FabricSvg.h"
#include "report/FabricText.h"
#include "verify/Measured.h"

#include <fmt/format.h>

namespace weft::cli {
namespace {

class FabricCommand final : public Command {
public:
    const char* name() const override { return "fabric"; }
    const char* summary() const override { return "Show or draw the switches and cables, and the paths through them"; }
    bool keepToFacts() override { return m_onlyFacts = true; }

    void declare(Options& options) override {
        options.argument("CLUSTER", m_source, "A snapshot file, @NAME or demo:NAME");
        options.required();
        options.value("--svg", "FILE", m_svg, "Also draw it");
        options.value("--node", "NAME", m_node, "Show this node's cables");
        options.value("--between", "HOSTS", m_between, "Show the paths between two nodes, such as gpu01,gpu09");
        options.value("--rail", "DEVICE", m_rail, "Show this rail, or keep the paths to it");
        options.value("--switch", "NAME", m_switch, "Show this switch's cables");
        options.value("--measured", "FOLDER", m_measured,
                      "Lay this run of `weft verify` over the links (default: a saved cluster's own)");
        options.flag("--json", m_json, "Print JSON");
    }

    Result<Exit> run() override {
        if (m_json && isStandardOutput(m_svg))
            return fail("--json and --svg cannot both use standard output");
        auto opened = checkFiles({m_source}, {m_svg}).and_then([this] { return openWithRun(); });
        if (!opened)
            return fail(opened.error());
        std::vector<const verify::Summary*> runs;
        for (const VerifyRun& each : opened->runs)
            runs.push_back(&each.summary);
        const AssessmentPtr assessment = (m_onlyFacts ? assessFactsOnly : assess)(std::move(opened->cluster));
        const FabricMap map = mapFabric(*assessment, runs);
        if (map.wiring.kind == WiringKind::Unseen)
            return fail(whyNoSwitch(assessment->cluster), m_source);
        const auto choice = choiceOn(map);
        if (!choice)
            return fail(choice.error());
        if (!m_svg.empty())
            if (const auto drawn =
                    told(writeFile(m_svg, sealed(fabricSvg(layOutFabric(map, *choice)), Product::Picture)));
                !drawn)
                return fail(drawn.error());
        if (!isStandardOutput(m_svg))
            fmt::print("{}", m_json ? fabricJson(map, *choice) : describe(map, *choice));
        return assessment->cluster.unreachable.empty() ? Exit::Ok : Exit::NodesMissing;
    }

private:
    Result<OpenedCluster> openWithRun() const {
        auto opened = openAndTell(m_source);
        if (!opened || m_measured.empty())
            return opened;
        auto summary = verify::loadSummary(m_measured);
        if (!summary)
            return fail(summary.error());
        if (!verify::ranOn(*summary, opened->cluster))
            return fail("that run tested none of these nodes", m_measured);
        verify::enterRun(opened->cluster, *summary);
        opened->runs = {{std::move(*summary), m_measured}};
        return opened;
    }

    Result<FabricChoice> choiceOn(const FabricMap& map) const {
        if (m_switch.empty() ? !m_node.empty() && !m_between.empty() : !(m_node + m_between + m_rail).empty())
            return fail("--node, --between and --switch exclude each other, and --switch takes no --rail");
        const Names hosts = !m_node.empty() ? Names{m_node} : expandHosts(m_between).value_or(Names());
        if (!m_between.empty() && hosts.size() != 2)
            return fail("it takes two nodes", "--between");
        FabricChoice choice;
        for (const std::string& host : hosts) {
            const auto place = map.hostNamed(host);
            if (!place)
                return fail("no cable of " + quote(host) + " was seen", m_source);
            choice.hosts.push_back(*place);
        }
        if (!m_rail.empty()) {
            const Names& rails = map.wiring.rails;
            if (!contains(rails, m_rail))
                return fail(fmt::format("no rail is called {}; there are {}", quote(m_rail), quotedList(rails, 32)));
            choice.rail = static_cast<int>(std::ranges::find(rails, m_rail) - rails.begin());
        }
        choice.oneSwitch = map.switchAt({m_switch, "", true});
        if (!m_switch.empty() && !choice.oneSwitch)
            return fail("no switch is called " + quote(m_switch), m_source);
        return choice;
    }

    static std::string whyNoSwitch(const Cluster& cluster) {
        const std::string trouble = scanFailureText(cluster);
        return trouble.empty() ? "no switch was seen; probe with `--scan-fabric`, or import the output of "
                                 "`ibnetdiscover`, `iblinkinfo` or `lldpctl`"
                               : "no switch was seen. " + trouble;
    }

    static std::string detailText(const FabricDetail& detail) {
        return detail.title + "\n" + (detail.text.empty() ? "" : detail.text + "\n") +
               (detail.table.rows.empty() ? "" : tableText(detail.table));
    }

    static std::string describe(const FabricMap& map, const FabricChoice& choice) {
        if (const FabricDetail detail = describeChoice(map, choice); !detail.title.empty())
            return detailText(detail);
        std::string text = fabricShape(map) + "\n\n" + tableText(unitTable(map)) + "\n";
        for (std::size_t fault = 0; fault < map.faults.size(); ++fault)
            text += detailText(describeChoice(map, {.fault = fault})) + "\n";
        return text + fabricVerdict(map) + "\n";
    }

    std::string m_source;
    std::string m_svg;
    std::string m_node;
    std::string m_between;
    std::string m_rail;
    std::string m_switch;
    std::string m_measured;
    bool m_json = false;
    bool m_onlyFacts = false;
};

} // namespace

std::unique_ptr<Command> makeFabricCommand() { return std::make_unique<FabricCommand>(); }

} // namespace weft::cli
