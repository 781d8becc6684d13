#include "tasks/Log.h"
#include "base/Files.h"
#include "base/HostRange.h"
#include "base/Json.h"
#include "cli/Clusters.h"
#include "jobfile/JobFile.h"
#include "report/BandwidthReport.h"
#include "report/LogReport.h"
#include "report/LogTables.h"
#include "tasks/Run.h"

#include <fmt/format.h>

namespace weft::cli {
namespace {

class LogCommand final : public Command {
public:
    const char* name() const override { return "log"; }
    const char* summary() const override { return "Read a job's output or test results, and say what went wrong"; }

    void declare(Options& options) override {
        options.arguments("FILE", m_files,
                          "Logs or nccl-tests results, plain or gzip; a folder of them; or - for standard input");
        options.required();
        options.value("--cluster", "CLUSTER", m_cluster,
                      "The nodes that it ran on: adds the prediction, and causes that no log shows");
        options.value("--job", "FILE", m_job, "The job's script or manifest");
        options.value("--svg", "FILE", m_svg, "Plot the test results' bandwidth");
        options.flag("--to-repair", m_toRepair, "Count the nodes that it points to as broken in @NAME");
        options.flag("--strict", m_strict, "Fail on warnings, unchecked rules and what was not understood");
        options.flag("--json", m_json, "Print JSON");
    }

    Result<Exit> run() override {
        Names inputs = m_files;
        inputs.insert(inputs.end(), {m_cluster, m_job});
        if (const auto usable = checkFiles(inputs, {m_svg}); !usable)
            return fail(usable.error());
        if (m_json && isStandardOutput(m_svg))
            return fail("--json and --svg cannot both write to standard output");
        if (m_toRepair && (!isSavedSource(m_cluster) || hasText(m_cluster, "~")))
            return fail("--to-repair needs a saved cluster as it is now: --cluster @NAME");
        const auto cluster = m_cluster.empty() ? OpenedCluster() : openAndTell(m_cluster);
        const auto jobs = m_job.empty() ? std::vector<Job>() : loadJobs({m_job});
        if (!cluster || !jobs)
            return fail(cluster ? jobs.error() : cluster.error());
        std::vector<logs::Source> sources;
        for (const std::string& file : m_files)
            sources.push_back({file});
        const auto opened = openLogs(sources);
        if (!opened)
            return fail(opened.error());

        const Job* job = jobs->empty() ? nullptr : &jobs->front();
        Diagnosis diagnosis = examineLogs(*opened, m_cluster.empty() ? nullptr : &cluster->cluster, job);
        if (jobs->size() > 1)
            diagnosis.verdict.assumptions.push_back(
                fmt::format("the log is of {}, the first workload in the job's file", quote(job->name)));
        if (const auto drawn = plot(diagnosis); !drawn)
            return fail(drawn.error());
        if (m_json)
            fmt::print("{}", jsonText(diagnosisJson(diagnosis)));
        else if (!isStandardOutput(m_svg))
            fmt::print("{}", diagnosisText(diagnosis, job ? job->texts : decltype(Job::texts)(), wantsColour(stdout)));
        if (const auto sent = m_toRepair ? sendNodes(diagnosis, *cluster) : Result<void>(); !sent)
            return fail(sent.error());
        const Exit exit = exitFor(diagnosis.verdict, m_strict);
        if (diagnosis.verdict.understoodAll())
            return exit;
        return m_strict ? Exit::Failed : exit == Exit::Ok ? Exit::Incomplete : exit;
    }

private:
    Result<void> sendNodes(const Diagnosis& diagnosis, const OpenedCluster& opened) const {
        const run::Bearing suspects = suspectsInLog(nullptr, diagnosis, opened.cluster);
        std::fflush(stdout);
        if (suspects.blames.empty()) {
            tell(printable("The log points to no node of " + m_cluster + ", so none was sent to Repair."));
            return {};
        }
        return (areInRepair(suspects, opened.cluster) ? Result<void>() : sendToRepair(suspects, *opened.saved))
            .map([&] {
                tell(printable(fmt::format("In {}, {} counts as broken until a job or a test does well there.",
                                           m_cluster, foldHosts(suspects.blamedNodes()))));
            });
    }

    Result<void> plot(const Diagnosis& diagnosis) const {
        if (m_svg.empty())
            return {};
        const auto runs = measuredRuns(diagnosis);
        if (runs.empty())
            return fail("--svg plots the results of nccl-tests, and this output has none");
        return told(writeFile(m_svg, sealed(bandwidthSvg(runs), Product::Picture)));
    }

    Names m_files;
    std::string m_cluster;
    std::string m_job;
    std::string m_svg;
    bool m_toRepair = false;
    bool m_strict = false;
    bool m_json = false;
};

} // namespace

std::unique_ptr<Command> makeLogCommand() { return std::make_unique<LogCommand>(); }

} // namespace weft::cli
