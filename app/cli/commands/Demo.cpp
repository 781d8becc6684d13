#include "base/Json.h"
#include "cli/Clusters.h"
#include "snapshot/Demos.h"

#include <fmt/format.h>

namespace weft::cli {
namespace {

class DemoCommand final : public Command {
public:
    const char* name() const override { return "demo"; }
    const char* summary() const override { return "List the synthetic demo clusters, or save one as a snapshot"; }
    bool keepToFacts() override { return true; }

    void declare(Options& options) override {
        options.argument("NAME", m_name, "The demo to write as a snapshot");
        options.value("-o,--output", "FILE", m_output, "Where to write it (default: standard output)");
        options.flag("--json", m_json, "List as JSON");
    }

    Result<Exit> run() override {
        if (!m_name.empty())
            return demoCluster(m_name.substr(m_name.starts_with(demoPrefix) ? demoPrefix.size() : 0))
                .and_then([this](const Cluster& cluster) { return writeCluster(cluster, m_output); })
                .map([] { return Exit::Ok; });
        if (m_output != "-")
            return fail("name the demo to write; `weft demo` lists them");
        Json list = Json::array();
        std::string text = "Demo clusters. They are synthetic, and describe no real machine.\n\n";
        for (const Demo& demo : demos()) {
            list.push_back({{"name", demo.name}, {"description", demo.description}, {"synthetic", true}});
            text += fmt::format("  {}{:<20}{}\n", demoPrefix, demo.name, demo.description);
        }
        fmt::print("{}", m_json ? jsonText({{"demos", list}}) : text + "\nTry: weft check --cluster demo:dgx-faults\n");
        return Exit::Ok;
    }

private:
    std::string m_name;
    std::string m_output = "-";
    bool m_json = false;
};

} // namespace

std::unique_ptr<Command> makeDemoCommand() { return std::make_unique<DemoCommand>(); }

} // namespace weft::cli
