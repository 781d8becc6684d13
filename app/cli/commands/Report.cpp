#include "tasks/Report.h"
#include "cli/Clusters.h"
#include "jobfile/JobFile.h"
#include "tasks/Check.h"

#include <fmt/format.h>

namespace weft::cli {
namespace {

class ReportCommand final : public Command {
public:
    const char* name() const override { return "report"; }
    const char* summary() const override { return "Write all that is known of a cluster as one HTML file"; }

    void declare(Options& options) override {
        options.argument("CLUSTER", m_request.title, "A snapshot file, @NAME or demo:NAME");
        options.required();
        options.value("-o,--output", "FILE", m_output, "The HTML file to write");
        options.required();
        options.value("--profile", "PROFILE", m_profile, "Show this profile's settings (default: the best one's)");
        options.value("--plan", "FILE", m_plan, "Show this plan's settings");
        options.value("--job", "FILE", m_job, "Show and check this job's settings instead");
        options.value("--nccl", "VERSION", m_nccl, "The job's NCCL or RCCL version (default: the newest known)");
        options.value("--ucx", "VERSION", m_ucx, "The job's UCX version");
        options.repeated("--measured", "PATH", m_request.measured,
                         "Add results of nccl-tests, or the folder of a verify or tune run");
        options.flag("--redact", m_request.redact, "Replace host names, addresses and GUIDs");
        options.value("--names", "FILE", m_names, "With --redact: write which stand-in is which host");
    }

    Result<Exit> run() override {
        const auto report = checkUsage()
                                .and_then([this] { return readSettings(); })
                                .and_then([this] { return openAndTell(m_request.title); })
                                .and_then([this](const OpenedCluster& opened) { return reportOn(opened); });
        if (!report)
            return fail(report.error());
        return told(writeFile(m_output, sealed(report->html, Product::Report)))
            .and_then([&] { return m_names.empty() ? Result<void>() : told(writeFile(m_names, report->hostTable)); })
            .map([&] {
                fmt::print(stderr, "{}{}\n", isStandardOutput(m_output) ? "" : "Wrote " + printable(m_output) + ". ",
                           report->headline);
                return report->hasErrors ? Exit::Failed : report->lacksNodes ? Exit::NodesMissing : Exit::Ok;
            });
    }

private:
    // A saved cluster brings its plan and its runs.
    Result<Report> reportOn(const OpenedCluster& opened) {
        Names troubles;
        if (opened.saved && m_plan.empty() && m_profile.empty() && m_job.empty())
            m_request.plan = opened.saved->plan(troubles).value_or(Plan());
        tellTroubles(troubles);
        if (m_request.measured.empty())
            m_request.measured = runsToReport(opened.runs);
        return makeReport(opened.cluster, m_request);
    }

    Result<void> checkUsage() const {
        if (!m_job.empty() && !(m_plan.empty() && m_profile.empty()))
            return fail("the settings come from --job, or from --plan and --profile, not from both");
        if (!m_names.empty() && !m_request.redact)
            return fail("--names needs --redact");
        Names inputs = m_request.measured;
        inputs.insert(inputs.end(), {m_request.title, m_job, m_plan, m_profile});
        return checkFiles(inputs, {m_output, m_names});
    }

    Result<void> readSettings() {
        const auto nccl = parseNcclVersion(m_nccl);
        const auto plan = m_plan.empty() ? Plan() : openPlan(m_plan);
        if (!nccl || !plan)
            return fail(nccl ? plan.error() : nccl.error());
        const auto ucx = parseUcxVersion(m_ucx);
        if (!ucx)
            return fail(ucx.error());
        m_request.nccl = *nccl;
        m_request.ucx = *ucx;
        m_request.plan = *plan;
        if (!m_profile.empty())
            m_request.plan.profile = m_profile;
        if (m_job.empty())
            return {};
        return loadJobs({m_job}).and_then([this](std::vector<Job> jobs) -> Result<void> {
            if (jobs.size() != 1)
                return fail("holds " + counted(jobs.size(), "workload") + ", and a report shows one", m_job);
            m_request.job = std::move(jobs.front());
            return {};
        });
    }

    ReportRequest m_request;
    std::string m_output;
    std::string m_profile;
    std::string m_plan;
    std::string m_job;
    std::string m_nccl;
    std::string m_ucx;
    std::string m_names;
};

} // namespace

std::unique_ptr<Command> makeReportCommand() { return std::make_unique<ReportCommand>(); }

} // namespace weft::cli
