#include "rules/Checks.h"

#include "catalog/Catalog.h"
#include "catalog/Libraries.h"
#include "catalog/UcxVariables.h"
#include "predict/nccl/Plugin.h"

#include <fmt/format.h>

namespace weft {
namespace {

bool hasLibraryPrefix(std::string_view name) {
    return name.starts_with("NCCL_") || name.starts_with("RCCL_") || name.starts_with("UCX_") ||
           name.starts_with("NVSHMEM_");
}

// Other collective libraries have names a letter away from NCCL's, and oneCCL's are a letter away from RCCL's.
bool isMisspelling(const std::string& name, const std::string& meant) {
    const auto startsIt = [&](const char* prefix) { return name.starts_with(prefix); };
    // MinIO and others have names in MC_ too, and each server has hundreds that the catalog lacks.
    if (isOfOtherLibrary(meant))
        return upper(name).starts_with(meant.substr(0, 3)) && !(isOwnAddress(meant) && editDistance(name, meant) > 1);
    return (meant.starts_with("NCCL_") || meant.starts_with("UCX_")) && editDistance(upper(name), meant) <= 2 &&
           std::ranges::none_of(std::array{"HCCL_", "MCCL_", "CNCL_", "ECCL_", "TCCL_", "ACCL_", "UCCL_", "UCC_"},
                                startsIt);
}

// A name that the script made up for its own use, or that says where a library is installed.
bool isScriptsOwn(const Job& job, const std::string& name) {
    const auto endsIn = [&](const char* suffix) { return name.ends_with(suffix); };
    return std::ranges::any_of(std::array{"_HOME", "_DIR", "_PATH", "_ROOT", "_PREFIX", "_VERSION"}, endsIn) ||
           contains(job.variablesUsed, name);
}

// "UCX 1.25", if the library that the name is meant for is newer than any release that Weft knows.
std::string newerReaderOf(const std::string& name, const PredictedJob& predicted) {
    const auto& ucx = predicted.environments().front().ucx;
    if (name.starts_with("UCX_") && ucx > newestKnownUcx())
        return "UCX " + ucx->text();
    return name.starts_with("NCCL_") && isNewerThanKnownNccl(predicted.nccl()) ? "NCCL " + predicted.nccl().text() : "";
}

void checkUnknownVariable(const PredictedJob& predicted, Reporter& reporter) {
    std::vector<const Setting*> settings(predicted.settings().begin(), predicted.settings().end());
    for (const Setting& setting : predicted.job().settings)
        if (setting.operation == Operation::Set && setting.reach == Reach::EveryRank && !setting.value)
            settings.push_back(&setting);
    for (const Setting* setting : settings) {
        const std::string& name = setting->name;
        if (findVariable(name))
            continue;
        auto meant = didYouMean(name);
        if (meant && !isReadByRanks(*meant))
            meant.reset();
        if (hasLibraryPrefix(name) ? !meant && isScriptsOwn(predicted.job(), name)
                                   : !meant || !isMisspelling(name, *meant))
            continue;
        if (const std::string reader = meant ? "" : newerReaderOf(name, predicted); !reader.empty()) {
            reporter.unchecked(
                fmt::format("{} is newer than any release that Weft knows, and may read {}", reader, quote(name)));
            continue;
        }
        // The catalog lacks the names of closed plugins, and some of RCCL's and NVSHMEM's newest.
        const bool mayBeUnlisted = name.starts_with("RCCL_") || name.starts_with("NVSHMEM_") ||
                                   pluginSign(predicted.environments().front()) >= PluginSign::Intended;
        Finding finding{
            .severity = !meant && mayBeUnlisted ? Severity::Note : Severity::Warning,
            .message = fmt::format("nothing that Weft knows of reads {}", quote(name)),
            .where = setting->nameSpan,
            .effect = "the setting is ignored, with no message",
        };
        if (meant && !predicted.job().setting(*meant))
            finding.fix = Fix{fmt::format("did you mean {}?", quote(*meant)), {{Change::Kind::Rename, name, *meant}}};
        else
            finding.fix = fixByRemoving(name);
        reporter.add(finding);
    }
}

// Without these the job has other settings, is in another partition, or takes another GID.
bool changesWhatJobDoes(std::string_view name) {
    return name == "NCCL_CONF_FILE" || name == "NCCL_IB_PKEY_VALUE" || name == "UCX_IB_ROCE_SUBNETS";
}

void checkUcxVariableVersion(const PredictedJob& predicted, Reporter& reporter) {
    const auto& release = predicted.environments().front().ucx;
    for (const Setting* setting : release ? predicted.settings() : std::span<const Setting* const>()) {
        const Variable* variable = findVariable(setting->name);
        if (!variable || variable->library != "UCX" ||
            (variable->firstVersion.empty() && variable->lastVersion.empty()) ||
            findUcxVariable(setting->name, *release))
            continue;
        const bool isTooNew = Version::parse(variable->firstVersion) > release;
        reporter.add({
            .severity = changesWhatJobDoes(setting->name) ? Severity::Warning : Severity::Note,
            .message = fmt::format("UCX {} does not read {}", release->text(), quote(setting->name)),
            .where = setting->nameSpan,
            .evidence = {isTooNew ? "it came in " + variable->firstVersion
                                  : "it was last read by " + variable->lastVersion},
            .effect = "the setting is ignored, and UCX warns that it is unused",
            .fix = fixByRemoving(setting->name),
        });
    }
}

void checkVariableVersion(const PredictedJob& predicted, Reporter& reporter) {
    checkUcxVariableVersion(predicted, reporter);
    for (const Setting* setting : predicted.settings()) {
        const Variable* variable = findVariable(setting->name);
        if (!variable || variable->library != "NCCL")
            continue;
        const auto first = Version::parse(variable->firstVersion);
        const auto last = Version::parse(variable->lastVersion);
        const Version nccl = predicted.nccl();
        const bool isTooNew = first && nccl.before(first->series, first->release);
        if (!isTooNew && !(last && nccl.atLeast(last->series, last->release + 1)))
            continue;
        reporter.add({
            .severity = isTooNew && changesWhatJobDoes(setting->name) ? Severity::Warning : Severity::Note,
            .message = fmt::format("NCCL {} does not read {}", nccl.text(), quote(setting->name)),
            .where = setting->nameSpan,
            .evidence = {isTooNew ? "it came in " + variable->firstVersion
                                  : "it was last read by " + variable->lastVersion},
            .effect = "the setting is ignored",
            .fix = fixByRemoving(setting->name),
        });
    }
}

} // namespace

const Rule rules::unknownVariable{
    .text = {"unknown-variable", "A name looks meant for NCCL or another library, but nothing reads it",
             "NCCL never reports a name that it does not know, so a misspelt setting is lost in silence. Names that "
             "belong to PyTorch, to the image or to the script itself do not count. Closed plugins read names that "
             "Weft does not list, so this is never an error.",
             "export NCCL_MIN_CHANNELS=16", "export NCCL_MIN_NCHANNELS=16"},
    .onJob = {checkUnknownVariable},
    .onLog = {Stage::Faults, logs::checkUcxNames}};

const Rule rules::variableNotInVersion{
    .text = {"variable-not-in-version", "The job's NCCL or UCX is too old or too new to read a variable",
             "Recipes outlive the releases that they were written for. A variable that this version does not read does "
             "nothing, which matters most for the GID selection variables, which came in 2.21.",
             "export NCCL_IB_CUDA_SUPPORT=1", "export NCCL_NET_GDR_LEVEL=PXB"},
    .onJob = {checkVariableVersion}};

const Rule rules::suppressionUnused{
    .text = {
        "suppression-unused", "A `weft: ignore` comment or a waiver suppresses nothing",
        "The fault that it excused is gone, or the rule's id is misspelt. Left in place, it would hide the next one.",
        "export NCCL_DEBUG=WARN # weft: ignore[debug-left-on] for bring-up",
        "export NCCL_DEBUG=INFO # weft: ignore[debug-left-on] for bring-up"}};

const Rule rules::profileDeparture{
    .text = {"profile-departure", "The job differs in effect from the profile given with --against",
             "Settings are compared by what NCCL makes of them: `hsn` equals a list of the four interfaces, `3` equals "
             "`PHB`, and a default equals leaving the variable out. A departure may be deliberate."}};

} // namespace weft
