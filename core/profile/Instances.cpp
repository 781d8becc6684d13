#include "profile/Instances.h"

#include "catalog/Libraries.h"
#include "profile/CommandLine.h"
#include "profile/ResolvedPlan.h"

#include <fmt/format.h>

namespace weft {
namespace {

bool isSplit(Answers& answers) { return answers.answer("split") == "yes"; }

const Server* serverOf(const CommandLine& command) {
    return command.program() && command.program()->server ? &*command.program()->server : nullptr;
}

bool takesRequests(const CommandLine& command) {
    const Server* server = serverOf(command);
    return server && command.takesOptions() && !command.isStartedAs(server->behindFrontend);
}

std::optional<Library> cacheLibraryOf(const CommandLine& command) {
    const Traffic traffic = command.traffic();
    const Flow* cache = traffic.of(Payload::Cache);
    return cache ? std::optional(cache->library) : std::nullopt;
}

CommandLine prepared(CommandLine command, Names Server::* role, FabricKind fabric) {
    const Server* server = serverOf(command);
    if (role && takesRequests(command)) {
        command.addMissing(server->transfer);
        command.impose(server->*role);
    }
    if (!server || fabric != FabricKind::Efa || cacheLibraryOf(command) != Library::Ucx)
        return command;
    if (command.takesOptions())
        command.refine(server->libfabric);
    for (const auto& [name, value] : server->libfabricVariables)
        command.setVariable(name, value);
    return command;
}

std::int64_t nodesNeededBy(const CommandLine& command, Answers& answers) {
    const auto named = command.program() ? command.option(command.program()->size->nodes) : std::nullopt;
    if (const auto count = parseNumber<std::int64_t>(named.value_or("")); count > 0)
        return *count;
    const auto each = parseNumber<std::int64_t>(answers.answer("gpus-per-node"));
    if (const auto gpus = command.gpus(); gpus && each > 0 && command.namesSize())
        return command.nodesFrom((*gpus + *each - 1) / *each);
    return answers.answer("target") == "lws" && (!command.program() || serverOf(command)) ? 2 : 1;
}

class InstanceResolver {
public:
    InstanceResolver(ResolvedPlan& resolved, std::string target, CommandLine command, std::string role,
                     std::int64_t nodes)
        : m_resolved(resolved), m_target(std::move(target)), m_command(std::move(command)),
          m_server(serverOf(m_command)), m_launcher(resolved.answer("launcher")),
          m_instance{.role = std::move(role), .nodes = nodes} {
        if (m_command.program())
            m_title = m_instance.role.empty() ? m_command.program()->name : "the " + m_instance.role + " server";
    }

    Instance run() && {
        m_instance.port = static_cast<int>(m_resolved.number("port"));
        if (!m_command.problem().empty() && !contains(m_resolved.gaps, m_command.problem()))
            m_resolved.gaps.push_back(m_command.problem());
        checkLauncher();
        checkMpiProgram();
        routeCache();
        if (m_server && m_command.takesOptions() && (m_launcher == "server" || (m_launcher == "once" && spansNodes())))
            startAsServer();
        else if (m_launcher == "once" && m_command.takesOptions())
            checkSize(1);
        m_instance.command = m_command.words();
        std::erase_if(m_instance.addressVariables, [this](const auto& name) { return m_resolved.instruction(name); });
        return std::move(m_instance);
    }

private:
    void note(std::string text) {
        if (!contains(m_resolved.notes, text))
            m_resolved.notes.push_back(std::move(text));
    }

    // Then a copy on each node could not start.
    bool spansNodes() const {
        const auto named = parseNumber(m_command.option(m_command.program()->size->nodes).value_or(""));
        return m_instance.nodes > 1 && !m_command.hasAny(m_server->asksForRay) &&
               (named > 1 || m_command.gpus() > m_resolved.number("gpus-per-node"));
    }

    void checkLauncher() {
        const Program* program = m_command.program();
        if (m_command.launcher() && !m_launcher.empty() && m_launcher != "once")
            m_resolved.gaps.push_back(
                fmt::format("the export starts the ranks itself, so {} would start each many times; leave it out of "
                            "the command, or give `--launcher once`",
                            quote(m_command.launcher()->program)));
        else if (program && program->startsOwnWorkers && (m_launcher == "torchrun" || m_launcher == "tasks"))
            m_resolved.gaps.push_back(fmt::format("{} starts its own workers, so the launcher {} would start it once "
                                                  "for each GPU; leave `--launcher` out",
                                                  program->name, quote(m_launcher)));
        else if (m_launcher == "server" && (!m_server || !m_command.takesOptions()))
            m_resolved.gaps.emplace_back("the launcher `server` needs a command that ends in the arguments of a server "
                                         "that Weft can join, such as `vllm serve`; `once` starts any other");
        else if (m_server && !m_command.takesOptions() && m_instance.nodes > 1)
            note(fmt::format("Weft adds no option inside a script, so the script must join the nodes of {} itself, "
                             "from NODE_RANK, NNODES and MASTER_ADDR.",
                             program->name));
        if (m_instance.role.empty() || takesRequests(m_command) || !m_resolved.words("decode-command").empty())
            return;
        if (m_command.takesOptions())
            m_resolved.objections.emplace_back(
                "Weft cannot tell this program its role; give that in `command` for prefill, and in `decode-command`");
        else
            note("Both servers run the same command, which must take its role from SERVER_ROLE.");
    }

    void checkMpiProgram() {
        const Invocation* program = m_command.mpiProgram();
        if (!program || m_launcher.empty() || m_launcher == "once")
            return;
        const auto gpus = program->option("g ngpus");
        if (m_launcher != "tasks" || (m_target != "slurm" && m_target != "mpijob"))
            m_resolved.objections.push_back(
                fmt::format("{} finds its peers through MPI, so it needs the launcher `tasks` and the target "
                            "`slurm` or `mpijob`; `--launcher once` runs it on each node by itself",
                            quote(program->program)));
        else if (m_command.needsPair() && m_instance.nodes * m_resolved.number("gpus-per-node") != 2)
            m_resolved.objections.push_back(
                fmt::format("{} takes exactly two ranks, and gets one for each GPU", quote(program->program)));
        else if (gpus && parseNumber(gpus->text) > 1 && m_resolved.number("gpus-per-node") > 1)
            m_resolved.objections.push_back(
                fmt::format("{} is started once for each GPU, so give it `-g 1`", quote(program->program)));
    }

    void routeCache() {
        const auto library = cacheLibraryOf(m_command);
        if (m_server && !m_server->nixlAddress.empty() && (library == Library::Ucx || library == Library::Libfabric))
            m_instance.addressVariables.push_back(m_server->nixlAddress);
        if (m_server && library)
            m_instance.addressVariables.push_back(m_server->address);
        if (m_resolved.fabric == FabricKind::Efa && library == Library::Ucx)
            note("The cache is left to UCX, which suits EFA less than NIXL's LIBFABRIC backend does.");
        if (!m_server || m_resolved.fabric != FabricKind::Efa || library != Library::Libfabric)
            return;
        for (const auto& [name, value] : m_server->libfabricVariables)
            if (!m_resolved.instruction(name))
                m_resolved.instructions.push_back({.name = name,
                                                   .values = {{{}, value}},
                                                   .reason = "NIXL reaches EFA through libfabric, and not UCX.",
                                                   .source = m_command.program()->name});
    }

    void startAsServer() {
        m_instance.server = m_server;
        m_instance.usesRay = m_command.hasAny(m_server->asksForRay);
        if (m_instance.nodes > 1)
            join();
        checkSize(m_instance.nodes);
        if (takesRequests(m_command)) {
            m_command.addMissing(m_server->listen);
            const std::string port = m_command.option("port").value_or("");
            m_instance.port = parseNumber<std::uint16_t>(port).value_or(0);
            m_instance.usesTls = m_command.option(m_server->tls).has_value();
            const std::string host = m_command.option("host").value_or("");
            if (host != "0.0.0.0" && host != "::" && meansOwnHost(host) &&
                (m_target == "lws" || m_target == "prefill-decode"))
                m_resolved.objections.push_back(
                    fmt::format("on {}, neither its probes nor its Service can reach {}", quote(host), m_title));
            if (m_instance.port == 0)
                m_resolved.gaps.push_back(fmt::format("the command's port {} is not from 1 to 65535", quote(port)));
        }
        if (!contains(m_instance.addressVariables, m_server->address))
            m_instance.addressVariables.push_back(m_server->address);
        CommandLine later = m_command;
        if (!later.option(m_server->eachServes)) {
            later.remove(m_server->firstOnly);
            later.addMissing(m_server->follow);
        }
        m_instance.laterCommand = later.words();
    }

    void join() {
        const ServerSize& size = *m_command.program()->size;
        if (!m_instance.usesRay && m_command.isStartedAs(m_server->cannotJoin))
            m_resolved.gaps.push_back(fmt::format("started in this way, {} cannot join nodes; start it as {}", m_title,
                                                  quote(m_command.program()->startedAs.front())));
        const Names dropped =
            m_command.remove(weft::join({optionNamesIn(m_server->join), optionNamesIn(m_server->follow), size.nodes,
                                         size.meetsAt, m_server->joinsByHand},
                                        " "));
        if (!dropped.empty())
            note(fmt::format("The export joins the nodes itself, in place of the command's {}.", quotedList(dropped)));
        if (!m_command.namesSize())
            spread();
        Names uneven;
        for (const Instruction& instruction : m_resolved.instructions)
            if (!instruction.isUniform() && m_instance.usesRay)
                uneven.push_back(instruction.name);
        if (!uneven.empty())
            note(fmt::format("Under Ray, the first node's {} may replace the others' own, unless the server is told "
                             "not to copy them.",
                             quotedList(uneven)));
    }

    void spread() {
        const std::int64_t gpus = m_resolved.number("gpus-per-node");
        const auto valueOf = [&](const std::string& name) {
            return std::to_string(name == "nodes" ? m_instance.nodes : name == "gpus" ? gpus : gpus * m_instance.nodes);
        };
        Names options;
        for (const std::string& word : m_server->spread)
            options.push_back(fillPlaceholders(word, valueOf));
        m_command.addMissing(options);
        note(fmt::format("The command names no size, so {} is given {}.", m_title, quote(weft::join(options, " "))));
    }

    void checkSize(std::int64_t nodes) {
        const auto gpus = m_command.gpus();
        const std::int64_t held = nodes * m_resolved.number("gpus-per-node");
        // Under `once`, it may join a Ray cluster that was started apart.
        if (!gpus || held == 0 || (m_launcher == "once" && m_server && m_command.hasAny(m_server->asksForRay)))
            return;
        const std::string takes = fmt::format("{} takes {}", m_title, counted(static_cast<std::size_t>(*gpus), "GPU"));
        if (*gpus > held)
            m_resolved.objections.push_back(fmt::format("{}, and {} only {}", takes,
                                                        nodes > 1              ? fmt::format("its {} nodes have", nodes)
                                                        : m_instance.nodes > 1 ? "each copy has"
                                                                               : "its node has",
                                                        held));
        else if (*gpus % nodes != 0 && !m_instance.usesRay)
            m_resolved.objections.push_back(fmt::format("{}, which {} nodes cannot share evenly", takes, nodes));
        else if (*gpus < held && m_server)
            note(fmt::format("Some GPUs stay idle: {} of {}.", takes, held));
    }

    ResolvedPlan& m_resolved;
    std::string m_target;
    CommandLine m_command;
    const Server* m_server;
    std::string m_launcher;
    std::string m_title;
    Instance m_instance;
};

} // namespace

std::vector<CommandLine> commandsOfRoles(Answers& answers) {
    const FabricKind fabric = *answers.spec().fabric;
    const CommandLine command(answers.words("command"), answers.words("set"));
    if (!isSplit(answers))
        return {prepared(command, nullptr, fabric)};
    const Names own = answers.words("decode-command");
    return {prepared(command, &Server::prefill, fabric),
            prepared(own.empty() ? command : CommandLine(own, answers.words("set")), &Server::decode, fabric)};
}

std::optional<Prefilled> launcherOfCommand(Answers& answers) {
    const CommandLine command(answers.words("command"), {});
    const Program* program = command.program();
    const bool isSaidToUseMpi = answers.isGiven("ucx") && answers.answer("ucx") == "rdma" && !program &&
                                !hasText(join(command.words(), " "), ".py") && !contains(command.words(), "-m");
    if ((command.mpiProgram() || command.needsPair() || isSaidToUseMpi) && !command.launcher() &&
        answers.answer("target") == "slurm")
        return Prefilled{"tasks", "Its ranks are not PyTorch's."};
    if (!program)
        return std::nullopt;
    if (!program->startsOwnWorkers && contains(program->size->joinedBy, baseName(command.words()[0])))
        return Prefilled{"tasks", fmt::format("In this form, {} has a task for each GPU.", program->name)};
    return Prefilled{program->server && command.takesOptions() ? "server" : "once",
                     fmt::format("{} starts its own workers.", program->name)};
}

std::optional<Prefilled> nodesOfCommand(Answers& answers) {
    const std::vector<CommandLine>& commands = answers.commands();
    if (commands.front().needsPair() && answers.answer("launcher") == "tasks")
        return Prefilled{"2", "The benchmark runs between two ranks."};
    const Program* program = commands.front().program();
    const bool isOneServer =
        answers.answer("launcher") == "server" || (program && !program->isCluster && !answers.isGiven("launcher"));
    if (!isOneServer && !isSplit(answers) && answers.answer("target") != "lws")
        return std::nullopt;
    std::int64_t nodes = 0;
    for (const CommandLine& command : commands)
        nodes += nodesNeededBy(command, answers);
    return Prefilled{std::to_string(nodes), commands.front().namesSize() ? "As many as the command's GPUs take."
                                                                         : "The command names no size."};
}

std::optional<Prefilled> gpusOfCommand(Answers& answers) {
    if (!answers.commands().front().needsPair() || answers.answer("launcher") != "tasks")
        return std::nullopt;
    return Prefilled{answers.answer("nodes") == "1" ? "2" : "1", "The benchmark runs between two ranks."};
}

std::optional<Prefilled> prefillNodesOfCommand(Answers& answers) {
    const std::int64_t prefill = nodesNeededBy(answers.commands().front(), answers);
    const std::int64_t both = prefill + nodesNeededBy(answers.commands().back(), answers);
    const std::int64_t nodes = parseNumber<std::int64_t>(answers.answer("nodes")).value_or(both);
    return Prefilled{std::to_string(std::max<std::int64_t>(1, nodes * prefill / both)), "Its share of the GPUs."};
}

std::optional<Prefilled> portOfCommand(Answers& answers) {
    const CommandLine& command = answers.commands().front();
    for (const Invocation& invocation : command.invocations())
        if (const auto port = invocation.option("port"); port && port->isKnown)
            return Prefilled{port->text, "The command names it."};
    if (const Server* server = serverOf(command))
        return Prefilled{server->listen.back(), fmt::format("The usual port of {}.", command.program()->name)};
    return std::nullopt;
}

std::optional<Prefilled> ucxOfCommand(Answers& answers) {
    std::optional<Prefilled> needed;
    for (const CommandLine& command : answers.commands()) {
        const Traffic traffic = command.traffic();
        const Flow* flow = traffic.over(Library::Ucx);
        if (isSplit(answers) && !traffic.of(Payload::Cache))
            return Prefilled{"gpu", "The cache usually travels over NIXL."};
        if (!flow && traffic.of(Payload::Cache) && !needed)
            needed = {"unset", "The cache travels another way, and nothing else uses UCX."};
        else if (!flow && serverOf(command) && !needed)
            needed = {"unset", "The server starts without MPI, and shows no use of UCX."};
        if (!flow || flow->payload == Payload::StartUp || (flow->isAssumed && flow->payload != Payload::Cache))
            continue;
        needed = {flow->payload == Payload::Messages ? "rdma" : "gpu",
                  fmt::format("UCX carries {}, as {}.", describe(flow->payload), flow->reason)};
    }
    return needed;
}

void resolveInstances(Answers& answers, ResolvedPlan& resolved) {
    const std::vector<CommandLine>& commands = answers.commands();
    const std::int64_t nodes = std::max<std::int64_t>(1, resolved.number("nodes"));
    const std::string target = answers.answer("target");
    if (commands.size() == 1)
        return resolved.instances.push_back(InstanceResolver(resolved, target, commands.front(), "", nodes).run());
    const std::int64_t prefill = std::max<std::int64_t>(1, resolved.number("prefill-nodes"));
    if (prefill >= nodes)
        resolved.gaps.push_back(
            fmt::format("`nodes` counts those of both servers, and {} leaves none for decode beside "
                        "the {} for prefill",
                        nodes, prefill));
    resolved.instances = {
        InstanceResolver(resolved, target, commands.front(), "prefill", prefill).run(),
        InstanceResolver(resolved, target, commands.back(), "decode", std::max<std::int64_t>(1, nodes - prefill))
            .run()};
}

} // namespace weft
