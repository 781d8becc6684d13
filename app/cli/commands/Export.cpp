#include "tasks/Export.h"

#include "base/HostRange.h"
#include "base/Shell.h"
#include "cli/Clusters.h"
#include "cli/PlanFlags.h"
#include "export/DryRun.h"
#include "export/SlurmTopology.h"
#include "profile/ProfileSpec.h"
#include "report/VerdictText.h"

#include <fmt/format.h>

#include <utility>

namespace weft::cli {
namespace {

std::string questionsText(const Export& result) {
    std::string text =
        fmt::format("Questions of the profile {}. Answer one with --answer ID=VALUE.\n", printable(result.profile.id));
    std::optional<Step> step;
    for (const Question& question : result.questions) {
        if (std::exchange(step, question.step) != question.step)
            text += fmt::format("\n{}\n", nameOf(question.step));
        text += fmt::format("  {:<17} {}{}\n", question.id, question.text, question.required ? " (required)" : "");
        const auto detail = [&text](const std::string& line) { text += fmt::format("{:20}{}\n", "", line); };
        detail(question.help);
        Names choices;
        for (const Question::Option& option : question.choices)
            choices.push_back(option.id);
        if (!choices.empty())
            detail((question.kind == Question::Kind::Choice ? "One of " : "For example ") +
                   quotedList(choices, question.kind == Question::Kind::Choice ? 99 : 8));
        if (question.given || !question.answer.empty() || !question.reason.empty())
            detail(
                fmt::format("= {}   {}", printable(shellWord(question.answer)), question.given ? "" : question.reason));
    }
    return text;
}

class ExportCommand final : public Command {
public:
    const char* name() const override { return "export"; }
    const char* summary() const override { return "Write a job or its settings, checked against the cluster"; }

    void declare(Options& options) override {
        options.argument("TARGET", m_target,
                         "env, nccl-conf, slurm, docker, pod, indexed-job, mpijob, pytorchjob, jobset, trainjob, lws, "
                         "prefill-decode, healthcheck or slurm-topology");
        m_flags.declare(options);
        options.value("--nodes", "N", m_flags.byQuestion["nodes"],
                      "How many nodes (default: all the usable ones, or those that a server needs)");
        options.value("--launcher", "HOW", m_flags.byQuestion["launcher"],
                      "torchrun, tasks (once for each GPU), once (for each node) or server (once, and joined)");
        options.value("--time", "LIMIT", m_flags.byQuestion["time"], "The Slurm time limit");
        options.value("--form", "FORM", m_form, "For slurm-topology: tree or block");
        options.flag("--questions", m_listQuestions, "List the questions and their answers instead of exporting");
        options.value("--min-memlock", "KIB", m_flags.byQuestion["min-memlock"],
                      "The lowest limit on locked memory that passes");
        options.flag("--no-preflight", m_noPreflight, "Leave out the checks that run as the job starts");
        options.flag("--force", m_force, "Write it even if it has errors");
        options.value("--save-plan", "FILE", m_savePlan,
                      "Save the answers as well, for --plan, or as the plan of @NAME");
        options.flag("--dry-run", m_dryRun, "Ask sbatch or kubectl whether it would accept the export; nothing starts");
        options.value("--login", "HOST", m_login, "Run that dry run on this host, over ssh");
        options.value("-o,--output", "FILE", m_output, "Where to write it (default: standard output)");
        options.trailing(m_command);
    }

    Result<Exit> run() override {
        if (m_target == slurmTopologyTarget)
            return exportTopology();
        if (!m_form.empty())
            return fail("--form is only for `slurm-topology`");
        auto plan = planFromOptions();
        if (!plan)
            return fail(plan.error());
        const auto cluster = m_flags.cluster.empty() ? Cluster() : readCluster(m_flags.cluster);
        if (auto refusal = m_dryRun && cluster ? whyNoDryRun(&*cluster) : std::nullopt)
            return fail(std::move(*refusal), m_flags.cluster);
        const auto result = cluster.and_then(
            [&](const Cluster& loaded) { return makeExport(*plan, m_flags.cluster.empty() ? nullptr : &loaded); });
        if (result && result->lacksProfile()) {
            fmt::print(stderr, "weft: refused: {}\n{}\n", *result->refusal, howToNameProfile);
            return Exit::Failed;
        }
        if (const auto usable = result.and_then([&](const Export& made) { return checkAnswers(*plan, made); }); !usable)
            return fail(usable.error());
        if (m_listQuestions && !result->questions.empty()) {
            fmt::print("{}", questionsText(*result));
            return Exit::Ok;
        }
        report(*plan, *result);
        if (result->refusal && (!m_force || result->text.empty()))
            return Exit::Failed;
        return write(*plan, *result);
    }

private:
    bool hasOptionOfJob() const {
        const auto isGiven = [](const auto& answer) { return !answer.second.empty(); };
        return std::ranges::any_of(m_flags.byQuestion, isGiven) || !m_flags.settings.empty() ||
               !m_flags.answers.empty() || !(m_flags.profile + m_flags.file + m_savePlan + m_login).empty() ||
               !m_command.empty() || m_listQuestions || m_noPreflight || m_dryRun;
    }

    Result<Exit> exportTopology() const {
        if (m_flags.cluster.empty() || hasOptionOfJob())
            return fail("`slurm-topology` describes a whole cluster: it needs --cluster, and takes only --form, "
                        "--force and --output");
        if (!m_form.empty() && m_form != "tree" && m_form != "block")
            return fail("the forms are `tree` and `block`", "--form");
        auto cluster =
            checkFiles({m_flags.cluster}, {m_output}).and_then([this] { return readCluster(m_flags.cluster); });
        if (!cluster)
            return fail(cluster.error());
        const AssessmentPtr seen = assessWithoutRules(std::move(*cluster));
        const TopologyForm form = m_form == "tree" ? TopologyForm::Tree : TopologyForm::Block;
        const SlurmTopology made = slurmTopology(seen->cluster, seen->wiring, seen->domains,
                                                 m_form.empty() ? std::nullopt : std::optional(form));
        const bool writes = !made.text.empty() && (!made.refusal || m_force);
        if (made.refusal)
            tell(fmt::format("weft: {}: {}", writes ? "forced" : "refused", *made.refusal));
        if (!writes)
            return Exit::Failed;
        for (const std::string& note : isStandardOutput(m_output) ? Names() : made.notes)
            tell(note);
        return told(writeFile(m_output, sealed(made.text, Product::Export))).map([&made] {
            return made.refusal ? Exit::Failed : Exit::Ok;
        });
    }

    Result<Plan> planFromOptions() const {
        // A plan may be saved over the one that was read.
        auto plan = checkFiles({m_flags.cluster, m_flags.file}, {m_output})
                        .and_then([this] { return checkFiles({m_flags.cluster}, {m_output, m_savePlan}); })
                        .and_then([this] { return m_flags.plan(); });
        if (!plan)
            return plan;
        plan->target = m_target.empty() ? plan->target : m_target;
        if (plan->target.empty())
            return fail("name a target, such as `slurm`, `pod` or `env`, or give `--plan`");
        if (!m_command.empty())
            plan->answers["command"] = shellWords(m_command);
        if (m_noPreflight)
            plan->answers["preflight"] = "no";
        return plan;
    }

    static Result<void> checkAnswers(const Plan& plan, const Export& result) {
        for (const auto& [id, answer] : plan.answers)
            if (!result.profile.spec->question(id))
                return fail(fmt::format("the profile {} has no question {}; `--questions` lists them",
                                        quote(result.profile.id), quote(id)));
        for (const Question& question : result.questions)
            if (question.given && !question.answer.empty() && !question.problem.empty())
                return fail(fmt::format("{}: {}", quote(question.id), question.problem));
        return {};
    }

    void report(const Plan& plan, const Export& result) const {
        std::string text;
        const bool showsHeader = isStandardOutput(m_output) && !result.refusal;
        for (const std::string& note : showsHeader || result.text.empty() ? Names() : result.notes)
            text += note + "\n";
        for (const LeftOut& group : result.leftOut)
            text += fmt::format("Left out: {} ({})\n", printable(foldHosts(group.nodes)), group.why);
        for (const auto& [id, answer] : result.questions.empty() ? decltype(plan.answers)() : plan.answers)
            if (std::ranges::count(result.questions, id, &Question::id) == 0)
                text += fmt::format("{} does not apply to this export, and has no effect.\n", quote(id));
        for (const Finding& finding : result.verdict.findings)
            if (finding.severity > Severity::Note)
                text += findingText(finding, result.job.texts, wantsColour(stderr)) + "\n";
        if (!result.job.settings.empty())
            text += verdictSummary(result.verdict) + "\n";
        const std::string refusal = result.refusal.value_or("");
        for (const std::string_view reason : splitLines(refusal))
            text += fmt::format("weft: {}: {}\n", m_force && !result.text.empty() ? "forced" : "refused", reason);
        if (const auto open =
                std::ranges::find_if(result.questions, [](const Question& one) { return !one.problem.empty(); });
            open != result.questions.end())
            text += fmt::format("Answer with --answer {}=VALUE; --questions lists them all.\n", printable(open->id));
        else if (result.refusal && !m_force && !result.text.empty())
            text += "Nothing was written; --force writes it all the same.\n";
        fmt::print(stderr, "{}", text);
    }

    Result<Exit> write(Plan plan, const Export& result) const {
        if (const auto written = told(writeFile(m_output, sealed(result.text, Product::Export), result.executable));
            !written)
            return fail(written.error());
        if (plan.profile.empty())
            plan.profile = result.profile.id;
        if (const auto saved = m_savePlan.empty() ? Result<void>() : told(keepPlan(plan, m_savePlan)); !saved)
            return fail(saved.error());
        if (m_dryRun) {
            const auto answer = dryRun(*findTarget(plan.target), result.text, m_login);
            if (!answer)
                return fail(answer.error());
            for (const std::string_view line : splitLines(answer->output))
                fmt::print(stderr, "{}\n", printable(line));
            if (!answer->accepted)
                return Exit::Failed;
        }
        return result.refusal ? Exit::Failed : exitFor(result.verdict);
    }

    std::string m_target;
    PlanFlags m_flags;
    std::string m_form;
    std::string m_savePlan;
    std::string m_login;
    std::string m_output = "-";
    Names m_command;
    bool m_listQuestions = false;
    bool m_noPreflight = false;
    bool m_force = false;
    bool m_dryRun = false;
};

} // namespace

std::unique_ptr<Command> makeExportCommand() { return std::make_unique<ExportCommand>(); }

} // namespace weft::cli
