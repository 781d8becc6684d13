#include "base/HostRange.h"
#include "base/Json.h"
#include "cli/Clusters.h"
#include "jobfile/JobFile.h"
#include "report/PredictionReport.h"
#include "report/WhatIfReport.h"
#include "tasks/Check.h"
#include "tasks/Export.h"

#include <fmt/format.h>

namespace weft::cli {
namespace {

class PredictCommand final : public Command {
public:
    const char* name() const override { return "predict"; }
    const char* summary() const override { return "Say what NCCL and UCX will choose on each node, and why"; }

    void declare(Options& options) override {
        options.argument("CLUSTER", m_cluster, "A snapshot, @NAME or demo:NAME");
        options.required();
        options.value("--job", "FILE", m_job, "Take the settings from a job file");
        options.value("--profile", "PROFILE", m_profile, "Take the settings from a profile");
        options.repeated("--set", "NAME=VALUE", m_assignments, "Set a variable, over the job's or the profile's");
        options.repeated("--unset", "NAME", m_unset, "Drop a variable of the job or the profile");
        options.value("--nccl", "VERSION", m_nccl, "The job's NCCL or RCCL version (default: the newest known)");
        options.value("--ucx", "VERSION", m_ucx,
                      "The job's UCX version; UCX is also predicted where the job sets it up");
        options.repeated("--port-down", "NODES:DEVICE", m_portsDown,
                         "Suppose that this port is down; NODES is a host range, or `all`");
        options.value("--between", "NODES", m_between,
                      "Say only whether these two nodes talk over NVLink or the network");
        options.flag("--changes", m_onlyChanges, "Print only what --set, --unset, a version or --port-down changes");
        options.flag("--json", m_json, "Print JSON");
    }

    Result<Exit> run() override {
        const auto wanted = supposed();
        if (!wanted)
            return fail(wanted.error());
        if (m_onlyChanges && wanted->isEmpty())
            return fail("--changes needs one of --set, --unset, --nccl, --ucx and --port-down");
        if (m_onlyChanges && !m_between.empty())
            return fail("choose one of --changes and --between");
        if (const auto usable = checkFiles({m_cluster, m_job}); !usable)
            return fail(usable.error());
        const auto cluster = readCluster(m_cluster);
        if (!cluster)
            return fail(cluster.error());
        const auto job = baseJob(*cluster, *wanted);
        if (!job)
            return fail(job.error());
        if (wanted->isEmpty())
            return report(predictJob(*job, *cluster), *cluster, nullptr);
        return WhatIf::make(*cluster, *job, *wanted).and_then([this](const auto& whatIf) {
            return report(predictJob(whatIf->job(), whatIf->cluster()), whatIf->cluster(), whatIf.get());
        });
    }

private:
    Result<Job> baseJob(const Cluster& cluster, const WhatIfChanges& wanted) const {
        if (!m_job.empty() && !m_profile.empty())
            return fail("choose one of --job and --profile");
        if (!m_profile.empty())
            return profileJob(m_profile, &cluster, wanted.nccl, wanted.ucx);
        if (m_job.empty())
            return Job();
        return loadJobs({m_job}).map([](std::vector<Job> jobs) {
            if (jobs.size() > 1)
                fmt::print(stderr, "weft: the file starts {} jobs; predicting for the last\n", jobs.size());
            return std::move(jobs.back());
        });
    }

    Result<WhatIfChanges> supposed() const {
        WhatIfChanges wanted;
        const auto nccl = parseNcclVersion(m_nccl);
        const auto ucx = parseUcxVersion(m_ucx);
        if (!nccl || !ucx)
            return fail(nccl ? ucx.error() : nccl.error());
        wanted.nccl = *nccl;
        wanted.ucx = *ucx;
        return parseEach(m_unset, "--unset", parseUnset, wanted.settings)
            .and_then([&] { return parseEach(m_assignments, "--set", parseAssignment, wanted.settings); })
            .and_then([&] { return parseEach(m_portsDown, "--port-down", parsePortDown, wanted.portsDown); })
            .map([&] { return wanted; });
    }

    template <class T>
    static Result<void> parseEach(const Names& texts, const char* option, Result<T> (*parse)(std::string_view),
                                  std::vector<T>& into) {
        for (const std::string& text : texts) {
            auto parsed = parse(text);
            if (!parsed)
                return fail(parsed.error().message, option);
            into.push_back(std::move(*parsed));
        }
        return {};
    }

    Result<Exit> reportPair(const Prediction& prediction, const Cluster& cluster) const {
        const auto pair = predictPair(prediction, cluster, m_between);
        if (!pair)
            return fail(pair.error().message, "--between");
        fmt::print("{}", m_json ? jsonText(pairJson(*pair)) : pairText(*pair));
        return pair->fails() ? Exit::Failed : Exit::Ok;
    }

    Result<Exit> report(const Prediction& prediction, const Cluster& cluster, const WhatIf* whatIf) const {
        if (!m_between.empty())
            return reportPair(prediction, cluster);
        if (m_json) {
            Json json = m_onlyChanges ? Json{{"unreachable", prediction.unreachable}} : predictionJson(prediction);
            if (whatIf)
                json["changes"] = changesJson(*whatIf);
            fmt::print("{}", jsonText(json));
        } else {
            fmt::print("{}{}{}", m_onlyChanges ? "" : predictionText(prediction), whatIf && !m_onlyChanges ? "\n" : "",
                       whatIf ? changesText(*whatIf) : "");
            if (m_onlyChanges && !prediction.unreachable.empty())
                fmt::print("did not answer: {}\n", printable(foldHosts(prediction.unreachable)));
        }
        if (std::ranges::any_of(prediction.nodes, &NodePrediction::fails))
            return Exit::Failed;
        return prediction.unreachable.empty() ? Exit::Ok : Exit::NodesMissing;
    }

    std::string m_cluster;
    std::string m_job;
    std::string m_profile;
    Names m_assignments;
    Names m_unset;
    Names m_portsDown;
    std::string m_nccl;
    std::string m_ucx;
    std::string m_between;
    bool m_onlyChanges = false;
    bool m_json = false;
};

} // namespace

std::unique_ptr<Command> makePredictCommand() { return std::make_unique<PredictCommand>(); }

} // namespace weft::cli
