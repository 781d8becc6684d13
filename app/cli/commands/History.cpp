#include "cli/Clusters.h"
#include "report/RepairReport.h"

#include <fmt/format.h>

namespace weft::cli {
namespace {

class HistoryCommand final : public Command {
public:
    const char* name() const override { return "history"; }
    const char* summary() const override {
        return "Show a saved cluster's ready nodes over time, and counters that grew";
    }

    void declare(Options& options) override {
        options.argument("CLUSTER", m_source, "A saved cluster, as @NAME");
        options.required();
        options.number("--last", "N", m_last, "How many snapshots (default: 20)");
        options.flag("--json", m_json, "Print JSON");
    }

    Result<Exit> run() override {
        if (!isSavedSource(m_source))
            return fail("only a saved cluster has a history; `weft import FILE -o @NAME` starts one", m_source);
        if (m_last < 1 && m_last)
            return fail("--last takes a number from 1");
        return SavedCluster::existing(m_source).map([this](const SavedCluster& saved) {
            Names troubles;
            const auto moments =
                historyOf(saved, m_last ? static_cast<std::size_t>(*m_last) : usualHistoryLength, troubles);
            tellTroubles(troubles);
            fmt::print("{}", m_json ? jsonText(historyJson(m_source, moments)) : historyText(m_source, moments));
            return Exit::Ok;
        });
    }

private:
    std::string m_source;
    std::optional<long long> m_last;
    bool m_json = false;
};

} // namespace

std::unique_ptr<Command> makeHistoryCommand() { return std::make_unique<HistoryCommand>(); }

} // namespace weft::cli
