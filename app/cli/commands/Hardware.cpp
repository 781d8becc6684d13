#include "assess/Standard.h"
#include "base/Files.h"
#include "base/Json.h"
#include "catalog/Families.h"
#include "cli/Clusters.h"
#include "report/Explanation.h"

#include <fmt/format.h>

namespace weft::cli {
namespace {

class HardwareCommand final : public Command {
public:
    const char* name() const override { return "hardware"; }
    const char* summary() const override { return "List the machine families, or save a good node as the standard"; }

    void declare(Options& options) override {
        options.argument("FAMILY", m_family, "The family to describe, or with --save the name of the new one");
        options.value("--save", "CLUSTER", m_cluster, "Make a node of this snapshot the standard for nodes like it");
        options.value("--node", "NAME", m_node, "That node (default: the only one)");
        options.value("-o,--output", "FILE", m_output, "Where to write it (default: in ~/.config/weft/hardware)");
        options.flag("--json", m_json, "Print the list as JSON");
    }

    Result<Exit> run() override {
        if (m_cluster.empty() && !(m_node.empty() && m_output.empty()))
            return fail("`--node` and `--output` go with `--save`");
        if (m_json && !(m_family.empty() && m_cluster.empty()))
            return fail("`--json` is for the list; `weft explain FAMILY --json` describes one");
        if (!m_cluster.empty())
            return save();
        if (m_family.empty())
            return list();
        const Family* family = findFamily(m_family);
        if (!family)
            return fail(fmt::format("no machine family is named {}; `weft hardware` lists them", quote(m_family)));
        return explainFamily(*family).map([](const Explanation& explanation) {
            fmt::print("{}", explanationText(explanation));
            return Exit::Ok;
        });
    }

private:
    Result<Exit> list() const {
        Json entries = Json::array();
        std::string text;
        for (const Family& family : families()) {
            if (const auto readable = family.file.empty() ? Explanation() : explainFamily(family); !readable)
                return fail(readable.error());
            Json& entry = entries.emplace_back(Json{{"id", family.id}, {"title", family.title}});
            if (!family.file.empty())
                entry["file"] = family.file;
            text += fmt::format("{:<20} {}{}\n", printable(family.id), printable(family.title),
                                family.file.empty() ? "" : " (" + printable(family.file) + ")");
        }
        fmt::print("{}", m_json ? jsonText(Json{{"families", entries}}) : text);
        return Exit::Ok;
    }

    Result<Exit> save() const {
        if (m_family.empty())
            return fail("name the new family, as in `weft hardware hall-b --save cluster.json --node gpu01`");
        const auto cluster = checkFiles({m_cluster}, {m_output}).and_then([this] { return readCluster(m_cluster); });
        if (!cluster)
            return fail(cluster.error());
        const Node* node = m_node.empty() && cluster->nodes.size() == 1 ? cluster->nodes.data() : cluster->node(m_node);
        if (m_node.empty() && cluster->nodes.size() != 1)
            return fail("name the good node with `--node`");
        if (!node)
            return fail(fmt::format("the snapshot holds no facts of a node called {}", quote(m_node)));
        if (!m_output.empty())
            return standardText(*cluster, *node, m_family)
                .and_then([this](const std::string& text) {
                    return told(writeFile(m_output, sealed(text, Product::Family)));
                })
                .map([] { return Exit::Ok; });
        return saveStandard(*cluster, *node, m_family).map([this](const std::string& path) {
            fmt::print(stderr, "Saved {}. `weft hardware {}` shows which nodes are now held to it.\n", printable(path),
                       m_family);
            return Exit::Ok;
        });
    }

    std::string m_family;
    std::string m_cluster;
    std::string m_node;
    std::string m_output;
    bool m_json = false;
};

} // namespace

std::unique_ptr<Command> makeHardwareCommand() { return std::make_unique<HardwareCommand>(); }

} // namespace weft::cli
