#include "catalog/Releases.h"
#include "rules/Checks.h"
#include "rules/settings/ValueSyntax.h"

#include <fmt/format.h>

namespace weft {
namespace {

// Other libraries have parsers of their own, which take words such as "true".
const Variable* parsedByNccl(const Setting& setting) {
    const Variable* variable = findVariable(setting.name);
    const bool isNccls = variable && contains(Names{"NCCL", "RCCL", "NCCL,RCCL", "HPC-X plugin"}, variable->library);
    return isNccls && !hasText(variable->note, "type (unverified)") ? variable : nullptr;
}

// The values of each variable whose last is unknown: it has them on some path through the script.
std::vector<const Setting*> possibleValues(const Job& job) {
    std::map<std::string_view, const Setting*> last;
    for (const Setting& setting : job.settings)
        if (setting.reach == Reach::EveryRank && setting.nodes == NodeFilter())
            last[setting.name] = &setting;
    std::vector<const Setting*> possible;
    for (const Setting& setting : job.settings) {
        const auto found = last.find(setting.name);
        if (setting.value && setting.reach == Reach::EveryRank && found != last.end() && &setting < found->second &&
            found->second->operation == Operation::Set && !found->second->value &&
            found->second->layer == setting.layer)
            possible.push_back(&setting);
    }
    return possible;
}

void checkEachValue(const PredictedJob& predicted, Reporter& reporter,
                    std::optional<Finding> (*faultOf)(const PredictedJob&, const Setting&)) {
    for (const Setting* setting : predicted.settings())
        if (const auto finding = faultOf(predicted, *setting))
            reporter.add(*finding);
    for (const Setting* setting : possibleValues(predicted.job())) {
        auto finding = faultOf(predicted, *setting);
        if (!finding)
            continue;
        finding->severity = std::min(finding->severity, Severity::Warning);
        finding->evidence.emplace_back("whether the ranks get this value is decided when the job runs");
        if (finding->fix) // an edit would go to the variable's last line
            finding->fix = Fix{finding->fix->text};
        reporter.add(*finding);
    }
}

struct Bounds {
    std::optional<std::int64_t> least;
    std::optional<std::int64_t> most;
};

Bounds boundsOf(const Variable& variable, const PredictedJob& predicted) {
    const std::string& name = variable.name;
    const Version nccl = predicted.nccl();
    if (variable.type == Variable::Type::Bool)
        return {0, 1};
    if (name.ends_with("_NCHANNELS") || name.ends_with("_CTAS")) {
        const auto isNvidia = [](const Rank& rank) { return !items(rank.node().gpus).empty() && !rank.view.isRccl; };
        const bool mayBeRccl = std::ranges::none_of(predicted.ranks(), isNvidia);
        return {variable.least, !variable.most                ? variable.most
                                : mayBeRccl                   ? 128
                                : !nccl.has(allows64Channels) ? 32
                                                              : 64};
    }
    if (((name == "NCCL_IB_TC" || name == "NCCL_IB_SL") && !nccl.has(takesMinusOneAsUnsetClass)) ||
        (name == "NCCL_IB_GID_INDEX" && !nccl.has(picksGidItself)))
        return {0, variable.most};
    return {variable.least, variable.most};
}

// The adapter's fields are narrow, and NCCL checks none of these before it fills them in.
std::optional<std::string> effectOnAdapter(const std::string& name, std::int64_t value) {
    if (name == "NCCL_IB_RETRY_CNT")
        return fmt::format("the adapter keeps three bits, so it will retry {} times", value & 7);
    if (name == "NCCL_IB_TIMEOUT")
        return "it is an exponent (4.096 us x 2^value), not seconds; above 31 a lost packet is waited for without end";
    if (name == "NCCL_IB_TC" || name == "NCCL_IB_SL" || name == "NCCL_IB_FIFO_TC")
        return fmt::format("the adapter will get {}", value & 0xff);
    if (name == "NCCL_IB_GID_INDEX")
        return "no RoCE port can be used";
    if (name == "NCCL_IB_QPS_PER_CONNECTION")
        return "the first connection will fail";
    return std::nullopt;
}

std::optional<Finding> outOfBounds(const PredictedJob& predicted, const Setting& setting) {
    const Variable* parsed = parsedByNccl(setting);
    if (!parsed || (parsed->type != Variable::Type::Int && parsed->type != Variable::Type::Bool))
        return std::nullopt;
    const Variable& variable = *parsed;
    const auto value = hasText(*setting.value, ".") ? std::nullopt // malformed, or a fraction where NCCL takes one
                                                    : integerAsNcclReads(*setting.value);
    const Bounds bounds = boundsOf(variable, predicted);
    const bool meansAutomatic = value < 0 && variable.defaultValue == "auto";
    if (!value || meansAutomatic || findMalformed(variable, *setting.value, predicted.nccl()))
        return std::nullopt;
    const bool tooLow = bounds.least && *value < *bounds.least;
    if (!tooLow && !(bounds.most && *value > *bounds.most))
        return std::nullopt;
    const auto limit = tooLow ? *bounds.least : *bounds.most;
    const auto onAdapter = effectOnAdapter(setting.name, *value);
    const bool limitIsSensible = setting.name == "NCCL_IB_RETRY_CNT" || (!onAdapter && !tooLow);
    return Finding{
        .severity = onAdapter ? Severity::Error : Severity::Warning,
        .message = fmt::format("{} is {}, {} {}", quote(setting.name), *value,
                               tooLow ? "below its minimum of" : "above its maximum of", limit),
        .where = spanOf(setting),
        .effect = onAdapter.value_or("NCCL clamps or ignores the value"),
        .fix = limitIsSensible ? fixBySetting("use the maximum", setting.name, std::to_string(limit))
                               : fixByRemoving(setting.name),
    };
}

void checkValueOutOfRange(const PredictedJob& predicted, Reporter& reporter) {
    checkEachValue(predicted, reporter, outOfBounds);
    for (const View& view : predicted.environments()) {
        if (const auto threads = view.integer("NCCL_NTHREADS"); threads > 64 && threads < 512 && *threads % 32 != 0)
            reporter.add({.message = fmt::format("`NCCL_NTHREADS` is {}, not a multiple of 32", *threads),
                          .where = spanOf(view, "NCCL_NTHREADS"),
                          .effect = "NCCL uses 512",
                          .fix = fixByRemoving("NCCL_NTHREADS")});
        const auto threads = std::clamp<std::int64_t>(view.integer("NCCL_SOCKET_NTHREADS").value_or(1), 1, 16);
        if (const auto sockets = view.integer("NCCL_NSOCKS_PERTHREAD"); sockets <= 64 && sockets > 64 / threads)
            reporter.add(
                {.message = fmt::format("{} threads with {} sockets each exceed NCCL's 64 sockets", threads, *sockets),
                 .where = spanOf(view, "NCCL_NSOCKS_PERTHREAD"),
                 .effect = "NCCL lowers the sockets per thread",
                 .fix = fixBySetting("use", "NCCL_NSOCKS_PERTHREAD", std::to_string(64 / threads))});
    }
}

void checkValueComputed(const PredictedJob& predicted, Reporter& reporter) {
    Names computed;
    for (const View& view : predicted.environments())
        for (const auto& [name, variable] : view.environment->variables)
            if (const Variable* known = findVariable(name); !variable.text && known &&
                                                            known->type != Variable::Type::Path &&
                                                            (known->library == "NCCL" || known->library == "UCX"))
                computed.push_back(name);
    sortUnique(computed);
    if (!computed.empty())
        reporter.unchecked(fmt::format("{} will be known only when the job runs", quotedList(computed)));
}

void checkSettingsUnread(const PredictedJob& predicted, Reporter& reporter) {
    for (const View& view : predicted.environments()) {
        const auto* file = view.variable("NCCL_CONF_FILE");
        const auto isThatFile = [&](const Setting& line) { return line.nameSpan.file == file->text; };
        if (file && file->text != "" && std::ranges::none_of(view.environment->fromNodeFiles, isThatFile))
            reporter.unchecked(
                "the file that `NCCL_CONF_FILE` names was not read; check it by itself, as an nccl.conf");
        const auto* folder = view.variable("UCX_CONFIG_DIR");
        const auto isInThatFolder = [&](const Setting& line) {
            return line.nameSpan.file == folder->text.value_or("") + "/ucx.conf";
        };
        if (folder && std::ranges::none_of(view.environment->fromNodeFiles, isInThatFolder))
            reporter.unchecked(
                "the ucx.conf in the folder that `UCX_CONFIG_DIR` names was not read; check it by itself");
    }
    for (const Input& input : predicted.job().inputs)
        if (input.fate == Input::Fate::NotGiven)
            reporter.unchecked(input.reason);
}

std::optional<Finding> malformed(const PredictedJob& predicted, const Setting& setting) {
    const Variable* variable = parsedByNccl(setting);
    const auto flaw = variable ? findMalformed(*variable, *setting.value, predicted.nccl()) : std::nullopt;
    if (!flaw)
        return std::nullopt;
    Finding finding{
        .severity = flaw->severity,
        .message = fmt::format("{} {}", quote(setting.name), flaw->problem),
        .where = spanOf(setting),
        .effect = flaw->effect,
    };
    if (flaw->meant) {
        finding.fix = fixBySetting("write", setting.name, *flaw->meant);
        finding.fix->safe = flaw->severity == Severity::Note;
    } else if (setting.value->empty() ||
               (setting.name == "NCCL_IB_GID_INDEX" && predicted.nccl().has(picksGidItself))) {
        finding.fix = fixByRemoving(setting.name);
    }
    return finding;
}

void checkValueInvalid(const PredictedJob& predicted, Reporter& reporter) {
    checkValueComputed(predicted, reporter);
    checkSettingsUnread(predicted, reporter);
    checkEachValue(predicted, reporter, malformed);
}

std::optional<Finding> tooFewRetries(const PredictedJob&, const Setting& setting) {
    constexpr int shortestSensibleTimeout = 10; // 4 ms
    const auto value = parseNumber(*setting.value);
    const bool isHasty = setting.name == "NCCL_IB_TIMEOUT" && value > 0 && value < shortestSensibleTimeout;
    if (!isHasty && !(setting.name == "NCCL_IB_RETRY_CNT" && value == 0))
        return std::nullopt;
    return Finding{.message = isHasty ? fmt::format("`NCCL_IB_TIMEOUT={}` waits only {:.0f} us for each packet", *value,
                                                    4.096 * (1 << *value))
                                      : "`NCCL_IB_RETRY_CNT=0` allows no retry",
                   .where = spanOf(setting),
                   .effect = "a moment of congestion may end the job with completion error 12",
                   .fix = fixByRemoving(setting.name)};
}

void checkRetriesTooFew(const PredictedJob& predicted, Reporter& reporter) {
    checkEachValue(predicted, reporter, tooFewRetries);
}

// NCCL's own complaint names no variable that Weft reads.
bool isItsComplaint(const Finding& cause, const Finding& effect) {
    return hasText(cause.variable, "CCL_") && effect.variable.empty();
}

bool spoilsRetries(const Finding& cause, const Finding& effect) {
    return cause.variable == "NCCL_IB_RETRY_CNT" && ranOutOfRetries(effect);
}

bool spoilsQueuePair(const Finding& cause, const Finding&) {
    return cause.variable.starts_with("NCCL_IB_") && cause.variable != "NCCL_IB_RETRY_CNT" &&
           cause.variable != "NCCL_IB_TIMEOUT";
}

} // namespace

const Rule rules::valueInvalid{
    .text = {"value-invalid", "A value is malformed, or not one that NCCL understands",
             "NCCL rejects almost nothing. Numbers are read like C's strtoll, so `4M` is 4, and `true` is 0, or from "
             "2.32 the default. In a list, "
             "`^` and `=` count only at the very start, and spaces, quotes and wildcards become part of a name. Level "
             "names must be in upper case. From 2.24 an unknown word in NCCL_ALGO or NCCL_PROTO stops the job.",
             "export NCCL_IB_HCA='^=mlx5_4,^=mlx5_9'", "export NCCL_IB_HCA='^=mlx5_4,mlx5_9'"},
    .onJob = {checkValueInvalid},
    .onLog = {Stage::Settings, logs::checkValues},
    .leadsTo = {Lead(&valueInvalid, isItsComplaint), Lead(&ifnameNoMatch, isOfIfname), Lead(&hcaNoMatch, isOfHcaList),
                Lead(&hcaMixedLinkLayer, isOfHcaList), Lead(&hcaRateMismatch, isOfHcaList),
                Lead(&socketFallback, isOfHcaList), Lead(&startFails, isOfHcaList), Lead(&qpConnectFailed, isOfHcaList),
                Lead(&completionError, isOfHcaList)}};

const Rule rules::retriesTooFew{.text = {"retries-too-few", "The transport gives up on a packet almost at once",
                                         "A packet is given up after 4.096 us x 2^NCCL_IB_TIMEOUT, times "
                                         "NCCL_IB_RETRY_CNT. The defaults allow many seconds.",
                                         "export NCCL_IB_TIMEOUT=5", "export NCCL_IB_TIMEOUT=22"},
                                .onJob = {checkRetriesTooFew, Needs::Job, Scope::OnFabric, Library::Nccl},
                                .leadsTo = {&completionError}};

const Rule rules::valueOutOfRange{
    .text =
        {"value-out-of-range", "A number is outside what NCCL or the adapter accepts",
         "NCCL passes queue-pair settings to the adapter unchecked, and the adapter's fields are narrow. The retry "
         "count has three bits, so 8 means no retries at all. The timeout is an exponent from 0 to 31, not seconds.",
         "export NCCL_IB_RETRY_CNT=10", "export NCCL_IB_RETRY_CNT=7"},
    .onJob = {checkValueOutOfRange},
    .leadsTo = {Lead(&completionError, spoilsRetries), Lead(&qpConnectFailed, spoilsQueuePair)},
    .harm = Harm::Survivable};

} // namespace weft
