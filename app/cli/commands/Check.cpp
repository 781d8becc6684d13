#include "base/Json.h"
#include "cli/Clusters.h"
#include "report/FolderText.h"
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
    const char* summary() const override {
        return "Check job files or a repository against your nodes, or the nodes' own health";
    }

    void declare(Options& options) override {
        options.arguments("JOB", m_request.paths,
                          "Scripts, env files, nccl.conf, Dockerfiles, manifests, or a folder to search");
        options.value("--cluster", "CLUSTER", m_cluster, "The nodes that the job will run on");
        options.value("--against", "PROFILE", m_request.options.against,
                      "Also report where the job departs from a profile");
        options.value("--nccl", "VERSION", m_nccl, "The job's NCCL or RCCL version (default: the newest known)");
        options.value("--ucx", "VERSION", m_ucx, "The job's UCX version (default: the nodes' own, or else each)");
        options.value("--ucx-carries", "WHAT", m_ucxLoad,
                      "nothing, start-up, mpi-data or gpu-memory (default: as the job shows)");
        options.value("--project", "FILE", m_projectFile,
                      "The project file, or none (default: the nearest .weft.yaml)");
        options.flag("--changed", m_request.isOfChanges, "The files have changed: check the jobs that they bear on");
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
        auto checked = checkPaths(m_request);
        if (checked && (m_fix || m_diff))
            checked = fix(std::move(*checked));
        if (!checked)
            return fail(checked.error());
        print(*checked);
        const Verdict& verdict = checked->verdict;
        const Exit exit = exitFor(verdict, m_strict);
        if (verdict.understoodAll())
            return exit;
        return m_strict ? Exit::Failed : exit == Exit::Ok ? Exit::Incomplete : exit;
    }

private:
    void print(const CheckedPaths& checked) const {
        const Verdict& verdict = checked.verdict;
        const std::string project = m_project ? "project file: " + printable(m_project->file) + "\n" : "";
        if (m_json) {
            Json json = verdictJson(verdict, labsOf(verdict));
            if (m_project)
                json["project"] = m_project->file;
            if (checked.wasSearched)
                json["files"] = filesJson(checked.files);
            if (m_fix || m_diff)
                json["diff"] = m_patch;
            fmt::print("{}", jsonText(json));
        } else if (m_sarif) {
            const std::string& first = m_request.paths.empty() ? m_cluster : m_request.paths.front();
            const auto repository =
                m_request.paths.empty() ? std::nullopt : repositoryOf(first, m_request.options.project);
            fmt::print("{}",
                       sarifText(verdict, {checked.texts, checked.jobs.empty() ? first : checked.jobs.front().file,
                                           repository.value_or(""), m_request.options.project}));
        } else if (m_diff) {
            fmt::print("{}", m_patch);
            fmt::print(stderr, "{}{}", project, notUnderstoodText(verdict.inputs));
        } else {
            const std::string heading =
                project + (checked.wasSearched ? "files: " + filesSummary(checked.files) + "\n" : "");
            fmt::print("{}{}{}", heading.empty() ? "" : heading + "\n", m_patch.empty() ? "" : m_patch + "\n",
                       verdictText(verdict, checked.texts, wantsColour(stdout), labsOf(verdict)));
        }
    }

    Result<void> readOptions() {
        if (m_request.paths.empty() && m_cluster.empty())
            return fail("give a job file or a folder, a --cluster, or both\nSee `weft check --help`.");
        if (m_json && m_sarif)
            return fail("choose one of --json and --sarif");
        if ((m_fix || m_diff) && m_request.paths.empty())
            return fail("--fix and --diff need a job file");
        if (m_request.isOfChanges && (m_request.paths.empty() || contains(m_request.paths, "-")))
            return fail("--changed needs the names of files");
        if (contains(m_request.paths, "-") && m_fix && !m_diff)
            return fail("--fix cannot write to standard input; --diff shows the changes");
        Names inputs = m_request.paths;
        inputs.push_back(m_cluster);
        if (const auto usable = checkFiles(inputs); !usable)
            return fail(usable.error());
        const auto nccl = parseNcclVersion(m_nccl);
        const auto ucx = parseUcxVersion(m_ucx);
        if (!nccl || !ucx)
            return fail(nccl ? ucx.error() : nccl.error());
        m_request.options.nccl = *nccl;
        m_request.options.ucx = *ucx;
        const auto load = parseUcxLoad(m_ucxLoad);
        if (!load)
            return fail(load.error().message, "--ucx-carries");
        m_request.options.ucxLoad = *load;
        return takeProject().and_then([this] { return takeCluster(); });
    }

    Result<void> takeProject() {
        if (m_projectFile == "none")
            return {};
        auto found = m_projectFile.empty() ? findProject(m_request.paths)
                                           : Result<std::optional<Project>>(readProject(m_projectFile));
        if (!found)
            return fail(found.error());
        m_project = std::move(*found);
        m_request.options.project = m_project ? &*m_project : nullptr;
        return {};
    }

    Result<void> takeCluster() {
        if (m_cluster.empty() && (!m_project || m_project->cluster.empty()))
            return {};
        return (m_cluster.empty() ? openClusterOf(*m_project) : openCluster(m_cluster))
            .map([this](OpenedCluster&& opened) {
                tellTroubles(opened.troubles);
                m_request.options.cluster = &(m_nodes = std::move(opened.cluster));
            });
    }

    // Returns the verdict on the files as they then stand.
    Result<CheckedPaths> fix(CheckedPaths checked) {
        const FixScope scope = m_safeOnly ? FixScope::SafeOnly : FixScope::All;
        if (m_diff) {
            return repairPaths(m_request, checked, scope).map([&](const Repair& repair) {
                m_patch = repair.diff;
                tell(fmt::format("Would fix {}.", counted(repair.fixed, "finding")));
                if (repair.fixed > 0 &&
                    optionsForFixing(checked.jobs, m_request.options).cluster != m_request.options.cluster)
                    tell(inventedFixesAreLeft);
                return std::move(checked);
            });
        }
        return fixFiles(m_request, checked, scope).map([this](Repair&& repair) {
            m_patch = repair.diff;
            tell(fmt::format("Fixed {}.", counted(repair.fixed, "finding")));
            tell(repair.note);
            return std::move(repair.checked);
        });
    }

    CheckRequest m_request;
    std::string m_projectFile;
    std::optional<Project> m_project;
    std::string m_cluster;
    Cluster m_nodes;
    std::string m_nccl;
    std::string m_ucx;
    std::string m_ucxLoad;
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
