#include "cli/Clusters.h"

#include "base/Json.h"
#include "cli/Terminal.h"
#include "report/ClusterReport.h"

#include <fmt/format.h>
#include <unistd.h>

namespace weft::cli {
namespace {

class ClustersCommand final : public Command {
public:
    const char* name() const override { return "clusters"; }
    const char* summary() const override { return "List the saved clusters"; }

    void declare(Options& options) override {
        options.value("--remove", "CLUSTER", m_unwanted, "Delete @NAME, with all its snapshots, its plan and its runs");
        options.flag("-y,--yes", m_yes, "Do not ask first");
        options.flag("--json", m_json, "Print JSON");
    }

    Result<Exit> run() override {
        if (!m_unwanted.empty())
            return SavedCluster::existing(m_unwanted).and_then([this](const SavedCluster& saved) {
                return remove(saved);
            });
        Json list = Json::array();
        Table table{.columns = {{"Cluster"}, {"Snapshots", Table::Style::Number}, {"Latest"}, {"Status"}}};
        for (const SavedCluster& saved : SavedCluster::all()) {
            auto opened = openAndTell(saved.source());
            const AssessmentPtr now = assess(opened ? std::move(opened->cluster) : Cluster());
            const std::size_t snapshots = saved.snapshots().size();
            Json& entry = list.emplace_back(Json{{"name", saved.name()},
                                                 {"nodes", now->roster.size()},
                                                 {"snapshots", snapshots},
                                                 {"ready", now->count(Level::Good)},
                                                 {"folder", saved.folder().string()}});
            if (!opened)
                entry["error"] = opened.error().text();
            table.rows.push_back({{saved.source(), std::to_string(snapshots), opened ? timeText(opened->at) : "",
                                   opened ? readinessSummary(*now) : printable(opened.error().text())}});
        }
        fmt::print("{}", m_json               ? jsonText({{"clusters", list}})
                         : table.rows.empty() ? "No cluster is saved. To begin: weft probe HOSTS -o @NAME\n"
                                              : tableText(table));
        return Exit::Ok;
    }

private:
    Result<Exit> remove(const SavedCluster& saved) const {
        if (!m_yes && isatty(STDIN_FILENO) == 0)
            return fail("nothing was removed, since there is no terminal to ask on; `--yes` goes ahead");
        const std::string question = fmt::format("Delete {} and its {} (yes/no)?", saved.source(),
                                                 counted(saved.snapshots().size(), "snapshot"));
        if (!m_yes && !lower(askUser(question, true, {}).value_or("")).starts_with('y'))
            return fail("nothing was removed");
        return saved.remove().map([] { return Exit::Ok; });
    }

    std::string m_unwanted;
    bool m_yes = false;
    bool m_json = false;
};

} // namespace

std::unique_ptr<Command> makeClustersCommand() { return std::make_unique<ClustersCommand>(); }

} // namespace weft::cli
