#include "tasks/Recommend.h"

#include "cli/Command.h"
#include "model/Json.h"
#include "model/Shell.h"
#include "snapshot/Snapshot.h"

#include <fmt/format.h>

namespace weft::cli {
namespace {

class RecommendCommand final : public Command {
public:
    const char* name() const override { return "recommend"; }
    const char* summary() const override { return "Rank the fabric profiles for a cluster, with the evidence"; }

    void declare(Options& options) override {
        options.argument("CLUSTER", m_cluster, "A snapshot file, or demo:NAME");
        options.required();
        options.value("--nccl", "VERSION", m_nccl, "The job's NCCL version (default: the newest known)");
        options.flag("--json", m_json, "Print JSON");
    }

    Result<Exit> run() override {
        const auto nccl = Version::parse(m_nccl);
        if (!m_nccl.empty() && !nccl)
            return fail(fmt::format("`--nccl`: {} is not a version, such as 2.21.5", quote(m_nccl)));
        const auto cluster = loadCluster(m_cluster);
        const auto advice = cluster.and_then([&](const Cluster& loaded) { return recommend(loaded, nccl); });
        if (!advice)
            return fail(advice.error());
        if (m_json)
            fmt::print("{}", jsonText(adviceJson(*advice)));
        else
            fmt::print("{}\nNext: weft export slurm --cluster {}\n", adviceText(*advice),
                       printable(shellWord(m_cluster)));
        return cluster->unreachable.empty() ? Exit::Ok : Exit::NodesMissing;
    }

private:
    std::string m_cluster;
    std::string m_nccl;
    bool m_json = false;
};

} // namespace

std::unique_ptr<Command> makeRecommendCommand() { return std::make_unique<RecommendCommand>(); }

} // namespace weft::cli
