#include "run/Connection.h"

#include "remote/Access.h"

namespace weft::run {
namespace {

constexpr int statusOfSsh = 255;
constexpr int statusOfMissingProgram = 127;

} // namespace

struct Connection::Line {
    Line(const NodeAccess& access, const std::stop_token& stop, const Prompts& prompts)
        : options{.timeout = access.timeout, .stop = stop, .prompts = prompts}, fleet(access.ssh, options) {}

    remote::RunOptions options;
    remote::SshFleet fleet;
    const remote::Gateway* login = nullptr;
};

Connection::Connection(NodeAccess access, const std::stop_token& stop, Prompts prompts)
    : m_access(std::move(access)), m_stop(stop), m_prompts(std::move(prompts)) {}

Connection::~Connection() = default;

void Connection::heed(const std::stop_token& stop, Prompts prompts) {
    m_stop = stop;
    m_prompts = std::move(prompts);
}

void Connection::hangUp() { m_line.reset(); }

Result<void> Connection::open() {
    if (m_line)
        return {};
    NodeAccess way{.via = Via::Slurm, .login = m_access.login};
    if (!way.login.empty())
        way.ssh = m_access.ssh;
    auto line = std::make_unique<Line>(m_access, m_stop, m_prompts);
    const auto login = remote::checkAccess(way).and_then([&] { return remote::openLoginNode(line->fleet, way); });
    if (!login)
        return fail(login.error());
    line->login = *login;
    m_line = std::move(line);
    return {};
}

Result<remote::Outcome> Connection::exchange(const Names& command, const std::string& input,
                                             const std::stop_token& stop) {
    if (const auto opened = open(); !opened)
        return fail(opened.error());
    remote::Deadline deadline(m_access.timeout, stop);
    remote::Outcome outcome = remote::CommandHost(m_line->login, m_line->options)
                                  .run(command, {.input = input, .mostOutput = 256 * mebibyte}, deadline);
    if (outcome.failure.empty() && outcome.status && outcome.status != statusOfSsh &&
        outcome.status != statusOfMissingProgram)
        return outcome;
    return fail((m_line->login ? remote::faultOfLoginNode(m_access.login) : "") + outcome.cause());
}

Result<remote::Outcome> Connection::run(const Names& command) { return exchange(command, "", m_stop); }

Result<remote::Outcome> Connection::commit(const Names& command, const std::string& input) {
    return exchange(command, input, {});
}

Result<std::string> Connection::ask(const Names& command) {
    return run(command).and_then([](remote::Outcome&& outcome) -> Result<std::string> {
        if (!outcome.succeeded())
            return fail(outcome.cause());
        return std::move(outcome.output);
    });
}

Result<std::vector<remote::Outcome>> Connection::runAll(const std::vector<Names>& commands) {
    return open().map([&] {
        std::vector<remote::Outcome> outcomes(commands.size());
        remote::forEachInParallel(commands.size(), mostCommandsAtOnce, [&](std::size_t number) {
            auto outcome = run(commands[number]);
            outcomes[number] = outcome ? std::move(*outcome) : remote::Outcome::failed(outcome.error().message);
        });
        return outcomes;
    });
}

bool Connection::listen(const Names& command, const std::function<void(std::string_view)>& onLine,
                        const std::stop_token& stop) const {
    remote::Deadline deadline(std::chrono::days(1), stop);
    return remote::CommandHost(m_line->login, m_line->options)
        .run(command, {.onOutputLine = onLine}, deadline)
        .succeeded();
}

} // namespace weft::run
