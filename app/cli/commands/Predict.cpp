#include "tasks/Predict.h"
#include "cli/Command.h"
#include "jobfile/JobFile.h"
#include "model/Json.h"
#include "model/Shell.h"
#include "snapshot/Snapshot.h"
#include "tasks/Check.h"
#include "tasks/Export.h"

#include <fmt/format.h>

namespace weft::cli {
namespace {

class PredictCommand final : public Command {
public:
    const char* name() const override { return "predict"; }
    const char* summary() const override { return "Say what NCCL will choose on each node, and why"; }

    void declare(Options& options) override {
        options.argument("CLUSTER", m_cluster, "A snapshot, or demo:NAME");
        options.required();
        options.value("--job", "FILE", m_job, "Take the settings from a job file");
        options.value("--profile", "PROFILE", m_profile, "Take the settings from a profile");
        options.repeated("--set", "NAME=VALUE", m_assignments, "Set a variable, over the job's or the profile's");
        options.value("--nccl", "VERSION", m_nccl, "The job's NCCL or RCCL version (default: the newest known)");
        options.flag("--json", m_json, "Print JSON");
    }

    Result<Exit> run() override {
        const auto cluster = loadCluster(m_cluster);
        if (!cluster)
            return fail(cluster.error());
        const auto job = makeJob(*cluster);
        if (!job)
            return fail(job.error());
        const Prediction prediction = predictJob(*job, *cluster);
        fmt::print("{}", m_json ? jsonText(predictionJson(prediction)) : predictionText(prediction));
        if (std::ranges::any_of(prediction.nodes, &NodePrediction::fails))
            return Exit::Failed;
        return prediction.unreachable.empty() ? Exit::Ok : Exit::NodesMissing;
    }

private:
    Result<Job> baseJob(const Cluster& cluster, std::optional<Version> nccl) const {
        if (!m_job.empty() && !m_profile.empty())
            return fail("choose one of --job and --profile");
        if (!m_profile.empty())
            return profileJob(m_profile, &cluster, nccl);
        if (m_job.empty())
            return Job();
        return loadJobs({m_job}).map([](std::vector<Job> jobs) {
            if (jobs.size() > 1)
                fmt::print(stderr, "weft: the file starts {} jobs; predicting for the last\n", jobs.size());
            return std::move(jobs.back());
        });
    }

    Result<Job> makeJob(const Cluster& cluster) const {
        const auto nccl = parseNcclVersion(m_nccl);
        if (!nccl)
            return fail(nccl.error());
        auto job = baseJob(cluster, *nccl);
        if (!job)
            return job;
        job->nccl = *nccl ? *nccl : job->nccl;
        for (const std::string& assignment : m_assignments) {
            const auto equals = assignment.find('=');
            if (equals == std::string::npos || !isVariableName(assignment.substr(0, equals)))
                return fail(fmt::format("--set takes NAME=VALUE, not {}", quote(assignment)));
            job->settings.push_back({.name = assignment.substr(0, equals), .value = assignment.substr(equals + 1)});
        }
        return job;
    }

    std::string m_cluster;
    std::string m_job;
    std::string m_profile;
    Names m_assignments;
    std::string m_nccl;
    bool m_json = false;
};

} // namespace

std::unique_ptr<Command> makePredictCommand() { return std::make_unique<PredictCommand>(); }

} // namespace weft::cli
