#include "rules/Checks.h"

#include "catalog/Catalog.h"
#include "catalog/Libraries.h"
#include "catalog/Secrets.h"
#include "jobfile/Launches.h"
#include "predict/nccl/Plugin.h"
#include "rules/Engine.h"

#include <fmt/format.h>

// Whether settings arrive at every rank, whole and alike.
namespace weft {
namespace {

bool missesOnlyOtherNodes(const Job& job, const Setting& setting) {
    return setting.reach == Reach::NotForwarded && job.launcher == Launcher::Mpirun && !job.container;
}

bool isLost(const PredictedJob& predicted, const Setting& setting) {
    const auto arrivesAnyway = [&](const Setting& other) {
        return other.name == setting.name && other.reach == Reach::EveryRank && other.value == setting.value;
    };
    // A node's own address is not for the others.
    if (setting.reach == Reach::NotForwarded && isOwnAddress(setting.name))
        return false;
    return setting.reach != Reach::EveryRank && setting.operation == Operation::Set && isReadByRanks(setting.name) &&
           std::ranges::none_of(predicted.job().settings, arrivesAnyway) &&
           !(missesOnlyOtherNodes(predicted.job(), setting) && predicted.isSingleNode());
}

// The variables that are lost for one reason.
struct Loss {
    const Setting* first = nullptr;
    const Suppression* excuse = nullptr; // a comment on one variable must not hide the others
    Names names;
};

Finding lossFinding(const PredictedJob& predicted, const Loss& loss) {
    const bool isOne = loss.names.size() == 1;
    const bool isPartial = missesOnlyOtherNodes(predicted.job(), *loss.first);
    const bool isOnlyLogging =
        std::ranges::all_of(loss.names, [](const std::string& name) { return hasText(name, "DEBUG"); });
    // The command above has lost its program too.
    const bool breaksLaunch = loss.first->whyNotReached == jobfile::cutOff;
    const char* them = isOne ? "it" : "them";
    Finding finding{
        .severity = breaksLaunch || (isPartial && predicted.isMultiNode() && !isOnlyLogging) ? Severity::Error
                                                                                             : Severity::Warning,
        .message = fmt::format("{} {} not reach {}", quotedList(loss.names, loss.names.size()), isOne ? "does" : "do",
                               isPartial ? "every rank" : "the ranks"),
        .where = loss.first->nameSpan,
        .effect =
            isPartial
                ? fmt::format("ranks on the launching node have {} and the others do not, so they may disagree", them)
                : fmt::format("those ranks run as if the {} were not there", isOne ? "line" : "lines"),
        .fix = Fix{fmt::format("pass {} on to every rank", them)},
    };
    if (!loss.first->whyNotReached.empty())
        finding.evidence = {(isOne ? "" : "for each, ") + loss.first->whyNotReached};
    for (const std::string& name : loss.names)
        finding.fix->changes.push_back({Change::Kind::Deliver, name});
    return finding;
}

void checkNotExported(const PredictedJob& predicted, Reporter& reporter) {
    std::vector<Loss> losses;
    for (const Setting& setting : predicted.job().settings) {
        if (!isLost(predicted, setting))
            continue;
        const Suppression* excuse = suppressionAt(predicted.job(), rules::variableNotExported.id(), setting.nameSpan);
        const auto same = std::ranges::find_if(losses, [&](const Loss& loss) {
            return loss.first->reach == setting.reach && loss.first->whyNotReached == setting.whyNotReached &&
                   loss.excuse == excuse;
        });
        if (same == losses.end())
            losses.push_back({&setting, excuse, {setting.name}});
        else if (!contains(same->names, setting.name))
            same->names.push_back(setting.name);
    }
    for (const Loss& loss : losses)
        reporter.add(lossFinding(predicted, loss));
}

void checkNotString(const PredictedJob& predicted, Reporter& reporter) {
    for (const SyntaxIssue& issue : predicted.job().syntaxIssues)
        if (issue.kind == SyntaxIssue::Kind::ValueNotString)
            reporter.add({
                .severity = Severity::Error,
                .message = fmt::format("the value of {} is a bare {}, not a string", quote(issue.name),
                                       mayShowValueOf(issue.name) ? quote(issue.text) : "number or boolean"),
                .where = issue.where,
                .effect = "Kubernetes will refuse the manifest",
                .fix = Fix{"put it in quotes", {{Change::Kind::Set, issue.name, issue.text}}, true},
            });
}

void checkNotExpanded(const PredictedJob& predicted, Reporter& reporter) {
    for (const SyntaxIssue& issue : predicted.job().syntaxIssues)
        if (issue.kind == SyntaxIssue::Kind::UnexpandedName &&
            (isReadByRanks(issue.name) || issue.name.ends_with("PATH")))
            reporter.add({
                .message =
                    fmt::format("nothing expands {} in the value of {}",
                                mayShowValueOf(issue.name) ? quote(issue.text) : "a variable", quote(issue.name)),
                .where = issue.where,
                .effect = issue.name.ends_with("PATH") ? "the text stays as written, and the image's own path is lost"
                                                       : "the ranks get the text as written",
                .fix = Fix{"write the whole value, or set it in a shell that runs inside the container"},
                .variable = issue.name,
            });
}

void checkLibraryPathReplaced(const PredictedJob& predicted, Reporter& reporter) {
    for (const Setting* setting : predicted.settings()) {
        if (setting->name != "LD_LIBRARY_PATH" || setting->layer == Layer::ConfigFile)
            continue;
        // An env file is often a dump of the whole path, and GKE's samples replace it on purpose.
        const bool isUsual =
            predicted.job().format == JobFormat::EnvFile || hasText(*setting->value, "/usr/local/nvidia/lib");
        reporter.add({
            .severity = isUsual ? Severity::Note : Severity::Warning,
            .message = "`LD_LIBRARY_PATH` is replaced, not extended",
            .where = spanOf(*setting),
            .effect = "a network plugin on the path of the image or of a module will no longer be found",
            .fix = Fix{"put the new folders in front of the old path",
                       {{Change::Kind::Prepend, setting->name, *setting->value}}},
        });
    }
}

void checkImageMismatch(const PredictedJob& predicted, Reporter& reporter) {
    const auto& container = predicted.job().container;
    if (container && container->images.size() > 1)
        reporter.add({
            .message = "the ranks run different images: " + quotedList(container->images),
            .where = container->where,
            .effect = "NCCL and its network plugin come from the image; ranks that differ in either may hang or crash",
            .fix = Fix{"use one image for every rank"},
        });
}

void checkSettingsDiffer(const PredictedJob& predicted, Reporter& reporter) {
    if (predicted.environments().size() < 2)
        return;
    for (const auto& entry : variablesToAgreeOn) {
        const char* name = entry.first;
        if (entry.second == Agreement::InLogOnly ||
            (std::string_view(name) == "NCCL_NET_PLUGIN" &&
             std::ranges::all_of(predicted.environments(), asksForBuiltInNetwork)))
            continue;
        const auto valueIn = [name](const View& view) { return view.text(name) ? quote(*view.text(name)) : "unset"; };
        Tally<std::string> values;
        for (const Rank& rank : predicted.ranks())
            if (!rank.view.isComputed(name))
                values.add(valueIn(rank.view));
        for (const Rank& rank : values.isMixed() ? predicted.ranks() : std::span<const Rank>())
            if (!rank.view.isComputed(name) && valueIn(rank.view) != values.usual())
                reporter.add({.severity = Severity::Error,
                              .message = fmt::format("`{}` differs between nodes", name),
                              .where = spanOf(rank.view, name),
                              .evidence = {"elsewhere: " + values.usual()},
                              .effect = "NCCL does not check that ranks agree on it, and they may hang"},
                             rank, valueIn(rank.view));
    }
}

// Nothing when that is not known, or when `variable-not-exported` has it.
std::optional<std::string> valueInPart(const Job& job, std::string_view name) {
    const Setting* setting = job.setting(name);
    if (!setting || setting->operation == Operation::Unset)
        return "unset";
    const bool isKnown = setting->value && setting->reach == Reach::EveryRank && setting->nodes == NodeFilter();
    return isKnown ? std::optional(quote(*setting->value)) : std::nullopt;
}

} // namespace

std::vector<Finding> compareParts(std::span<const Job> jobs) {
    std::map<std::pair<std::string, std::string>, const Job*> firstParts;
    std::vector<Finding> findings;
    for (const Job& job : jobs) {
        if (job.run.empty())
            continue;
        const Job& first = *firstParts.try_emplace({job.file, job.run}, &job).first->second;
        for (const auto& [name, agreement] : variablesToAgreeOn) {
            const auto own = valueInPart(job, name);
            const auto other = valueInPart(first, name);
            if (agreement == Agreement::InLogOnly || !own || !other || equalIgnoringCase(*own, *other))
                continue;
            findings.push_back(
                {.rule = rules::envDiffersAcrossRanks.id(),
                 .severity = Severity::Error,
                 .message = fmt::format("`{}` differs between the parts of one job", name),
                 .where = spanOf(*(job.setting(name) ? job : first).setting(name)),
                 .evidence = {fmt::format("{}: {}", first.name, *other), fmt::format("{}: {}", job.name, *own)},
                 .effect = "NCCL does not check that ranks agree on it, and they may hang",
                 .fix = Fix{"give every part the same value"},
                 .variable = name});
        }
    }
    return findings;
}

const Rule rules::variableNotExported{
    .text = {"variable-not-exported", "A setting never reaches every rank",
             "A setting counts only in the environment of the ranks. It is lost when it is not exported, when it "
             "follows the command or is its argument, when it is made in a subshell or for another command, when "
             "mpirun is not told to forward it, or when a container starts without it.",
             "NCCL_IB_TC=106\nsrun python train.py", "export NCCL_IB_TC=106\nsrun python train.py"},
    .onJob = {checkNotExported},
    .onLog = {Stage::Settings, logs::checkForwarding},
    .leadsTo = {&envDiffersAcrossRanks, &pluginMismatch, &predictionDiffers}};

const Rule rules::valueNotString{.text = {"value-not-string", "A value in a Pod's `env` is a bare number or boolean",
                                          "Kubernetes takes only strings there. YAML reads 96, 1, true and off as "
                                          "something else unless they are quoted."},
                                 .onJob = {checkNotString}};

const Rule rules::valueNotExpanded{
    .text = {"value-not-expanded", "A value refers to a variable where nothing expands it",
             "A Pod's `env` never expands $NAME, and expands $(NAME) only for names earlier in the same list, never "
             "the image's. So a library path cannot be extended there. nccl.conf expands nothing at all."},
    .onJob = {checkNotExpanded},
    .leadsTo = {Lead(&hcaNoMatch, isOfHcaList), Lead(&ifnameNoMatch, isOfIfname), Lead(&valueInvalid, shareVariable),
                Lead(&libraryPathReplaced, shareVariable)}};

const Rule rules::libraryPathReplaced{
    .text = {"library-path-replaced", "LD_LIBRARY_PATH is replaced, not extended",
             "NCCL finds its network plugin on the library path. Replacing the path drops the plugin that the image or "
             "a module put there, and NCCL carries on without it.",
             "export LD_LIBRARY_PATH=/opt/lib\nsrun python train.py",
             "export LD_LIBRARY_PATH=/opt/lib:$LD_LIBRARY_PATH\nsrun python train.py"},
    .onJob = {checkLibraryPathReplaced}};

const Rule rules::imageMismatch{
    .text = {"image-mismatch", "The ranks of one job run different images",
             "NCCL and its network plugin ship in the image. A plugin's transport and the built-in one do not "
             "interoperate, and NCCL does not check that the ranks agree."},
    .onJob = {checkImageMismatch}};

const Rule rules::envDiffersAcrossRanks{
    .text = {"env-differs-across-ranks", "A setting that must agree across ranks differs between nodes",
             "Each rank computes its algorithm, protocol, channels and buffer sizes from its own settings. The usual "
             "cause is an /etc/nccl.conf that only some nodes have."},
    .onJob = {checkSettingsDiffer, Needs::JobAndNodes, Scope::BetweenNodes, Library::Nccl},
    .onLog = {Stage::Settings, logs::checkAgreement},
    .leadsTo = {&ranksDisagree, &completionError, &qpConnectFailed, &bootstrapUnreachable, &cudaError}};

} // namespace weft
