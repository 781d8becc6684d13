#include "run/PodOutput.h"

#include "base/Json.h"

#include <fmt/format.h>

#include <sstream>

namespace weft::run {
namespace {

struct WorkloadKind {
    std::string_view kind;
    std::string_view success;  // the condition; none for a server, which runs until it is deleted
    std::string_view podLabel; // that holds its name; without one, its selector finds the Pods
};

constexpr WorkloadKind workloadKinds[] = {{"Pod"},
                                          {"Job", "Complete", "job-name"},
                                          {"JobSet", "Completed", "jobset.sigs.k8s.io/jobset-name"},
                                          {"TrainJob", "Complete", "jobset.sigs.k8s.io/jobset-name"},
                                          {"MPIJob", "Succeeded", "training.kubeflow.org/job-name"},
                                          {"PyTorchJob", "Succeeded", "training.kubeflow.org/job-name"},
                                          {"LeaderWorkerSet", "", "leaderworkerset.sigs.k8s.io/name"},
                                          {"Deployment"},
                                          {"StatefulSet"}};

// Why a container waits, where waiting does not help.
constexpr std::string_view lastingWaits[] = {"InvalidImageName", "ErrImageNeverPull"};

const Json& memberAt(const Json& object, const char* path) {
    static const Json missing;
    const Json::json_pointer pointer(path);
    return object.contains(pointer) ? object.at(pointer) : missing;
}

std::string textAt(const Json& object, const char* path) {
    const Json& member = memberAt(object, path);
    return member.is_string() ? member.get<std::string>() : "";
}

int numberAt(const Json& object, const char* path) {
    const Json& member = memberAt(object, path);
    return member.is_number_integer() ? member.get<int>() : 0;
}

// kubectl prints one object, a list, or several objects in a row.
Result<std::vector<Json>> objectsIn(const std::string& output) {
    std::vector<Json> objects;
    std::istringstream input(output);
    try {
        for (Json next; (input >> std::ws).good() && input >> next;) {
            if (next.contains("items"))
                objects.insert(objects.end(), next["items"].begin(), next["items"].end());
            else
                objects.push_back(next);
        }
    } catch (const Json::exception&) {
        return fail("kubectl's answer is not JSON");
    }
    return objects;
}

const WorkloadKind* kindOfWorkload(const Json& object) {
    const auto* known = std::ranges::find(workloadKinds, textAt(object, "/kind"), &WorkloadKind::kind);
    return known == std::end(workloadKinds) ? nullptr : known;
}

std::string resourceOf(const Json& object) {
    const std::string version = textAt(object, "/apiVersion");
    return fmt::format("{}{}/{}", lower(textAt(object, "/kind")),
                       hasText(version, "/") ? "." + version.substr(0, version.find('/')) : "",
                       textAt(object, "/metadata/name"));
}

const Json* conditionOf(const Json& object, std::string_view type, std::string_view status = "True") {
    for (const Json& condition : memberAt(object, "/status/conditions"))
        if (textAt(condition, "/type") == type && textAt(condition, "/status") == status)
            return &condition;
    return nullptr;
}

std::string reasonIn(const Json& holder) {
    const std::string reason = textAt(holder, "/reason");
    const std::string message = textAt(holder, "/message");
    return printable(message.empty() || reason.empty() ? message + reason : fmt::format("{} ({})", message, reason));
}

std::vector<Json> containersOf(const Json& pod) {
    std::vector<Json> all;
    for (const char* list : {"/status/initContainerStatuses", "/status/containerStatuses"})
        all.insert(all.end(), memberAt(pod, list).begin(), memberAt(pod, list).end());
    return all;
}

struct WorkloadState {
    Phase phase = Phase::Waiting;
    std::string reason;
};

WorkloadState stateOfPod(const Json& pod) {
    const std::string phase = textAt(pod, "/status/phase");
    const std::string name = printable(textAt(pod, "/metadata/name"));
    if (phase == "Succeeded")
        return {Phase::Completed};
    if (const Json* evicted = conditionOf(pod, "DisruptionTarget"); phase == "Failed")
        return {Phase::Failed, reasonIn(evicted ? *evicted : memberAt(pod, "/status"))};
    if (const Json* unplaced = conditionOf(pod, "PodScheduled", "False"))
        return {Phase::Waiting, fmt::format("{}: {}", name, reasonIn(*unplaced))};
    for (const Json& container : containersOf(pod))
        if (const Json& wait = memberAt(container, "/state/waiting"); wait.contains("reason"))
            return {contains(lastingWaits, textAt(wait, "/reason")) ? Phase::Stuck
                    : phase == "Running"                            ? Phase::Running
                                                                    : Phase::Waiting,
                    fmt::format("{}: {}", name, reasonIn(wait))};
    if (phase == "Running")
        return {Phase::Running};
    return {Phase::Waiting, name + (textAt(pod, "/spec/nodeName").empty() ? " has no node yet" : " is starting")};
}

// One part that cannot start holds up the rest, and a failure comes before a success.
WorkloadState foremostOf(const std::vector<WorkloadState>& states) {
    constexpr Phase order[] = {Phase::Stuck,  Phase::Waiting,   Phase::Running,
                               Phase::Failed, Phase::Cancelled, Phase::Completed};
    return *std::ranges::min_element(states, {}, [&order](const WorkloadState& state) {
        return std::pair(std::ranges::find(order, state.phase) - std::begin(order), state.reason.empty());
    });
}

WorkloadState stateOfWorkload(const Json& object, const WorkloadKind& kind, const std::vector<Json>& pods) {
    if (kind.kind == "Pod")
        return stateOfPod(object);
    if (const Json* failure = conditionOf(object, "Failed"))
        return {Phase::Failed, reasonIn(*failure)};
    if (!kind.success.empty() && conditionOf(object, kind.success))
        return {Phase::Completed};
    if (conditionOf(object, "Suspended") || memberAt(object, "/spec/suspend") == true ||
        memberAt(object, "/spec/runPolicy/suspend") == true)
        return {Phase::Waiting, "it is suspended until a queue admits it"};
    if (pods.empty())
        return {Phase::Waiting, "no Pod has been made for it yet"};
    std::vector<WorkloadState> states;
    std::ranges::transform(pods, std::back_inserter(states), stateOfPod);
    const WorkloadState state = foremostOf(states);
    return state.phase < Phase::Completed ? state : WorkloadState{Phase::Running};
}

// How kubectl finds its Pods; empty if it cannot.
std::string selectionOf(const Json& object, const WorkloadKind& kind) {
    if (kind.kind == "Pod")
        return textAt(object, "/metadata/name");
    Names labels;
    if (kind.podLabel.empty())
        for (const auto& [label, value] : memberAt(object, "/spec/selector/matchLabels").items())
            labels.push_back(label + "=" + textAt(value, ""));
    else
        labels.push_back(fmt::format("{}={}", kind.podLabel, textAt(object, "/metadata/name")));
    return labels.empty() ? "" : "--selector=" + join(labels, ",");
}

Result<std::vector<Json>> podsOf(const Json& object, const WorkloadKind& kind, const JobRun& run,
                                 Connection& connection) {
    if (kind.kind == "Pod")
        return std::vector<Json>(1, object);
    const std::string selection = selectionOf(object, kind);
    if (selection.empty())
        return std::vector<Json>();
    auto pods = connection
                    .ask(kubectlCommand(run.access, textAt(object, "/metadata/namespace"),
                                        {"get", "pods", selection, "--output=json"}))
                    .and_then(objectsIn);
    // An earlier workload of the same name may have left some.
    if (pods)
        std::erase_if(*pods, [&object](const Json& pod) {
            return textAt(pod, "/metadata/creationTimestamp") < textAt(object, "/metadata/creationTimestamp");
        });
    return pods;
}

void takePod(const Json& pod, JobRun& run, std::vector<StartedContainer>& started) {
    const std::string name = textAt(pod, "/metadata/name");
    if (const std::string node = textAt(pod, "/spec/nodeName"); !node.empty()) {
        run.nodes.push_back(node);
        run.nodeOfPod[name] = node;
        if (const std::string host = textAt(pod, "/spec/hostname"); !host.empty())
            run.nodeOfPod[host] = node;
    }
    for (const Json& container : containersOf(pod)) {
        const Json& end = memberAt(container, "/state/terminated");
        const int restarts = numberAt(container, "/restartCount");
        if (const int status = numberAt(end, "/exitCode"); status != 0 && !run.exitCode)
            run.exitCode = status;
        if (end.is_object() || memberAt(container, "/state/running").is_object() ||
            memberAt(container, "/lastState/terminated").is_object())
            started.push_back({textAt(pod, "/metadata/namespace"), name, textAt(pod, "/metadata/uid"),
                               textAt(container, "/name"), restarts, end.is_object()});
    }
}

class KubeQueue final : public Queue {
public:
    // Applying a Job that has finished would run nothing.
    Names command(const Submission& job) const override {
        return kubectlCommand(job.access, "", {"create", "--output=json", "--filename=-"});
    }

    // The current context may change while the job runs.
    Result<Names> prepare(Submission& job, Connection& connection) const override {
        if (!job.access.kube.context.empty())
            return Names();
        return connection.run({"kubectl", "config", "current-context"}).map([&job](const remote::Outcome& outcome) {
            job.access.kube.context = outcome.succeeded() ? trim(outcome.output) : "";
            return Names();
        });
    }

    Result<Receipt> submit(const Submission& job, Connection& connection, JobRun& run) const override {
        const auto outcome = connection.commit(command(job), job.text);
        const auto made = outcome.and_then([](const remote::Outcome& done) { return objectsIn(done.output); });
        if (!made)
            return fail(made.error());
        Names resources;
        for (const Json& object : *made) {
            resources.push_back(resourceOf(object));
            if (kindOfWorkload(object))
                run.workloads.push_back(
                    {resources.back(), textAt(object, "/metadata/namespace"), textAt(object, "/metadata/uid")});
        }
        Names words{wordsOf(*outcome)};
        if (hasText(outcome->errors, "AlreadyExists"))
            words.emplace_back("What was there stays as it was. `kubectl delete -f` with the job's file removes it.");
        if (run.workloads.empty() && !resources.empty())
            words.push_back(fmt::format("It made {}, and nothing that Weft can follow.", quotedList(resources)));
        std::erase(words, "");
        if (!run.workloads.empty())
            run.id = baseName(run.workloads.front().resource);
        return Receipt{!run.workloads.empty(), join(words, "\n")};
    }

    Result<void> refresh(JobRun& run, Connection& connection, LastLines* between) const override {
        std::vector<WorkloadState> states;
        std::vector<StartedContainer> started;
        std::vector<std::pair<std::string, std::vector<StartedContainer>>> parts; // of each workload
        for (const Workload& workload : run.workloads) {
            const auto object = objectOf(workload, run, connection);
            const WorkloadKind* kind = object ? kindOfWorkload(*object) : nullptr;
            const auto pods = kind ? podsOf(*object, *kind, run, connection) : std::vector<Json>();
            if (!object || !pods)
                return fail(object ? pods.error() : object.error());
            auto& part = parts.emplace_back();
            part.first = kind ? selectionOf(*object, *kind) : "";
            for (const Json& pod : *pods)
                takePod(pod, run, part.second);
            started.insert(started.end(), part.second.begin(), part.second.end());
            states.push_back(kind ? stateOfWorkload(*object, *kind, *pods)
                                  : WorkloadState{Phase::Cancelled, "it was deleted"});
        }
        sortUnique(run.nodes);
        const WorkloadState state = foremostOf(states);
        run.phase = state.phase;
        run.reason = state.reason;
        run.state = state.phase < Phase::Running ? "PENDING" : upper(nameOf(state.phase));
        if (state.phase == Phase::Completed)
            run.exitCode = 0;
        return copyPodOutput(started, run, connection, between).map([&] {
            for (std::size_t i = 0; between && !run.hasEnded() && i < parts.size(); ++i)
                listenToPods(run.workloads[i], parts[i].first, parts[i].second, run, connection, *between);
        });
    }

    Result<void> cancel(const JobRun& run, Connection& connection) const override {
        for (const Workload& workload : run.workloads) {
            const auto deleted = objectOf(workload, run, connection).and_then([&](const Json& object) {
                const Names words{"delete", workload.resource, "--ignore-not-found", "--wait=false"};
                return object.is_null() ? std::string()
                                        : connection.ask(kubectlCommand(run.access, workload.inNamespace, words));
            });
            if (!deleted)
                return fail(deleted.error());
        }
        return {};
    }

private:
    // Null when it is gone, or another has its name.
    static Result<Json> objectOf(const Workload& workload, const JobRun& run, Connection& connection) {
        const Names words{"get", workload.resource, "--ignore-not-found", "--output=json"};
        return connection.ask(kubectlCommand(run.access, workload.inNamespace, words))
            .and_then(objectsIn)
            .map([&workload](const std::vector<Json>& found) {
                return !found.empty() && textAt(found.front(), "/metadata/uid") == workload.uid ? found.front()
                                                                                                : Json();
            });
    }
};

} // namespace

const Queue& kubeQueue() {
    static const KubeQueue queue;
    return queue;
}

} // namespace weft::run
