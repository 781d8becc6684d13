#include "collect/ProbeRun.h"
#include "import/Kubernetes.h"

#include <fmt/format.h>

namespace weft::probing {
namespace {

Result<KubernetesObjects> getObjects(const remote::CommandHost& commandHost, const KubeOptions& kube, Names arguments) {
    arguments.insert(arguments.begin(), {"get", "--output=json"});
    return commandHost.ask(kubectlCommand(kube, arguments)).and_then([](const std::string& text) {
        return readKubernetesJson(text, "kubectl's output");
    });
}

// A user who may not list all namespaces may still list their own.
void readAttachments(ProbeRun& run, const remote::CommandHost& commandHost) {
    const std::string kind = "network-attachment-definitions.k8s.cni.cncf.io";
    auto objects = getObjects(commandHost, run.plan().kube, {kind, "--all-namespaces"});
    if (!objects && hasText(objects.error().message, "Forbidden"))
        objects = getObjects(commandHost, run.plan().kube, {kind});
    if (objects)
        run.setAttachments(std::move(objects->attachments));
    else if (hasText(objects.error().message, "doesn't have a resource type"))
        run.setAttachments({});
    else
        run.status("cannot list network attachments: " + objects.error().text());
}

struct PodListing {
    std::string node;
    std::string phase;
};

Result<std::map<std::string, PodListing>> listPods(const remote::CommandHost& commandHost, const NodeAccess& plan) {
    Names arguments{"get", "pods", "--no-headers", "--ignore-not-found",
                    "--output=custom-columns=NAME:.metadata.name,NODE:.spec.nodeName,PHASE:.status.phase"};
    if (plan.hosts.empty())
        arguments.push_back("--selector=" + plan.kube.selector);
    arguments.insert(arguments.end(), plan.hosts.begin(), plan.hosts.end());
    const auto listing = commandHost.ask(kubectlCommand(plan.kube, arguments));
    if (!listing)
        return fail("cannot list Pods: " + listing.error().message);
    std::map<std::string, PodListing> pods;
    for (const std::string_view line : splitLines(*listing))
        if (const auto words = splitWords(line); words.size() == 3)
            pods[std::string(words[0])] = {std::string(words[1]), std::string(words[2])};
    if (pods.empty() && plan.hosts.empty())
        return fail(fmt::format("no Pod has the labels {} in this namespace", quote(plan.kube.selector)));
    return pods;
}

Result<void> describeNodes(ProbeRun& run, const remote::CommandHost& commandHost) {
    auto objects = getObjects(commandHost, run.plan().kube, {"nodes"});
    if (!objects)
        return fail("cannot list Nodes: " + objects.error().text());
    if (objects->nodes.empty())
        return fail("the cluster has no Nodes");
    readAttachments(run, commandHost);
    Names names;
    for (const Node& node : objects->nodes)
        names.push_back(node.name);
    run.expect(names);
    run.status(
        "no Pod was named, so this is only what the Node objects say; a selector (`--selector`) probes running Pods");
    for (Node& node : objects->nodes) {
        node.seen.via = nameOf(Via::Kubectl);
        for (const char* key : {"netdevs", "hcas"})
            node.unknown.try_emplace(key, "a Node object does not show them: probe a running Pod");
        run.addNode(std::move(node));
    }
    return {};
}

void addClusterFacts(Node& node, const PodListing& pod, const Result<KubernetesObjects>& objects) {
    node.seen.in = Place::Pod;
    node.schedulerName = pod.node;
    if (!objects) {
        node.unknown["allocatable"] = node.unknown["labels"] = objects.error().text();
        return;
    }
    if (const auto found = std::ranges::find(objects->nodes, pod.node, &Node::name); found != objects->nodes.end())
        addKubernetesFacts(node, *found);
}

// For a Pod that does not answer. Nothing until it has been given a Node.
std::optional<Node> nodeUnder(const std::string& name, const PodListing& pod,
                              const Result<KubernetesObjects>& objects) {
    if (pod.node == "<none>")
        return std::nullopt;
    Node node;
    node.name = name;
    node.seen.via = nameOf(Via::Kubectl);
    addClusterFacts(node, pod, objects);
    return node;
}

} // namespace

Names kubectlCommand(const KubeOptions& kube, const Names& arguments) {
    Names command{"kubectl"};
    if (!kube.context.empty())
        command.push_back("--context=" + kube.context);
    if (!kube.inNamespace.empty())
        command.push_back("--namespace=" + kube.inNamespace);
    command.insert(command.end(), arguments.begin(), arguments.end());
    return command;
}

Result<void> probeThroughKubectl(ProbeRun& run, const remote::CommandHost& commandHost) {
    const NodeAccess& plan = run.plan();
    if (plan.hosts.empty() && plan.kube.selector.empty())
        return describeNodes(run, commandHost);
    const auto pods = listPods(commandHost, plan);
    if (!pods)
        return fail(pods.error());
    Names names = plan.hosts;
    if (names.empty()) {
        std::ranges::transform(*pods, std::back_inserter(names), [](const auto& pod) { return pod.first; });
        sortUnique(names);
    }
    run.expect(names);
    const auto objects = getObjects(commandHost, plan.kube, {"nodes"});
    readAttachments(run, commandHost);

    Names running;
    std::vector<Names> commands;
    for (const std::string& name : names) {
        const auto pod = pods->find(name);
        if (pod == pods->end()) {
            run.addFailure(name, "there is no such Pod in this namespace");
            continue;
        }
        if (pod->second.phase != "Running") {
            run.addFailure(name, "the Pod is not running, but " + printable(pod->second.phase),
                           nodeUnder(name, pod->second, objects));
            continue;
        }
        running.push_back(name);
        commands.push_back(kubectlCommand(
            plan.kube, {"exec", "--stdin", "--quiet", "--container=" + plan.kube.container, name, "--", "sh", "-s"}));
    }
    commandHost.runEach(commands, run.request(), [&](std::size_t number, const remote::Outcome& outcome) {
        const std::string& name = running[number];
        const PodListing& pod = pods->at(name);
        run.add(name, outcome, [&](Node& node) { addClusterFacts(node, pod, objects); }, nodeUnder(name, pod, objects));
    });
    return {};
}

} // namespace weft::probing
