#include "tasks/Check.h"
#include "base/Json.h"
#include "cli/Clusters.h"
#include "jobfile/JobFile.h"
#include "report/NotUnderstood.h"
#include "report/Sarif.h"
#include "report/VerdictText.h"
#include "tasks/Fix.h"

#include <fmt/format.h>

namespace weft::cli {
namespace {

class CheckCommand final : public Command {
public:
    const char* name() const override { return "check"; }
    const char* summary() const override { return "Check job files against your nodes, or the nodes' own health"; }

    void declare(Options& options) override {
        options.arguments("JOB", m_files, "Scripts, env files, nccl.conf, Dockerfiles or Kubernetes manifests");
        options.value("--cluster", "CLUSTER", m_cluster, "The nodes that the job will run on");
        options.value("--against", "PROFILE", m_options.against, "Also report where the job departs from a profile");
        options.value("--nccl", "VERSION", m_nccl, "The job's NCCL or RCCL version (default: the newest known)");
        options.value("--ucx", "VERSION", m_ucx, "The job's UCX version (default: the nodes' own, or else each)");
        options.value("--ucx-carries", "WHAT", m_ucxLoad,
                      "nothing, start-up, mpi-data or gpu-memory (default: as the job shows)");
        options.flag("--strict", m_strict, "Fail on warnings, unchecked rules and what was not understood");
        options.flag("--fix", m_fix, "Apply the fixes for errors and warnings, and show the diff");
        options.flag("--diff", m_diff, "Show what --fix would change, and write nothing");
        options.flag("--safe-only", m_safeOnly, "With --fix or --diff: only fixes that cannot change what was meant");
        options.flag("--json", m_json, "Print JSON");
        options.flag("--sarif", m_sarif, "Print SARIF, for code-scanning services");
    }

    Result<Exit> run() override {
        if (const auto usable = readOptions(); !usable)
            return fail(usable.error());
        auto jobs = m_files.empty() ? std::vector<Job>() : loadJobs(m_files);
        if (!jobs)
            return fail(jobs.error());
        auto verdict = checkJobs(*jobs, m_options);
        if (verdict && (m_fix || m_diff))
            verdict = fix(*jobs, std::move(*verdict));
        if (!verdict)
            return fail(verdict.error());

        if (m_json) {
            Json json = verdictJson(*verdict, labsOf(*verdict));
            if (m_fix || m_diff)
                json["diff"] = m_patch;
            fmt::print("{}", jsonText(json));
        } else if (m_sarif) {
            fmt::print("{}", sarifText(*verdict, m_files.empty() ? m_cluster : m_files.front()));
        } else if (m_diff) {
            fmt::print("{}", m_patch);
            fmt::print(stderr, "{}", notUnderstoodText(verdict->inputs));
        } else {
            fmt::print("{}{}", m_patch.empty() ? "" : m_patch + "\n",
                       verdictText(*verdict, textsOf(*jobs), wantsColour(stdout), labsOf(*verdict)));
        }
        const Exit exit = exitFor(*verdict, m_strict);
        if (verdict->understoodAll())
            return exit;
        return m_strict ? Exit::Failed : exit == Exit::Ok ? Exit::Incomplete : exit;
    }

private:
    Result<void> readOptions() {
        if (m_files.empty() && m_cluster.empty())
            return fail("give a job file, a --cluster, or both\nSee `weft check --help`.");
        if (m_json && m_sarif)
            return fail("choose one of --json and --sarif");
        if ((m_fix || m_diff) && m_files.empty())
            return fail("--fix and --diff need a job file");
        if (contains(m_files, "-") && m_fix && !m_diff)
            return fail("--fix cannot write to standard input; --diff shows the changes");
        Names inputs = m_files;
        inputs.push_back(m_cluster);
        if (const auto usable = checkFiles(inputs); !usable)
            return fail(usable.error());
        const auto nccl = parseNcclVersion(m_nccl);
        const auto ucx = parseUcxVersion(m_ucx);
        if (!nccl || !ucx)
            return fail(nccl ? ucx.error() : nccl.error());
        m_options.nccl = *nccl;
        m_options.ucx = *ucx;
        const auto load = parseUcxLoad(m_ucxLoad);
        if (!load)
            return fail(load.error().message, "--ucx-carries");
        m_options.ucxLoad = *load;
        if (m_cluster.empty())
            return {};
        return readCluster(m_cluster).map(
            [this](Cluster&& cluster) { m_options.cluster = &(m_nodes = std::move(cluster)); });
    }

    // Returns the verdict on the files as they then stand.
    Result<Verdict> fix(std::vector<Job>& jobs, Verdict verdict) {
        const FixScope scope = m_safeOnly ? FixScope::SafeOnly : FixScope::All;
        if (m_diff) {
            std::vector<Job> fixed = jobs;
            return repairJobs(fixed, m_options, scope).map([&](const Repair& repair) {
                m_patch = repair.diff;
                tell(fmt::format("Would fix {}.", counted(repair.fixed, "finding")));
                if (repair.fixed > 0 && optionsForFixing(jobs, m_options).cluster != m_options.cluster)
                    tell(inventedFixesAreLeft);
                return std::move(verdict);
            });
        }
        return fixFiles(jobs, m_options, scope).map([this](FixOutcome&& outcome) {
            m_patch = outcome.repair.diff;
            tell(fmt::format("Fixed {}.", counted(outcome.repair.fixed, "finding")));
            tell(outcome.note);
            return std::move(outcome.repair.verdict);
        });
    }

    Names m_files;
    std::string m_cluster;
    Cluster m_nodes;
    std::string m_nccl;
    std::string m_ucx;
    std::string m_ucxLoad;
    CheckOptions m_options;
    bool m_strict = false;
    bool m_fix = false;
    bool m_diff = false;
    bool m_safeOnly = false;
    bool m_json = false;
    bool m_sarif = false;
    std::string m_patch;
};

} // namespace

std::unique_ptr<Command> makeCheckCommand() { return std::make_unique<CheckCommand>(); }

} // namespace weft::cli
