#include "verify/KubeExecutor.h"

#include "base/Decode.h"
#include "base/Embedded.h"
#include "base/Shell.h"
#include "base/Words.h"
#include "base/Write.h"
#include "export/Claims.h"
#include "export/PodTemplate.h"
#include "export/Writers.h"

#include <fmt/format.h>

#include <filesystem>

namespace weft::verify {
namespace {

// For Pods to be scheduled and to pull their image.
constexpr Seconds timeToStartPods{900};
constexpr std::size_t largestJobLog = 1024 * mebibyte;

// A name of its own for each test, which stays the same from one climb to the next.
std::string jobNameOf(std::string_view kind, const std::string& content) {
    std::uint32_t hash = 2166136261U;
    for (const char c : content)
        hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
    return fmt::format("weft-{}-{:08x}", kind.substr(0, kind.find('-')), hash);
}

void setAnswer(ResolvedPlan& resolved, const std::string& id, const std::string& answer) {
    std::erase_if(resolved.questions, [&id](const Question& question) { return question.id == id; });
    resolved.questions.push_back({.id = id, .answer = answer});
}

ResolvedPlan pinnedTo(const TestedNodes& tested, const Members& members, const std::string& name) {
    ResolvedPlan resolved = tested.resolved;
    resolved.pinned.clear();
    resolved.excluded.clear();
    resolved.domainLabel.clear();
    resolved.notes.clear();
    for (const std::size_t member : members) {
        const Node& node = *tested.members[member].node;
        const auto label = node.labels.find("kubernetes.io/hostname");
        resolved.pinned.push_back(label == node.labels.end() ? node.jobName() : label->second);
    }
    setAnswer(resolved, "name", name);
    setAnswer(resolved, "nodes", std::to_string(members.size()));
    setAnswer(resolved, "keep-together", "");
    return resolved;
}

// A Pod has a name in DNS once it runs, so each waits for the names of the others. It outlasts its own tests, since
// they may still be testing against it.
Lines podProcess(const TestedNodes& tested, const Script& script, std::size_t member, const std::string& name) {
    Names peers;
    for (const std::size_t other : script.members)
        peers.push_back(fmt::format("n{}", other));
    Lines code{fmt::format("for peer in {}; do", join(peers, " ")),
               R"(    until getent hosts "$peer.$WEFT_SERVICE" >/dev/null; do sleep 2; done)", "done",
               "bash -c " + shellWord(replaceAll(script.text, "\nsettings=", "\npatience=60\nsettings=")),
               fmt::format("sleep {}", script.limit.count())};
    Lines env = envItem("WEFT_NODE", tested.members[member].name).add(envItem("WEFT_SERVICE", name));
    for (const Instruction& one : splitSettings(tested.resolved).listed)
        if (one.early)
            env.add(envItem(one.name, one.values[0].value));
    return Lines{"env:"}.add(env, 2).add("command: [bash, -c]").add("args:").add(scriptItem(code), 2);
}

std::string podsManifest(const TestedNodes& tested, const Script& script, const std::string& name) {
    ResolvedPlan resolved = pinnedTo(tested, script.members, name);
    const Names nodes = resolved.pinned;
    const std::string label = jobLabel(resolved);
    Lines text = claimObjects(resolved).add(objectHead(resolved, "v1", "Service", false));
    text.add({"spec:", "  clusterIP: None", "  selector:", "    " + label});
    for (std::size_t i = 0; i < script.members.size(); ++i) {
        const std::string host = fmt::format("n{}", script.members[i]);
        resolved.pinned = {nodes[i]};
        text.add("---").add(objectHead(resolved, "v1", "Pod", true, "-" + host));
        text.add(networkAnnotations(resolved), 2);
        text.add({"spec:", "  restartPolicy: Never", "  hostname: " + host, "  subdomain: " + name,
                  "  terminationGracePeriodSeconds: 1",
                  fmt::format("  activeDeadlineSeconds: {}", (timeToStartPods + script.limit).count())});
        text.add(fabricPodSpec(resolved, "main", podProcess(tested, script, script.members[i], name)), 2);
    }
    return text.text();
}

std::string mpiJobManifest(const TestedNodes& tested, const Ranks& ranks, const std::string& name) {
    ResolvedPlan resolved = pinnedTo(tested, ranks.members, name);
    setAnswer(resolved, "command", shellWords({"bash", "-c", ranks.code}));
    resolved.instances.front().command = resolved.words("command");
    setAnswer(resolved, "launcher", "tasks");
    setAnswer(resolved, "preflight", "no");
    const std::string limit =
        fmt::format("  runPolicy:\n    activeDeadlineSeconds: {}\n", (timeToStartPods + ranks.limit).count());
    return replaceAll(writeMpiJob(resolved)->text, "  runPolicy:\n", limit);
}

} // namespace

std::optional<std::string> KubeExecutor::logOf(const std::string& job, std::string_view kind, Seconds limit,
                                               const std::function<std::string()>& manifest) {
    const auto stem = std::filesystem::path(m_folder) / "jobs" / job;
    std::error_code ignored;
    if (std::filesystem::exists(stem.string() + ".out", ignored)) {
        const auto text = readFile(stem.string() + ".out", largestJobLog).map(cleanPaste);
        if (text)
            return *text;
        m_trouble = text.error();
        return std::nullopt;
    }
    std::filesystem::create_directories(stem.parent_path(), ignored);
    // A job's name follows from its test, so one that is there is this one, perhaps fitted to the site by hand.
    const std::string file = stem.string() + ".yaml";
    if (const auto written = std::filesystem::exists(file, ignored) ? Result<void>() : writeRecord(file, manifest());
        !written)
        m_trouble = written.error();
    if (std::filesystem::exists(stem.string() + ".why", ignored))
        m_unstarted.push_back(fmt::format("jobs/{}.why", job));
    m_waiting.push_back(fmt::format("run {} {} {}", job, (timeToStartPods + limit).count(), kind));
    return std::nullopt;
}

Executor::Causes KubeExecutor::run(const Script& script, const std::stop_token& /*stop*/, const OnLine& onLine) {
    const std::string name = jobNameOf(script.name, script.name + script.text);
    const auto log = logOf(name, fmt::format("pods {}", script.members.size()), script.limit,
                           [&] { return podsManifest(m_tested, script, name); });
    const std::string text = log.value_or("");
    std::ranges::for_each(splitLines(text), onLine);
    Causes causes;
    for (const std::size_t member : script.members)
        causes[member] =
            log ? fmt::format("its Pod did not start or finish; see jobs/{}.out", name) : std::string(notRunYet);
    return causes;
}

remote::Outcome KubeExecutor::launch(const Ranks& ranks, const std::stop_token& /*stop*/) {
    const std::string name = jobNameOf(ranks.name, ranks.name + join(m_tested.namesOf(ranks.members), ",") +
                                                       m_tested.settingsText() + ranks.code);
    auto log = logOf(name, "launcher", ranks.limit, [&] { return mpiJobManifest(m_tested, ranks, name); });
    if (!log || trim(*log).empty())
        return remote::Outcome::failed(std::string(log ? "its log is empty" : notRunYet));
    return {.output = std::move(*log)};
}

Result<int> KubeExecutor::finish(Names& notes) const {
    if (m_trouble)
        return fail(*m_trouble);
    if (!m_unstarted.empty())
        notes.push_back(fmt::format("{} did not start when last tried; see {}{}", counted(m_unstarted.size(), "job"),
                                    m_unstarted.front(), m_unstarted.size() > 1 ? " and its like" : ""));
    const std::string text = fmt::format("{}\nnamespace={}\n{}\n", *embedded("resources/run-jobs.sh"),
                                         shellWord(m_tested.resolved.answer("namespace")), join(m_waiting, "\n"));
    const std::string file = std::filesystem::path(m_folder) / kubeScriptName;
    return writeFile(file, sealed(text, Product::Instructions), true).map([&](const Written& written) {
        if (!written.note.empty())
            notes.push_back(written.note);
        return static_cast<int>(m_waiting.size());
    });
}

} // namespace weft::verify
