#include "catalog/Releases.h"
#include "rules/Checks.h"

#include "catalog/Catalog.h"
#include "jobfile/Typography.h"

#include <fmt/format.h>

// Whether the job's files can be read at all: by Slurm, by the shell, and by Weft.
namespace weft {
namespace {

constexpr const char* sbatchRefuses = "sbatch will refuse the script";

Finding typographyFinding(const std::string& text, std::string_view character) {
    return {.message = fmt::format("{} holds {}", quote(text), character),
            .effect = "it is taken as part of the word, so the line does not do what it shows",
            .fix = Fix{"type the line again in plain characters"}};
}

std::optional<Finding> refusalFor(const SyntaxIssue& issue) {
    const auto finding = [](std::string message, const char* effect, std::string fix) {
        return Finding{.message = std::move(message), .effect = effect, .fix = Fix{std::move(fix)}};
    };
    using enum SyntaxIssue::Kind;
    switch (issue.kind) {
    case ByteOrderMark:
        return finding("the script starts with a byte order mark",
                       "sbatch refuses such a script, and a shell fails on its first line",
                       "save it as UTF-8 without a BOM");
    case NoInterpreter:
        return finding("the batch script does not start with `#!`", sbatchRefuses, "make `#!/bin/bash` its first line");
    case StrayWord:
        return finding("a word in a `#SBATCH` line is no option", sbatchRefuses,
                       "write `--name=value` with plain hyphens and no blanks, and start a remark with `#`");
    case UnknownOption:
        return finding(fmt::format("sbatch has no option {}", quote(issue.text)), sbatchRefuses,
                       fmt::format("did you mean {}?", quote(issue.name)));
    case NotANumber:
        return finding(fmt::format("{} takes a number, not {}", quote(issue.name), quote(issue.text)), sbatchRefuses,
                       "write the number: nothing is expanded in a `#SBATCH` line");
    case OpenQuote: return finding("a quote in a `#SBATCH` line is never closed", sbatchRefuses, "close it");
    case Typography: return typographyFinding(issue.text, issue.name);
    case BadSyntax:
        if (issue.name == "export")
            return finding("`export` takes this word for the name of a variable", "the line does not set what it shows",
                           "write `export NAME=value`, with no `$` or `-` in the name, no blank in the value and no "
                           "`\\` before the next command");
        return Finding{.message = "a script that the job runs cannot be parsed: " + issue.text,
                       .effect = "the shell will stop there, and Weft read none of it"};
    default: return std::nullopt;
    }
}

void checkScriptRefused(const PredictedJob& predicted, Reporter& reporter) {
    const auto& issues = predicted.job().syntaxIssues;
    const auto add = [&](Finding finding, const Span& where) {
        finding.severity = Severity::Error;
        finding.where = where;
        reporter.add(finding);
    };
    for (const SyntaxIssue& issue : issues)
        if (auto finding = refusalFor(issue))
            add(std::move(*finding), issue.where);
    // In quotes, or outside a script, such a character gets as far as the library.
    for (const Setting* setting : predicted.settings()) {
        const auto isOnItsLine = [&](const SyntaxIssue& issue) {
            return issue.kind == SyntaxIssue::Kind::Typography && issue.where.line == setting->valueSpan.line;
        };
        const std::string_view character = typographyIn(*setting->value);
        if (!character.empty() && isReadByRanks(setting->name) && std::ranges::none_of(issues, isOnItsLine))
            add(typographyFinding(setting->name + "=" + *setting->value, character), spanOf(*setting));
    }
}

void checkCarriageReturn(const PredictedJob& predicted, Reporter& reporter) {
    const bool isConf = predicted.job().format == JobFormat::NcclConf;
    for (const SyntaxIssue& issue : predicted.job().syntaxIssues)
        if (issue.kind == SyntaxIssue::Kind::CarriageReturn && !(isConf && predicted.nccl().has(stripsCarriageReturns)))
            reporter.add({
                .severity = isConf ? Severity::Warning : Severity::Error,
                .message = "the file has CRLF line ends",
                .where = issue.where,
                .effect = isConf
                              ? "each value will end in a CR"
                              : "sbatch refuses such a script, and to a shell the last word of each line ends in a CR",
                .fix = Fix{"save it with LF line ends"},
            });
}

} // namespace

const Rule rules::scriptRefused{
    .text = {"script-refused", "Slurm or the shell would refuse the script, or misread a line of it",
             "sbatch wants `#!` as the first two bytes, and only options in a `#SBATCH` line. A word processor or a "
             "web page turns `--` into a dash, quotes into curly ones and blanks into no-break spaces, all of which "
             "are ordinary letters to a shell and to NCCL.",
             "#!/bin/bash\n#SBATCH --nodes = 2\nsrun python train.py",
             "#!/bin/bash\n#SBATCH --nodes=2\nsrun python train.py"},
    .onJob = {checkScriptRefused}};

const Rule rules::carriageReturn{
    .text = {"carriage-return", "The file has CRLF line ends, and its reader keeps the CR",
             "sbatch refuses such a script. A shell, and NCCL before 2.30 in its config file, take the CR as the last "
             "character of each value, so `eth0` matches no interface. Weft judges the values without it."},
    .onJob = {checkCarriageReturn}};

const Rule rules::inputNotUnderstood{
    .text = {"input-not-understood", "Weft could not judge a part of what it was given",
             "This is no finding, and no pass either. A fabric setting stands where Weft cannot follow it, a workload "
             "or a launch was left out, or nothing was seen of the nodes' network. Check that part by itself, or move "
             "the setting to where the ranks inherit it. In a job file, a `weft: ignore` comment for this rule says "
             "that you have read the line."}};

} // namespace weft
