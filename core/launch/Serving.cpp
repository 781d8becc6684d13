#include "launch/Serving.h"

#include "base/Shell.h"
#include "catalog/Servers.h"
#include "launch/Ranks.h"

#include <fmt/format.h>

namespace weft::launch {
namespace {

constexpr int secondsToJoinRay = 1800;

// One node's place in an instance, as shell expressions.
struct Seat {
    std::string rank;
    std::string first;
};

Lines startLine(const Instance& instance, const Names& command, const Seat& seat) {
    const bool isFirst = seat.rank == "0";
    const std::map<std::string, std::string> values{
        {"nodes", std::to_string(instance.nodes)},
        {"rank", seat.rank},
        {"first", seat.first},
        {"first-address", isFirst ? "$" + instance.server->address : seat.first},
        {"meeting-port", "$MASTER_PORT"}};
    Names words{"exec"};
    std::ranges::transform(command, std::back_inserter(words), shellWord);
    for (const std::string& word : instance.nodes > 1 && !instance.usesRay ? instance.server->join : Names()) {
        const std::string filled = fillPlaceholders(word, [&](const std::string& name) { return values.at(name); });
        words.push_back(hasText(filled, "$") ? '"' + filled + '"' : filled);
    }
    // An option stays on one line with its value.
    Names pairs;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const bool isValue = i > 0 && words[i - 1].starts_with("--") && !words[i].starts_with('-');
        (isValue ? pairs.back() : pairs.emplace_back()) += (isValue ? " " : "") + words[i];
    }
    return Lines().command(pairs);
}

std::string rayOptions(const Launch& launch, const Instance& instance) {
    return fmt::format(R"(--node-ip-address="${}" --num-gpus={})", instance.server->address, launch.gpusPerNode);
}

Lines rayHeadCode(const Launch& launch, const Instance& instance) {
    const std::int64_t gpus = launch.gpusPerNode * instance.nodes;
    Lines code{fmt::format(R"(ray start --head --port="$MASTER_PORT" {} || exit)", rayOptions(launch, instance)),
               fmt::format(R"(export RAY_ADDRESS="${}:$MASTER_PORT")", instance.server->address),
               fmt::format("until ray status 2>/dev/null | grep -qF '/{}.0 GPU'; do", gpus)};
    code.add(fmt::format(R"(    [ "$SECONDS" -lt {} ] || {{ echo "weft: Ray has not got its {} GPUs" >&2; exit 1; }})",
                         secondsToJoinRay, gpus));
    return code.add("    sleep 2").add("done");
}

Lines rayWorkerCode(const Launch& launch, const Instance& instance, const Seat& seat) {
    Lines code;
    code.comment("The head may not be up yet.");
    code.command({"until ray start", fmt::format(R"(--address="{}:$MASTER_PORT")", seat.first),
                  rayOptions(launch, instance), "--block; do"});
    return code.add(fmt::format(R"(    [ "$SECONDS" -lt {} ] || exit 1)", secondsToJoinRay))
        .add("    sleep 2")
        .add("done");
}

Lines firstNodeCode(const Launch& launch, const Instance& instance, const std::string& first) {
    Lines code = instance.usesRay && instance.nodes > 1 ? rayHeadCode(launch, instance) : Lines();
    if (!launch.isGivenAddress && instance.port > 0)
        code.add(fmt::format(R"(echo "weft: the {}server will listen on {}://${}:{}")",
                             instance.role.empty() ? "" : instance.role + " ", instance.usesTls ? "https" : "http",
                             instance.server->address, instance.port));
    return code.add(startLine(instance, instance.command, {"0", first}));
}

Lines instanceCode(const Launch& launch, const Instance& instance, const Seat& seat) {
    Lines onFirst = firstNodeCode(launch, instance, seat.first);
    if (instance.nodes == 1)
        return onFirst;
    Lines code{fmt::format(R"(if [ "{}" = 0 ]; then)", seat.rank)};
    code.add(onFirst, 4).add("else");
    code.add(
        instance.usesRay ? rayWorkerCode(launch, instance, seat) : startLine(instance, instance.laterCommand, seat), 4);
    return code.add("fi");
}

} // namespace

Lines ownAddressCode(const Launch& launch, std::string_view nodeName) {
    Names assignments;
    for (const Instance& instance : launch.instances)
        for (const std::string& name : instance.addressVariables)
            assignments.push_back(name + R"(="$address")");
    sortUnique(assignments);
    if (assignments.empty() || launch.isGivenAddress)
        return {};
    Lines code;
    code.comment("Peers are told this node's address on the interface that joins the nodes. Images often lack `ip`.");
    if (std::ranges::count(launch.netdev, "", &Branch::value) > 0)
        code.add(R"sh(interface=$(sed -n 's/^\([^\t]*\)\t00000000\t.*/\1/p' /proc/net/route | head -n 1))sh");
    if (launch.netdev.size() > 1 || !launch.netdev[0].value.empty())
        code.add(byNode(launch.netdev, nodeName, [](const std::string& name) { return "interface=" + name; }));
    code.addCode(R"sh(
        program='import fcntl, socket, sys; name = sys.argv[1].encode().ljust(40, bytes(1))'
        program+='; print(socket.inet_ntoa(fcntl.ioctl(socket.socket(), 0x8915, name)[20:24]))'
        if ! address=$(python3 -c "$program" "$interface" 2>/dev/null); then
            address=$(uname -n)
            echo "weft: found no IPv4 address on $interface, so peers are told the name $address" >&2
        fi)sh");
    assignments.insert(assignments.begin(), "export");
    return code.command(assignments);
}

Lines serverCode(const Launch& launch, std::string_view nodeRank) {
    const Instance& first = launch.instances.front();
    if (launch.instances.size() == 1)
        return instanceCode(launch, first, {std::string(nodeRank), "$MASTER_ADDR"});
    const Instance& second = launch.instances.back();
    Lines code{fmt::format(R"(if [ "{}" -lt {} ]; then)", nodeRank, first.nodes)};
    code.add(instanceCode(launch, first, {std::string(nodeRank), "$MASTER_ADDR"}), 4).add("else");
    if (second.nodes > 1)
        code.add(fmt::format("    node_rank=$(({} - {}))", replaceAll(nodeRank, "$", ""), first.nodes));
    return code.add(instanceCode(launch, second, {"$node_rank", "$DECODE_ADDR"}), 4).add("fi");
}

} // namespace weft::launch
