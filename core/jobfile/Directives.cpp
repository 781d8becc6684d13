#include "jobfile/Directives.h"

#include "jobfile/Handover.h"
#include "jobfile/Typography.h"

namespace weft::jobfile {
namespace {

// Those of Slurm 22.05 to 25.05. A site's plugins add more, so only a near miss of one of these is a fault.
constexpr std::string_view sbatchOptions =
    "account acctg-freq array batch bb bbf begin chdir cluster cluster-constraint clusters comment "
    "consolidate-segments constraint container container-id context contiguous core-spec cores-per-socket cpu-freq "
    "cpus-per-gpu cpus-per-task deadline delay-boot dependency distribution error exclude exclusive export "
    "export-file extra extra-node-info get-user-env gid gpu-bind gpu-freq gpus gpus-per-node gpus-per-socket "
    "gpus-per-task gres gres-flags help hint hold ignore-pbs input job-name kill-on-invalid-dep licenses mail-type "
    "mail-user mcs-label mem mem-bind mem-per-cpu mem-per-gpu mincpus network nice no-kill no-requeue nodefile "
    "nodelist nodes ntasks ntasks-per-core ntasks-per-gpu ntasks-per-node ntasks-per-socket ntasks-per-tres "
    "oom-kill-step open-mode output overcommit oversubscribe parsable partition power prefer priority profile "
    "propagate qos quiet reboot requeue reservation resv-ports segment signal sockets-per-node spread-job "
    "spread-segments stepmgr switches tasks-per-node test-only thread-spec threads-per-core time time-min tmp "
    "tres-bind tres-per-task uid usage use-min-nodes verbose version wait wait-all-nodes wckey wrap";

// An option may be cut short, as long as only one starts that way.
std::string_view optionMeantBy(std::string_view name) {
    static const auto options = splitWords(sbatchOptions);
    const auto completions =
        std::ranges::count_if(options, [&](std::string_view option) { return option.starts_with(name); });
    constexpr std::size_t longestName = 24;
    if (name.empty() || name.size() > longestName || completions == 1 || contains(options, name))
        return {};
    const auto distance = [&](std::string_view option) { return editDistance(name, option); };
    const std::string_view nearest = *std::ranges::min_element(options, {}, distance);
    return distance(nearest) <= (name.size() < 8 ? 1 : 2) ? nearest : "";
}

bool hasOpenQuote(std::string_view text) {
    char quote = 0;
    for (const char c : text) {
        if (quote == 0 && c == '#')
            break;
        if (c == quote || (quote == 0 && (c == '"' || c == '\'')))
            quote = quote == 0 ? c : '\0';
    }
    return quote != 0;
}

void checkDirective(Interpreter& shell, const Traced& text, Arguments words, const Options& options) {
    using enum SyntaxIssue::Kind;
    const auto note = [&](SyntaxIssue::Kind kind, std::string name, std::string written, Place place) {
        shell.launches().noteIssue({kind, std::move(name), std::move(written), shell.sources().span(place)});
    };
    if (!text.isKnown() || trim(text.chars()).ends_with('\\') || hasAnyOf(text.chars(), R"(\" \' \#)"))
        return;
    if (hasOpenQuote(text.chars()))
        return note(OpenQuote, {}, {}, text.trimmed().extent());
    if (!options.rest.empty() && !isOneOf(lower(options.rest.front().chars()), "hetjob packjob"))
        return note(StrayWord, {}, options.rest.front().chars(), options.rest.front().place());
    for (const Field& word : words) {
        const std::string name = word.chars().substr(0, word.chars().find('='));
        if (name.starts_with("--") && !typographyIn(name).empty())
            return note(Typography, std::string(typographyIn(name)), name, word.place());
        if (const auto meant = name.starts_with("--") ? optionMeantBy(name.substr(2)) : ""; !meant.empty())
            return note(UnknownOption, "--" + std::string(meant), name, word.place());
    }
    for (const Option& option : options.given) {
        const std::string value = option.values.empty() ? "" : option.values.back().chars();
        if (isOneOf(option.name, "N n c nodes ntasks ntasks-per-node cpus-per-task") && !value.empty() &&
            !leadingDecimal(trim(value)))
            note(NotANumber, (option.name.size() == 1 ? "-" : "--") + option.name, value, option.values.back().place());
    }
}

} // namespace

std::vector<Option> batchDirectives(Interpreter& shell, const Traced& script, bool isSubmitted) {
    constexpr std::string_view mark = "#SBATCH";
    std::vector<Option> directives;
    bool isPastHeader = false; // Slurm stops reading them at the first command
    for (const std::string_view line : splitLines(script.chars())) {
        isPastHeader = isPastHeader || !isRemarkOrBlank(line);
        if (!isPastHeader && startsWithAnyOf(line, "#PBS #BSUB #COBALT #$"))
            shell.state().placement.inOtherBatchSystem = true;
        if (!line.starts_with(mark))
            continue;
        const Traced text = script.slice(static_cast<std::size_t>(line.data() - script.chars().data()) + mark.size(),
                                         line.size() - mark.size());
        if (isPastHeader) {
            shell.ledger().note(text, Account::Unclaimed, "Slurm reads no `#SBATCH` line after the first command");
            continue;
        }
        const Fields words = plainWords(text);
        Options options(words, slurmSyntax);
        isSubmitted = true;
        checkDirective(shell, text, words, options);
        noteNames(shell, words);
        std::ranges::move(options.given, std::back_inserter(directives));
    }
    if (isSubmitted && !script.empty() && !script.chars().starts_with("#!") && !script.symbolAt(0))
        shell.launches().noteIssue(
            {.kind = SyntaxIssue::Kind::NoInterpreter, .where = shell.sources().span(script.placeAt(0))});
    return directives;
}

} // namespace weft::jobfile
