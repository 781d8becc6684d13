#include "logs/Causes.h"

#include "base/Embedded.h"
#include "base/YamlFile.h"

namespace weft::logs {
namespace {

// The kinds that the tables may name, which are those that some check looks for.
constexpr std::pair<std::string_view, EventKind> namedSigns[] = {
    {"Completion", EventKind::Completion},
    {"QpConnect", EventKind::QpConnect},
    {"QpRetry", EventKind::QpRetry},
    {"MemlockLimit", EventKind::MemlockLimit},
    {"LinkLayerClash", EventKind::LinkLayerClash},
    {"PortDown", EventKind::PortDown},
    {"PortUp", EventKind::PortUp},
    {"GidChanged", EventKind::GidChanged},
    {"ManagerActivity", EventKind::ManagerActivity},
    {"AdapterEvent", EventKind::AdapterEvent},
    {"SpeedChange", EventKind::SpeedChange},
    {"FailedOver", EventKind::FailedOver},
    {"NoVerbsLibrary", EventKind::NoVerbsLibrary},
    {"NoVerbsProvider", EventKind::NoVerbsProvider},
    {"DeviceClosed", EventKind::DeviceClosed},
    {"NoDevice", EventKind::NoDevice},
    {"NoPlugin", EventKind::NoPlugin},
    {"PluginFailed", EventKind::PluginFailed},
    {"NetworkMissing", EventKind::NetworkMissing},
    {"SharpFailed", EventKind::SharpFailed},
    {"NoInterface", EventKind::NoInterface},
    {"ConnectFailed", EventKind::ConnectFailed},
    {"ConnectRetry", EventKind::ConnectRetry},
    {"PeerClosed", EventKind::PeerClosed},
    {"Cuda", EventKind::Cuda},
    {"Xid", EventKind::Xid},
    {"HostAdvice", EventKind::HostAdvice},
    {"VersionClash", EventKind::VersionClash},
    {"SizeMismatch", EventKind::SizeMismatch},
    {"BadValue", EventKind::BadValue},
    {"NoAlgorithm", EventKind::NoAlgorithm},
    {"UcxNoDevice", EventKind::UcxNoDevice},
    {"UcxNoTransport", EventKind::UcxNoTransport},
    {"UcxBadValue", EventKind::UcxBadValue},
    {"UcxNothingLeft", EventKind::UcxNothingLeft},
    {"UcxNotOpened", EventKind::UcxNotOpened},
    {"UcxUnreachable", EventKind::UcxUnreachable},
    {"UcxLinkLocalPeer", EventKind::UcxLinkLocalPeer},
    {"UcxUnusedName", EventKind::UcxUnusedName},
    {"GlooLoopback", EventKind::GlooLoopback},
    {"GlooMesh", EventKind::GlooMesh},
    {"Preflight", EventKind::Preflight},
    {"Laggard", EventKind::Laggard},
    {"OutOfMemory", EventKind::OutOfMemory},
    {"Exception", EventKind::Exception},
    {"Timeout", EventKind::Timeout},
    {"TimeLimit", EventKind::TimeLimit},
    {"Failure", EventKind::Failure},
    {"Aftermath", EventKind::Aftermath},
    {"Abort", EventKind::Abort},
    {"Diagnostic", EventKind::Diagnostic},
    {"Hint", EventKind::Hint},
    {"Invented", EventKind::Invented},
    {"Warning", EventKind::Warning},
};

constexpr std::string_view weightNames[] = {"fatal", "survivable", "symptom", "slows", "remark"};
constexpr std::string_view factNames[] = {"memlock-lifted", "shm-ample",          "open-files-raised", "unset",
                                          "runs",           "peer-memory-loaded", "gpudirect-unused",  "acs-off",
                                          "mtus-agree",     "infiniband",         "gids-routable",     "ports-active",
                                          "was-running",    "ranks-met"};

EventKind readSign(const YamlFile& yaml, const YAML::Node& scalar) {
    const auto* found = std::ranges::find(namedSigns, yaml.text(scalar), [](const auto& sign) { return sign.first; });
    if (found == std::end(namedSigns))
        yaml.reject(scalar, "no check looks for this kind of event");
    return found->second;
}

// What `row` leaves out stays as in `said`.
Explanation readExplanation(const YamlFile& yaml, const YAML::Node& row, Explanation said) {
    yaml.read(row, "rule", said.rule);
    yaml.read(row, "message", said.message);
    yaml.read(row, "effect", said.effect);
    yaml.read(row, "fix", said.fix);
    said.quotesLine = yaml.flag(row, "quote", said.quotesLine);
    if (row["weight"])
        said.weight = static_cast<Weight>(yaml.oneOf(row["weight"], weightNames));
    std::vector<Alternative> alternatives;
    for (const YAML::Node& other : yaml.list(row["unless"])) {
        yaml.allowKeys(other, {"fact", "rule", "weight", "message", "effect", "fix"});
        const std::string fact = yaml.require(other, "fact");
        const auto words = splitWords(fact);
        const auto* known = std::ranges::find(factNames, words.at(0));
        if (known == std::end(factNames))
            yaml.reject(other, "unknown fact " + quote(fact));
        alternatives.push_back({static_cast<Fact>(known - std::begin(factNames)), Names(words.begin() + 1, words.end()),
                                readExplanation(yaml, other, said)});
    }
    said.unless = std::move(alternatives);
    return said;
}

Cause readCause(const YamlFile& yaml, const YAML::Node& row) {
    Cause cause{.name = yaml.require(row, "name"),
                .source = yaml.require(row, "source"),
                .phrases = {yaml.texts(row["warn"]), yaml.texts(row["anywhere"]), yaml.texts(row["info"]),
                            yaml.texts(row["other"])},
                .usual = readExplanation(yaml, row, {})};
    yaml.read(row, "from", cause.from);
    yaml.read(row, "normal", cause.normal);
    cause.sign = row["sign"]            ? readSign(yaml, row["sign"])
                 : cause.normal.empty() ? EventKind::Stated
                                        : EventKind::Harmless;
    for (const YAML::Node& code : yaml.list(row["code"]))
        cause.codes.push_back(static_cast<int>(yaml.number(code)));
    for (const auto& [number, words] : yaml.entries(row["errno"])) {
        cause.errors.emplace_back(parseNumber(number).value_or(0), yaml.text(words));
        if (cause.usual.weight || row["sign"])
            cause.phrases.warn.push_back(yaml.text(words));
    }
    return cause;
}

std::vector<Cause> readCauses() {
    const Names keys{"name",   "source",  "sign",     "code", "errno", "from",   "outranks",
                     "yields", "warn",    "anywhere", "info", "other", "normal", "weight",
                     "rule",   "message", "effect",   "fix",  "quote", "unless"};
    auto files = embeddedUnder("resources/logs/");
    std::ranges::sort(files, {}, &EmbeddedFile::path);
    std::vector<Cause> first;
    std::vector<Cause> usual;
    std::vector<Cause> last;
    for (const EmbeddedFile& file : files) {
        const YamlFile yaml(file.text, std::string(file.path));
        for (const YAML::Node& row : yaml.list(yaml.root()["causes"])) {
            yaml.allowKeys(row, keys);
            auto& tier = yaml.flag(row, "outranks", false) ? first : yaml.flag(row, "yields", false) ? last : usual;
            tier.push_back(readCause(yaml, row));
        }
    }
    std::ranges::move(usual, std::back_inserter(first));
    std::ranges::move(last, std::back_inserter(first));
    return first;
}

} // namespace

std::span<const Cause> allCauses() {
    static const std::vector<Cause> causes = readCauses();
    return causes;
}

const Cause& causeNamed(std::string_view name) {
    const auto found = std::ranges::find(allCauses(), name, &Cause::name);
    if (found == allCauses().end())
        throw std::logic_error("resources/logs has no cause " + quote(name));
    return *found;
}

const Cause* causeOf(EventKind sign, std::optional<int> code) {
    static const auto known = [] {
        std::map<std::pair<EventKind, std::optional<int>>, const Cause*> all;
        for (const Cause& cause : allCauses()) {
            if (cause.codes.empty())
                all[{cause.sign, std::nullopt}] = &cause;
            for (const int own : cause.codes)
                all[{cause.sign, own}] = &cause;
        }
        return all;
    }();
    const auto found = known.find({sign, code});
    return found != known.end() ? found->second : code ? causeOf(sign) : nullptr;
}

} // namespace weft::logs
