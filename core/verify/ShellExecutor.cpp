#include "base/Shell.h"
#include "verify/LiveExecutors.h"

namespace weft::verify {
namespace {

constexpr std::size_t mostOutputOfScript = 1024 * mebibyte;

class ShellExecutor final : public Executor {
public:
    explicit ShellExecutor(const Access& access) : m_access(access) {}

    // Both ends of a pair must be logged in to at once.
    Traits traits() const override {
        return {.nodesAtOnce = static_cast<std::size_t>(std::max(m_access.plan.fanout, 2))};
    }

    Causes run(const Script& script, const std::stop_token& stop, const OnLine& onLine) override {
        remote::blockBrokenPipeSignal();
        const remote::RunOptions runOptions{static_cast<int>(script.members.size()),
                                            script.limit + m_access.plan.timeout, stop};
        Causes causes;
        for (const std::size_t member : script.members)
            causes[member];
        const remote::OnOutcome onOutcome = [&](std::size_t number, const remote::Outcome& outcome) {
            std::ranges::for_each(splitLines(outcome.output), onLine);
            causes.at(script.members[number]) = outcome.cause();
        };
        if (m_access.plan.via == Via::Ssh && !m_access.login)
            m_access.fleet.runOnEach(
                hostsOf(script),
                [&](std::size_t number) {
                    return remote::Request{.input = assignmentFor(script.members[number]) + "\n" + script.text,
                                           .onOutputLine = onLine};
                },
                runOptions, onOutcome);
        else
            remote::CommandHost(m_access.login, runOptions)
                .runEach(commandsFor(script), {.input = script.text, .mostOutput = mostOutputOfScript}, onOutcome);
        return causes;
    }

private:
    std::string assignmentFor(std::size_t member) const { return "WEFT_NODE=" + m_access.tested.members[member].name; }

    Names hostsOf(const Script& script) const {
        Names hosts;
        for (const std::size_t member : script.members)
            hosts.push_back(m_access.tested.members[member].node->name);
        return hosts;
    }

    std::vector<Names> commandsFor(const Script& script) const {
        std::vector<Names> commands;
        for (const std::size_t member : script.members) {
            Names& command = commands.emplace_back(Names{"env", assignmentFor(member), "sh", "-s"});
            if (m_access.plan.via == Via::Local)
                continue;
            const std::string remoteCommand = join(command, " ");
            command = remote::sshFromLoginNode(m_access.tested.members[member].node->name);
            command.back() = remoteCommand;
        }
        return commands;
    }

    Access m_access;
};

} // namespace

std::unique_ptr<Executor> makeShellExecutor(const Access& access) { return std::make_unique<ShellExecutor>(access); }

} // namespace weft::verify
