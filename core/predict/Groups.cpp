#include "predict/Groups.h"

namespace weft {
namespace {

Group groupOfNodes(std::optional<int> count) { return {count, count ? std::optional(*count > 1) : std::nullopt}; }

// The job shows only some of the nodes, or does not count them.
Group severalNodes(const Job& job) { return {job.nodeCount > 1 ? job.nodeCount : std::nullopt, true}; }

bool runsOnCluster(const Job& job) { return std::ranges::any_of(job.invocations, holdsCluster); }

// An allocation or a Pod has no Ray cluster but one that it starts itself, perhaps in a way that was not read.
bool mayFindRay(const Job& job) {
    const auto mayStartIt = [](const std::string& program) {
        return hasText(program, "ray") || program.ends_with(".sh");
    };
    return job.scheduler == Scheduler::None || job.setting("RAY_ADDRESS") ||
           std::ranges::any_of(job.programs, mayStartIt) ||
           std::ranges::count(job.inputs, Input::Fate::NotGiven, &Input::fate) > 0;
}

// Replicas are ranks only if something tells them of each other, or sets them up for the fabric.
bool showsRanks(const View& view) {
    const Job& job = *view.job;
    const auto joins = [](const auto& variable) {
        const std::string& name = variable.first;
        return name.starts_with("NCCL_IB_") || name.starts_with("NCCL_SOCKET_") || name.starts_with("NCCL_NET") ||
               name.starts_with("UCX_") || name.starts_with("FI_") || name == "MASTER_ADDR" || name == "WORLD_SIZE";
    };
    return job.launcher != Launcher::None || !view.environment->unreadScripts.empty() ||
           job.container->hasRdmaDevices != false || std::ranges::any_of(view.environment->variables, joins);
}

// Compose starts its services on one host, and by default on a network that no other host reaches.
bool isLoneService(const Job& job, const SignReader& signs) {
    return job.format == JobFormat::Compose && job.container->attachment == Attachment::Private &&
           !signs.find({"--*node*", "--*rank*", "--*master*", "--*world*", "--*dist*", "*RANK*=*", "*NODES*=*"});
}

Group groupOfCluster(const Job& job, const ServerSize& size, const SignReader& signs) {
    if (job.nodeCount > 1 || (job.nodeCount && !job.nodesMayBeCopies && !signs.has(size.joinedBy)))
        return groupOfNodes(job.nodeCount);
    return signs.has(size.joinedBy) ? severalNodes(job) : Group();
}

Group groupOfServer(const View& view, const ServerSize& size, const Invocation& server, const SignReader& signs) {
    const Job& job = *view.job;
    Names factors = size.gpus;
    factors.push_back(size.copies);
    const bool isOpen = mayHaveMoreOptions(server, size);
    const auto ranks = isOpen ? std::nullopt : productOf(server, factors);
    const auto nodes = productOf(server, {size.nodes});
    if (nodes > 1)
        return groupOfNodes(static_cast<int>(*nodes));
    if (isDeclaredGroup(job))
        return groupOfNodes(job.nodeCount);
    if (!nodes)
        return job.nodeCount > 1 ? severalNodes(job) : Group();
    const bool fitsItsPod = job.scheduler == Scheduler::Kubernetes && ranks && job.gpusPerNode >= *ranks;
    if (runsOnCluster(job) && !fitsItsPod)
        return job.nodeCount == 1 && !job.nodesMayBeCopies ? groupOfNodes(1) : severalNodes(job);
    if (signs.find(size.joinedBy) && !fitsItsPod)
        return groupOfNodes(job.nodeCount == 1 && job.nodesMayBeCopies ? std::nullopt : nodeCountOf(job));
    if (isOpen && !job.nodesMayBeCopies)
        return groupOfNodes(nodeCountOf(job));
    const std::int64_t gpusHere = std::ssize(items(view.node->gpus));
    // With too few GPUs here, it looks for a Ray cluster that was started apart.
    if (!size.joinedBy.empty() && gpusHere > 0 && ranks > gpusHere && !fitsItsPod && mayFindRay(job))
        return severalNodes(job);
    return {1, false, ranks == 1 && !(job.gpusPerNode > 1), gpusHere > 0 && ranks >= gpusHere};
}

} // namespace

std::optional<int> nodeCountOf(const Job& job) {
    // A lone Pod that is set up for the fabric is one of several, started apart.
    const bool isLonePod = job.container && job.container->runtime == Runtime::Pod && job.nodeCount == 1;
    if (isLonePod && job.launcher != Launcher::Torchrun &&
        (job.container->hasRdmaDevices == true || job.setting("NCCL_IB_HCA")))
        return std::nullopt;
    if (!job.nodeCount && !job.nodes.empty())
        return static_cast<int>(job.nodes.size());
    return job.nodeCount;
}

bool isDeclaredGroup(const Job& job) {
    return job.scheduler == Scheduler::Kubernetes && !job.nodesMayBeCopies && job.nodeCount > 1;
}

std::optional<std::int64_t> productOf(const Invocation& server, const Names& options) {
    constexpr std::int64_t most = 1'000'000;
    std::int64_t product = 1;
    for (const std::string& names : options) {
        const auto given = server.option(names);
        const auto factor = !given ? 1 : given->isKnown ? parseNumber(given->text).value_or(0) : 0;
        if (factor < 1 || product * factor > most)
            return std::nullopt;
        product *= factor;
    }
    return product;
}

bool mayHaveMoreOptions(const Invocation& server, const ServerSize& size) {
    const auto& words = server.arguments;
    for (std::size_t at = 2; at < words.size(); ++at)
        if (!words[at].isKnown && words[at].text.empty() &&
            (!words[at - 1].text.starts_with('-') || hasText(words[at - 1].text, "=")))
            return true;
    const bool isBare = std::ranges::none_of(words, [](const Argument& word) { return word.text.starts_with('-'); });
    return (isBare && !std::ranges::all_of(words, &Argument::isKnown)) || server.option(size.moreOptionsIn);
}

Names factorsOf(const Program& program, const Invocation& server) {
    Names factors = program.size->gpus;
    factors.push_back(program.size->copies);
    if (program.server && !server.option(program.server->copiesShareGpus))
        factors.push_back(program.server->copies);
    return factors;
}

bool nestsIn(const Invocation& server, const Names& factors, std::int64_t nodes) {
    const std::int64_t each = std::max<std::int64_t>(1, productOf(server, factors).value_or(0) / nodes);
    std::int64_t group = 1;
    return std::ranges::all_of(factors, [&](const std::string& factor) {
        group *= each == 1 ? 1 : productOf(server, {factor}).value_or(1);
        return group % each == 0 || each % group == 0;
    });
}

Group groupOf(const View& view, const Program& program, const Invocation& invocation, const SignReader& signs) {
    const Job& job = *view.job;
    if (program.size)
        return program.isCluster ? groupOfCluster(job, *program.size, signs)
                                 : groupOfServer(view, *program.size, invocation, signs);
    if (job.container && ((job.nodesMayBeCopies && job.gpusPerNode == 1) || isLoneService(job, signs)) &&
        !runsOnCluster(job) && !showsRanks(view))
        return groupOfNodes(1);
    return groupOfNodes(nodeCountOf(job));
}

} // namespace weft
