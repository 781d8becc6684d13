#include "tasks/Recommend.h"

#include "base/Json.h"
#include "cli/Clusters.h"
#include "report/RecommendationReport.h"
#include "tasks/Check.h"
#include "tasks/Export.h"

#include <fmt/format.h>

namespace weft::cli {
namespace {

class RecommendCommand final : public Command {
public:
    const char* name() const override { return "recommend"; }
    const char* summary() const override { return "Rank the fabric profiles for a cluster, with the evidence"; }

    void declare(Options& options) override {
        options.argument("CLUSTER", m_cluster, "A snapshot file, @NAME or demo:NAME");
        options.required();
        options.value("--nccl", "VERSION", m_nccl, "The job's NCCL version (default: the newest known)");
        options.flag("--json", m_json, "Print JSON");
    }

    Result<Exit> run() override {
        const auto nccl = parseNcclVersion(m_nccl);
        if (!nccl)
            return fail(nccl.error());
        const auto cluster = readCluster(m_cluster);
        const auto advice = cluster.and_then([&](const Cluster& loaded) { return recommend(loaded, *nccl); });
        if (!advice)
            return fail(advice.error());
        if (m_json)
            fmt::print("{}", jsonText(adviceJson(*advice)));
        else
            fmt::print("{}{}", adviceText(*advice), advice->front().doubt ? "" : nextStep());
        return cluster->unreachable.empty() ? Exit::Ok : Exit::NodesMissing;
    }

private:
    std::string nextStep() const {
        Plan plan{.target = "slurm"};
        if (!m_nccl.empty())
            plan.answers["nccl"] = m_nccl;
        return fmt::format("\nNext: {}\n", printable(exportCommand(plan, m_cluster)));
    }

    std::string m_cluster;
    std::string m_nccl;
    bool m_json = false;
};

} // namespace

std::unique_ptr<Command> makeRecommendCommand() { return std::make_unique<RecommendCommand>(); }

} // namespace weft::cli
