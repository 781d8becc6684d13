#include "tasks/Run.h"
#include "base/Files.h"
#include "base/HostRange.h"
#include "base/Json.h"
#include "base/Shell.h"
#include "cli/Access.h"
#include "cli/Clusters.h"
#include "cli/Terminal.h"
#include "report/LogReport.h"
#include "report/RunReport.h"
#include "report/VerdictText.h"
#include "tasks/Check.h"

#include <fmt/format.h>
#include <unistd.h>

namespace weft::cli {
namespace {

class RunCommand final : public Command {
public:
    const char* name() const override { return "run"; }
    const char* summary() const override { return "Check a job, submit it, follow its output and say how it went"; }

    void declare(Options& options) override {
        options.argument("JOB", m_file, "A batch script for Slurm, or a Kubernetes manifest");
        options.value("--cluster", "CLUSTER", m_source, "The nodes to check it against; @NAME also keeps the run");
        options.value("--nccl", "VERSION", m_nccl, "The job's NCCL or RCCL version (default: the newest known)");
        options.value("--ucx", "VERSION", m_ucx, "The job's UCX version (default: the nodes' own, or else each)");
        options.value("--login", "HOST", m_access.login, "Run sbatch or kubectl on this host");
        options.flag("-y,--yes", m_yes, "Do not ask first");
        options.flag("--force", m_force, "Submit it even if it has errors");
        options.flag("--detach", m_detach, "Submit it, and do not follow it");
        options.flag("--json", m_json, "Print JSON");
        options.value("--attach", "ID", m_attach, "Take up an earlier run again");
        options.value("--cancel", "ID", m_cancel, "Cancel an earlier run");
        options.flag("--list", m_list, "List the runs");
        m_ssh.declare(options, m_access.ssh);
    }

    Result<Exit> run() override {
        if (std::ranges::count(std::array{!m_file.empty(), !m_attach.empty(), !m_cancel.empty(), m_list}, true) != 1)
            return fail("give a job's file, or one of --attach, --cancel and --list\nSee `weft run --help`.");
        if (const auto usable = checkFiles({m_file, m_source}).and_then([this] { return m_ssh.read(m_access.ssh); });
            !usable)
            return fail(usable.error());
        if (const auto opened = openSource(); !opened)
            return fail(opened.error());
        return m_list ? list() : m_file.empty() ? takeUp() : start();
    }

private:
    const Cluster* cluster() const { return m_opened ? &m_opened->cluster : nullptr; }
    const SavedCluster* saved() const { return m_opened && m_opened->saved ? &*m_opened->saved : nullptr; }
    std::stop_token stop() const { return m_interrupts->token(); }

    Result<void> openSource() {
        if (m_source.empty())
            return {};
        return openAndTell(m_source).map([this](OpenedCluster&& opened) { m_opened = std::move(opened); });
    }

    // Each call starts afresh, so that an interrupt can be followed by a question.
    void listen(const NodeAccess& access) {
        m_interrupts.reset();
        m_interrupts.emplace();
        if (m_connection)
            m_connection->heed(stop(), m_ssh.prompts(stop(), [] {}));
        else
            m_connection.emplace(access, stop(), m_ssh.prompts(stop(), [] {}));
    }

    bool agrees(const std::string& question) const {
        return isatty(STDIN_FILENO) != 0 && lower(askUser(question, true, stop()).value_or("")).starts_with('y');
    }

    std::vector<run::JobRun> keptRuns() const {
        Names troubles;
        auto runs = saved() ? jobRunsOf(saved(), troubles) : allJobRuns(troubles);
        tellTroubles(troubles);
        return runs;
    }

    Exit list() const {
        const auto runs = keptRuns();
        Json all = Json::array();
        std::ranges::transform(runs, std::back_inserter(all), runJson);
        fmt::print("{}", m_json ? jsonText({{"runs", all}}) : runsText(runs));
        return Exit::Ok;
    }

    Result<CheckedRun> check() const {
        const auto nccl = parseNcclVersion(m_nccl);
        const auto ucx = parseUcxVersion(m_ucx);
        if (!nccl || !ucx)
            return fail(nccl ? ucx.error() : nccl.error());
        Names troubles;
        const Ways ways = saved() ? saved()->ways(troubles) : Ways();
        tellTroubles(troubles);
        return readFile(m_file, 64 * mebibyte).and_then([&](const std::string& text) {
            const bool isPlainFile = m_file != "-" && !isStream(m_file) && !m_file.ends_with(".gz");
            return checkRun({m_file == "-" ? "job" : m_file, text, isPlainFile, m_access},
                            {.cluster = cluster(), .nccl = *nccl, .ucx = *ucx}, ways);
        });
    }

    Result<Exit> start() {
        auto checked = check();
        if (!checked)
            return fail(checked.error());
        tell(verdictText(checked->verdict, textsOf(checked->jobs), wantsColour(stderr)));
        if (checked->isRefused() && !m_force)
            return refuse(checked->verdict, "Not submitted, since the job has errors. `--force` submits it anyway.");
        listen(checked->submission.access);
        const auto notes = run::queueOf(checked->scheduler).prepare(checked->submission, *m_connection);
        if (!notes)
            return stop().stop_requested() ? Result<Exit>(Exit::Interrupted) : fail(notes.error());
        show(*checked, *notes);
        if (!m_yes && isatty(STDIN_FILENO) == 0)
            return fail("nothing was submitted, since there is no terminal to ask on; `--yes` goes ahead");
        if ((!m_yes && !agrees("Submit it (yes/no)?")) || stop().stop_requested())
            return stop().stop_requested() ? Result<Exit>(Exit::Interrupted) : fail("nothing was submitted");

        auto submitted = submitRun(*checked, m_source == "-" ? "" : m_source, saved(), *m_connection);
        if (!submitted)
            return fail(submitted.error());
        if (!submitted->receipt.isTaken)
            return refuse(checked->verdict, "The scheduler refused the job.\n" + submitted->receipt.words);
        tell(submitted->receipt.words);
        m_run = std::move(submitted->run);
        m_jobs = std::move(checked->jobs);
        tell(fmt::format("Submitted job {}.", printable(m_run.id)));
        return follow();
    }

    void show(const CheckedRun& checked, const Names& notes) const {
        const std::string& login = checked.submission.access.login;
        const Names command = checked.command();
        tell(printable(fmt::format("To submit {}: {}{}", login.empty() ? "here" : "on " + login, shellWords(command),
                                   contains(command, checked.submission.file) ? "" : " < " + shellWord(m_file))));
        for (const std::string& note : notes)
            tell("note: " + note);
    }

    Result<Exit> refuse(const Verdict& verdict, const std::string& why) const {
        tell(why);
        if (!m_json)
            return Exit::Failed;
        return diagnoseText("", "no output").map([&](const Diagnosis& none) {
            Json json = diagnosisJson(none);
            json.update(verdictJson(verdict));
            json["summary"] = why;
            json["run"] = runJson({.state = "REFUSED", .reason = why});
            fmt::print("{}", jsonText(json));
            return Exit::Failed;
        });
    }

    Result<Exit> takeUp() {
        const std::string id = m_attach + m_cancel;
        auto runs = keptRuns();
        std::erase_if(runs, [&id](const run::JobRun& one) { return one.id != id; });
        if (runs.empty())
            return fail(fmt::format("no run has the id {}; `weft run --list` lists them", quote(id)));
        m_run = runs.back();
        const auto isElsewhere = [this](const run::JobRun& one) { return one.cluster != m_run.cluster; };
        if (!m_cancel.empty() && std::ranges::any_of(runs, isElsewhere) && !m_opened)
            return fail(fmt::format("several clusters have a run {}; name one with --cluster", quote(id)));
        m_jobs = jobsOfRun(m_run);
        if (!m_opened) {
            m_source = m_run.cluster;
            if (const auto opened = openSource(); !opened)
                tellTroubles({printable(opened.error().text()) + "; going on without it"});
        }
        m_run.access = withLoginOf({{.access = m_run.access}}, withVia(m_access, m_run.access.via));
        listen(m_run.access);
        return m_cancel.empty() ? follow() : cancel(Exit::Ok);
    }

    static NodeAccess withVia(NodeAccess access, Via via) {
        access.via = via;
        return access;
    }

    Result<Exit> follow() {
        std::FILE* const out = m_json ? stderr : stdout;
        const run::Watcher watcher{
            .onChange = [](const run::JobRun& now) { tell(now.hasEnded() ? "" : runStateText(now)); },
            .onOutput =
                [out](const std::string& lines) {
                    fmt::print(out, "{}", lines);
                    std::fflush(out);
                },
            .onTrouble = [](const std::string& why) { tell("warning: " + why + "; trying again"); }};
        const auto followed =
            m_detach ? run::lookAt(m_run, *m_connection) : run::follow(m_run, *m_connection, stop(), watcher);
        if (m_run.hasEnded())
            return report(std::nullopt);
        if (m_detach)
            return report(Exit::Ok);
        if (!followed) {
            tell(fmt::format("Lost touch with job {}: {}. That does not end it.", printable(m_run.id),
                             followed.error().text()));
            return report(Exit::Incomplete);
        }
        const bool wasInterrupted = stop().stop_requested();
        const bool mayAsk = wasInterrupted ? Interrupts::cameFromKeyboard() : !m_yes;
        const Exit exit = wasInterrupted ? Exit::Interrupted : Exit::Failed;
        listen(m_run.access);
        return mayAsk && agrees(fmt::format("\nCancel job {} (yes/no)?", printable(m_run.id))) ? cancel(exit)
                                                                                               : report(exit);
    }

    Result<Exit> cancel(Exit exit) {
        if (const auto done = run::cancel(m_run, *m_connection, stop()); !done)
            return fail(fmt::format("job {} may not be cancelled: {}", printable(m_run.id), done.error().text()));
        return report(m_run.hasEnded() ? exit : stop().stop_requested() ? Exit::Interrupted : Exit::Failed);
    }

    // Without `exit`, the status is the job's.
    Result<Exit> report(std::optional<Exit> exit) {
        m_interrupts.reset();
        const auto concluded = concludeRun(m_run, cluster(), m_jobs);
        if (!concluded)
            return fail(concluded.error());
        const Diagnosis& diagnosis = concluded->diagnosis;
        if (m_json) {
            Json json = diagnosisJson(diagnosis);
            json["run"] = runJson(m_run);
            if (!m_run.hasEnded() || m_run.logs().empty())
                json["summary"] = m_run.summary;
            fmt::print("{}", jsonText(json));
        } else {
            const bool isWorthReading =
                m_run.phase != run::Phase::Cancelled || diagnosis.verdict.count(Severity::Error) > 0;
            if (m_run.hasEnded() && !m_run.logs().empty() && isWorthReading)
                fmt::print("\n{}\n", diagnosisText(diagnosis, textsOf(m_jobs), wantsColour(stdout)));
            fmt::print("{}\n", m_run.summary);
        }
        std::fflush(stdout);
        if (!concluded->blamed.empty())
            tell(printable(fmt::format("In {}, {} counts as broken until a job or a test does well there.",
                                       m_run.cluster, foldHosts(concluded->blamed))));
        if (!m_run.hasEnded())
            tell(printable(fmt::format("`weft run --attach {0}` takes it up again, and `--cancel {0}` ends it.",
                                       shellWord(m_run.id))));
        return exit.value_or(exitOf(*concluded));
    }

    Exit exitOf(const Conclusion& concluded) const {
        if (m_run.phase == run::Phase::Failed || m_run.phase == run::Phase::Cancelled)
            return Exit::Failed;
        const Exit exit = exitFor(concluded.diagnosis.verdict);
        const bool isJudged = concluded.isWhole && concluded.diagnosis.verdict.understoodAll();
        return exit == Exit::Ok && !isJudged ? Exit::Incomplete : exit;
    }

    std::string m_file;
    std::string m_source;
    std::string m_nccl;
    std::string m_ucx;
    std::string m_attach;
    std::string m_cancel;
    NodeAccess m_access;
    SshFlags m_ssh;
    bool m_yes = false;
    bool m_force = false;
    bool m_detach = false;
    bool m_json = false;
    bool m_list = false;

    std::optional<OpenedCluster> m_opened;
    std::vector<Job> m_jobs;
    run::JobRun m_run;
    std::optional<Interrupts> m_interrupts;
    std::optional<run::Connection> m_connection;
};

} // namespace

std::unique_ptr<Command> makeRunCommand() { return std::make_unique<RunCommand>(); }

} // namespace weft::cli
